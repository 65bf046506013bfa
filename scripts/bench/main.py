"""main.py DIR [SECTION...]: the benchmark itself. scripts/benchmark sets up what it needs."""

import json
import os
import re
import sys
import time
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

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

#: The section that holds us to an earlier commit. Its table is only printed.
EARLIER = "earlier"
COMMIT = os.environ.get("BENCH_COMMIT", "2b28760")
INPUTS[f"at-{COMMIT}"] = f"""mkdir $new && git -C '{REPOSITORY}' archive {COMMIT} | tar -xC $new &&
    cp "$(env -u CARGO_TARGET_DIR $new/scripts/build-static)" $new/partcomb && rm -r $new/target"""


def against_earlier(race: Race) -> Race:
    # A job's command starts partcomb again, from the PATH.
    def on_path(command: str, folder: str) -> str:
        return f'export PATH="{folder}$PATH"; {command}'

    if race.ours.startswith("partcomb ") and "|" not in race.ours:
        ours, earlier = race.ours, f"at-{COMMIT}/{race.ours}"
    else:
        ours, earlier = on_path(race.ours, ""), on_path(race.ours, f"$PWD/at-{COMMIT}:")
    peers, goals = [Peer(COMMIT, earlier)], [Goal(within=1.05)]
    return replace(race, ours=ours, peers=peers, goals=goals, runs=max(race.runs, 9), peak_within=None, spills=None)


SECTIONS[EARLIER] = [against_earlier(race) for races in SECTIONS.values() for race in races if race.released]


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
    figures, start = {}, time.monotonic()
    for race in SECTIONS[section]:
        print(race.title, file=sys.stderr)
        try:
            for name in named_in(" ".join([race.ours, race.prepare or "", *(peer.command for peer in race.peers)])):
                make(name)
                shell(f"find {name} -type f -exec cat {{}} + > /dev/null")
            figures[race.title] = {name: asdict(figure) for name, figure in measure(race).items()}
        except RaceError as error:
            print(f"FAILED: {error}", file=sys.stderr)
    Path(f"results/{section}.json").write_text(json.dumps(figures, indent=1))
    print(f"\n{section}, in {time.monotonic() - start:.0f} s\n\n{report.table(outcomes(section))}", flush=True)
    return len(figures) == len(SECTIONS[section])


def outcomes(section: str) -> list[report.Outcome]:
    path = Path(f"results/{section}.json")
    kept = json.loads(path.read_text()) if path.exists() else {}
    return [
        (race, {name: Figure(**figure) for name, figure in kept[race.title].items()})
        for race in SECTIONS[section]
        if set(kept.get(race.title, [])) == {OURS, *(peer.name for peer in race.peers)}
    ]


def machine() -> str:
    probes = [
        r"""echo "$(nproc) cores of $(sed -n '/^model name/ { s/.*: //p; q }' /proc/cpuinfo)" """,
        "rustc --version | cut -d' ' -f1,2",
        "java --version | sed -n 1p | cut -d' ' -f1,2",
        "sort --version | sed -n '1s/.* /GNU sort /p'",
        "datamash --version | sed -n '1s/ (.*)//p'",
        "mawk -W version 2>&1 | sed -n 1p",
        "tsv-split --version | sed -n '1s/.* v/tsv-utils /p'",
    ]
    engines = [f"{name} {version(name)}" for name in ["DuckDB", "chdb", "DataFusion", "Polars"]]
    return ", ".join([shell(probe).strip() for probe in probes] + engines) + ".\n"


def rewrite_docs() -> None:
    sections = {name: outcomes(name) for name in SECTIONS if name != EARLIER}
    if lacking := [name for name, kept in sections.items() if len(kept) < len(SECTIONS[name])]:
        print(f"docs/benchmarks.md waits for: {' '.join(lacking)}", file=sys.stderr)
        return
    everything = [outcome for kept in sections.values() for outcome in kept]
    blocks = {"machine": machine(), "results": report.table(everything)}
    page, marked = REPOSITORY / "docs/benchmarks.md", r"(<!-- (\w+) -->\n).*?(<!-- end -->)"
    page.write_text(re.sub(marked, lambda old: old[1] + blocks[old[2]] + old[3], page.read_text(), flags=re.DOTALL))
    page.with_suffix(".svg").write_text(report.chart([outcome for outcome in everything if outcome[0].charted]))


def main() -> None:
    folder, names = Path(sys.argv[1]), sys.argv[2:] or list(SECTIONS)
    if not set(names) <= set(SECTIONS):
        sys.exit(f"The sections are: {' '.join(SECTIONS)}")
    folder = folder if SIZE == FULL_SIZE else folder / f"{SIZE}M"
    for name in ["results", "spill"]:
        (folder / name).mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    os.environ["TMPDIR"] = str(Path("spill").resolve())
    passed = [run(name) for name in names]
    if SIZE == FULL_SIZE:
        rewrite_docs()
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
