"""Chosen columns of a ten-column table, and whole lines."""

from digests import printed_by, rounded
from race import Goal, Peer, Race, engines

INPUTS: dict[str, str] = {}


def tables() -> list[Race]:
    def race(operation: str, column: str, file: str, faster: float) -> Race:
        is_csv = file.endswith(".csv")
        command = f"reduce {'--csv ' * is_csv}--by city --op {operation}:{column}"
        summarize = f"tsv-summarize --header --group-by city --{operation.replace('stddev', 'stdev')} {column}"
        peer = Peer("tsv-summarize", f"csv2tsv {file} | {summarize}" if is_csv else f"{summarize} {file}")
        return Race(
            f"`{command}`, table",
            f"partcomb {command} --header {file}",
            [*engines(f"table-{operation}", file), peer],
            [Goal(faster=faster)],
            rounded,
            to_file=True,
            charted=is_csv,
        )

    return [
        race("sum", "quantity", "table.tsv", 3),
        race("sum", "quantity", "table.csv", 2),
        race("median", "price", "table.tsv", 2),
        race("stddev", "price", "table.tsv", 2),
        Race(
            "`reduce --whole-line --op count`, words",
            "partcomb reduce --whole-line --op count words.tsv",
            [Peer("sort, uniq", "sort -S 2G words.tsv | uniq -c")],
            [Goal(faster=40)],
            # The count moves to the end of the line.
            printed_by(r"sed -E 's/^ +([0-9]+) (.*)/\2\t\1/; s/^([0-9]{7,}) (.*)/\2\t\1/'"),
        ),
    ]


SECTIONS = [tables]
