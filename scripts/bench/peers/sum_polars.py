"""sum_polars.py FILE: the sum for each key, in any order."""

import sys

import polars as pl

schema = pl.Schema({"key": pl.String, "value": pl.Int64})
records = pl.scan_csv(sys.argv[1], separator="\t", has_header=False, quote_char=None, schema=schema)
totals = records.group_by("key").agg(pl.col("value").sum()).collect(engine="streaming")
totals.write_csv(sys.stdout.buffer, separator="\t", include_header=False, quote_style="never")
