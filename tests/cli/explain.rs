use serde_json::json;

use crate::common::pipe;

#[test]
fn one_partitioner_shows_its_bytes_and_hash() {
    let expected = "key \"ab\\tcd\", 5 bytes, 10 partitions\n\
                    partitioner  partition  hash  bytes hashed\n\
                    key-field            9  3169  \"cd\" 63 64\n";
    pipe(r"partcomb explain -n 10 -p key-field -k 2,2 'ab\tcd'", "").prints(expected);
    pipe("partcomb explain -n 10 -p int x", "").says(3, &["NumberFormatException"]);
}

#[test]
fn hashes_print_as_in_java() {
    let report = pipe(r"partcomb explain -n 10 -p string --json polygenelubricants '\xff'", "").json(0);
    let result = |hashed, hash, partition| json!([{ "partitioner": "string", "hashed": hashed, "hash": hash, "partition": partition, "error": null }]);
    let keys = json!([
        { "key": "polygenelubricants", "results": result("polygenelubricants", i32::MIN, 0) },
        { "key": r"\xff", "results": result("\u{fffd}", 65533, 3) },
    ]);
    assert_eq!(report, json!({ "partitions": 10, "keys": keys }));
}

#[test]
fn without_a_partitioner_all_are_side_by_side() {
    let script = "partcomb explain -n 10 東京 | awk '/^(text|string|kafka) / { print $1, $2 }'";
    pipe(script, "").prints("text 5\nstring 1\nkafka 3\n");
    crate::assert_fits_a_terminal(
        &pipe(r"partcomb explain -n 2147483647 'a-longer-key\x1b[2J-than-there-is-room-for' ''", "").succeeds(),
    );
}
