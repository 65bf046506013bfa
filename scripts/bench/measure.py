"""Compares what commands print, and then times them. Everything runs in the folder of the inputs."""

import contextlib
import os
import re
import shlex
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from race import Peer, Race

OURS = "partcomb"
#: A peer is not run again if it is so many times as slow as a rival.
HOPELESS = 1.3


class RaceError(Exception):
    """A command failed, or two results differ."""


@dataclass(frozen=True)
class Figure:
    seconds: float
    mebibytes: float
    #: The most bytes under `spill/` at one time, for each byte of input.
    spill_share: float | None = None
    #: The bytes that crossed the shuffle, if the command is a job in Hadoop.
    shuffled: int | None = None


def shell(script: str) -> str:
    done = subprocess.run(["bash", "-o", "pipefail", "-c", script], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RaceError(f"{script}\nfailed:\n{done.stderr[-3000:]}")
    return done.stdout


def words(command: str) -> list[str]:
    """The command as a program and its arguments, with a shell only if it needs one."""
    return ["bash", "-o", "pipefail", "-c", command] if set(command) & set("|<>&;*$=") else shlex.split(command)


def spawn(command: list[str], output: str) -> tuple[int, float]:
    """Starts a command with its stdout in a file. Returns the process, and the time at which it started."""
    with open(output, "wb") as stdout, open("messages.txt", "wb") as stderr, open(os.devnull, "rb") as stdin:
        files = [(os.POSIX_SPAWN_DUP2, file.fileno(), fd) for fd, file in enumerate([stdin, stdout, stderr])]
        start = time.perf_counter()
        return os.posix_spawnp(command[0], command, os.environ, file_actions=files), start


def wait(process: int, start: float, command: str) -> tuple[float, str]:
    """The seconds that a process of `spawn` took, and its stderr."""
    _, status = os.waitpid(process, 0)
    seconds = time.perf_counter() - start
    messages = Path("messages.txt").read_text(errors="replace")
    if status:
        raise RaceError(f"{command}\nfailed:\n{messages[-3000:]}")
    return seconds, messages


def spill_files() -> Iterator[Path]:
    """They may have no name, so they are also looked for among the open files."""
    folder = Path("spill").resolve()
    yield from folder.rglob("*")
    for name in Path("/proc").glob("[0-9]*/comm"):
        if name.read_text().strip() == OURS:
            yield from (link for link in (name.parent / "fd").iterdir() if link.readlink().is_relative_to(folder))


def peak_spill(process: int) -> int:
    """Watches until the process has ended, and leaves it to be waited for."""
    peak = 0
    while not os.waitid(os.P_PID, process, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        with contextlib.suppress(OSError):
            sizes = {status.st_ino: status.st_blocks * 512 for status in map(os.stat, spill_files())}
            peak = max(peak, sum(sizes.values()))
        time.sleep(0.02)
    return peak


class Runner:
    """One command of a race."""

    def __init__(self, race: Race, peer: Peer) -> None:
        self.race, self.peer = race, peer
        self.times: list[float] = []
        self.spill_share: float | None = None
        self.shuffled: int | None = None
        has_reader = race.check or any(other.same_output for other in race.peers)
        first_output = "output" if race.to_file or has_reader else os.devnull
        spills = race.spills if peer.name == OURS else None
        self.first = self.run(["/usr/bin/time", "-f%M", "-opeak.txt"], first_output, spills)
        self.mebibytes = int(Path("peak.txt").read_text()) / 1024
        if race.to_file and not spills:
            self.times.append(self.first)

    def run(self, wrapper: list[str], output: str, spills: str | None = None) -> float:
        Path("output").unlink(missing_ok=True)
        if self.race.prepare:
            shell(self.race.prepare)
        process, start = spawn(wrapper + words(self.peer.command), output)
        if spills:
            self.spill_share = peak_spill(process) / Path(spills).stat().st_size
        seconds, messages = wait(process, start, self.peer.command)
        if counter := re.search(r"Reduce shuffle bytes=(\d+)", messages):
            self.shuffled = int(counter[1])
        return float(messages.split()[-1]) if self.peer.times_itself else seconds

    def run_again(self) -> None:
        if len(self.times) < self.race.runs and max(self.first, sum(self.times)) < self.race.patience:
            self.times.append(self.run([], "output" if self.race.to_file else os.devnull))

    def figure(self) -> Figure:
        return Figure(median(self.times or [self.first]), self.mebibytes, self.spill_share, self.shuffled)


def compare(race: Race) -> dict[str, Runner]:
    """Runs each command once."""
    output = Path("output").resolve()
    runners = {OURS: Runner(race, Peer(OURS, race.ours, times_itself=race.times_itself))}
    if race.check:
        shell(f"{{ {race.check}; }} < output")
    expected = race.digest(output) if any(peer.same_output for peer in race.peers) else None
    for peer in race.peers:
        runners[peer.name] = Runner(race, peer)
        if peer.same_output and race.digest(output) != expected:
            raise RaceError(f"the output of {peer.command} differs from ours")
    return runners


def measure(race: Race) -> dict[str, Figure]:
    runners = compare(race)
    contenders = {OURS}
    for goal in race.goals:
        best = min(runners[name].first for name in race.rivals(goal))
        contenders |= {name for name in race.rivals(goal) if runners[name].first <= max(HOPELESS * best, 1)}
    # They take turns, so that a slow spell of the machine falls on them all.
    for _ in range(race.runs if race.goals else 0):
        for name in sorted(contenders):
            runners[name].run_again()
    return {name: runner.figure() for name, runner in runners.items()}
