"""Sorting, and reducing on any number of keys: speed, awkward inputs, cores and memory."""

from digests import any_order, ordered_by, printed_by
from race import SIZE, Goal, Peer, Race, engines, guards, scaled

BY_KEY = r"-s -t $'\t' -k1,1"
#: Keeps the whole lines of as many bytes as the other inputs have, so that times compare byte for byte.
CUT_TO_SIZE = f"{{ size += length + 1; print }} size >= {SIZE << 20} {{ exit }}"


def awk(program: str, source: str = "") -> str:
    return rf"mawk -F'\t' -v OFS='\t' '{program}' {source} > $new"


def each_once(count: int, line: str) -> str:
    """The numbers below `count`, shuffled."""
    return awk(f'BEGIN {{ for (i = 0; i < {count}; i++) printf "{line}\\n", i * 30902003 % {count} }}')


INPUTS = {
    **{f"{name}-sorted.tsv": f"sort {BY_KEY} {name}.tsv > $new" for name in ["words", "urls", "many"]},
    "reversed.tsv": "tac many-sorted.tsv > $new",
    "equal.tsv": awk('{ print "u0123456789", $2 }', "many.tsv"),
    "hot.tsv": awk('{ print NR % 2 ? "u8123456789" : $1, $2 }', "many.tsv"),
    "long.tsv": awk(f"NR == 9999 {{ while (length($1) < {SIZE << 16}) $1 = $1 $1 }} {CUT_TO_SIZE}", "many.tsv"),
    "prefixed.tsv": awk(f'{{ $0 = "{"p" * 200}" $0 }} {CUT_TO_SIZE}', "many.tsv"),
    "numbered.tsv": awk('BEGIN { srand(7) } { printf "%.0f\\t%s\\n", rand() * 1e10, $2 }', "many.tsv"),
    "spaced.txt": r"tr '\t' ' ' < many.tsv > $new",
    "distinct.tsv": each_once(scaled(50_000_000), r"key%08d\t1"),
    "six-million.tsv": each_once(scaled(6_000_000), r"key%08d\t1"),
    "one-key.tsv": each_once(scaled(50_000_000), r"k\t%d"),
    "tags.tsv": each_once(scaled(2_000_000), r"key%d\t1").replace(
        "> $new", "| partcomb partition -n 2147483647 > $new"
    ),
    "wide.tsv": awk(
        f'BEGIN {{ for (i = 0; i < 10000; i++) row = row "\\t" i % 9; while (k++ < {scaled(2000)}) print k row }}'
    ),
    "long-partial.tsv": f"""mawk 'BEGIN {{ while (length(k) < 40000) k = k "kkkkkkkkkk"
        while (i++ < {scaled(40_000)}) print k "\\t" i }}' | partcomb combine --op count-distinct > $new""",
    "gzip-parts": "partcomb split -n 16 -o $new urls.tsv && gzip $new/part-*",
}


def sort() -> list[Race]:
    def race(options: str, name: str, job: str, field: int, faster: float) -> Race:
        ours, peers = f"partcomb sort {options} {name}.tsv", engines(job, f"{name}.tsv")
        title, goals = f"`sort {options}`, {name}", [Goal(faster=faster)]
        return Race(title, ours, peers, goals, ordered_by(field), to_file=True, charted=(name, job) == ("many", "sort"))

    targets = {"words": 7, "many": 7, "urls": 3.5, "events": 3.5}
    return [
        *(race("--memory 2G", name, "sort", 1, faster) for name, faster in targets.items()),
        race("--memory 2G -k 2,2nr", "many", "sort-by-number", 2, 4),
        Race(
            "`sort --memory 64M`, many",
            "partcomb sort --memory 64M many.tsv",
            [Peer("at 2G", "partcomb sort --memory 2G many.tsv")],
            [Goal(within=1.6)],
            to_file=True,
            peak_within=allowance(64),
            spills="many.tsv",
        ),
    ]


def sort_flags() -> list[Race]:
    def race(flags: str, shape: str, file: str, gnu: str, plain: str) -> Race:
        peers = [Peer("no flag", f"partcomb sort {plain}", same_output=False)]
        ours, goals = f"partcomb sort {flags} {file}", [Goal(("no flag",), within=1.5)]
        return Race(
            f"`sort {flags}`, {shape}", ours, peers, goals, check=f"sort -c -s {gnu}", to_file=True, is_guard=True
        )

    return [
        race("-n", "keys of ten digits", "numbered.tsv", "-n", "numbered.tsv"),
        race("-g", "keys of ten digits", "numbered.tsv", "-g", "numbered.tsv"),
        race("-W -k 1,1", "many with spaces", "spaced.txt", "-k1,1", "many.tsv"),
    ]


