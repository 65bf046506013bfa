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
fn raw_keys_may_hold_anything_and_their_values_are_numbers_as_text() {
    let input = raw(&[("b\n", "1"), ("", "2.5"), ("a\t\r", "3"), ("b\n", "4"), ("", "1")]);
    let sorted = raw(&[("", "2.5"), ("", "1"), ("a\t\r", "3"), ("b\n", "1"), ("b\n", "4")]);
    pipe("partcomb sort --io rawbytes", &input).prints(&sorted);
    for (op, results) in [("sum", ["3.5", "3", "5"]), ("count", ["2", "1", "2"]), ("concat", ["2.5,1", "3", "1,4"])] {
        let expected = raw(&[("", results[0]), ("a\t\r", results[1]), ("b\n", results[2])]);
        let [combine, reduce] = ["combine", "reduce"].map(|name| format!("partcomb {name} --io rawbytes --op {op}"));
        pipe(&reduce, &input).prints(&expected);
        pipe(&format!("{combine} --group all | {reduce}"), &input).prints(&expected);
        pipe(&format!("{combine} | {reduce} --group adjacent"), &sorted).prints(&expected);
    }
    pipe("partcomb split --io rawbytes -n 1 -o out && cat out/part-00000", &input).prints(&input);
    pipe("partcomb split --io rawbytes -n 1 --sort -o out && cat out/part-00000", &input).prints(&sorted);
    pipe("partcomb reduce --io rawbytes", raw(&[("a", "1"), ("a", "x")]))
        .says(3, &["stdin:2:", "\"x\" is not a number"]);
}

#[test]
fn typed_results_have_the_type_of_their_operation() {
    let long = |number: i64| [&[4][..], &number.to_be_bytes()].concat();
    let double = |number: f64| [&[6][..], &number.to_be_bytes()].concat();
    let input = [string("k"), int(i32::MAX), string("k"), int(1), string("k"), int(1)].concat();
    for (op, result) in [
        ("sum", long((1 << 31) + 1)),
        ("count", long(3)),
        ("mean", double(715_827_883.0)),
        ("median", double(1.0)),
        ("first", int(i32::MAX)),
        ("bottom2", string("1,1")),
    ] {
        let [combine, reduce] = ["combine", "reduce"].map(|name| format!("partcomb {name} --io typedbytes --op {op}"));
        for script in [reduce.clone(), format!("{combine} | {combine} | {reduce}")] {
            pipe(&script, &input).prints([&string("k")[..], &result].concat());
        }
    }
    let too_much = [int(1), long(i64::MAX), int(1), long(1)].concat();
    pipe("partcomb combine --io typedbytes | partcomb reduce --io typedbytes", too_much).says(3, &["overflows"]);
}

#[test]
fn what_only_text_can_do_is_refused() {
    for command in [
        "partition -n 2 --route",
        "partition -n 2 -p key-field",
        "partition --by 2",
        "partition --header",
        "reduce --csv",
        "reduce --op sum:2",
        "reduce --op min,max",
    ] {
        pipe(&format!("partcomb {command} --io rawbytes"), "").says(2, &["text", "rawbytes"]);
    }
}
