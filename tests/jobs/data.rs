//! Seeded records, and a plain model of the part files that a job should write.

use std::collections::BTreeMap;

use bstr::BString;
use fastrand::Rng;
use partcomb::{Partitioner, Scheme};

pub type Record = (String, i64);

/// Distinct words of every length from 1 to 40, in several scripts.
pub fn words(count: usize) -> Vec<String> {
    let (mut rng, letters) = (Rng::with_seed(1), "abcdexyzAZ_09'é東京🦀".chars().collect::<Vec<_>>());
    let mut words = Vec::new();
    while words.len() < count {
        let word: String = (0..rng.usize(1..=40)).map(|_| rng.choice(&letters).unwrap()).collect();
        if !words.contains(&word) {
            words.push(word);
        }
    }
    words
}

/// Each key from one to `most` times, in no order.
pub fn records(keys: &[String], most: usize) -> Vec<Record> {
    let (mut rng, mut records) = (Rng::with_seed(2), Vec::new());
    for key in keys {
        records.extend((0..rng.usize(1..=most)).map(|_| (key.clone(), rng.i64(-100..1000))));
    }
    rng.shuffle(&mut records);
    records
}

pub fn lines(records: &[Record]) -> String {
    records.iter().map(|(key, value)| format!("{key}\t{value}\n")).collect()
}

/// The library's answer, which the parity tests hold to Java's.
pub fn placed_by(scheme: Scheme, partitions: usize) -> impl Fn(&str) -> usize {
    let partitioner = Partitioner::new(scheme, partitions as u32).unwrap();
    move |key| partitioner.partition(key.as_bytes()).unwrap() as usize
}

/// One line for each key, in key order, in the part that `place` names.
pub fn reduced(
    records: &[Record],
    partitions: usize,
    place: impl Fn(&str) -> usize,
    result: impl Fn(&[i64]) -> String,
) -> Vec<BString> {
    let mut groups = BTreeMap::<&str, Vec<i64>>::new();
    records.iter().for_each(|(key, value)| groups.entry(key).or_default().push(*value));
    let mut parts = vec![BString::default(); partitions];
    for (key, values) in groups {
        parts[place(key)].extend(format!("{key}\t{}\n", result(&values)).bytes());
    }
    parts
}

pub fn sums(records: &[Record], partitions: usize, place: impl Fn(&str) -> usize) -> Vec<BString> {
    reduced(records, partitions, place, |values| values.iter().sum::<i64>().to_string())
}

/// Sums under Hadoop's default partitioner.
pub fn hashed_sums(records: &[Record], partitions: usize) -> Vec<BString> {
    sums(records, partitions, placed_by(Scheme::Text, partitions))
}

/// As `String.length` counts it, modulo the number of partitions.
pub fn by_length(partitions: usize) -> impl Fn(&str) -> usize {
    move |key| key.encode_utf16().count() % partitions
}

/// Split points that share `keys` evenly among the partitions.
pub fn split_points(keys: &[String], partitions: usize) -> Vec<String> {
    let mut sorted = keys.to_vec();
    sorted.sort();
    (1..partitions).map(|partition| sorted[partition * keys.len() / partitions].clone()).collect()
}

pub fn by_range(points: &[String]) -> impl Fn(&str) -> usize {
    |key| points.iter().filter(|point| point.as_str() <= key).count()
}

/// A table that deals the keys out in turn, and the partition that it gives each.
pub fn table(keys: &[String], partitions: usize) -> (String, impl Fn(&str) -> usize) {
    let place = move |key: &str| keys.iter().position(|listed| listed == key).unwrap() % partitions;
    (keys.iter().map(|key| format!("{key}\t{}\n", place(key))).collect(), place)
}
