#!/usr/bin/env python3
"""A reducer that counts each user's visits."""

import sys
from itertools import groupby

for user, visits in groupby(sys.stdin, key=lambda line: line.split("\t")[0]):
    print(user, sum(1 for _ in visits), sep="\t")
