"""Streaming jobs on one machine."""

from digests import any_order, printed_by
from race import PEERS, REPOSITORY, Goal, Peer, Race, scaled


def script(name: str) -> str:
    """madoop takes only a program, with no arguments."""
    return f'{{ echo "#!$(command -v mawk) -f"; cat {PEERS}/{name}; }} > $new && chmod +x $new'


INPUTS = {
    "four-texts": "mkdir $new && split -n l/4 text.txt $new/",
    "ten-lines": "mkdir $new && head text.txt > $new/text",
    "map.awk": script("words.awk"),
    "reduce.awk": script("sum_sorted.awk"),
    "twenty.txt": f"head -c {scaled(20_000_000)} text.txt | sed '$d' > $new",
}


def local() -> list[Race]:
    def race(title: str, folder: str, peers: list[str], goals: list[Goal]) -> Race:
        job = f"-input {folder} -output counts -mapper ./map.awk -reducer ./reduce.awk -numReduceTasks 4"
        commands = {
            "Hadoop": f"mapred streaming {job}",
            "madoop": f"madoop {job}",
            "pipeline": f"mkdir counts && cat {folder}/* | ./map.awk | sort -S 256M | ./reduce.awk > counts/part-0",
        }
        return Race(
            f"`streaming`, word count of {title}",
            f"partcomb streaming {job}",
            [Peer(name, commands[name]) for name in peers],
            goals,
            printed_by("sort counts/part-*"),
            prepare="rm -rf counts",
            charted=len(peers) > 1,
        )

    goals = [Goal(("Hadoop", "madoop"), faster=10), Goal(("pipeline",), faster=2.5)]
    return [
        race("8 million words", "four-texts", ["Hadoop", "madoop", "pipeline"], goals),
        race("ten lines", "ten-lines", ["Hadoop"], [Goal(faster=100)]),
    ]


def stand_ins() -> list[Race]:
    steps = f"{PEERS}/three_steps.sh ten-lines map.awk reduce.awk"
    job = f"python3 '{REPOSITORY}/tests/clients/top_words.py' --no-conf --no-bootstrap-mrjob"
    often = "sh -c 'for i in $(seq 500); do {}; done'"

    def mrjob(maps: str, setting: str) -> Race:
        return Race(
            f"`local`, a two-step mrjob job on 20 MB in {maps}",
            f"partcomb local {job} -r hadoop {setting} twenty.txt",
            [Peer("mrjob", f"{job} -r local twenty.txt")],
            [Goal(faster=2)],
            any_order,
        )

    return [
        Race(
            "`local`, a script of three jobs and seven file commands on ten lines",
            f"partcomb local {steps}",
            [Peer("Hadoop", steps)],
            [Goal(faster=50)],
        ),
        mrjob("one map", ""),
        mrjob("four maps", f"-D fs.local.block.size={scaled(5_000_000)}"),
        Race(
            "`local`, 500 calls of `hadoop fs -cat`",
            "partcomb local " + often.format("hadoop fs -cat text"),
            [Peer("cat", often.format("cat ten-lines/text"))],
            [Goal(within=5)],
            prepare="partcomb local hadoop fs -put -f ten-lines/text text",
            is_guard=True,
        ),
    ]


SECTIONS = [local, stand_ins]
