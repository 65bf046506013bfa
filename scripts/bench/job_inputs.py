#!/usr/bin/env python3
"""Print an input of the Python jobs, the same bytes on every run: job_inputs.py prose|log|events BYTES"""

import itertools
import json
import random
import string
import sys

BATCH = 10_000
RANDOM = random.Random(4)
WORDS = ["".join(RANDOM.choices(string.ascii_lowercase, k=RANDOM.randint(2, 9))) for _ in range(200_000)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def prose(words: list[str]) -> list[str]:
    return [" ".join(words[start : start + 10]) for start in range(0, len(words), 10)]


def log(pages: list[str]) -> list[str]:
    def line(page: str) -> str:
        address = f"10.{RANDOM.randrange(8)}.{RANDOM.randrange(256)}.{RANDOM.randrange(256)}"
        time = f"12/Mar/2026:{RANDOM.randrange(24):02}:{RANDOM.randrange(60):02}:00 +0000"
        status = RANDOM.choice((200, 200, 200, 304, 404))
        return f'{address} - - [{time}] "GET /{page} HTTP/1.1" {status} {RANDOM.randrange(50_000)}'

    return [line(page) for page in pages]


def events(pages: list[str]) -> list[str]:
    def line(page: str) -> str:
        user = f"u{RANDOM.randrange(200_000)}"
        time = 1_700_000_000 + RANDOM.randrange(10**6)
        agent = "Mozilla/5.0 (X11; Linux x86_64)"
        return json.dumps({"user": user, "time": time, "page": f"/{page}", "kind": "view", "agent": agent})

    return [line(page) for page in pages]


def main() -> None:
    lines_from = {"prose": prose, "log": log, "events": events}[sys.argv[1]]
    bytes_left = int(sys.argv[2])
    while bytes_left > 0:
        lines = lines_from(RANDOM.choices(WORDS, cum_weights=ZIPF, k=BATCH))
        bytes_left -= sys.stdout.write("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
