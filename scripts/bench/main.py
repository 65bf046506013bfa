"""main.py DIR [SECTION...]: the benchmark itself. scripts/benchmark sets up what it needs."""

import re
import sys
from pathlib import Path

import report
from measure import Outcome, Stopwatch
from races import DERIVED, REPOSITORY, SECTIONS

CHARTED = ["partition", "combine", "reduce", "split", "hadoop"]


def make_inputs(stopwatch: Stopwatch) -> None:
    if not (stopwatch.folder / "urls-sorted.tsv").exists():
        stopwatch.shell(f"python3 '{Path(__file__).resolve().with_name('inputs.py')}' .")
    for name, command in DERIVED.items():
        stopwatch.shell(f"[[ -e {name} ]] || {{ {command} > unfinished && mv unfinished {name}; }}")
    # Or the disk would still be writing them while the first commands are timed.
    stopwatch.shell("sync")


def machine(stopwatch: Stopwatch) -> str:
    probes = [
        r"""echo "$(nproc) cores of $(sed -n '/^model name/ { s/.*: //p; q }' /proc/cpuinfo)" """,
        "rustc --version | cut -d' ' -f1,2",
        "java --version | sed -n 1p | cut -d' ' -f1,2",
        "datamash --version | sed -n '1s/ (.*)//p'",
        "mawk -W version 2>&1 | sed -n 1p",
        "tsv-split --version | sed -n '1s/.* v/tsv-utils /p'",
        """python3 -c 'import duckdb, polars; print(f"DuckDB {duckdb.__version__}, Polars {polars.__version__}")'""",
    ]
    return ", ".join(stopwatch.shell(probe).strip() for probe in probes) + ".\n"


def rewrite_docs(blocks: dict[str, str], sections: dict[str, list[Outcome]]) -> None:
    page = REPOSITORY / "docs/benchmarks.md"
    marked = r"(<!-- (\w+) -->\n).*?(<!-- end -->)"
    page.write_text(re.sub(marked, lambda old: old[1] + blocks[old[2]] + old[3], page.read_text(), flags=re.DOTALL))
    page.with_suffix(".svg").write_text(report.chart([sections[name][0] for name in CHARTED]))


def main() -> None:
    stopwatch, names = Stopwatch(Path(sys.argv[1])), sys.argv[2:]
    if not set(names) <= set(SECTIONS):
        sys.exit(f"The sections are: {' '.join(SECTIONS)}")
    make_inputs(stopwatch)
    sections = {name: [stopwatch.run(race) for race in SECTIONS[name]()] for name in names or SECTIONS}
    outcomes = [outcome for section in sections.values() for outcome in section]
    blocks = {"machine": machine(stopwatch), "ratios": report.ratios(outcomes), "times": report.times(outcomes)}
    print(*blocks.values(), sep="\n")
    if not names:
        rewrite_docs(blocks, sections)


if __name__ == "__main__":
    main()
