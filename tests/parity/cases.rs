//! Seeded set-ups and keys for each partitioner.

use std::collections::BTreeSet;

use fastrand::Rng;
use partcomb::Scheme;

use crate::keys::{self, ALPHABETS, Alphabet, pick};
use crate::oracle::Question;
use crate::set_up::SetUp;

const MOST_PARTITIONS: u32 = i32::MAX as u32;

/// How much to generate.
#[derive(Clone, Copy)]
pub struct Size {
    pub set_ups: usize,
    pub keys: usize,
    pub longest_key: usize,
    pub most_split_points: usize,
}

pub fn questions(name: &'static str, size: Size) -> Vec<Question> {
    let seed = name.bytes().fold(0, |seed: u64, byte| seed.rotate_left(7) ^ u64::from(byte));
    let mut rng = Rng::with_seed(seed);
    let question = |index: usize| {
        // Now and then, enough keys for several chunks and threads.
        let size = Size { keys: size.keys * if index % 49 == 48 { 10 } else { 1 }, ..size };
        Generator { rng: rng.fork(), alphabet: ALPHABETS[index % ALPHABETS.len()], size }.question(name)
    };
    (0..size.set_ups).map(question).collect()
}

struct Generator {
    rng: Rng,
    alphabet: Alphabet,
    size: Size,
}

impl Generator {
    fn question(mut self, name: &'static str) -> Question {
        let scheme = match name {
            "binary" => return self.binary(),
            "key-field" => return self.key_field(),
            "range" => return self.range(),
            "text" => Scheme::Text,
            "string" => Scheme::String,
            "int" => Scheme::Int,
            "long" => Scheme::Long,
            "length" => Scheme::Length { max_length: None },
            "kafka" => Scheme::Kafka,
            "librdkafka" => Scheme::Librdkafka,
            "sarama" => Scheme::Sarama,
            "spark-rdd" => Scheme::SparkRdd,
            "spark-sql" => Scheme::SparkSql,
            "hive-v1" => Scheme::HiveV1,
            "hive-v2" => Scheme::HiveV2,
            _ => panic!("there is no partitioner {name}"),
        };
        let keys = match scheme {
            Scheme::Int | Scheme::Long => (0..self.size.keys).map(|_| keys::integer(&mut self.rng)).collect(),
            _ => self.text_keys(0),
        };
        let partitions = if self.rng.u8(..50) == 0 { 1 } else { self.partitions() };
        Question { set_up: SetUp::new(name, scheme, partitions), keys }
    }

    /// Two or more.
    fn partitions(&mut self) -> u32 {
        match self.rng.u8(..5) {
            0 => pick(&mut self.rng, &[31, 961, 65_536, 65_537, MOST_PARTITIONS - 1, MOST_PARTITIONS]),
            1 => 1 << self.rng.u8(1..31),
            2 => self.rng.u32(2..=100),
            _ => (self.rng.u32(..=MOST_PARTITIONS) >> self.rng.u8(..24)).max(2),
        }
    }

    /// Batches of short keys take other vector code than those with long ones.
    fn longest_key(&mut self) -> usize {
        pick(&mut self.rng, &[4, 12, 40, usize::MAX]).min(self.size.longest_key)
    }

    fn text_keys(&mut self, shortest: usize) -> Vec<Vec<u8>> {
        let lengths = (shortest..=shortest + self.longest_key()).cycle().take(self.size.keys);
        let mut keys: Vec<_> = lengths.map(|len| keys::text(&mut self.rng, self.alphabet, len)).collect();
        let is_ascii = matches!(self.alphabet, Alphabet::Ascii);
        let notable = keys::NOTABLE.iter().filter(|key| key.len() >= shortest && (key.is_ascii() || !is_ascii));
        keys.extend(notable.map(|&key| key.into()));
        self.rng.shuffle(&mut keys);
        keys
    }

    fn binary(mut self) -> Question {
        let mut offset = || match self.rng.u8(..12) {
            0 => pick(&mut self.rng, &[i32::MIN, i32::MIN + 3, i32::MAX - 3, i32::MAX]),
            1 => self.rng.i32(-300..300),
            2..5 => self.rng.i32(-1..=0),
            _ => self.rng.i32(-12..12),
        };
        let (left, right) = (offset(), offset());
        // Half of the batches lie wholly within small offsets, which is a fast path.
        let shortest = pick(&mut self.rng, &[0, 13]);
        Question { set_up: SetUp::binary(left, right, self.partitions()), keys: self.text_keys(shortest) }
    }

