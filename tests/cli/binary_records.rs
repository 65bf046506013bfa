//! Bad rawbytes, typedbytes and SequenceFiles.

use crate::common::{Shell, pipe};

#[test]
fn a_bad_record_is_named_by_its_offset() {
    let deep = [&b"\x09".repeat(200)[..], &[0xff; 200]].concat();
    let cases: [(_, &[u8], _); 9] = [
        ("rawbytes", b"\0\0", "is cut off"),
        ("rawbytes", b"\0\0\0\x01a", "is cut off"),
        ("rawbytes", b"\xff\xff\xff\xff", "has a negative length"),
        ("rawbytes", b"\x7f\xff\xff\xffa", "is longer than 64M"),
        ("typedbytes", b"\xff", "has the unknown type code 255"),
        ("typedbytes", b"\x02\x01", "is cut off"),
        ("typedbytes", b"\x07\x7f\xff\xff\xffa", "is longer than 64M"),
        ("typedbytes", b"\x0a\x7f\xff\xff\xff", "is cut off"),
        ("typedbytes", &deep, "is nested too deeply"),
    ];
    for (io, bad, flaw) in cases {
        let good: &[u8] = if io == "rawbytes" { b"\0\0\0\x01\n\0\0\0\x011" } else { b"\x03\0\0\0\n\x03\0\0\0\x01" };
        let shell = Shell::new();
        shell.write("data", [good, bad].concat());
        let outcome = shell.run(&format!("ulimit -v 200000; partcomb partition --only 0 --io {io} data"));
        outcome.says(3, &["data:2:", &format!("at byte 10 {flaw}")]);
        assert_eq!(outcome.stdout, good);
    }
}

#[test]
fn text_is_not_taken_for_records() {
    for io in ["rawbytes", "typedbytes"] {
        pipe(&format!("partcomb reduce --io {io}"), "hello\t1\n")
            .says(3, &["check that --io names the input's format"]);
    }
}

/// A plain SequenceFile of texts, whose first record is at byte 78.
fn sequence_file(records: &[u8]) -> Vec<u8> {
    [&b"SEQ\x06"[..], &b"\x19org.apache.hadoop.io.Text".repeat(2), &[0; 6], &[7; 16], records].concat()
}

#[test]
fn a_bad_sequence_file_is_named_by_its_offset() {
    let cases: [(&[u8], _); 5] = [
        (b"\x7f\xff\xff\xff\0\0\0\x01", "at byte 78 is longer than 64M"),
        (b"\0\0\0\x04\0\0\0\x02\x01a", "half a record at byte 78"),
        (b"\0\0\0\x02\0\0\0\x03\x01a", "longer than its record at byte 78"),
        (b"\0\0\0\x04\0\0\0\x02\x05a\x011", "a bad org.apache.hadoop.io.Text"),
        (&[0xff; 20], "a bad sync point at byte 78"),
    ];
    for (records, message) in cases {
        let outcome = Shell::new().write("data", sequence_file(records)).run("ulimit -v 200000; partcomb reduce data");
        outcome.says(3, &["data:", message]);
    }
}

#[test]
fn a_record_with_a_line_end_is_never_printed_as_two() {
    let shell = Shell::new();
    shell.write("part-00000", sequence_file(b"\0\0\0\x06\0\0\0\x04\x03a\nb\x011"));
    shell.run("partcomb reduce part-00000").says(3, &["holds a line end", "--io rawbytes"]);
    shell.run("partcomb reduce --io rawbytes part-00000").prints(b"\0\0\0\x03a\nb\0\0\0\x011");
    shell.run("partcomb verify part-00000").succeeds();
}
