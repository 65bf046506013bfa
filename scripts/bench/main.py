"""main.py DIR [SECTION...]: the benchmark itself. scripts/benchmark sets up what it needs."""

import json
import os
import platform
import re
import sys
import time
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from shlex import quote

import matrix
import races_boost
import races_formats
import races_library
import races_local
import races_shuffle
import races_stream
import races_tables
import report
from measure import OURS, Figure, RaceError, measure, shell
from race import FULL_SIZE, REPOSITORY, SIZE, Goal, Peer, Race

#: Each has SECTIONS, which are functions that list races, and INPUTS, which are commands that write "$new".
MODULES = [
    races_boost,
    races_shuffle,
    races_tables,
    races_stream,
    races_formats,
    races_library,
    races_local,
]
SECTIONS: dict[str, list[Race]] = {section.__name__: section() for module in MODULES for section in module.SECTIONS}
INPUTS: dict[str, str] = {name: recipe for module in MODULES for name, recipe in module.INPUTS.items()}
GENERATED = ["words.tsv", "urls.tsv", "events.tsv", "many.tsv", "table.tsv", "table.csv"]

#: These settings change the races, so their figures are not kept.
IS_TRIAL = any(os.environ.get(f"BENCH_{name}") for name in ["JOBS", "PEERS", "RUNS"])
EARLIER = "earlier"
PAGE = REPOSITORY / "docs/benchmarks.md"
#: The section that is no list of races.
MATRIX = "matrix"


def with_earlier(race: Race, executable: Path) -> Race:
    """Adds the older executable as a peer, with a row of its own."""
    if race.ours.startswith("partcomb ") and race.ours.count("partcomb") == 1:
        command = quote(str(executable)) + race.ours.removeprefix("partcomb")
    else:
        command = f"export PATH={quote(str(executable.parent))}:$PATH; {race.ours}"
    goals = [replace(goal, peers=race.rivals(goal)) for goal in race.goals]
    return replace(race, peers=[*race.peers, Peer(EARLIER, command)], goals=[*goals, Goal((EARLIER,))])


def as_asked(race: Race) -> Race:
    """The race with the peers and the runs that the environment chooses."""
    peers = [peer for peer in race.peers if re.search(os.environ.get("BENCH_PEERS", ""), peer.name)]
    names = {peer.name for peer in peers}
    goals = [replace(goal, peers=tuple(name for name in race.rivals(goal) if name in names)) for goal in race.goals]
    runs = int(os.environ.get("BENCH_RUNS") or race.runs)
    race = replace(race, peers=peers, goals=[goal for goal in goals if goal.peers], runs=runs)
    earlier = os.environ.get("BENCH_EARLIER")
    return with_earlier(race, Path(earlier)) if earlier else race


