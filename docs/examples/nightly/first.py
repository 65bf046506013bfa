#!/usr/bin/env python3
"""A reducer that prints each user's first visit. It wrongly assumes that the visits arrive in order."""

import sys
from itertools import groupby

for _, visits in groupby(sys.stdin, key=lambda line: line.split("\t")[0]):
    print(next(visits), end="")
