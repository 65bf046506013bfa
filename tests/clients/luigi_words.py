"""A Luigi workflow: it writes a text to HDFS, and counts its words in a Streaming job."""

from collections.abc import Iterator
from pathlib import Path

import luigi
from luigi.contrib.hadoop import JobTask
from luigi.contrib.hdfs import HdfsTarget


class Upload(luigi.Task):  # type: ignore[misc]
    def output(self) -> HdfsTarget:
        return HdfsTarget("/luigi/text")

    def run(self) -> None:
        with self.output().open("w") as text:
            text.write(Path("text").read_text())


class CountWords(JobTask):  # type: ignore[misc]
    def requires(self) -> Upload:
        return Upload()

    def output(self) -> HdfsTarget:
        return HdfsTarget("/luigi/counts")

    def mapper(self, line: str) -> Iterator[tuple[str, int]]:
        for word in line.split():
            yield word, 1

    def reducer(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, int]]:
        yield word, sum(counts)
