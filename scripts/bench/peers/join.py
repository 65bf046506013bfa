"""The reducer of a join. A user's line has the tag 0, and comes before the lines that it is added to."""

import sys


def main() -> None:
    current, city, total = None, b"", 0
    write = sys.stdout.buffer.write
    for line in sys.stdin.buffer:
        user, tag, value = line.split(b"\t")
        if user != current:
            if current is not None:
                write(b"%s\t%s\t%d\n" % (current, city, total))
            current, city, total = user, b"", 0
        if tag == b"0":
            city = value.rstrip()
        else:
            total += int(value)
    if current is not None:
        write(b"%s\t%s\t%d\n" % (current, city, total))


main()
