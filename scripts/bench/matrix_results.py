"""Tells whether an engine has given the result that we have. The engines compute in doubles, and print in any order."""

import json
from pathlib import Path

import polars as pl
from matrix_engines import DIFF, SORTS, Query, formula

RELATIVE_ERROR = 1e-6
ABSOLUTE_ERROR = 1e-10


def read(query: Query, path: Path, is_ours: bool) -> pl.DataFrame:
    """The result in a form that all correct outputs share, but for the rounding in columns of doubles."""
    if query.job == DIFF:
        if not is_ours:
            return pl.DataFrame({"count": [int(count) for count in path.read_text().split()]})
        report = json.loads(path.read_text())
        return pl.DataFrame(
            {"count": [report["changed"]["count"] + report[kind]["count"] for kind in ["missing", "extra"]]}
        )
    is_csv = query.shape.is_csv
    keys = query.shape.key_columns if query.job in SORTS else query.keys
    rows = pl.scan_csv(
        path,
        separator="," if is_csv else "\t",
        quote_char='"' if is_csv else None,
        has_header=False,
        skip_rows=int(is_csv and is_ours),
        schema=dict.fromkeys([*keys, "v"], pl.String),
    )
    value = pl.col("v")
    if query.job in SORTS:
        # Ties may come in any order, so the rows are compared as a set, and the sort keys as a sequence.
        order = keys if query.job == "sort by key" else ["v"]
        sums = {"order": pl.struct("index", *order).hash().sum()}
        if query.job != "sort, head":
            sums["rows"] = pl.struct(*keys, "v").hash().sum()
        return rows.with_row_index().select(pl.len(), **sums).collect()
    if not formula(query.job).is_numeric:
        return rows.select(pl.len(), pl.struct(*keys, "v").hash().sum()).collect()
    rows = rows.select(key=pl.struct(keys).hash() if keys else pl.lit(0), v=value)
    if query.job.startswith(("top", "bottom")):
        rows = rows.with_columns(value.str.split(",")).explode("v")
    # The variance of one value is NaN to us, and null to the engines.
    numbers = rows.with_columns(value.cast(pl.Float64).fill_null(float("nan")))
    return numbers.sort("key", maintain_order=True).collect()


def agree(ours: pl.DataFrame, theirs: pl.DataFrame) -> bool:
    def agrees(own: pl.Series, other: pl.Series) -> bool:
        if own.dtype != pl.Float64:
            return bool(own.equals(other))
        return bool(own.is_close(other, rel_tol=RELATIVE_ERROR, abs_tol=ABSOLUTE_ERROR, nans_equal=True).all())

    return ours.shape == theirs.shape and all(map(agrees, ours.get_columns(), theirs.get_columns()))
