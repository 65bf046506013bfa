"""spark_buckets.py write DIR ROWS | check DIR: a Parquet table that is bucketed by a bigint, in local Spark."""

import json
import os
import sys
import tempfile
import time
from functools import reduce
from pathlib import Path

from pyspark.sql import SparkSession

BUCKETS = 16


def write(spark: SparkSession, folder: Path, count: int) -> None:
    columns = ["pmod(xxhash64(id), 1000000000000) as user", "int(id % 1000) as amount", "concat('c', id % 50) as city"]
    rows = spark.range(0, count, 1, 1).selectExpr(*columns).repartition(BUCKETS, "user")
    rows.write.bucketBy(BUCKETS, "user").option("path", str(folder)).saveAsTable("buckets")


def check(spark: SparkSession, folder: Path) -> int:
    """Each file is held to a constant, which is faster than reading the bucket off every row's file name."""
    misplaced = [
        spark.read.schema("user bigint")
        .parquet(f"{folder}/*_{bucket:05}.c*")
        .where(f"pmod(hash(user), {BUCKETS}) != {bucket}")
        for bucket in range(BUCKETS)
    ]
    return int(reduce(lambda left, right: left.union(right), misplaced).count())


def main() -> None:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    folder = Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as warehouse:
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "4g",
            "spark.sql.warehouse.dir": warehouse,
        }
        spark = SparkSession.builder.master("local[*]").config(map={**settings}).getOrCreate()
        if sys.argv[1] == "write":
            write(spark, folder, int(sys.argv[3]))
            spark.stop()
            return
        # The first run compiles the query and warms the JVM up.
        check(spark, folder)
        start = time.perf_counter()
        misplaced = check(spark, folder)
        seconds = time.perf_counter() - start
        print(json.dumps({"records": spark.read.parquet(str(folder)).count(), "misplaced": misplaced}))
        spark.stop()
        print(seconds, file=sys.stderr)


if __name__ == "__main__":
    main()
