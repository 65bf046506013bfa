"""The jobs of the matrix in DuckDB and in Polars. Each engine lives in a process that stays warm between jobs."""

import multiprocessing
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import polars as pl
from matrix_inputs import Shape
from measure import RaceError

#: Either of Polars's two engines can be much the faster.
ENGINES = ["DuckDB", "Polars, streaming", "Polars, in memory"]
#: The jobs beside the operations of `reduce`.
SORTS = ["sort by key", "sort by value", "sort, head"]
DIFF = "diff"
#: The seconds of rest before each timed run, in which the threads of the engine that ran last stop spinning.
SETTLING = 0.03


@dataclass(frozen=True)
class Formula:
    """How the engines compute an operation from the column `v`. In SQL, `n` is the row's number."""

    sql: str
    polars: pl.Expr
    #: Whether the values are numbers. If not, the result is compared as text.
    is_numeric: bool = True


def formula(op: str) -> Formula:
    v = pl.col("v")
    if match := re.fullmatch(r"p([\d.]+)", op):
        share = float(match[1]) / 100
        return Formula(f"quantile_cont(v, {share})", v.quantile(share, "linear"))
    if match := re.fullmatch(r"(top|bottom)(\d+)", op):
        count = int(match[2])
        best = v.top_k(count).sort(descending=True) if match[1] == "top" else v.bottom_k(count).sort()
        function = "max" if match[1] == "top" else "min"
        return Formula(f"array_to_string({function}(v, {count}), ',')", best.cast(pl.String).str.join(","))
    formulas = {
        "sum": Formula("sum(v)", v.sum()),
        "aggregate": Formula("sum(v)", v.sum()),
        "min": Formula("min(v)", v.min()),
        "max": Formula("max(v)", v.max()),
        "mean": Formula("avg(v)", v.mean()),
        "median": Formula("median(v)", v.median()),
        "var": Formula("var_samp(v)", v.var()),
        "stddev": Formula("stddev_samp(v)", v.std()),
        "pvar": Formula("var_pop(v)", v.var(ddof=0)),
        "pstddev": Formula("stddev_pop(v)", v.std(ddof=0)),
        "count": Formula("count(*)", pl.len(), False),
        "count-distinct": Formula("count(DISTINCT v)", v.n_unique(), False),
        "first": Formula("arg_min(v, n)", v.first(), False),
        "last": Formula("arg_max(v, n)", v.last(), False),
        "least": Formula("min(v)", v.min(), False),
        "greatest": Formula("max(v)", v.max(), False),
        "concat": Formula("string_agg(v, ',' ORDER BY n)", v.str.join(","), False),
        "distinct": Formula(
            "array_to_string(list_sort(list(DISTINCT v)), ',')", v.unique().sort().str.join(","), False
        ),
    }
    if op not in formulas:
        raise RaceError(f"the operation {op} has no formula for the engines; add it to {Path(__file__).name}")
    return formulas[op]


@dataclass(frozen=True)
class Query:
    #: An operation, one of SORTS, or DIFF.
    job: str
    shape: Shape
    #: A file or a pattern. DIFF has two files.
    sources: tuple[str, ...]

    @property
    def keys(self) -> list[str]:
        return [] if self.shape.keys == "no key" else self.shape.key_columns

    @property
    def number_type(self) -> str:
        return {"integers": "BIGINT", "text": "VARCHAR"}.get(self.shape.values, "DOUBLE")

    @property
    def schema(self) -> dict[str, str]:
        """Values are read as numbers wherever that gives the same result, since the engines are faster on those."""
        if self.job in [*SORTS, DIFF, "first", "last"]:
            is_number = self.shape.values == "integers"
        else:
            is_number = self.job == "count-distinct" or formula(self.job).is_numeric
        types = {"k": "VARCHAR", "day": "DATE", "v": self.number_type if is_number else "VARCHAR"}
        return {name: types[name] for name in [*self.shape.key_columns, "v"]}


