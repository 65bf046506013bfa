//! `--io rawbytes` and `--io typedbytes` through the stages.

use crate::common::pipe;

fn raw(pairs: &[(&str, &str)]) -> Vec<u8> {
    let sized = |text: &str| [&(text.len() as u32).to_be_bytes(), text.as_bytes()].concat();
    pairs.iter().flat_map(|(key, value)| [sized(key), sized(value)].concat()).collect()
}

fn int(number: i32) -> Vec<u8> {
    [&[3][..], &number.to_be_bytes()].concat()
}

fn string(text: &str) -> Vec<u8> {
    [&[7][..], &(text.len() as u32).to_be_bytes(), text.as_bytes()].concat()
}

/// Hadoop hashes the typed string `a` to 1087907866, and the typed int 1 to 31399715.
#[test]
fn a_typed_key_is_placed_by_its_whole_encoding_and_tagged_in_a_vector() {
    let (first, second) = ([string("a"), int(5)].concat(), [int(1), string("\t\n")].concat());
    let input = [&first[..], &second].concat();
    let tagged = |partition, record: &[u8]| [&[8, 0, 0, 0, 2][..], &int(partition), record].concat();
    pipe("partcomb partition --io typedbytes -n 1000", &input)
        .prints([tagged(866, &first), tagged(715, &second)].concat());
    pipe("partcomb partition --io typedbytes -n 1000 --only 715", &input).prints(second);
}

#[test]
fn a_raw_key_is_placed_as_the_same_text_would_be() {
    let tagged = pipe("partcomb partition -n 1000 -t ,", "a\tb,1\n,2\n").succeeds().to_string();
    let pairs: Vec<_> = tagged.lines().map(|line| line.rsplit_once(',').unwrap()).collect();
    let input = raw(&[("a\tb", "1"), ("", "2")]).repeat(50_000);
    pipe("partcomb partition --io rawbytes -n 1000 -t , --threads 5", input).prints(raw(&pairs).repeat(50_000));
}

#[test]
fn what_only_text_can_do_is_refused() {
    for command in ["partition -n 2 --route", "partition --by 2", "partition --header", "reduce --csv"] {
        pipe(&format!("partcomb {command} --io rawbytes"), "").says(2, &["text", "rawbytes"]);
    }
}
