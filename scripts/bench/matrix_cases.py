"""Draws the rows of the matrix from a seed."""

import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, replace
from shlex import quote

from matrix_engines import DIFF, formula
from matrix_inputs import FORMS, KEYS, VALUES, Shape
from measure import RaceError
from race import PEERS, REPOSITORY, SIZE

SMALL = 10**6
LARGE = SIZE << 20
#: How many shapes each operation is timed on, at each size.
SHAPES_PER_OPERATION = 2
SPREADS = ["var", "stddev", "pvar", "pstddev"]
#: scripts/benchmark builds it.
LIBRARY = quote(str(REPOSITORY / "target/release/examples/functions"))


@dataclass(frozen=True)
class Case:
    title: str
    shape: Shape
    size: int
    #: It runs in the folder of its input. That is the file `input`, and whatever `derive` makes of it.
    command: str
    #: What the engines compute. Without it, the rival is `own_rival`.
    job: str = ""
    #: What the engines read.
    sources: tuple[str, ...] = ("input",)
    derive: str = ""
    #: The name and the command of a rival of our own.
    own_rival: tuple[str, str] = ("", "")
    #: A command that must accept the files `ours` and `theirs`, which are the two stdouts.
    check: str = ""
    #: The most time that we may take, as a multiple of our own rival's.
    within: float | None = None

    def __str__(self) -> str:
        size = "1 MB" if self.size == SMALL else f"{self.size >> 20} MiB"
        return f"{self.title}, {self.shape}, {size}"

    @property
    def target(self) -> float:
        """How many times as fast as the faster engine we mean to be."""
        if self.job in SPREADS and self.shape.values == "doubles":
            return 1
        return 1.5 if self.shape.keys == "no key" or self.shape.is_csv else 2


def operations() -> list[str]:
    """The executable lists them when it refuses an empty name."""
    refusal = subprocess.run(["partcomb", "reduce", "--op", "?"], capture_output=True, text=True, check=False, input="")
    listed = re.search(r"possible values: ([^]]+)]", refusal.stderr)
    if not listed:
        raise RaceError(f"partcomb lists no operations:\n{refusal.stderr}")
    return re.split(r",\s+", listed[1])


def shapes(rng: random.Random) -> list[Shape]:
    """Each kind of value with each kind of key. Half are TSV, and the kinds of CSV take turns at the others."""
    pairs = [Shape(values, keys) for values in VALUES for keys in KEYS]
    while True:
        forms = rng.sample(FORMS, counts=[11, 3, 3, 3], k=len(pairs))
        drawn = [replace(pair, form=form) for pair, form in zip(pairs, forms, strict=True)]
        if all(shape.is_possible() for shape in drawn):
            return drawn


def reduce_case(op: str, shape: Shape, size: int) -> Case:
    key = "--no-key" if shape.keys == "no key" else ""
    if shape.is_csv:
        key = "--csv --header " + (key or "--by " + ",".join(shape.key_columns).replace("day", "day:date"))
    column = "" if not key or op == "count" else ":v" if shape.is_csv else ":2"
    # One line that holds all the input must fit the memory.
    memory = "--memory 4G" if op == "concat" and shape.keys == "no key" else ""
    return Case(f"`--op {op}`", shape, size, f"partcomb reduce {key} --op {op}{column} {memory} input", op)


def reduce_cases(rng: random.Random, size: int) -> list[Case]:
    """Each operation gets the shapes that have been used least, so that all are covered."""
    uses = Counter(dict.fromkeys(shapes(rng), 0))
    cases = []
    # The numeric operations have fewer shapes to choose from, so they choose first.
    for op in sorted(operations(), key=lambda op: (not formula(op).is_numeric, rng.random())):
        if op == "aggregate":
            keys = rng.sample(KEYS[1:], SHAPES_PER_OPERATION)
            cases += [reduce_case(op, Shape("integers", kind, prefix="LongValueSum:"), size) for kind in keys]
            continue
        fitting = [shape for shape in uses if shape.values != "text" or not formula(op).is_numeric]
        for _ in range(SHAPES_PER_OPERATION):
            shape = min(fitting, key=lambda shape: (uses[shape], rng.random()))
            # The engines take the longest on these, and the whole matrix must stay quick to run.
            uses[shape] += 2 if shape.keys == "rare repeats" else 1
            cases.append(reduce_case(op, shape, size))
            fitting = [other for other in fitting if other.values != shape.values and other.keys != shape.keys]
    return cases