def reduce() -> list[Race]:
    def race(command: str, name: str, job: str, faster: float) -> Race:
        ours, peers = f"partcomb {command} {name}.tsv", engines(job, f"{name}.tsv")
        goals, charted = [Goal(faster=faster)], command == "reduce" and name != "urls"
        if (command, name) == ("reduce", "many"):
            peers.append(Peer("our sort", "partcomb sort many.tsv", same_output=False))
            goals.append(Goal(("our sort",), within=1.4))
        return Race(f"`{command}`, {name}", ours, peers, goals, any_order, to_file=True, charted=charted)

    return [
        race("reduce", "words", "sum", 5),
        race("reduce", "urls", "sum", 3),
        race("reduce --memory 2G", "many", "sum", 2.5),
        race("reduce", "many", "sum", 2.5),
        race("reduce --op count-distinct", "urls", "count-distinct", 2.5),
        Race(
            "`reduce --memory 64M`, 50 million keys",
            "partcomb reduce --memory 64M distinct.tsv",
            [Peer("sort, datamash", "sort -S 64M distinct.tsv | datamash -g1 sum 2")],
            [Goal(faster=8)],
            runs=3,
            peak_within=allowance(64),
            spills="distinct.tsv",
        ),
    ]


def cliffs() -> list[Race]:
    shapes = {
        "sorted keys": "many-sorted.tsv",
        "reversed keys": "reversed.tsv",
        "all keys equal": "equal.tsv",
        "one key on half the lines": "hot.tsv",
        "one key of 22 MiB": "long.tsv",
        "a shared prefix of 200 bytes": "prefixed.tsv",
    }

    def races(command: str, in_order: str) -> list[Race]:
        ours = f"partcomb {command}"
        usual, twice = Peer("many", f"{ours} many.tsv", same_output=False), [Goal(("many",), within=2)]
        return [
            *(
                Race(f"`{command}`, {shape}", f"{ours} {file}", [usual], twice, check=in_order, runs=2, to_file=True)
                for shape, file in shapes.items()
            ),
            Race(
                f"`{command}`, a pipe",
                f"cat many.tsv | {ours}",
                [Peer("many", usual.command)],
                twice,
                runs=2,
                to_file=True,
            ),
            Race(
                f"`{command}`, ten times many", ours + " many.tsv" * 10, [usual], [Goal(("many",), within=13)], runs=3
            ),
        ]

    return guards(races("sort", f"sort -c {BY_KEY}") + races("reduce", f"sort -cu {BY_KEY}"))


def cores() -> list[Race]:
    def race(command: str, name: str, file: str, faster: float | None = None) -> Race:
        ours, goal = f"partcomb {command} {file} --threads", Goal(faster=faster, extrapolate=True)
        peers = [Peer("one thread", f"{ours} 1")]
        return Race(f"`{command}`, {name}, two threads", f"{ours} 2", peers, [goal], is_guard=True)

    return [
        race("partition -n 64", "words", "words.tsv"),
        race("reduce", "words", "words.tsv"),
        race("reduce --memory 2G", "many", "many.tsv"),
        race("sort --memory 2G", "many", "many.tsv"),
        race("verify", "16 gzip parts", "gzip-parts", 1.8),
        race("reduce", "16 gzip parts", "gzip-parts/part-*", 1.8),
    ]


def allowance(mebibytes: int) -> float:
    return 1.1 * mebibytes + 8


def memory() -> list[Race]:
    def race(command: str, budget: int, shape: str, file: str) -> Race:
        ours, writes_parts = f"partcomb {command} {file}", command.startswith("split")
        ours += " -o parts" * writes_parts
        return Race(
            f"`{command} --memory {budget}M`, {shape}",
            f"{ours} --memory {budget}M",
            [Peer("with memory to spare", f"{ours} --memory 8G")],
            digest=printed_by("cat parts/part-*" if writes_parts else "cat"),
            prepare="rm -rf parts",
            peak_within=allowance(budget),
            spills=file,
        )

    giant_key = race("reduce --op median,stddev,top3", 64, "one key of 50 million values", "one-key.tsv")
    others = [
        race("reduce", 64, "2,000 keys of 10,000 columns", "wide.tsv"),
        race("reduce", 64, "6 million keys", "six-million.tsv"),
        race("reduce --op count-distinct", 256, "6 million keys", "six-million.tsv"),
        race("split --sort -n 32", 256, "6 million keys", "six-million.tsv"),
        race("reduce --op count-distinct", 1, "40,000 values of a 40 kB key", "long-partial.tsv"),
        race("reduce --op distinct", 64, "one key of 50 million values", "one-key.tsv"),
        Race(
            "`plan table -n 1000000 --memory 16M`, 6 million keys",
            "partcomb plan table -n 1000000 --memory 16M six-million.tsv",
            [],
            peak_within=allowance(16),
        ),
        Race(
            "`verify --tagged --sorted`, 2 million tags",
            "partcomb verify --tagged --sorted -n 2147483647 tags.tsv",
            [],
            peak_within=allowance(256),
        ),
    ]
    return [giant_key, *guards(others)]


def diff() -> list[Race]:
    def race(name: str) -> Race:
        sides = f"{name}.tsv {name}-sorted.tsv"
        both = f"cmp <(sort -S 256M {name}.tsv) <(sort -S 256M {name}-sorted.tsv)"
        peers = [Peer("sort, cmp", both, same_output=False)]
        return Race(f"`diff`, {name} in two orders", f"partcomb diff {sides}", peers, [Goal(("sort, cmp",), faster=5)])

    return [race("many"), race("urls")]


SECTIONS = [sort, sort_flags, diff, reduce, cliffs, cores, memory]
