"""The inputs of the matrix. A shape, a size and a seed give the same bytes with the same version of Polars."""

import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl
from inputs import vocabulary

VALUES = ["integers", "prices", "doubles", "text"]
KEYS = ["no key", "100 keys", "200,000 keys", "skewed keys", "rare repeats"]
#: The three kinds of CSV have a header, and all their text is quoted.
FORMS = ["TSV", "CSV", "CSV by a date", "CSV by two columns"]
MANY_KEYS = 200_000


@dataclass(frozen=True)
class Shape:
    values: str
    keys: str
    form: str = "TSV"
    #: What stands before each key.
    prefix: str = ""

    def __str__(self) -> str:
        return f"{self.values}, {self.keys}, {self.form}"

    @property
    def is_csv(self) -> bool:
        return self.form != "TSV"

    @property
    def key_columns(self) -> list[str]:
        """The columns before the value, which is `v`. A job with no key passes over them."""
        return {"CSV by a date": ["day"], "CSV by two columns": ["k", "day"]}.get(self.form, ["k"])

    def is_possible(self) -> bool:
        """There are too few dates for keys that hardly repeat, and without a key its columns do not matter."""
        if self.keys == "no key":
            return self.form in ("TSV", "CSV")
        return (self.keys, self.form) != ("rare repeats", "CSV by a date")


@cache
def words(seed: int) -> pl.Series:
    return pl.Series(vocabulary(random.Random(seed), MANY_KEYS))


def uniform(seed: int, stream: int) -> pl.Expr:
    """For each row, a number from 0 up to 1. The streams do not depend on each other."""
    return (pl.col("row").hash(seed).hash(stream) // 2**11).cast(pl.Float64) / 2**53


def below(count: int, seed: int, stream: int) -> pl.Expr:
    return (uniform(seed, stream) * count).cast(pl.Int64)


def skewed(seed: int, stream: int) -> pl.Expr:
    """Ranks by Zipf's law."""
    return (pl.lit(float(MANY_KEYS)) ** uniform(seed, stream)).cast(pl.Int64) - 1


def doubles(seed: int) -> pl.Expr:
    """Up to 17 digits, from 1e-8 to 1e8, in the forms that Python prints. One in four is negative."""
    exponent = below(16, seed, 3) - 8
    mantissa = (1 + 9 * uniform(seed, 2)) * pl.when(uniform(seed, 4) < 0.25).then(-1).otherwise(1)
    scientific = pl.format("{}e-0{}", mantissa, -exponent)
    return pl.when(exponent < -4).then(scientific).otherwise((mantissa * pl.lit(10.0) ** exponent).cast(pl.String))


def columns(shape: Shape, rows: int, seed: int) -> list[pl.Expr]:
    ranks = {"200,000 keys": below(MANY_KEYS, seed, 1), "skewed keys": skewed(seed, 1)}
    rank = (ranks | {"rare repeats": below(4 * rows, seed, 1)}).get(shape.keys, below(100, seed, 1))
    day = rank
    if shape.form == "CSV by two columns":
        day = rank % 10
        rank = rank // 10
    if shape.keys == "rare repeats":
        key = pl.format("u{}", rank * 2654435761 % 10**10)
    else:
        key = pl.lit(words(seed)).gather(rank)
    if shape.is_csv:
        key = pl.when(rank % 50 == 7).then(key + ", Ltd").otherwise(key)
    values = {
        "integers": below(10**6, seed, 2),
        "prices": pl.format("{}.{}", below(1000, seed, 2), below(100, seed, 3).cast(pl.String).str.zfill(2)),
        "doubles": doubles(seed),
        "text": pl.lit(words(seed)).gather(skewed(seed, 2)),
    }
    named = {"k": shape.prefix + key, "day": day.cast(pl.Int32).cast(pl.Date), "v": values[shape.values]}
    return [named[name].cast(pl.String).alias(name) for name in [*shape.key_columns, "v"]]


def write_rows(shape: Shape, rows: int, seed: int, path: Path) -> None:
    table = pl.select(row=pl.int_range(rows)).select(columns(shape, rows, seed))
    if shape.is_csv:
        quoted = pl.all() if shape.values == "text" else pl.exclude("v")
        table = table.with_columns(('"' + quoted + '"').name.keep())
    table.write_csv(path, separator="," if shape.is_csv else "\t", include_header=shape.is_csv, quote_style="never")


def write(shape: Shape, size: int, seed: int, path: Path) -> None:
    """Writes about `size` bytes."""
    sample = 10_000
    write_rows(shape, sample, seed, path)
    write_rows(shape, size * sample // path.stat().st_size, seed, path)
