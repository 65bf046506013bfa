#!/usr/bin/env python3
"""Asks librdkafka where keys go: its default partitioner, or the one that equals Sarama's.

Each line of stdin gets one line of stdout, as in tests/java's PartitionOracle:

    =librdkafka N    ok
    =sarama N        ok
    HEX              that key's partition, or !Random
"""

import ctypes
import sys

FUNCTIONS = {
    "=librdkafka": "rd_kafka_msg_partitioner_consistent_random",
    "=sarama": "rd_kafka_msg_partitioner_fnv1a_random",
}


def main() -> None:
    library = ctypes.CDLL("librdkafka.so.1")
    partitioners = {name: library[function] for name, function in FUNCTIONS.items()}
    for partitioner in partitioners.values():
        partitioner.restype = ctypes.c_int32
        partitioner.argtypes = [
            ctypes.c_void_p,  # topic, read only to place a key at random
            ctypes.c_char_p,  # key
            ctypes.c_size_t,  # key length
            ctypes.c_int32,  # partition count
            ctypes.c_void_p,  # the application's own pointer for the topic
            ctypes.c_void_p,  # and for the message
        ]

    name, n = "", 0
    for line in sys.stdin:
        if line.startswith("="):
            name, count = line.split()
            n = int(count)
            print("ok")
            continue
        key = bytes.fromhex(line)
        if n < 1:
            sys.exit("a key needs a set-up line before it, with N of 1 or more")
        elif n == 1:
            print(0)
        elif key or name == "=sarama":
            print(partitioners[name](None, key, len(key), n, None, None))
        else:
            print("!Random")


if __name__ == "__main__":
    main()
