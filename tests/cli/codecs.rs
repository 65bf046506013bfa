//! Compressed files.

use std::io::Write;

use crate::common::Shell;

pub const EXTENSIONS: [&str; 6] = ["gz", "bz2", "zst", "deflate", "snappy", "lz4"];

/// One block of Hadoop's framing, in two chunks.
fn block(text: &[u8], compress: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let length = |bytes: &[u8]| (bytes.len() as u32).to_be_bytes();
    let chunks = text.chunks(text.len().div_ceil(2)).map(compress);
    chunks.fold(length(text).to_vec(), |block, chunk| [&block[..], &length(&chunk), &chunk].concat())
}

pub fn compress(extension: &str, text: &[u8]) -> Vec<u8> {
    let (mut file, level) = (Vec::new(), flate2::Compression::fast());
    let mut encoder: Box<dyn Write> = match extension {
        "gz" => Box::new(flate2::write::GzEncoder::new(&mut file, level)),
        "bz2" => Box::new(bzip2::write::BzEncoder::new(&mut file, bzip2::Compression::fast())),
        "zst" => Box::new(zstd::Encoder::new(&mut file, 1).unwrap().auto_finish()),
        "snappy" => return block(text, |plain| snap::raw::Encoder::new().compress_vec(plain).unwrap()),
        "lz4" => return block(text, lz4_flex::block::compress),
        _ => Box::new(flate2::write::ZlibEncoder::new(&mut file, level)),
    };
    encoder.write_all(text).unwrap();
    drop(encoder);
    file
}

#[test]
fn every_member_of_a_compressed_file_is_read() {
    for extension in EXTENSIONS {
        let (name, members) =
            (format!("data.{extension}"), [compress(extension, b"a\t1\n"), compress(extension, b"a\t2\n")]);
        Shell::new().write(&name, members.concat()).run(&format!("partcomb reduce {name}")).prints("a\t3\n");
    }
}

#[test]
fn a_cut_off_file_is_an_error() {
    for extension in EXTENSIONS {
        let (name, whole) =
            (format!("data.{extension}"), compress(extension, crate::zipf_records(5000, 1000).as_bytes()));
        // Hadoop's framing has no mark for a file's start, so an empty file is whole.
        let none = if ["snappy", "lz4"].contains(&extension) { 4 } else { 0 };
        for len in [none, 1, whole.len() / 2, whole.len() - 1] {
            Shell::new()
                .write(&name, &whole[..len])
                .run(&format!("partcomb reduce {name}"))
                .says(3, &[&name, "cut off"]);
        }
    }
}

#[test]
fn a_small_file_that_expands_to_an_endless_line_is_refused() {
    let member = compress("zst", &vec![b'a'; 1 << 20]);
    let outcome =
        Shell::new().write("bomb.zst", member.repeat(20_000)).run("ulimit -v 400000; partcomb partition bomb.zst");
    outcome.says(3, &["bomb.zst:1:", "longer than 64M"]);
}

#[test]
fn an_extension_counts_in_any_case() {
    for extension in EXTENSIONS {
        for name in [format!("u.{}", extension.to_uppercase()), format!(".{extension}")] {
            let file = compress(extension, b"a\t1\na\t2\n");
            Shell::new().write(&name, file).run(&format!("partcomb reduce {name}")).prints("a\t3\n");
        }
    }
}

#[test]
fn an_empty_block_does_not_end_a_joined_file() {
    for extension in ["snappy", "lz4"] {
        let (name, part) = (format!("joined.{extension}"), compress(extension, b"a\t1\n"));
        let joined = [&[0; 4][..], &part, &[0; 4], &part].concat();
        Shell::new().write(&name, joined).run(&format!("partcomb reduce {name}")).prints("a\t2\n");
    }
}

