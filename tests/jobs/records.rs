//! Other separators and longer keys, which a task's commands learn from the job.

use bstr::{BString, ByteSlice};
use partcomb::Scheme;

use crate::client::Client;
use crate::data::{self, Record};

/// Keys of two fields, whose first repeats.
fn records(separator: &str) -> Vec<Record> {
    let keys =
        data::words(40).into_iter().flat_map(|word| ["x", "y", "東"].map(|last| format!("{word}{separator}{last}")));
    data::records(&keys.collect::<Vec<_>>(), 6)
}

fn check(separator: &str, options: &str, place: impl Fn(&str) -> usize) {
    let records = records(separator);
    let client = Client::with_input(&data::lines(&records).replace('\t', separator));
    client.job(&format!("-n 5 -t '{separator}' --key-fields 2 --op sum {options}")).succeeds();
    let expected = data::sums(&records, 5, place).into_iter().map(|part| BString::from(part.replace("\t", separator)));
    assert_eq!(client.parts(), expected.collect::<Vec<_>>());
}

#[test]
fn two_key_fields_placed_by_the_first() {
    let scheme = Scheme::KeyField { options: "-k1,1".into(), separator: "\t".into() };
    check("\t", "-p key-field -k 1,1", data::placed_by(scheme, 5));
}

#[test]
fn commas() {
    check(",", "", data::placed_by(Scheme::Text, 5));
}

#[test]
fn spaces_with_routing() {
    check(" ", "-p length", data::by_length(5));
}

#[test]
fn a_long_separator_with_routing_by_one_field() {
    check("||", "-p length --field 1", |key| data::by_length(5)(key.split_once("||").unwrap().0));
}

#[test]
fn a_reducer_reads_one_separator_and_writes_another() {
    let records = data::records(&data::words(50), 4);
    let client = Client::with_input(&data::lines(&records));
    let separators = "-D stream.reduce.input.field.separator=, -D 'stream.reduce.output.field.separator=;'";
    client.streaming(&format!("{separators} -numReduceTasks 2 -mapper cat -reducer './partcomb reduce'")).succeeds();
    assert_eq!(client.parts(), data::hashed_sums(&records, 2));
}
