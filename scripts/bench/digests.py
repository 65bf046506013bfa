"""Ways to tell whether two commands gave the same result."""

import hashlib
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import polars as pl


def exact(output: Path) -> object:
    with output.open("rb") as file:
        return hashlib.file_digest(file, "md5").digest()


def lines(output: Path) -> pl.LazyFrame:
    return pl.scan_csv(output, has_header=False, separator="\x1f", quote_char=None, schema={"line": pl.String})


def any_order(output: Path) -> object:
    """The lines' hashes are added up, since sorting them would take longer than the race."""
    return lines(output).select(pl.len(), pl.col("line").hash().sum()).collect().row(0)


def ordered_by(field: int) -> Callable[[Path], object]:
    """The same lines, with the same sequence of this field: the engines leave ties in any order."""

    def digest(output: Path) -> object:
        cell = pl.col("line").str.split_exact("\t", field).struct[field - 1]
        cells = lines(output).select(cell.alias("cell")).with_row_index()
        return any_order(output), cells.select(pl.struct("index", "cell").hash().sum()).collect().item()

    return digest


def rounded(output: Path) -> object:
    """A number for each key, to four places, as the peers compute in doubles. A header and quotes may differ."""
    rows = [re.fullmatch(r'"?(.*?)"?[\t,]([-+.e\d]+)', line) for line in output.read_text().splitlines()]
    body = rows if rows[0] else rows[1:]
    return sorted((row[1], f"{float(row[2]):.4f}") if row else ("", "no number") for row in body)


def printed_by(script: str) -> Callable[[Path], object]:
    """For a result that lies in files, or needs another form. The script has the command's stdout as its stdin."""

    def digest(output: Path) -> object:
        with output.open("rb") as stdin:
            command = ["bash", "-o", "pipefail", "-c", f"{{ {script}; }} | md5sum"]
            return subprocess.check_output(command, stdin=stdin, cwd=output.parent)

    return digest