#[test]
fn a_damaged_length_claims_no_memory() {
    let cases: [(_, &[u8], _); 4] = [
        ("a.snappy", b"\x1f\xff\xff\xff\x1f\xff\xff\xff.", "at byte 4 is longer than 64M"),
        ("a.snappy", b"\x1f\xff\xff\xff\0\0\0\x06\xff\xff\xff\xff\x01.", "a bad chunk at byte 4"),
        ("a.lz4", b"\x1f\xff\xff\xff\0\0\0\x02\xf0\xff", "a bad chunk at byte 4"),
        ("a.lz4", b"\0\0\0\x01\x03\0\0\0.", "longer than its block at byte 4"),
    ];
    for (name, file, message) in cases {
        let outcome = Shell::new().write(name, file).run(&format!("ulimit -v 200000; partcomb partition {name}"));
        outcome.says(3, &[name, message]);
    }
}

#[test]
fn a_whole_file_is_never_called_damaged() {
    // A frame whose window is 2 GiB, and one that names a dictionary.
    let (long, trained) = (b"\x28\xb5\x2f\xfd\x00\xa8\x11\0\0a\n", b"\x28\xb5\x2f\xfd\x21\x07\x02\x11\0\0a\n");
    let cases: [(_, &[u8], _); 6] = [
        ("a.zst", long, "zstd -dc --long=31"),
        ("a.zst", trained, "needs a dictionary"),
        ("a.gz", b"a\t1\n", "rename it or use --raw"),
        ("a.snappy", b"a\t1\n", "rename it or use --raw"),
        ("a.gz", &compress("zst", b"a\n"), "not gzip data, but zstd data; use --decompress zst"),
        ("a.lz4", b"\x04\x22\x4d\x18\x60\x40\x82\x02\0\0\x80a\n\0\0\0\0", "lz4 -dc"),
    ];
    for (name, file, message) in cases {
        Shell::new().write(name, file).run(&format!("partcomb partition {name}")).says(3, &[name, message]);
    }
}

#[test]
fn compressed_parts_hold_what_plain_ones_do() {
    let shell = Shell::new();
    // One line is longer than a part's buffer.
    let data = format!("{}{}\t1\n", crate::zipf_records(40_000, 5000), "long".repeat(100_000));
    let split = "partcomb split -n 3 -p length --max-length 5 data";
    shell.write("data", data).run(&format!("{split} -o plain")).prints("");
    for extension in EXTENSIONS {
        shell.run(&format!("{split} --compress {extension} -o {extension}")).prints("");
        assert_eq!(shell.list(extension)[3], format!("part-00002.{extension}"));
        for part in ["part-00000", "part-00001", "part-00002"] {
            shell.run(&format!("partcomb partition --only 0 {extension}/{part}.* | cmp - plain/{part}")).prints("");
        }
        shell.run(&format!("partcomb split --compress {extension} -o empty-{extension}")).prints("");
        shell.run(&format!("partcomb reduce empty-{extension}/part-*")).prints("");
    }
    shell.run("gzip -dc gz/part-00000.gz | cmp - plain/part-00000").prints("");
    let first_stream =
        std::io::read_to_string(flate2::read::ZlibDecoder::new(&shell.read("deflate/part-00000.deflate")[..]));
    assert!(first_stream.unwrap() == shell.read("plain/part-00000"));
}

/// Hadoop 2 reads only a file's first stream rightly.
#[test]
fn a_bzip2_part_is_one_stream() {
    // Runs of four equal bytes grow before they are compressed.
    let runs: String = (0..400_000).map(|run| if run % 2 == 0 { "aaaa" } else { "bbbb" }).collect();
    let lines: String = (0..60_000).map(|number| format!("{number}\n")).collect();
    for data in [String::new(), "a\n".into(), format!("{lines}{runs}\n{lines}")] {
        let (shell, mut plain) = (Shell::new(), String::new());
        shell.pipe("partcomb split --compress bz2 -o out", &data).prints("");
        let part = shell.read("out/part-00000.bz2");
        let mut first_stream = bzip2::read::BzDecoder::new(&part[..]);
        std::io::Read::read_to_string(&mut first_stream, &mut plain).unwrap();
        assert!(plain == data && first_stream.total_in() == part.len() as u64);
    }
}
