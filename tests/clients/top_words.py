"""An mrjob job: for each initial, its three commonest words. The second step relies on the order of values."""

from collections.abc import Iterator
from itertools import islice

from mrjob.job import MRJob
from mrjob.step import MRStep


class TopWords(MRJob):  # type: ignore[misc]
    SORT_VALUES = True

    def split(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        for word in line.split():
            yield word, 1

    def add(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, int]]:
        yield word, sum(counts)

    def rank(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, str]]:
        yield word[0], f"{999_999_999 - sum(counts):09} {word}"

    def top(self, initial: str, ranked: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
        self.increment_counter("words", "initials")
        yield initial, [entry.split()[1] for entry in islice(ranked, 3)]

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.split, combiner=self.add, reducer=self.rank), MRStep(reducer=self.top)]


if __name__ == "__main__":
    TopWords.run()
