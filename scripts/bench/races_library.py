"""A word count in Rust, on this library and on the efflux crate."""

from shlex import quote

from digests import printed_by
from race import PEERS, REPOSITORY, Goal, Peer, Race

#: scripts/benchmark builds it, so that it is never stale.
OURS = quote(str(REPOSITORY / "target/release/examples/word_count"))

INPUTS = {
    "efflux-count": f"""cargo build --quiet --locked --release --manifest-path {PEERS}/efflux/Cargo.toml --target-dir efflux-build &&
        mv efflux-build/release/word_count $new""",
}


def library() -> list[Race]:
    def job(program: str) -> str:
        commands = f'-mapper "{program} map" -reducer "{program} reduce"'
        return f"mapred streaming -input text.txt -output counts -numReduceTasks 2 {commands}"

    efflux = "$PWD/efflux-count"
    return [
        Race(
            "the library's word count in Hadoop",
            job(OURS),
            [Peer("efflux", job(efflux)), Peer("efflux, combiner", f'{job(efflux)} -combiner "{efflux} reduce"')],
            [Goal(faster=3)],
            printed_by("sort counts/part-*"),
            prepare="rm -rf counts",
            runs=2,
        ),
        Race(
            "its mapper alone",
            f"{OURS} map < text.txt",
            [Peer("efflux", f"{efflux} map < text.txt")],
            [Goal(faster=2)],
            printed_by("partcomb reduce"),
            runs=3,
        ),
    ]


SECTIONS = [library]
