#!/usr/bin/env python3
"""Mappers and reducers in the plain style of tutorials and production scripts. The argument names one."""

import json
import sys
from itertools import groupby, pairwise

#: A longer pause, in seconds, starts a new session.
LONGEST_PAUSE = 1800


def words() -> None:
    for line in sys.stdin:
        for word in line.split():
            print(f"{word}\t1")


def total() -> None:
    last_key, key_total = None, 0
    for line in sys.stdin:
        key, value = line.rstrip("\n").split("\t", 1)
        if key != last_key:
            if last_key is not None:
                print(f"{last_key}\t{key_total}")
            last_key, key_total = key, 0
        key_total += int(value)
    if last_key is not None:
        print(f"{last_key}\t{key_total}")


def bytes_by_address() -> None:
    for line in sys.stdin:
        fields = line.split()
        print(f"{fields[0]}\t{fields[9]}")


def found() -> None:
    for line in sys.stdin:
        if '" 404 ' not in line:
            sys.stdout.write(line)


def visits() -> None:
    for line in sys.stdin:
        event = json.loads(line)
        print(f"{event['user']}\t{event['time']}\t{event['page']}")


def sessions() -> None:
    for user, rows in groupby((line.rstrip("\n").split("\t") for line in sys.stdin), key=lambda row: row[0]):
        times = [int(row[1]) for row in rows]
        pauses = sum(later - earlier > LONGEST_PAUSE for earlier, later in pairwise(times))
        print(f"{user}\t{1 + pauses}")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
