"""Writes the folders beside this script with real Spark. It needs `pip install pyspark==4.0.1` and Java."""

import os
import shutil
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

HERE = Path(__file__).resolve().parent
BUCKETS = 3

#: Each is null in some rows.
COLUMNS = {
    "big": "(id - 20) * 400000000000007",
    "name": "if(id = 5, '', concat('é', id % 17))",
    "flag": "id % 3 = 0",
    "tiny": "tinyint(id * 5 - 120)",
    "small": "smallint(id * 1000 - 20000)",
    "number": "int(id * id - 100)",
    "single": "float(id / 7 - 1)",
    "wide": "double(id / 7 - 1)",
    "price": "cast(id * 1.25 - 10 as decimal(7,2))",
    "total": "cast(id * 123456789.125 - 1e9 as decimal(16,3))",
    "huge": "cast((id - 20) * 1234567890123456789012.5 as decimal(30,4))",
    "day": "date_add(date'1969-12-01', int(id * 999))",
    "moment": "timestamp_micros((id - 9) * 99999999123457)",
    "clock": "cast(timestamp_micros((id - 9) * 99999999123457) as timestamp_ntz)",
    "bytes": "unhex(hex(id * 7919))",
}


def write(spark: SparkSession, name: str, keys: list[str], form: str, codec: str, **settings: str) -> None:
    """A table that is bucketed and sorted by `keys`. A list and a struct come before the keys."""
    columns = [(at, key) for at, key in enumerate(COLUMNS) if key in keys]
    nullable = [f"if((id + {at}) % 19 = 0, null, {COLUMNS[key]}) as {key}" for at, key in columns]
    nested = ["array(id, 1) as tags", "named_struct('a', id, 'b', 'x') as pair"] if form == "parquet" else []
    for setting, value in settings.items():
        spark.conf.set(f"spark.sql.parquet.{setting}", value)
    rows = spark.range(0, 48, 1, 1).selectExpr(*nested, *nullable, "id as value")
    writer = rows.write.format(form).bucketBy(BUCKETS, *keys).sortBy(*keys)
    writer.options(compression=codec, path=str(HERE / name)).saveAsTable(name.replace("-", "_"))
    for setting in settings:
        spark.conf.unset(f"spark.sql.parquet.{setting}")


def main() -> None:
    for folder in HERE.glob("*/"):
        shutil.rmtree(folder)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as warehouse:
        settings = {
            "spark.ui.enabled": "false",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": warehouse,
        }
        spark = SparkSession.builder.master("local[1]").config(map={**settings}).getOrCreate()
        write(spark, "every-type", list(COLUMNS), "parquet", "snappy")
        write(spark, "bigint", ["big"], "parquet", "zstd")
        write(spark, "string", ["name"], "parquet", "lz4")
        legacy = {"writeLegacyFormat": "true", "outputTimestampType": "TIMESTAMP_MICROS"}
        write(spark, "legacy", ["price", "total", "moment"], "parquet", "gzip", **legacy)
        write(spark, "orc", ["number"], "orc", "zlib")
        write(spark, "snappy-csv", ["number"], "csv", "snappy")
        spark.stop()
    for checksum in HERE.glob("*/.*.crc"):
        checksum.unlink()


if __name__ == "__main__":
    main()
