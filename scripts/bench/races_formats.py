"""Parquet against Spark, and Hadoop's own formats against `hadoop fs -text`."""

import json
from pathlib import Path

from race import PEERS, Goal, Peer, Race, guards, scaled

ROWS = scaled(50_000_000)
SEQUENCE_FILES = """partcomb streaming {} -input {} -output $new -mapper cat -numReduceTasks 0 \
    -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat"""
COMPRESS = "-D mapreduce.output.fileoutputformat.compress"
IN_SNAPPY_BLOCKS = " ".join(
    COMPRESS + setting for setting in ["=true", ".type=BLOCK", ".codec=org.apache.hadoop.io.compress.SnappyCodec"]
)

INPUTS = {
    "buckets.parquet": f"python3 {PEERS}/spark_buckets.py write $new {ROWS}",
    "words-snappy": "partcomb split -n 16 --compress snappy -o $new words.tsv",
    "urls-snappy": "partcomb split -n 16 --compress snappy -o $new urls.tsv",
    "urls-sequence": SEQUENCE_FILES.format("", "urls.tsv"),
    "urls-records": SEQUENCE_FILES.format(f"{COMPRESS}=true", "urls.tsv"),
    "urls-blocks": SEQUENCE_FILES.format(IN_SNAPPY_BLOCKS, "urls.tsv"),
}


def counts(report: Path) -> object:
    fields = json.loads(report.read_text())
    return fields["records"], fields["misplaced"]


def formats() -> list[Race]:
    def reading(title: str, folder: str) -> Race:
        # The stand-in for Hadoop's launcher turns the optimising compiler off, for the sake of short tests.
        peer = Peer("hadoop fs -text", f"HADOOP_OPTS=-XX:TieredStopAtLevel=4 hadoop fs -text {folder}/part-*")
        ours = f"partcomb partition --only 0 {folder}/part-*"
        return Race(f"printing {title}", ours, [peer], [Goal(faster=5)], runs=3)

    return [
        Race(
            "`verify`, 50 million rows of Parquet",
            "partcomb verify --json -p spark-sql --by user buckets.parquet",
            [Peer("Spark", f"python3 {PEERS}/spark_buckets.py check buckets.parquet", times_itself=True)],
            [Goal(faster=10)],
            counts,
            peak_within=100,
            runs=3,
        ),
        reading("Snappy parts, words", "words-snappy"),
        reading("SequenceFiles, urls", "urls-sequence"),
        *guards(
            [
                reading("Snappy parts, urls", "urls-snappy"),
                reading("SequenceFiles of zlib records, urls", "urls-records"),
                reading("SequenceFiles in Snappy blocks, urls", "urls-blocks"),
            ]
        ),
    ]


SECTIONS = [formats]
