"""How a race is described."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from shlex import quote

import digests

REPOSITORY = Path(__file__).resolve().parents[2]
PEERS = quote(str(REPOSITORY / "scripts/bench/peers"))
FULL_SIZE = 256
#: The mebibytes of each input. Smaller ones are for trying a race out.
SIZE = int(os.environ.get("BENCH_MIB", str(FULL_SIZE)))


def scaled(count: int) -> int:
    return count * SIZE // FULL_SIZE


@dataclass(frozen=True)
class Peer:
    name: str
    command: str
    #: False for a command that does other work and only sets the scale, such as `wc -l`.
    same_output: bool = True
    #: It leaves its start-up out, and gives its own seconds as the last line of stderr.
    times_itself: bool = False


@dataclass(frozen=True)
class Goal:
    """To be `faster` times as fast as the fastest of some peers, or to take at most `within` times its time."""

    #: Empty for all that print the same as we do.
    peers: tuple[str, ...] = ()
    faster: float | None = None
    within: float | None = None
    #: The peer is our own command on one thread, which gives an estimate for more cores.
    extrapolate: bool = False
    #: In place of a speed: the share of the peer's bytes that may cross Hadoop's shuffle.
    shuffled: float | None = None


@dataclass(frozen=True)
class Race:
    title: str
    ours: str
    peers: list[Peer]
    #: Each is a row of the table.
    goals: list[Goal] = field(default_factory=list)
    #: What must be equal for all, from the file that took a command's stdout.
    digest: Callable[[Path], object] = digests.exact
    #: A command that must accept our stdout, where no peer does the same work.
    check: str | None = None
    #: Runs before each command, untimed.
    prepare: str | None = None
    #: The most runs of each command. Slow ones get fewer.
    runs: int = 5
    #: A command is not run again once it has taken so many seconds in all.
    patience: float = 4
    #: Whether timed runs write to a file, as the engines must. Otherwise stdout is discarded.
    to_file: bool = False
    #: The most mebibytes that we may hold. It is a row of the table.
    peak_within: float | None = None
    #: The input, of which our files under `spill/` may be twice the size.
    spills: str | None = None
    charted: bool = False
    #: It only guards against a slowdown or a growth in memory. docs/benchmarks.md leaves it out.
    is_guard: bool = False
    #: Our command times itself, as a peer may.
    times_itself: bool = False

    def rivals(self, goal: Goal) -> tuple[str, ...]:
        return goal.peers or tuple(peer.name for peer in self.peers if peer.same_output)


def guards(races: list[Race]) -> list[Race]:
    return [replace(race, is_guard=True) for race in races]


def engines(job: str, file: str) -> list[Peer]:
    """The jobs are in peers/engines.py."""
    names = ["DuckDB", "ClickHouse", "DataFusion", "Polars"]
    return [Peer(name, f"python3 {PEERS}/engines.py {name} {job} {file} output", times_itself=True) for name in names]
