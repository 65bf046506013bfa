//! Text is never refused for its first bytes, and a binary file is never taken for text in silence.

use crate::codecs::{EXTENSIONS, compress};
use crate::common::{Shell, pipe, repository};

const MAGIC_NUMBERS: [&[u8]; 18] = [
    b"ORC",
    b"ORCL",
    b"PAR1",
    b"PAR1\x15",
    b"SEQ\x06",
    b"SEQ\x06\x01a",
    b"Obj\x01\x04\x16avro",
    b"PK\x03\x04",
    b"BZh91AY&SY",
    b"\x1f\x8b\x08",
    b"\x28\xb5\x2f\xfd",
    b"\x04\x22\x4d\x18",
    b"\xfd7zXZ\0",
    b"\xff\x06\0\0sNaPpY",
    b"\x82SNAPPY\0",
    b"\0\0\xfe\xff",
    b"x^",
    b"x\x9c",
];

#[test]
fn a_key_may_look_like_a_magic_number() {
    for key in MAGIC_NUMBERS {
        let (shell, line) = (Shell::new(), [key, b"\t1\n"].concat());
        shell.write("data", &line).run("partcomb combine --group all data | partcomb reduce").prints(&line);
        shell.run("partcomb split -n 1 -o out data && partcomb reduce out/part-00000").prints(&line);
    }
}

#[test]
fn text_may_also_end_as_a_binary_format_does() {
    for (text, counts) in [("ORCL\t1\nORCL\t2\nORCL", "ORCL\t3\n"), ("PAR1\t1\nPAR1", "PAR1\t2\n")] {
        Shell::new().write("data", text).run("partcomb reduce --op count data").prints(counts);
    }
}

#[test]
fn compressed_data_without_its_extension_is_named() {
    for extension in EXTENSIONS {
        for text in ["dd\t5\n".to_owned(), crate::zipf_records(20_000, 1000)] {
            let (file, remedy) = (compress(extension, text.as_bytes()), format!("--decompress {extension}"));
            pipe("partcomb reduce", &file).says(3, &["stdin", &remedy]);
        }
    }
    pipe("partcomb reduce", b"\0\0\0\x05\0\0\0\x07\x05\x10dd\t5\n").says(3, &["Hadoop Snappy"]);
}

#[test]
fn other_formats_are_refused_by_name() {
    let orc = std::fs::read_dir(repository("tests/data/spark/orc")).unwrap().map(|entry| entry.unwrap().path());
    let orc = std::fs::read(orc.max().unwrap()).unwrap();
    let cases: [(_, &[u8], _); 9] = [
        ("000000_0", &orc, "an ORC file"),
        ("part-00000.ORC", b"", "an ORC file"),
        ("part-00000", b"Obj\x01\x04\x16avro.schema\x0c\"long\"", "an Avro file"),
        ("part-00000", &[&b"PK\x03\x04\x14\0\0\0\x08\0"[..], &[1; 30]].concat(), "a ZIP archive"),
        ("part-00000", b"\xfd7zXZ\0\0\x04\xe6\xd6\xb4\x46", "xz -dc"),
        ("part-00000", b"\xff\xfe\0\0a\0\0\0\n\0\0\0", "UTF-32"),
        ("part-00000.lzo_deflate", b"\0\0\0\x04", "LZO"),
        ("part-00000.snappy.parquet", b"", "Parquet"),
        ("part-00000.gz", &compress("gz", &compress("bz2", b"a\n")), "bzip2"),
    ];
    for (name, contents, format) in cases {
        for command in ["partition", "verify -n 2"] {
            Shell::new().write(name, contents).run(&format!("partcomb {command} {name}")).says(3, &[name, format]);
        }
    }
}

#[test]
fn an_unknown_binary_format_is_refused() {
    let mut rng = fastrand::Rng::with_seed(5);
    let noise: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(200).collect();
    let cut_off_gzip = &compress("gz", b"some text\n")[..12];
    for bytes in [&noise[..], b"\0\0\0\x01a\0\0\0\x011", b"a\0\t\x001\0\n\0", cut_off_gzip] {
        pipe("partcomb reduce --op count", bytes).says(3, &["stdin", "looks", "--raw"]);
        assert_eq!(pipe("partcomb reduce --op count --raw", bytes).stderr, "");
    }
}
