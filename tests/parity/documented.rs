//! The test vectors of docs/parity.md.

// The parity tests and the executable's tests each read some of the fields.
#![allow(dead_code)]

use crate::common::repository;

pub const PARTITIONS: u32 = 1000;

#[derive(Debug)]
pub struct Vector {
    /// The value of `-p`, and any further options.
    pub partitioner: &'static str,
    pub types: Vec<String>,
    /// With a tab between its columns.
    pub key: String,
    pub hash: i64,
    pub partition: u32,
}

pub fn page() -> &'static str {
    std::fs::read_to_string(repository("docs/parity.md")).unwrap().leak()
}

pub fn vectors() -> Vec<Vector> {
    let section = page().split("\n## ").find(|section| section.starts_with("Test vectors")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|')).skip(2);
    let vector = |row: &'static str| {
        let cells: Vec<_> = row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
        Vector {
            partitioner: cells[1],
            types: cells[2].split(' ').map(str::to_owned).collect(),
            key: cells[3].replace(' ', "\t"),
            hash: cells[4].parse().unwrap(),
            partition: cells[5].parse().unwrap(),
        }
    };
    let vectors: Vec<_> = rows.map(vector).collect();
    assert!(vectors.len() > 40, "the table is cut short");
    vectors
}