def named_in(script: str) -> list[str]:
    return [name for name in [*GENERATED, *INPUTS] if re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", script)]


def make(name: str) -> None:
    if Path(name).exists():
        return
    print(f"  making {name}", file=sys.stderr)
    if name in GENERATED:
        shell(f"python3 '{REPOSITORY}/scripts/bench/inputs.py' unfinished {SIZE} && mv unfinished/* .")
    else:
        for source in set(named_in(INPUTS[name])) - {name}:
            make(source)
        shell(f"new=unfinished; rm -rf $new && {{ {INPUTS[name]}; }} && mv $new {name}")
    # Or the disk would still be writing it while the first commands are timed.
    shell("rm -rf unfinished; sync")


def run(section: str) -> bool:
    """Keeps the figures, so that a section can be run again alone. A race that fails does not stop the others."""
    races = [as_asked(race) for race in SECTIONS[section] if re.search(os.environ.get("BENCH_JOBS", ""), race.title)]
    done, start = [], time.monotonic()
    for race in races:
        print(race.title, file=sys.stderr)
        try:
            for name in named_in(" ".join([race.ours, race.prepare or "", *(peer.command for peer in race.peers)])):
                make(name)
                shell(f"find {name} -type f -exec cat {{}} + > /dev/null")
            done.append((race, measure(race)))
        except RaceError as error:
            print(f"FAILED: {error}", file=sys.stderr)
    if not IS_TRIAL:
        kept = {
            race.title: {name: asdict(figure) for name, figure in figures.items() if name != EARLIER}
            for race, figures in done
        }
        Path(f"results/{section}.json").write_text(json.dumps(kept, indent=1))
    if races:
        print(f"\n{section}, in {time.monotonic() - start:.0f} s\n\n{report.table(done)}", flush=True)
    return len(done) == len(races)


def outcomes(section: str) -> list[report.Outcome]:
    path = Path(f"results/{section}.json")
    kept = json.loads(path.read_text()) if path.exists() else {}
    return [
        (race, {name: Figure(**figure) for name, figure in kept[race.title].items()})
        for race in SECTIONS[section]
        if not race.is_guard and set(kept.get(race.title, [])) == {OURS, *(peer.name for peer in race.peers)}
    ]


def processor() -> str:
    """A virtual machine may name only the brand, so the family and the model are given too."""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), flags=re.MULTILINE))
    name = fields.get("model name", platform.machine())
    if "cpu family" in fields:
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    flags = set(fields.get("flags", fields.get("Features", "")).split())
    if os.environ.get("PARTCOMB_NO_AVX512") == "1":
        flags.discard("avx512_vbmi2")
    if os.environ.get("PARTCOMB_PORTABLE") == "1":
        flags.clear()
    needs = {"AVX-512": "avx512_vbmi2", "AVX2": "avx2", "NEON": "asimd"}
    kernels = next((kernels for kernels, flag in needs.items() if flag in flags), "portable")
    return f"{len(os.sched_getaffinity(0))} cores of {name} with the {kernels} kernels"


def machine() -> str:
    probes = [
        "rustc --version | cut -d' ' -f1,2",
        "java --version | sed -n 1p | cut -d' ' -f1,2",
        "sort --version | sed -n '1s/.* /GNU sort /p'",
        "datamash --version | sed -n '1s/ (.*)//p'",
        "mawk -W version 2>&1 | sed -n 1p",
        "tsv-split --version | sed -n '1s/.* v/tsv-utils /p'",
    ]
    engines = [f"{name} {version(name)}" for name in ["DuckDB", "chdb", "DataFusion", "Polars"]]
    return ", ".join([processor(), *(shell(probe).strip() for probe in probes), *engines]) + ".\n"


def rewrite_block(name: str, text: str) -> None:
    marked = rf"(<!-- {name} -->\n).*?(<!-- end -->)"
    PAGE.write_text(re.sub(marked, lambda old: old[1] + text + old[2], PAGE.read_text(), count=1, flags=re.DOTALL))


def run_matrix() -> bool:
    summary, has_passed = matrix.run()
    if has_passed and SIZE == FULL_SIZE and not IS_TRIAL:
        rewrite_block(MATRIX, f"On {processor()}:\n\n{summary}")
    return has_passed


def rewrite_docs() -> None:
    sections = {name: outcomes(name) for name in SECTIONS}
    needed = {name: sum(not race.is_guard for race in races) for name, races in SECTIONS.items()}
    if lacking := [name for name, kept in sections.items() if len(kept) < needed[name]]:
        print(f"docs/benchmarks.md waits for: {' '.join(lacking)}", file=sys.stderr)
        return
    everything = [outcome for kept in sections.values() for outcome in kept]
    rewrite_block("machine", machine())
    rewrite_block("results", report.table(everything, has_targets=False))
    PAGE.with_suffix(".svg").write_text(report.chart([outcome for outcome in everything if outcome[0].charted]))


def main() -> None:
    folder, names = Path(sys.argv[1]), sys.argv[2:] or [MATRIX, *SECTIONS]
    if not set(names) <= {MATRIX, *SECTIONS}:
        sys.exit(f"The sections are: {MATRIX} {' '.join(SECTIONS)}")
    folder = folder if SIZE == FULL_SIZE else folder / f"{SIZE}M"
    for name in ["results", "spill"]:
        (folder / name).mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    os.environ["TMPDIR"] = str(Path("spill").resolve())
    print(processor(), flush=True)
    passed = [run_matrix() if name == MATRIX else run(name) for name in names]
    if SIZE == FULL_SIZE and not IS_TRIAL and names != [MATRIX]:
        rewrite_docs()
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
