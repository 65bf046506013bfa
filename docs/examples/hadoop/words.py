#!/usr/bin/env python3
"""A mapper that prints each word, a tab and 1."""

import sys

for line in sys.stdin:
    for word in line.split():
        print(f"{word}\t1")
