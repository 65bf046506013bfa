//! Seeded input for Hadoop's aggregate package.

use fastrand::Rng;

use crate::keys::{self, Alphabet, pick};

pub const TYPES: [&str; 8] = [
    "LongValueSum",
    "LongValueMax",
    "LongValueMin",
    "DoubleValueSum",
    "StringValueMax",
    "StringValueMin",
    "UniqValueCount",
    "ValueHistogram",
];

/// Valid records of every type in no order, from one to dozens for each key.
pub fn records(rng: &mut Rng, count: usize) -> Vec<Vec<u8>> {
    let ids: Vec<_> = (0..count / 40 + 1).map(|_| keys::text_up_to(rng, Alphabet::Broken, 6)).collect();
    let record = |index: usize| {
        let kind = TYPES[index % TYPES.len()];
        let spelling = if rng.u8(..20) == 0 { kind.to_lowercase() } else { kind.to_owned() };
        let among = rng.usize(1..=ids.len());
        [spelling.as_bytes(), b":", &ids[rng.usize(..among)], b"\t", &value(rng, kind), b"\n"].concat()
    };
    (0..count).map(record).collect()
}

fn value(rng: &mut Rng, kind: &str) -> Vec<u8> {
    match kind {
        "LongValueSum" => long(rng, 12).into(),
        "LongValueMax" | "LongValueMin" => long(rng, 0).into(),
        "DoubleValueSum" => double(rng).into(),
        "ValueHistogram" if rng.bool() => [item(rng), format!("\t{}", long(rng, 30)).into()].concat(),
        "ValueHistogram" => item(rng),
        _ if rng.u8(..10) == 0 => [item(rng), item(rng)].join(&b'\t'),
        _ => item(rng),
    }
}

/// `spare_bits` keep a sum from wrapping.
fn long(rng: &mut Rng, spare_bits: u8) -> String {
    let number = rng.i64(..) >> rng.u8(spare_bits..64);
    match rng.u8(..10) {
        0 => format!("{number:+}"),
        1 => format!("{number:08}"),
        2 => number.to_string().replace('5', "５"),
        _ => number.to_string(),
    }
}

fn double(rng: &mut Rng) -> String {
    match rng.u8(..100) {
        0 => pick(rng, &["NaN", "Infinity", "-Infinity", "1e999", "-0", " 1d ", ".5F", "5.", "0x1.8p3"]).to_owned(),
        1..5 => format!("{:e}", f64::from_bits(rng.u64(..0x7ff << 52))),
        5..30 => format!("{}e{}", rng.i16(..), rng.i8(-12..12)),
        _ => format!("{:.2}", f64::from(rng.i32(-99_999..99_999)) / 100.0),
    }
}

/// Often repeated. The last ones sort differently as UTF-16 and as UTF-8, or decode alike.
fn item(rng: &mut Rng) -> Vec<u8> {
    match rng.u8(..3) {
        0 => keys::text_up_to(rng, Alphabet::Broken, 4),
        _ => pick(rng, &[&b""[..], b" ", b"a", b"B", "😀".as_bytes(), "～".as_bytes(), b"\xfe", b"\xff"]).to_vec(),
    }
}

/// Text that `Double.parseDouble` may or may not take.
pub fn doubtful_double(rng: &mut Rng) -> Vec<u8> {
    const PIECES: [&str; 22] = [
        "0",
        "1",
        "17",
        "309",
        "99999999999999999999",
        ".",
        ".",
        "e",
        "E",
        "-",
        "+",
        "0x",
        "p",
        "d",
        "F",
        "a",
        " ",
        "\t",
        "NaN",
        "Infinity",
        "inf",
        "５",
    ];
    match rng.u8(..4) {
        0 => format!("0x{:x}.{:x}p{}", rng.u16(..), rng.u64(..), rng.i16(-1100..1100)).into(),
        1 => format!("{:e}", f64::from_bits(rng.u64(..))).into(),
        _ => (0..rng.u8(..6)).map(|_| pick(rng, &PIECES)).collect::<String>().into(),
    }
}