def sql(query: Query) -> str:
    dialect = "delim=',', quote='\"', escape='\"'" if query.shape.is_csv else "delim='\t', quote='', escape=''"
    options = f"auto_detect=false, {dialect}, header={query.shape.is_csv}, columns={query.schema}"
    table, *others = [f"read_csv('{source}', {options})" for source in query.sources]
    if query.job == DIFF:
        both = f"SELECT *, 1 AS side FROM {table} UNION ALL SELECT *, -1 FROM {others[0]}"
        surplus = f"SELECT sum(side) AS s FROM ({both}) GROUP BY k, v"
        return f"SELECT sum(greatest(s, 0)), sum(greatest(-s, 0)) FROM ({surplus})"
    if query.job in SORTS:
        value = f"v::{query.number_type}"
        orders = [", ".join(query.keys), value, f"{value} DESC LIMIT 10"]
        return f"SELECT * FROM {table} ORDER BY {orders[SORTS.index(query.job)]}"
    result = formula(query.job).sql
    if re.search(r"\bn\b", result):
        table = f"(SELECT *, row_number() OVER () AS n FROM {table})"
    shown = [f"k[{len(query.shape.prefix) + 1}:]"] if query.shape.prefix else query.keys
    return f"SELECT {', '.join([*shown, result])} FROM {table} GROUP BY ({', '.join(query.keys)})"


def frame(query: Query) -> pl.LazyFrame:
    types = {"VARCHAR": pl.String, "DATE": pl.Date, "BIGINT": pl.Int64, "DOUBLE": pl.Float64}
    is_csv = query.shape.is_csv
    rows, *others = [
        pl.scan_csv(
            source,
            separator="," if is_csv else "\t",
            quote_char='"' if is_csv else None,
            has_header=is_csv,
            schema={name: types[kind] for name, kind in query.schema.items()},
        )
        for source in query.sources
    ]
    if query.job == DIFF:
        both = pl.concat([rows.with_columns(side=1), others[0].with_columns(side=-1)])
        surplus = both.group_by("k", "v").agg(pl.col("side").sum())
        return surplus.select(old=pl.col("side").clip(0).sum(), new=(-pl.col("side")).clip(0).sum())
    if query.job in SORTS:
        value = pl.col("v").cast(types[query.number_type])
        orders = [rows.sort(query.keys or "v"), rows.sort(value), rows.sort(value, descending=True).head(10)]
        return orders[SORTS.index(query.job)]
    result = formula(query.job).polars
    if not query.keys:
        return rows.select(result)
    groups = rows.group_by(query.keys).agg(result)
    return groups.with_columns(pl.col("k").str.slice(len(query.shape.prefix))) if query.shape.prefix else groups


def runner(engine: str) -> Callable[[Query, str], None]:
    """A function that writes a query's result to a file, without a header."""

    def polars(query: Query, target: str) -> None:
        separator = "," if query.shape.is_csv else "\t"
        if engine == "Polars, streaming":
            frame(query).sink_csv(target, separator=separator, include_header=False)
        else:
            frame(query).collect(engine="in-memory").write_csv(target, separator=separator, include_header=False)

    if engine != "DuckDB":
        return polars
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")

    def copy(query: Query, target: str) -> None:
        text = sql(query)
        connection.execute(f"SET preserve_insertion_order = {'ORDER BY' in text or 'OVER' in text}")
        dialect = "delim ','" if query.shape.is_csv else "delim '\t', quote ''"
        connection.execute(f"COPY ({text}) TO '{target}' (format csv, {dialect}, header false)")

    return copy


def serve(engine: str, pipe: Connection) -> None:
    run = runner(engine)
    while True:
        try:
            query, target = pipe.recv()
        except EOFError:
            return
        start = time.perf_counter()
        run(query, target)
        pipe.send(time.perf_counter() - start)


class Engine:
    def __init__(self, name: str) -> None:
        self.name = name
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(self.name, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def run(self, query: Query, target: Path, limit: float | None = None) -> float | None:
        """The seconds that the query took, or None if it was stopped at the limit."""
        target.unlink(missing_ok=True)
        time.sleep(SETTLING)
        self.pipe.send((query, str(target)))
        try:
            if self.pipe.poll(limit):
                return float(self.pipe.recv())
        except EOFError as error:
            self.start()
            raise RaceError(f"{self.name} failed") from error
        self.process.kill()
        self.process.join()
        self.start()
        # Its start-up must not run beside the next command that is timed.
        self.run(Query("count", Shape("text", "no key"), (str(blank(target)),)), target)
        return None


def blank(beside: Path) -> Path:
    path = beside.with_name("one-line.tsv")
    path.write_text("k\tv\n")
    return path
