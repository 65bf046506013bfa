"""engines.py ENGINE JOB INPUT OUTPUT: one job on one engine, with all cores and all the memory it wants.

The seconds go to stderr. They leave out Python's start-up and the engine's, for which a few lines are run first.
"""

import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

TEXT = {"k": "text", "v": "text"}
NUMBERS = {"k": "text", "v": "integer"}
TABLE = dict.fromkeys(
    ["id", "day", "country", "city", "user", "product", "quantity", "price", "status", "note"], "text"
)
TABLE |= {"quantity": "integer", "price": "double"}


@dataclass(frozen=True)
class Job:
    columns: dict[str, str]
    key: str
    #: Without these, the job sorts by the key.
    function: str = ""
    value: str = ""
    descending: bool = False

    def sql(self, source: str, functions: dict[str, str]) -> str:
        if not self.function:
            return f"SELECT * FROM {source} ORDER BY {self.key} {'DESC' if self.descending else ''}"
        standard = "count(DISTINCT {})" if self.function == "n_unique" else self.function + "({})"
        result = functions.get(self.function, standard).format(self.value)
        return f"SELECT {self.key}, {result} FROM {source} GROUP BY {self.key}"


JOBS = {
    "sort": Job(TEXT, "k"),
    "sort-by-number": Job(NUMBERS, "v", descending=True),
    "sum": Job(NUMBERS, "k", "sum", "v"),
    "count-distinct": Job(TEXT, "k", "n_unique", "v"),
    "table-sum": Job(TABLE, "city", "sum", "quantity"),
    "table-median": Job(TABLE, "city", "median", "price"),
    "table-stddev": Job(TABLE, "city", "std", "price"),
}


def duckdb(job: Job, source: Path, target: str) -> None:
    import duckdb

    types = {"text": "VARCHAR", "integer": "BIGINT", "double": "DOUBLE"}
    columns = {name: types[kind] for name, kind in job.columns.items()}
    dialect = "delim=',', quote='\"', escape='\"'" if source.suffix == ".csv" else "delim='\t', quote='', escape=''"
    table = f"read_csv('{source}', auto_detect=false, {dialect}, header={job.columns is TABLE}, columns={columns})"
    connection = duckdb.connect()
    connection.execute(f"SET enable_progress_bar = false; SET preserve_insertion_order = {not job.function}")
    query = job.sql(table, {"std": "stddev_samp({})"})
    connection.execute(f"COPY ({query}) TO '{target}' (format csv, delim '\t', header false, quote '')")


def clickhouse(job: Job, source: Path, target: str) -> None:
    import chdb

    types = {"text": "String", "integer": "Int64", "double": "Float64"}
    columns = ", ".join(f"{name} {types[kind]}" for name, kind in job.columns.items())
    dialect = ("CSV" if source.suffix == ".csv" else "TSVRaw") + ("WithNames" if job.columns is TABLE else "")
    # Its plain median is an approximation.
    functions = {"median": "quantileExactInclusive(0.5)({})", "std": "stddevSamp({})"}
    query = job.sql(f"file('{source}', {dialect}, '{columns}')", functions)
    chdb.query(f"INSERT INTO FUNCTION file('{target}', TSVRaw) {query}")


def datafusion(job: Job, source: Path, target: str) -> None:
    import pyarrow as pa
    from datafusion import SessionContext

    types = {"text": pa.string(), "integer": pa.int64(), "double": pa.float64()}
    context = SessionContext()
    context.register_csv(
        "t",
        str(source),
        schema=pa.schema([(name, types[kind]) for name, kind in job.columns.items()]),
        has_header=job.columns is TABLE,
        delimiter="," if source.suffix == ".csv" else "\t",
        file_extension=source.suffix,
    )
    options = "OPTIONS ('format.delimiter' '\t', 'format.has_header' 'false')"
    context.sql(f"COPY ({job.sql('t', {'std': 'stddev({})'})}) TO '{target}' STORED AS CSV {options}").collect()


def polars(job: Job, source: Path, target: str) -> None:
    import polars as pl

    types = {"text": pl.String, "integer": pl.Int64, "double": pl.Float64}
    separator, quote = (",", '"') if source.suffix == ".csv" else ("\t", None)
    schema = {name: types[kind] for name, kind in job.columns.items()}
    rows = pl.scan_csv(source, separator=separator, quote_char=quote, has_header=job.columns is TABLE, schema=schema)
    if job.function:
        rows = rows.group_by(job.key).agg(getattr(pl.col(job.value), job.function)())
    else:
        rows = rows.sort(job.key, descending=job.descending)
    rows.sink_csv(target, separator="\t", include_header=False, quote_style="never")


def main() -> None:
    engine = {"DuckDB": duckdb, "ClickHouse": clickhouse, "DataFusion": datafusion, "Polars": polars}[sys.argv[1]]
    job, source = JOBS[sys.argv[2]], Path(sys.argv[3]).resolve()
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as folder, source.open("rb") as lines:
        few, result = Path(folder, source.name), Path(folder, "result.tsv")
        few.write_bytes(b"".join(islice(lines, 100)))
        engine(job, few, f"{folder}/warm.tsv")
        start = time.perf_counter()
        engine(job, source, str(result))
        seconds = time.perf_counter() - start
        result.replace(sys.argv[4])
    print(seconds, file=sys.stderr)


if __name__ == "__main__":
    main()
