"""What is timed against what, and the targets."""

from collections.abc import Callable
from pathlib import Path
from shlex import quote

from measure import Goal, Peer, Race

REPOSITORY = Path(__file__).resolve().parents[2]
PEERS = quote(str(REPOSITORY / "scripts/bench/peers"))
JAVA_LOOP = quote(str(REPOSITORY / "tests/java/run")) + " PartitionLoop 64"
PARTITION = "partcomb partition -n 64"
SORTED = "COMMAND | sort"

#: The files that are made from those of inputs.py, each by a command.
DERIVED = {
    "words-crlf.tsv": r"sed 's/$/\r/' words.tsv",
    "urls-crlf.tsv": r"sed 's/$/\r/' urls.tsv",
    "decimals.tsv": r"""mawk -F'\t' '{ printf "%s\t%d.%02d\n", $1, NR % 977, NR % 97 }' words.tsv""",
    "integers.tsv": r"""mawk -F'\t' '{ printf "%s\t%d0%02d\n", $1, NR % 977, NR % 97 }' words.tsv""",
    "cyrillic.tsv": r"LC_ALL=C.UTF-8 sed 'y/abcdefghijklmnopqrstuvwxyz/абвгдежзиклмнопрстуфхцчшщы/' words.tsv",
    # Aa and BB have the same 31-hash, and so have all strings of 16 of them. Aa and Bb do not.
    "colliding.tsv": r"""mawk 'BEGIN { for (i = 0; i < 2^16; i++) for (b = 0; b < 16; b++)
        keys[i] = keys[i] (int(i / 2^b) % 2 ? "Aa" : "BB")
        for (i = 0; i < 7500000; i++) print keys[i * 7919 % 2^16] "\t1" }'""",
    "not-colliding.tsv": "sed s/BB/Bb/g colliding.tsv",
    "million.tsv": r"""mawk 'BEGIN { for (i = 0; i < 20000000; i++) printf "key%07d\t1\n", i * 7919 % 1000000 }'""",
    "distinct.tsv": r"""mawk 'BEGIN { for (i = 0; i < 5e7; i++) printf "key%08d\t1\n", i * 30902003 % 5e7 }'""",
    "text.txt": "head -n 8000000 words.tsv | cut -f1 | paste -d' ' - - - - - - - - - -",
}


def engines(file: str) -> list[Peer]:
    return [
        Peer("DuckDB", f"python3 {PEERS}/sum_duckdb.py {file} BIGINT"),
        Peer("Polars", f"python3 {PEERS}/sum_polars.py {file}"),
    ]


def partition() -> list[Race]:
    return [
        Race(
            f"`partition -n 64`, {name}",
            f"{PARTITION} THREADS {name}.tsv",
            [Peer("Java loop", f"{JAVA_LOOP} {name}.tsv"), Peer("wc -l", f"wc -l {name}.tsv", same_output=False)],
            [Goal(("Java loop",), faster=15), Goal(("wc -l",), within=floor)],
        )
        for name, floor in [("words", 4), ("urls", 2), ("events", 1.5)]
    ]


def variants() -> list[Race]:
    options = ["-p string", "-p binary --left-offset 1", "-p key-field -k 1,1", "--route", "--prefix e", ""]
    return [
        Race(
            f"`partition {option}`, {name}" if option else f"`partition`, {name} with CRLF",
            f"{PARTITION} THREADS {option} {name}{'' if option else '-crlf'}.tsv",
            [Peer("plain text", f"{PARTITION} {name}.tsv", same_output=not option)],
            [Goal(("plain text",), within=1.5)],
            runs=10,
        )
        for name in ["words", "urls"]
        for option in options
    ]


def combine() -> list[Race]:
    def race(name: str, file: str) -> Race:
        peers = [
            Peer("datamash", f"datamash -g1 sum 2 < {file}"),
            Peer("mawk", f"mawk -f {PEERS}/sum_sorted.awk {file}"),
            Peer("tsv-summarize", f"tsv-summarize --group-by 1 --sum 2 {file}"),
            *engines(file),
        ]
        goals = [Goal(tuple(peer.name for peer in peers), faster=10), Goal(("datamash",), faster=6)]
        return Race(f"`combine`, sorted {name}", f"partcomb combine THREADS {file}", peers, goals, SORTED, runs=3)

    return [race(name, f"{name}-sorted.tsv") for name in ["words", "urls"]]


def reduce() -> list[Race]:
    return [
        Race(
            f"`{command}`, {name}",
            f"partcomb {command} THREADS {name}.tsv",
            engines(f"{name}.tsv"),
            [Goal(("DuckDB", "Polars"), faster=4)],
            SORTED,
        )
        for name in ["words", "urls"]
        for command in ["reduce", "combine --group all"]
    ]


