"""Streaming jobs in Hadoop, with and without `boost`."""

from digests import printed_by
from race import PEERS, Goal, Peer, Race, scaled

LIB = "org.apache.hadoop.mapred.lib"
#: A task for each of two cores.
TWO_AT_ONCE = "-D mapreduce.local.map.tasks.maximum=2 -D mapreduce.local.reduce.tasks.maximum=2"
BY_FIRST_FIELD = "-D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1"
LATEST_FIRST = (
    f"-D mapreduce.job.output.key.comparator.class={LIB}.KeyFieldBasedComparator "
    "-D 'mapreduce.partition.keycomparator.options=-k1,1 -k2,2nr'"
)
PARTITIONER = f"-partitioner {LIB}.KeyFieldBasedPartitioner"
WORDS, SUM = f"mawk -f {PEERS}/words.awk", f"mawk -f {PEERS}/sum_sorted.awk"


def rows(count: int, line: str, values: str) -> str:
    """Seeded lines in four files, and so in at least four maps."""
    program = f'BEGIN {{ srand(7); for (i = 0; i < {scaled(count)}; i++) printf "{line}\\n", {values} }}'
    return f"mkdir $new && mawk '{program}' > $new/all && split -n l/4 $new/all $new/ && rm $new/all"


def ten_times(folder: str) -> str:
    return f'mkdir $new && for n in $(seq 10); do for f in {folder}/*; do ln $f "$new/$n-${{f##*/}}"; done; done'


INPUTS = {
    "prose": f"mkdir $new && mawk -F'\\t' 'NR > {scaled(16_000_000)} {{ exit }} "
    """{ printf "%s%s", $1, NR % 10 ? " " : "\\n" }' words.tsv > $new/all && split -n l/4 $new/all $new/ """
    "&& rm $new/all",
    "visits": rows(8_000_000, r"user%06d\t%d\t/page/%d", "rand() * 2e5, 1.7e9 + rand() * 3e7, rand() ^ 3 * 5000"),
    "joined": rows(4_000_000, r"user%06d\t%d\t%d", "i < 2e5 ? i : rand() * 2e5, (i >= 2e5), rand() * 1000"),
    "documents": 'mkdir $new && mawk \'{ text = text $2 } length(text) > 10000 { print $1 "\\t" text; text = "" }\' '
    "events.tsv > $new/all",
    "few-lines": "mkdir $new && head prose/aa > $new/text",
    "prose-tenfold": ten_times("prose"),
    "visits-tenfold": ten_times("visits"),
}


def word_count(folder: str, steps: str = f"-mapper '{WORDS}' -reducer '{SUM}'") -> str:
    return f"-input {folder} {steps}"


def secondary_sort(folder: str) -> str:
    steps = f"-mapper cat -reducer 'mawk -f {PEERS}/first_of_key.awk'"
    return f"{BY_FIRST_FIELD} {LATEST_FIRST} {PARTITIONER} -input {folder} {steps}"


def race(title: str, job: str, goals: list[Goal], runs: int = 3) -> Race:
    plain = f"mapred streaming {TWO_AT_ONCE} {job} -output counts -numReduceTasks 2"
    return Race(
        f"`boost`, {title}",
        f"partcomb boost {plain}",
        [Peer("Hadoop", plain)],
        goals,
        printed_by("cat counts/part-* | cut -c-60 | sort" if "documents" in job else "cat counts/part-*"),
        prepare="rm -rf counts",
        runs=runs,
        patience=100,
        to_file=True,
        charted=len(goals) > 1,
    )


def boost() -> list[Race]:
    a_third = Goal(shuffled=1 / 3)
    combined = f"-mapper '{WORDS}' -combiner '{SUM}' -reducer '{SUM}'"
    aggregate = f"-mapper '{WORDS} -v prefix=LongValueSum:' -reducer aggregate"
    join = f"{BY_FIRST_FIELD} {PARTITIONER} -input joined -mapper cat -reducer 'python3 {PEERS}/join.py'"
    return [
        race("word count in awk, 16 million words", word_count("prose"), [Goal(faster=5), a_third]),
        race("secondary sort, 8 million rows", secondary_sort("visits"), [Goal(faster=6), a_third]),
        race("word count with a combiner", word_count("prose", combined), [Goal(faster=3)]),
        race("word count with `aggregate`", word_count("prose", aggregate), [Goal(faster=5)]),
        race("a join in Python, 4 million rows", join, [Goal(faster=2.5)]),
        race("ten lines", word_count("few-lines"), [Goal(within=1.1)], runs=5),
        race("records of 10 KB", "-input documents -mapper cat -reducer cat", [Goal(within=1.1)]),
    ]


def boost_on_yarn() -> list[Race]:
    def on_yarn(title: str, folder: str, job: str) -> Race:
        plain = f"mapred streaming $fast {job} -output counts -numReduceTasks 2"
        ours, peer = (
            f'{PEERS}/on_yarn.sh {folder} "{command}"'.replace("$", r"\$")
            for command in [f"partcomb boost {plain}", plain]
        )
        return Race(
            f"`boost` on YARN, {title}",
            ours,
            [Peer("Hadoop", peer, times_itself=True)],
            [Goal()],
            printed_by("cat counts/part-*"),
            prepare="rm -rf counts",
            runs=1,
            times_itself=True,
        )

    return [
        on_yarn("word count", "prose", word_count("prose")),
        on_yarn("secondary sort", "visits", secondary_sort("visits")),
    ]


def boost_tenfold() -> list[Race]:
    return [
        race("word count, 160 million words", word_count("prose-tenfold"), [Goal()], runs=1),
        race("secondary sort, 80 million rows", secondary_sort("visits-tenfold"), [Goal()], runs=1),
    ]


SECTIONS = [boost, boost_on_yarn, boost_tenfold]
