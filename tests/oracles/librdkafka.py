#!/usr/bin/env python3
"""Asks librdkafka's default partitioner where keys go.

Each line of stdin gets one line of stdout, as in tests/java's PartitionOracle:

    =librdkafka N    ok
    HEX              that key's partition, or !Random
"""

import ctypes
import sys


def main() -> None:
    library = ctypes.CDLL("librdkafka.so.1")
    partition = library.rd_kafka_msg_partitioner_consistent_random
    partition.restype = ctypes.c_int32
    partition.argtypes = [
        ctypes.c_void_p,  # topic, read only to place an empty key
        ctypes.c_char_p,  # key
        ctypes.c_size_t,  # key length
        ctypes.c_int32,  # partition count
        ctypes.c_void_p,  # the application's own pointer for the topic
        ctypes.c_void_p,  # and for the message
    ]

    n = 0
    for line in sys.stdin:
        if line.startswith("=librdkafka "):
            _, count = line.split()
            n = int(count)
            print("ok")
            continue
        key = bytes.fromhex(line)
        if n < 1:
            sys.exit("a key needs a set-up line before it, with N of 1 or more")
        elif n == 1:
            print(0)
        elif key:
            print(partition(None, key, len(key), n, None, None))
        else:
            print("!Random")


if __name__ == "__main__":
    main()