def other_cases(rng: random.Random, size: int) -> list[Case]:
    def any_keys(values: str) -> Shape:
        return Shape(values, rng.choice(KEYS[2:]))

    def sort(options: str, shape: Shape, job: str) -> Case:
        return Case(
            f"`sort {options}`".replace(" `", "`"), shape, size, f"partcomb sort --memory 2G {options} input", job
        )

    integers = any_keys("integers")
    doubles = any_keys("doubles")
    head = "{ partcomb sort --memory 2G -k 2,2nr input || [ $? = 141 ]; } | head"
    edit = r"sed '0~100s/$/1/' input > other"
    diff = "partcomb diff --json {} input other || [ $? = 1 ]"
    split = "rm -rf files && mkdir files && split -n l/3000 -a 4 input files/"
    return [
        sort("", any_keys("text"), "sort by key"),
        *(sort("-k 2,2n", shape, "sort by value") for shape in [integers, any_keys("prices"), doubles]),
        sort("--csv --header --by day:date", Shape("prices", "200,000 keys", "CSV by a date"), "sort by key"),
        Case(r"`sort -k 2,2nr \| head`", integers, size, head, "sort, head"),
        Case("`diff`, 1% changed", integers, max(size // 2, SMALL), diff.format(""), DIFF, ("input", "other"), edit),
        Case("`reduce`, 3,000 files", integers, size, "partcomb reduce files", "sum", ("files/*",), split),
    ]


def own_cases(rng: random.Random) -> list[Case]:
    """The commands that no engine has, each beside the nearest other command of ours."""
    integers = Shape("integers", rng.choice(KEYS[2:4]))
    reduce = ("`reduce`", "partcomb reduce input")
    count = ("`reduce --op count`", "partcomb reduce --op count input")
    sort = ("`sort`", "partcomb sort input")
    diff = "partcomb diff {} input other || [ $? = 1 ]"
    same = "cmp ours theirs"
    streaming = "partcomb streaming -input input -output parts -mapper cat"
    mapper, reducer = (quote(f"python3 {PEERS}/tasks.py {step}") for step in ["words", "total"])
    python_job = f"-input input -output parts -numReduceTasks 2 -mapper {mapper} -reducer {reducer}"
    return [
        Case(
            "`diff --tolerance`",
            Shape("prices", "rare repeats"),
            LARGE // 4,
            "partcomb diff --tolerance 1e-3 input other",
            derive="sed 's/[1-9][.]../&0001/' input > other",
            own_rival=("`diff`, nearly all changed", diff.format("")),
            within=1.5,
        ),
        Case(
            "`run --op sum`",
            integers,
            LARGE,
            "partcomb run --op sum -i input -o parts",
            own_rival=reduce,
            check="cat parts/part-* | cmp - theirs",
            within=1.3,
        ),
        Case(
            "`streaming` with `cat` twice",
            integers,
            LARGE,
            f"{streaming} -reducer cat",
            own_rival=sort,
            check="cat parts/part-* | cmp - theirs",
            within=2,
        ),
        Case(
            "`streaming` with `aggregate`",
            replace(integers, prefix="LongValueSum:"),
            LARGE,
            f"{streaming} -reducer aggregate",
            own_rival=reduce,
            check="sed s/^LongValueSum:// theirs | cmp - parts/part-00000",
            within=2,
        ),
        Case(
            "`streaming --check`, a word count in Python",
            integers,
            LARGE // 16,
            f"partcomb streaming --check {python_job}",
            own_rival=("the job", f"partcomb streaming {python_job}"),
            within=3.5,
        ),
        Case("`skew -n 64`", integers, LARGE, "partcomb skew -n 64 input", own_rival=count),
        Case("`plan table -n 64`", integers, LARGE, "partcomb plan table -n 64 input", own_rival=count),
        Case("the library's `reduce`", integers, LARGE, f"{LIBRARY} reduce input", own_rival=reduce, check=same),
        Case("the library's `sort`", integers, LARGE, f"{LIBRARY} sort input", own_rival=sort, check=same),
    ]


def cases(seed: int) -> list[Case]:
    """Those with the same input are neighbours."""
    rng = random.Random(seed)
    drawn = [case for size in [SMALL, LARGE] for case in [*reduce_cases(rng, size), *other_cases(rng, size)]]
    return sorted([*drawn, *own_cases(rng)], key=lambda case: (case.size, str(case.shape), case.shape.prefix))
