"""Times a sample of all operations, values, keys, forms and sizes against the faster of DuckDB and Polars."""

import contextlib
import os
import re
import shutil
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import quote
from statistics import geometric_mean

import matrix_inputs
import matrix_results
from matrix_cases import LARGE, SMALL, Case, cases
from matrix_engines import ENGINES, SETTLING, Engine, Query
from measure import Figure, RaceError, shell, spawn, wait, words
from report import duration

SEED = int(os.environ.get("BENCH_SEED", "1"))
#: The engines first run on so large a share of a large input, which warms them up and shows which may win.
PROBE_SHARE = 32
#: An engine that is so many times as slow as the best there does not run on the whole input.
HOPELESS = 1.6
#: A row is run once more for each of these seconds that the best engine stays below.
RERUN_BELOW = [0.1, 0.1, 0.1, 0.1, 0.7, 2.5]
WORST_ROWS = 5


@dataclass(frozen=True)
class Row:
    case: Case
    seconds: float
    rival: str
    rival_seconds: float
    #: Of the executable that BENCH_EARLIER names.
    earlier_seconds: float | None = None

    @property
    def speed(self) -> float:
        return self.rival_seconds / self.seconds

    def cells(self) -> list[str]:
        if self.case.job:
            result = f"{self.speed:.2f}× as fast"
            target = f"{self.case.target:g}×"
        else:
            result = f"{1 / self.speed:.2f}× its time"
            target = f"{self.case.within:g}×" if self.case.within else ""
        times = [duration(Figure(seconds, 0)) for seconds in [self.seconds, self.rival_seconds]]
        return [str(self.case), times[0], f"{self.rival}: {times[1]}", result, target]


def run_command(command: str, folder: Path, output: str) -> float:
    (folder / output).unlink(missing_ok=True)
    if "parts" in command.split():
        shutil.rmtree(folder / "parts", ignore_errors=True)
    time.sleep(SETTLING)
    with contextlib.chdir(folder):
        process, start = spawn(words(command), output)
        return wait(process, start, command)[0]


class Inputs:
    """A folder with the input of the case at hand."""

    def __init__(self, name: str) -> None:
        self.folder = Path(name).resolve()
        self.holds: object = None

    def prepare(self, case: Case) -> Query:
        if self.holds != (case.shape, case.size):
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(parents=True)
            matrix_inputs.write(case.shape, case.size, SEED, self.folder / "input")
            self.holds = (case.shape, case.size)
        if case.derive:
            shell(f"cd {quote(str(self.folder))} && {case.derive}")
        return Query(case.job, case.shape, tuple(str(self.folder / source) for source in case.sources))


