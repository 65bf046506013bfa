"""The commands that pass over their input once, and a job in Hadoop."""

from shlex import quote

from digests import any_order, printed_by
from race import PEERS, REPOSITORY, Goal, Peer, Race, engines, scaled

JAVA_LOOP = quote(str(REPOSITORY / "tests/java/run")) + " PartitionLoop 64"
PARTITION = "partcomb partition -n 64"

INPUTS = {
    "decimals.tsv": r"""mawk -F'\t' '{ printf "%s\t%d.%02d\n", $1, NR % 977, NR % 97 }' words.tsv > $new""",
    "integers.tsv": r"""mawk -F'\t' '{ printf "%s\t%d0%02d\n", $1, NR % 977, NR % 97 }' words.tsv > $new""",
    # Aa and BB have the same 31-hash, and so have all strings of 16 of them. Aa and Bb do not.
    "colliding.tsv": rf"""mawk 'BEGIN {{ for (i = 0; i < 2^16; i++) for (b = 0; b < 16; b++)
        keys[i] = keys[i] (int(i / 2^b) % 2 ? "Aa" : "BB")
        for (i = 0; i < {scaled(7_500_000)}; i++) print keys[i * 7919 % 2^16] "\t1" }}' > $new""",
    "not-colliding.tsv": "sed s/BB/Bb/g colliding.tsv > $new",
    "ids.tsv": rf"""seq {scaled(20_000_000)} | mawk '{{ printf "%.0f\t1\n", $1 * 7919 % 99999989 * 97 }}' > $new""",
    "text.txt": f"head -n {scaled(8_000_000)} words.tsv | cut -f1 | paste -d' ' - - - - - - - - - - > $new",
}


def partition() -> list[Race]:
    def plain(name: str, floor: float) -> Race:
        peers = [Peer("Java loop", f"{JAVA_LOOP} {name}.tsv"), Peer("wc -l", f"wc -l {name}.tsv", same_output=False)]
        goals = [Goal(("Java loop",), faster=20 if name == "words" else 15), Goal(("wc -l",), within=floor)]
        ours = f"{PARTITION} {name}.tsv"
        return Race(f"`partition -n 64`, {name}", ours, peers, goals, charted=name == "words")

    def variant(option: str) -> Race:
        peers, goals = [Peer("-p text", f"{PARTITION} urls.tsv", same_output=False)], [Goal(("-p text",), within=1.5)]
        return Race(
            f"`partition {option}`, urls", f"{PARTITION} {option} urls.tsv", peers, goals, runs=10, is_guard=True
        )

    return [
        *(plain(name, floor) for name, floor in [("words", 4), ("urls", 2), ("events", 1.5)]),
        *map(variant, ["-p string", "-p key-field -k 1,1", "--route"]),
        Race(
            "`partition -p spark-sql --by 1:bigint`, ids",
            f"{PARTITION} -p spark-sql --by 1:bigint ids.tsv",
            [Peer("-p text", f"{PARTITION} ids.tsv", same_output=False)],
            [Goal(("-p text",), within=2)],
            runs=10,
            is_guard=True,
        ),
        Race(
            "`partition`, words in a pipe",
            f"cat words.tsv | {PARTITION} | cat",
            [Peer("Java loop", f"cat words.tsv | {JAVA_LOOP} /dev/stdin | cat")],
            [Goal()],
            runs=3,
        ),
        Race(
            "`split -n 64`, words",
            "partcomb split -n 64 -o parts/new words.tsv",
            [Peer("tsv-split", "tsv-split --num-files 64 --key-fields 1 --dir parts words.tsv")],
            [Goal(faster=6)],
            printed_by("find parts -type f -exec cat {} + | partcomb reduce"),
            prepare="rm -rf parts && mkdir parts",
            runs=3,
        ),
    ]


def combine() -> list[Race]:
    def on_sorted(name: str) -> Race:
        file = f"{name}-sorted.tsv"
        peers = [Peer("datamash", f"datamash -g1 sum 2 < {file}"), *engines("sum", file)]
        goals = [Goal(faster=8), Goal(("datamash",), faster=6)]
        ours = f"partcomb combine {file}"
        return Race(f"`combine`, sorted {name}", ours, peers, goals, any_order, runs=3, to_file=True)

    def harder(title: str, file: str, name: str, easier: str) -> Race:
        peer = Peer(name, f"partcomb reduce {easier}", same_output=False)
        return Race(f"`reduce`, {title}", f"partcomb reduce {file}", [peer], [Goal((name,))], is_guard=True)

    return [
        on_sorted("words"),
        on_sorted("urls"),
        Race(
            "`combine --group all`, words",
            "partcomb combine --group all words.tsv",
            [Peer("reduce", "partcomb reduce words.tsv")],
            [Goal()],
            any_order,
            is_guard=True,
        ),
        harder("decimal values", "decimals.tsv", "integers", "integers.tsv"),
        harder("keys of one Java hash", "colliding.tsv", "other keys", "not-colliding.tsv"),
        Race(
            "`combine`, no input",
            "partcomb combine /dev/null",
            [Peer("cat", "cat /dev/null")],
            [Goal(within=1.5)],
            runs=1000,
            is_guard=True,
        ),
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
            printed_by("sort counts/part-*"),
            prepare="rm -rf counts",
            runs=3,
            charted=True,
        )
    ]


SECTIONS = [partition, combine, hadoop]