    fn key_field(mut self) -> Question {
        let separator =
            pick(&mut self.rng, &["\t", "\t", "\t", ":", ",", " ", "\x01", "::", "aba", "é", "、", "\u{fffd}"]);
        let specs: Vec<_> = (0..pick(&mut self.rng, &[0, 1, 1, 1, 1, 1, 2, 3])).map(|_| self.key_spec()).collect();
        let partitions = self.partitions();
        let set_up = match self.rng.u8(..8) {
            0 => SetUp::key_options_of_job("-k2,2", separator, partitions).with_field_count(self.rng.i32(-1..5)),
            1 | 2 => SetUp::key_options_of_job(&self.key_options(&specs), separator, partitions),
            _ => SetUp::key_specs(&specs, separator, partitions),
        };
        let longest = self.longest_key() / 4;
        let keys = (0..self.size.keys).map(|_| keys::fields(&mut self.rng, self.alphabet, separator, longest));
        Question { set_up, keys: keys.collect() }
    }

    fn key_spec(&mut self) -> String {
        const DEBRIS: [&str; 10] = ["1", "2", ",", ",", ".", "n", "r", "b", "-k", "99999999999"];
        let first = self.rng.u8(1..5);
        match self.rng.u8(..10) {
            0 => first.to_string(),
            1..4 => format!("{first},{}", first + self.rng.u8(..3)),
            4 => (0..self.rng.u8(1..6)).map(|_| pick(&mut self.rng, &DEBRIS)).collect(),
            5 => self.key_position(),
            _ => format!("{},{}", self.key_position(), self.key_position()),
        }
    }

    fn key_position(&mut self) -> String {
        let mut number = || match self.rng.u8(..8) {
            0 => pick(&mut self.rng, &["-1", "-3", "+2", "02", "٢", "30", "2147483647", "-2147483648"]).to_owned(),
            _ => self.rng.u8(..6).to_string(),
        };
        let (field, byte) = (number(), number());
        let order = pick(&mut self.rng, &["", "", "", "n", "r", "nr"]);
        if self.rng.bool() { format!("{field}{order}") } else { format!("{field}.{byte}{order}") }
    }

    fn key_options(&mut self, specs: &[String]) -> String {
        let mut options = pick(&mut self.rng, &["", " ", "-n ", "-nr\t", "-t, ", "foo ", "-r\n"]).to_owned();
        for spec in specs {
            let (gap, end) = (pick(&mut self.rng, &["", "", " "]), pick(&mut self.rng, &[" ", "\t", "\x0c", " -n "]));
            options += &format!("-k{gap}{spec}{end}");
        }
        options + pick(&mut self.rng, &["", "", "", "-k"])
    }

    fn range(mut self) -> Question {
        let count = (self.rng.usize(..=self.size.most_split_points) >> self.rng.u8(..6)).max(1);
        // Hadoop's trie goes wrong only at the byte FF, and ends at a depth of 200.
        let bytes = pick(&mut self.rng, &[&b""[..], b"", b"\0ab", b"\0a\xfe\xff", b"\xfd\xfe\xff"]);
        let shared = pick(&mut self.rng, &[0, 0, 0, 7, 15, 199]).min(self.size.longest_key);
        let (prefix, mut points) = (keys::text(&mut self.rng, Alphabet::Ascii, shared), BTreeSet::new());
        while points.len() < if shared > 100 { count.min(20) } else { count } {
            let len = self.rng.usize(1..9);
            let rest = match bytes {
                [] => keys::text(&mut self.rng, self.alphabet, len),
                _ => (0..len).map(|_| pick(&mut self.rng, bytes)).collect(),
            };
            points.extend(keys::fits_on_a_line(&rest).then(|| [&prefix[..], &rest].concat()));
        }
        let mut points = Vec::from_iter(points);
        let mut keys = self.text_keys(0);
        for key in keys.iter_mut().skip(self.size.keys / 4) {
            let point = self.rng.choice(&points).unwrap();
            *key = keys::neighbour(&mut self.rng, point);
        }

        let mut partitions = points.len() as u32 + 1;
        match self.rng.u8(..30) {
            0 => partitions += 1,
            1 => points.reverse(),
            _ => {}
        }
        let set_up = SetUp::range(&points, partitions);
        Question { set_up: if self.rng.u8(..6) == 0 { set_up.without_trie() } else { set_up }, keys }
    }
}
