"""Streaming jobs in Hadoop, with and without `boost`."""

from dataclasses import dataclass
from shlex import quote

from digests import printed_by
from race import PEERS, REPOSITORY, Goal, Peer, Race, scaled

LIB = "org.apache.hadoop.mapred.lib"
#: A task for each of two cores, and the splits of a usual cluster.
LIKE_A_CLUSTER = (
    "-D mapreduce.local.map.tasks.maximum=2 -D mapreduce.local.reduce.tasks.maximum=2 "
    f"-D fs.local.block.size={128 << 20}"
)
BY_FIRST_FIELD = (
    "-D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1 "
    f"-D mapred.partitioner.class={LIB}.KeyFieldBasedPartitioner"
)
ALONE = "its commands alone"


def secondary_order(second_key: str) -> str:
    comparator = f"-D mapreduce.job.output.key.comparator.class={LIB}.KeyFieldBasedComparator"
    return f"{BY_FIRST_FIELD} {comparator} -D 'mapreduce.partition.keycomparator.options=-k1,1 -k{second_key}'"


def python(step: str) -> str:
    return f"python3 {PEERS}/tasks.py {step}"


def awk(script: str) -> str:
    return f"mawk -f {PEERS}/{script}"


@dataclass(frozen=True)
class Job:
    name: str
    folder: str
    mapper: str
    #: None for a map-only job.
    reducer: str | None
    settings: str = ""

    def arguments(self, output: str = "counts", reducer: str | None = None) -> str:
        reducer = reducer or self.reducer
        reducing = f"-numReduceTasks 2 -reducer {quote(reducer)}" if reducer else "-numReduceTasks 0"
        return f"{self.settings} -input {self.folder} -output {output} -mapper {quote(self.mapper)} {reducing}"

    def commands_alone(self) -> Peer:
        """Runs the mapper on each file and the reducer on each ready partition, two at once. No shuffle can beat it."""

        def on_each(files: str, command: str) -> str:
            return f"ls {files} | xargs -P 2 -n 1 sh -c {quote(f'{command} < $0 > /dev/null')}"

        script = on_each(f"{self.folder}/*", self.mapper)
        if self.reducer:
            script += " && " + on_each(f"{self.name}-shuffled/part-*", self.reducer)
        return Peer(ALONE, script, same_output=False)


WORD_COUNT = Job("word-count", "prose", python("words"), python("total"))
BYTES_BY_ADDRESS = Job("bytes-by-address", "access-log", python("bytes_by_address"), python("total"))
SESSIONS = Job("sessions", "json-events", python("visits"), python("sessions"), secondary_order("2,2n"))
FILTER = Job("filter", "access-log", python("found"), None)
COPY = Job("copy", "access-log", "cat", "cat")
SECONDARY_SORT = Job("secondary-sort", "page-views", "cat", awk("first_of_key.awk"), secondary_order("2,2nr"))


def generated(kind: str, size: int) -> str:
    return f"mkdir $new && python3 '{REPOSITORY}/scripts/bench/job_inputs.py' {kind} {scaled(size)} > $new/all"


def repeated(count: int) -> str:
    return f" && for n in $(seq {count}); do ln $new/all $new/$n; done && rm $new/all"


def compressed(program: str) -> str:
    return f"mkdir $new && cp prose/aa prose/ab $new && {program} $new/*"


#: No two rows have the same time, so the order of ties cannot show.
PAGE_VIEWS = (
    f"BEGIN {{ srand(7); for (i = 0; i < {scaled(4_000_000)}; i++) "
    r'printf "user%06d\t%d\t/page/%d\n", rand() * 2e5, 1.7e9 + i * 7654321 % 30000001, rand() ^ 3 * 5000 }'
)
INPUTS = {
    "prose": generated("prose", 122_000_000) + " && split -n l/4 $new/all $new/ && rm $new/all",
    "access-log": generated("log", 125_000_000) + repeated(8),
    "json-events": generated("events", 125_000_000) + repeated(8),
    "page-views": f"mkdir $new && mawk '{PAGE_VIEWS}' > $new/all" + repeated(20),
    "documents": 'mkdir $new && mawk \'{ text = text $2 } length(text) > 10000 { print $1 "\\t" text; text = "" }\' '
    "events.tsv > $new/all",
    "few-lines": "mkdir $new && head prose/aa > $new/text",
    "prose-in-gzip": compressed("gzip"),
    "prose-in-bzip2": compressed("bzip2"),
    **{
        f"{job.name}-shuffled": f"partcomb streaming {job.arguments('$new', 'cat')}"
        for job in [WORD_COUNT, BYTES_BY_ADDRESS, SESSIONS, COPY, SECONDARY_SORT]
    },
}


def race(title: str, job: Job, goal: Goal, runs: int = 3) -> Race:
    plain = f"mapred streaming {LIKE_A_CLUSTER} {job.arguments()}"
    limits = [job.commands_alone()] if goal.faster else []
    # With `cat` as the reducer, the order of a key's values shows, and Hadoop promises none.
    parts = "for part in counts/part-*; do partcomb sort --whole-line $part; done"
    return Race(
        f"`boost`, {title}",
        f"partcomb boost {plain}",
        [Peer("Hadoop", plain), *limits],
        [goal, *(Goal((peer.name,)) for peer in limits)],
        printed_by(f"{parts if job.reducer == 'cat' else 'cat counts/part-*'} | cksum"),
        prepare="rm -rf counts",
        runs=runs,
        patience=100,
        to_file=True,
        charted=job in (WORD_COUNT, BYTES_BY_ADDRESS),
    )


def boost() -> list[Race]:
    return [
        race("word count in Python, 122 MB", WORD_COUNT, Goal(faster=4.3)),
        race("bytes by address in Python, 1 GB", BYTES_BY_ADDRESS, Goal(faster=3)),
        race("sessions from JSON in Python, 1 GB", SESSIONS, Goal(faster=2.5)),
        race("a map-only filter in Python, 1 GB", FILTER, Goal(faster=2.8)),
        race("`cat` as both steps, 1 GB", COPY, Goal(faster=6)),
    ]


def boost_where_little_is_gained() -> list[Race]:
    no_slower = Goal(within=1.1)

    def search(folder: str) -> Job:
        return Job("search", folder, "sed -n /^zz/p", "uniq -c")

    return [
        race("ten lines", Job("ten-lines", "few-lines", WORD_COUNT.mapper, WORD_COUNT.reducer), no_slower, runs=5),
        race("records of 10 KB", Job("documents", "documents", "cat", "cat"), no_slower),
        race("a search in gzip, 61 MB", search("prose-in-gzip"), no_slower),
        race("a search in bzip2, 61 MB", search("prose-in-bzip2"), no_slower),
    ]


def boost_on_yarn() -> list[Race]:
    job = BYTES_BY_ADDRESS
    plain = f"mapred streaming {job.arguments()}"

    def on_yarn(command: str) -> str:
        return f"{PEERS}/on_yarn.sh {job.folder} {quote(command)}"

    return [
        Race(
            "`boost` on YARN, bytes by address in Python, 1 GB",
            on_yarn(f"partcomb boost {plain}"),
            [Peer("Hadoop", on_yarn(plain), times_itself=True)],
            [Goal(faster=2)],
            printed_by("cat counts/part-*"),
            prepare="rm -rf counts",
            runs=0,
            times_itself=True,
        )
    ]


def boost_at_length() -> list[Race]:
    return [race("a secondary sort in awk, 80 million rows", SECONDARY_SORT, Goal(faster=8), runs=0)]


SECTIONS = [boost, boost_where_little_is_gained, boost_on_yarn, boost_at_length]
