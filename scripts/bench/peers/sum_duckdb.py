"""sum_duckdb.py FILE TYPE: the sum for each key, in any order."""

import sys

import duckdb

path, value_type = sys.argv[1:]
dialect = "delim '\t', header false, quote '', escape ''"
source = f"""read_csv($path, auto_detect = false, delim = '\t', header = false, quote = '', escape = '',
    columns = {{key: 'VARCHAR', value: '{value_type}'}})"""
duckdb.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
duckdb.execute(
    f"COPY (SELECT key, sum(value) FROM {source} GROUP BY key) TO '/dev/stdout' (format csv, use_tmp_file false, {dialect})",
    {"path": path},
)