def spill() -> list[Race]:
    peer = Peer("sort, datamash", "sort -S 64M distinct.tsv | datamash -g1 sum 2")
    ours = "partcomb reduce --memory 64M distinct.tsv"
    return [Race("`reduce --memory 64M`, 50 million keys", ours, [peer], [Goal((peer.name,), faster=1)], runs=1)]


def split() -> list[Race]:
    peer = Peer("tsv-split", "tsv-split --num-files 64 --key-fields 1 --dir parts/out words.tsv")
    return [
        Race(
            "`split -n 64`, words",
            "partcomb split -n 64 THREADS -o parts/out/new words.tsv",
            [peer, Peer("cp", "cp --reflink=never words.tsv parts/out")],
            [Goal((peer.name,), faster=6)],
            result="COMMAND && find parts -type f -exec cat {} + | partcomb reduce",
            prepare="rm -rf parts && mkdir -p parts/out",
        )
    ]


def pipes() -> list[Race]:
    def race(title: str, file: str, ours: str, peer: Peer) -> Race:
        def piped(command: str) -> str:
            return f"cat {file} | {command} | cat"

        peers = [Peer(peer.name, piped(peer.command)), Peer("cat", piped("cat"), same_output=False)]
        return Race(f"{title} in a pipe", piped(f"{ours} THREADS"), peers, [Goal((peer.name,))], runs=3)

    java, datamash = Peer("Java loop", f"{JAVA_LOOP} /dev/stdin"), Peer("datamash", "datamash -g1 sum 2")
    return [
        race("`partition`, words", "words.tsv", PARTITION, java),
        race("`partition`, events", "events.tsv", PARTITION, java),
        race("`combine`, sorted words", "words-sorted.tsv", "partcomb combine", datamash),
    ]


def start() -> list[Race]:
    dynamic = quote(str(REPOSITORY / "target/release/partcomb"))
    commands = {
        "`combine`": "partcomb combine",
        "`partition -n 2147483647`": "partcomb partition -n 2147483647",
        "`combine`, not static": f"{dynamic} combine",
    }
    peers, goals = [Peer("cat", "cat /dev/null")], [Goal(("cat",), within=1.5)]
    return [
        Race(f"{title}, no input", f"{ours} /dev/null", peers, goals, runs=1000) for title, ours in commands.items()
    ]


def cliffs() -> list[Race]:
    def race(title: str, ours: str, name: str, easier: str) -> Race:
        return Race(title, ours, [Peer(name, easier, same_output=False)], [Goal((name,))])

    def tenfold(title: str, command: str, file: str) -> Race:
        return race(f"{title}, ten times the words", f"{command} {f'{file} ' * 10}", "once", f"{command} {file}")

    reduce = "partcomb reduce"
    return [
        race("`reduce`, decimal values", f"{reduce} decimals.tsv", "integers", f"{reduce} integers.tsv"),
        race("`-p string`, no ASCII key", f"{PARTITION} -p string cyrillic.tsv", "text", f"{PARTITION} cyrillic.tsv"),
        race("`reduce`, keys of one Java hash", f"{reduce} colliding.tsv", "other keys", f"{reduce} not-colliding.tsv"),
        Race(
            "`reduce`, a million keys",
            f"{reduce} million.tsv",
            engines("million.tsv"),
            [Goal(("DuckDB", "Polars"))],
            SORTED,
        ),
        tenfold("`partition`", PARTITION, "words.tsv"),
        tenfold("`combine`", "partcomb combine", "words-sorted.tsv"),
    ]


def hadoop() -> list[Race]:
    mapper, python = f"mawk -f {PEERS}/words.awk", quote(f"python3 {PEERS}/sum_sorted.py")
    streaming = "mapred streaming -input text.txt -output counts -numReduceTasks 2"
    peers = [
        Peer("Python", f"{streaming} -mapper {quote(mapper)} -combiner {python} -reducer {python}"),
        Peer("aggregate", f"{streaming} -mapper {quote(mapper + ' -v prefix=LongValueSum:')} -reducer aggregate"),
    ]
    return [
        Race(
            "word count in Hadoop, 8 million words",
            f"partcomb job -n 2 --op sum -i text.txt -o counts -m {quote(mapper)} | sh",
            peers,
            [Goal(("Python",), faster=2.5), Goal(("aggregate",), faster=2)],
            result="COMMAND >&2 && sort counts/part-*",
            prepare="rm -rf counts",
            runs=3,
        )
    ]


SECTIONS: dict[str, Callable[[], list[Race]]] = {
    section.__name__: section
    for section in [partition, variants, combine, reduce, spill, split, pipes, start, cliffs, hadoop]
}
