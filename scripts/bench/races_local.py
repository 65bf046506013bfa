"""Streaming jobs on one machine."""

from digests import printed_by
from race import PEERS, Goal, Peer, Race


def script(name: str) -> str:
    """madoop takes only a program, with no arguments."""
    return f'{{ echo "#!$(command -v mawk) -f"; cat {PEERS}/{name}; }} > $new && chmod +x $new'


INPUTS = {
    "four-texts": "mkdir $new && split -n l/4 text.txt $new/",
    "ten-lines": "mkdir $new && head text.txt > $new/text",
    "map.awk": script("words.awk"),
    "reduce.awk": script("sum_sorted.awk"),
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


SECTIONS = [local]
