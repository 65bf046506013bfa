"""Compares what commands print, and then times them."""

import json
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Peer:
    name: str
    command: str
    #: False for a command that does other work and only sets the scale, such as `wc -l`.
    same_output: bool = True


@dataclass(frozen=True)
class Goal:
    """To be `faster` times as fast as the fastest of some peers, or to take at most `within` times its time."""

    peers: tuple[str, ...]
    faster: float | None = None
    within: float | None = None


@dataclass(frozen=True)
class Race:
    title: str
    #: Where it has `THREADS`, it is also timed on one thread.
    ours: str
    peers: list[Peer]
    goals: list[Goal] = field(default_factory=list)
    #: Turns a command, in place of `COMMAND`, into one that prints its result in a fixed order.
    result: str = "COMMAND"
    prepare: str = "true"
    runs: int = 5


@dataclass(frozen=True)
class Figure:
    seconds: float
    mebibytes: float


@dataclass(frozen=True)
class Outcome:
    race: Race
    ours: Figure
    one_thread: Figure | None
    peers: dict[str, Figure]

    def rival(self, goal: Goal) -> str:
        return min(goal.peers, key=lambda name: self.peers[name].seconds)


class Stopwatch:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def shell(self, script: str) -> str:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script], cwd=self.folder, capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(f"{script}\nfailed:\n{done.stderr[-3000:]}")
        return done.stdout

    def run(self, race: Race) -> Outcome:
        print(race.title, file=sys.stderr)
        threads = ["", "--threads 1"] if "THREADS" in race.ours else [""]
        ours = [Peer("partcomb", race.ours.replace("THREADS", option)) for option in threads]
        everyone = ours + race.peers

        # These runs also warm the page cache.
        digests, memory = zip(*(self.digest_and_memory(race, peer.command) for peer in everyone), strict=True)
        for peer, digest in zip(everyone, digests, strict=True):
            if peer.same_output and digest != digests[0]:
                sys.exit(f"{race.title}: the output of {peer.command} differs from ours")

        figures = list(map(Figure, self.medians(race, [peer.command for peer in everyone]), memory))
        peers = {peer.name: figure for peer, figure in zip(race.peers, figures[len(ours) :], strict=True)}
        return Outcome(race, figures[0], figures[1] if len(ours) > 1 else None, peers)

    def digest_and_memory(self, race: Race, command: str) -> tuple[str, float]:
        watched = f"/usr/bin/time -f %M -o peak.txt {directly(command)}"
        digest = self.shell(f"{race.prepare} && {{ {race.result.replace('COMMAND', watched)}; }} | md5sum")
        return digest, int((self.folder / "peak.txt").read_text()) / 1024

    def medians(self, race: Race, commands: list[str]) -> list[float]:
        """The commands take turns, so that a slow spell of the machine falls on them all."""
        rounds = min(race.runs, 20)
        options = ["--shell=none", f"--runs={race.runs // rounds}", f"--prepare={directly(race.prepare)}"]
        times: list[list[float]] = [[] for _ in commands]
        for _ in range(rounds):
            self.shell(shlex.join(["hyperfine", *options, "--export-json=times.json", *map(directly, commands)]))
            for own, result in zip(times, json.loads((self.folder / "times.json").read_text())["results"], strict=True):
                own.extend(result["times"])
        return [median(own) for own in times]


def directly(command: str) -> str:
    """The command as a program and its arguments, with a shell only if it needs one."""
    return shlex.join(["bash", "-o", "pipefail", "-c", command]) if set(command) & set("|<>&;") else command
