//! The vectors in the manual, against the executable and against the manual's own Python.

#[path = "../parity/documented.rs"]
mod documented;

use documented::{PARTITIONS, Vector};

use crate::common::pipe;

#[test]
fn explain_gives_the_documented_hashes_and_partitions() {
    for Vector { partitioner, types, key, hash, partition } in documented::vectors() {
        let columns: Vec<_> = types.iter().zip(1..).map(|(kind, number)| format!("{number}:{kind}")).collect();
        let command =
            format!("partcomb explain --json -n {PARTITIONS} -p {partitioner} --by '{}' '{key}'", columns.join(","));
        let result = &pipe(&command, "").json(0)["keys"][0]["results"][0];
        assert_eq!(result["hash"], hash, "{command}");
        assert_eq!(result["partition"], partition, "{command}");
    }
}

#[test]
fn the_documented_python_gives_them_for_text_keys() {
    let (_, rest) = documented::page().split_once("```python\n").unwrap();
    let mut program = rest.split("```").next().unwrap().to_owned();
    let mut expected = String::new();
    for Vector { partitioner, types, key, hash, partition } in documented::vectors() {
        if types == ["string"] {
            program += &format!("h = key_hash('{partitioner}', '{key}'.encode())\n");
            program += &format!("print(h, partition('{partitioner}', h, {PARTITIONS}))\n");
            expected += &format!("{hash} {partition}\n");
        }
    }
    pipe("python3 -", program).prints(expected);
}