class Matrix:
    def __init__(self) -> None:
        self.engines = [Engine(name) for name in ENGINES]
        self.whole = Inputs("matrix/whole")
        self.probe = Inputs("matrix/probe")

    def compare(
        self, case: Case, inputs: Inputs, engines: list[Engine], may_stop: bool
    ) -> tuple[float, dict[Engine, float]]:
        """Runs all once and compares their results. With `may_stop`, an engine is stopped once it has lost."""
        query = inputs.prepare(case)
        seconds = run_command(case.command, inputs.folder, "ours")
        expected = matrix_results.read(query, inputs.folder / "ours", is_ours=True)
        times: dict[Engine, float] = {}
        for engine in engines:
            limit = 1.2 * min(times.values()) + 0.3 if times and may_stop else None
            taken = engine.run(query, inputs.folder / "theirs", limit)
            if taken is None:
                continue
            if not matrix_results.agree(expected, matrix_results.read(query, inputs.folder / "theirs", is_ours=False)):
                raise RaceError(f"the result of {engine.name} differs from ours")
            times[engine] = taken
        return seconds, times

    def against_engines(self, case: Case) -> Row:
        engines = self.engines
        is_small = case.size == SMALL
        # Thousands of files cost the same however small they are, so a share of the input would tell nothing.
        if not is_small and "files/*" not in case.sources:
            _, times = self.compare(replace(case, size=case.size // PROBE_SHARE), self.probe, engines, may_stop=False)
            engines = sorted(
                (engine for engine in times if times[engine] < HOPELESS * min(times.values())), key=times.__getitem__
            )
        seconds, times = self.compare(case, self.whole, engines, may_stop=not is_small)
        query = self.whole.prepare(replace(case, derive=""))
        best = min(times.values())
        contenders = [engine for engine in times if times[engine] == best or is_small and times[engine] < 0.2]
        # They take turns, so that a slow spell of the machine falls on them all.
        for _ in range(sum(best < limit for limit in RERUN_BELOW)):
            seconds = min(seconds, run_command(case.command, self.whole.folder, "ours"))
            for engine in contenders:
                times[engine] = min(times[engine], engine.run(query, self.whole.folder / "theirs") or best)
        rival = min(times, key=times.__getitem__)
        return Row(case, seconds, rival.name.partition(",")[0], times[rival])

    def against_ourselves(self, case: Case) -> Row:
        self.whole.prepare(case)
        name, command = case.own_rival
        folder = self.whole.folder
        times = []
        for _ in range(3):
            times.append((run_command(case.command, folder, "ours"), run_command(command, folder, "theirs")))
            shell(f"cd {quote(str(folder))} && {case.check or 'true'}")
        return Row(case, min(ours for ours, _ in times), name, min(theirs for _, theirs in times))

    def measure(self, case: Case) -> Row:
        row = self.against_engines(case) if case.job else self.against_ourselves(case)
        earlier = os.environ.get("BENCH_EARLIER")
        if not earlier or not case.job:
            return row
        seconds = run_command(case.command.replace("partcomb ", f"{quote(earlier)} "), self.whole.folder, "theirs")
        shell(f"cd {quote(str(self.whole.folder))} && cmp ours theirs >&2")
        return replace(row, earlier_seconds=seconds)


def line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def table(rows: list[Row]) -> str:
    heading = ["job", "partcomb", "against", "result", "target"]
    return "".join(map(line, [heading, ["---"] * len(heading), *(row.cells() for row in rows)]))


def summary(rows: list[Row]) -> str:
    raced = sorted((row for row in rows if row.case.job), key=lambda row: row.speed)
    groups = {"all": raced, "1 MB": [row for row in raced if row.case.size == SMALL]}
    groups[f"{LARGE >> 20} MiB"] = [row for row in raced if row.case.size != SMALL]
    text = line(
        [f"seed {SEED}", "rows", "times as fast, geometric mean", "lowest", "highest", "rows below their target"]
    )
    text += line(["---"] * 6)
    for name, group in groups.items():
        if speeds := [row.speed for row in group]:
            figures = [f"{speed:.2f}" for speed in [geometric_mean(speeds), speeds[0], speeds[-1]]]
            text += line([name, str(len(group)), *figures, str(sum(row.speed < row.case.target for row in group))])
    worst = [row for name, group in groups.items() if name != "all" for row in group[:WORST_ROWS]]
    text += f"\nThe worst rows of each size:\n\n{table(worst)}"
    return text + f"\nBeside our own commands:\n\n{table([row for row in rows if not row.case.job])}"


def run() -> tuple[str, bool]:
    """Prints each row as it is done. Returns the summary, and whether every row ran and gave the right result."""
    start = time.monotonic()
    matrix = Matrix()
    chosen = [case for case in cases(SEED) if re.search(os.environ.get("BENCH_JOBS", ""), str(case))]
    rows = []
    for case in chosen:
        try:
            row = matrix.measure(case)
        except (RaceError, OSError) as error:
            print(f"FAILED: {case}: {error}", file=sys.stderr)
            continue
        rows.append(row)
        earlier = [f"earlier: {duration(Figure(row.earlier_seconds, 0))}"] if row.earlier_seconds else []
        print(line(row.cells() + earlier), end="", flush=True)
    shutil.rmtree("matrix", ignore_errors=True)
    missed = [row for row in rows if row.case.job and row.speed < row.case.target]
    print(
        f"\nBelow their target:\n\n{table(missed)}\nmatrix, in {time.monotonic() - start:.0f} s\n\n{summary(rows)}",
        flush=True,
    )
    return summary(rows), len(rows) == len(chosen)
