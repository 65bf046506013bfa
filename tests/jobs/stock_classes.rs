//! A job of `partcomb job` places records as Hadoop's own classes do, and its tasks know its partitioner.

use bstr::ByteSlice;
use partcomb::Scheme;

use crate::client::{Client, counter};
use crate::data::{self, Record};

const PARTITIONS: usize = 7;

fn keys() -> Vec<String> {
    data::words(200).iter().enumerate().map(|(index, word)| format!("{}.{word}.{index}", index % 5)).collect()
}

fn records() -> Vec<Record> {
    data::records(&keys(), 3)
}

fn check(client: &Client, options: &str, place: impl Fn(&str) -> usize) {
    // With no options, `partition` in the reducer must name the very partition that the job chose.
    let options = format!("-n {PARTITIONS} {options} --op sum --reducer './partcomb partition'");
    assert_eq!(counter(&client.job(&options), "partition records out"), keys().len());

    let tagged = data::sums(&records(), PARTITIONS, place).into_iter().enumerate().map(|(partition, part)| {
        part.lines().map(|line| format!("{partition}\t{}\n", line.as_bstr())).collect::<String>()
    });
    assert_eq!(client.parts(), tagged.collect::<Vec<_>>());
}

fn client() -> Client {
    Client::with_input(&data::lines(&records()))
}

#[test]
fn string() {
    check(&client(), "-p string", data::placed_by(Scheme::String, PARTITIONS));
}

#[test]
fn key_field() {
    let scheme = Scheme::KeyField { options: "-k2,2 -k1.1,1.1".into(), separator: ".".into() };
    let options = "-p key-field -k 2,2 -k 1.1,1.1 --key-field-separator .";
    check(&client(), options, data::placed_by(scheme, PARTITIONS));
}

#[test]
fn binary() {
    let place = data::placed_by(Scheme::Binary { left_offset: 1, right_offset: -3 }, PARTITIONS);
    check(&client(), "-p binary --left-offset 1 --right-offset -3", place);
}

#[test]
fn range_from_a_sequence_file() {
    let (client, points) = (client(), data::split_points(&keys(), PARTITIONS));
    client.shell.write("side/points.txt", points.join("\n"));
    client
        .run(r#"mapfile -t points <side/points.txt; run WriteSplitPoints side/points record "${points[@]}""#)
        .succeeds();
    check(&client, "-p range --split-points side/points", data::by_range(&points));
}
