//! Split points in the SequenceFiles that Hadoop writes.

use crate::common::Shell;
use crate::exchange::assert_same_lines;
use crate::oracle::{self, Question};
use crate::set_up::SetUp;

/// Enough bytes for a sync mark, and lengths that take one, two and three bytes to write.
fn points() -> Vec<String> {
    (0..700).map(|index| format!("{index:03}東{}", "x".repeat(index % 350))).collect()
}

fn written_by_hadoop(compression: &str) -> Shell {
    let shell = oracle::java();
    shell.write("points.txt", points().join("\n") + "\n");
    let script =
        format!("mapfile -t points <points.txt; run WriteSplitPoints points.seq {compression} \"${{points[@]}}\"");
    shell.run(&script).succeeds();
    shell
}

#[test]
fn plain_and_compressed_files_are_read() {
    let points: Vec<_> = points().into_iter().map(String::into_bytes).collect();
    let keys: Vec<_> = points.iter().flat_map(|point| [point[..point.len() - 1].to_vec(), point.clone()]).collect();
    let (input, partitions) = (keys.join(&b'\n'), points.len() as u32 + 1);
    let cases = oracle::partition(vec![Question { set_up: SetUp::range(&points, partitions), keys }]);
    let expected: String =
        cases[0].answers.iter().map(|(_, answer)| format!("{}\n", answer.as_ref().unwrap())).collect();

    for compression in ["none", "record", "block"] {
        let command = format!("partcomb partition -n {partitions} -p range --split-points points.seq | cut -f1");
        let ours = written_by_hadoop(compression).pipe(&command, &input).succeeds();
        assert_same_lines(&ours, expected.as_bytes(), compression);
    }
}
