//! Compressed files, and files that are not text.

use std::io::Write;

use crate::common::Shell;

const EXTENSIONS: [&str; 4] = ["gz", "bz2", "zst", "deflate"];

fn compress(extension: &str, text: &[u8]) -> Vec<u8> {
    let (mut file, level) = (Vec::new(), flate2::Compression::fast());
    let mut encoder: Box<dyn Write> = match extension {
        "gz" => Box::new(flate2::write::GzEncoder::new(&mut file, level)),
        "bz2" => Box::new(bzip2::write::BzEncoder::new(&mut file, bzip2::Compression::fast())),
        "zst" => Box::new(zstd::Encoder::new(&mut file, 1).unwrap().auto_finish()),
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
        for len in [0, 1, whole.len() / 2, whole.len() - 1] {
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
fn other_formats_are_refused_by_name() {
    let cases: [(_, &[u8], _); 6] = [
        ("part-00000", b"SEQ\x06\x19org.apache", "SequenceFile"),
        ("part-00000", b"PAR1\x15\x04..\0.PAR1", "Parquet"),
        ("000000_0", b"ORC\n\x03....\x03ORC\x17", "ORC"),
        ("part-00000.snappy", b"\0\0\0\x04", "snappy"),
        ("part-00000.snappy.parquet", b"", "Parquet"),
        ("part-00000", &compress("gz", b"a\n"), "without the extension .gz"),
    ];
    for (name, contents, format) in cases {
        for command in ["partition", "verify -n 2"] {
            Shell::new().write(name, contents).run(&format!("partcomb {command} {name}")).says(3, &[name, format]);
        }
    }
    Shell::new().write("words", "ORCHID\t1\nORC\n").run("partcomb partition words").prints("0\tORCHID\t1\n0\tORC\n");
}
