#!/usr/bin/env python3
"""A reducer that adds up each key's values."""

import sys
from itertools import groupby

pairs = (line.split("\t") for line in sys.stdin)
for key, group in groupby(pairs, key=lambda pair: pair[0]):
    print(key, sum(int(value) for _, value in group), sep="\t")
