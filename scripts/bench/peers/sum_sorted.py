"""A Streaming combiner and reducer in Python: the sum for each run of equal keys."""

import sys


def main() -> None:
    write = sys.stdout.buffer.write
    current, total = None, 0
    for line in sys.stdin.buffer:
        key, _, value = line.partition(b"\t")
        if key != current:
            if current is not None:
                write(b"%s\t%d\n" % (current, total))
            current, total = key, 0
        total += int(value)
    if current is not None:
        write(b"%s\t%d\n" % (current, total))


main()
