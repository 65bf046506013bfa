//! However inputs are cut into chunks and shared among threads, the records and the first error are the same.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bstr::BString;
use csv_core::ReadFieldResult;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Kernel, Source};
use crate::error::{Error, Result};
use crate::format::{Content, Format, Input, Needs, ReadPlan, SourceOptions};
use crate::io::{Cancellation, Silent};
use crate::record::{Batch, Column, Key, KeyColumn, KeyRule, Selection, ValueCells};
use crate::simd::Isa;
use crate::{Lines, Partitioner, Scheme};

/// A record's key as a partitioner sees it, and then its values.
type Row = Vec<BString>;

/// Collects rows under the order of their chunks, and fails at the first `!`.
#[derive(Default)]
struct Collector {
    chunks: Vec<(u64, Vec<Row>)>,
    /// It turns away the chunk after this many.
    limit: Option<usize>,
}

impl Kernel for Collector {
    fn admits(&mut self, _: usize) -> bool {
        self.limit != Some(self.chunks.len())
    }

    fn start_chunk(&mut self, order: u64) {
        assert!(self.chunks.last().is_none_or(|(last, _)| *last < order));
        self.chunks.push((order, Vec::new()));
    }

    fn process(&mut self, batch: Batch) -> Result<()> {
        for at in 0..batch.len() {
            if batch.lines.get(at).bytes().contains(&b'!') {
                return Err(Error::data("bad").at_record(at));
            }
            let columns = [batch.partition_keys()].into_iter().chain(batch.value_columns().map(|cells| cells.slices));
            self.chunks.last_mut().unwrap().1.push(columns.map(|cells| cells.get(at).bytes().into()).collect());
        }
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        Some(Self { chunks: Vec::new(), limit: self.limit })
    }
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Parallel,
    Unordered,
    /// A run that a kernel ends, and then one that takes over.
    Resumed,
}

fn read(texts: &[Vec<u8>], options: SourceOptions, needs: Needs, way: Way, threads: usize) -> Result<Vec<Row>, String> {
    let inputs = texts.iter().enumerate().map(|(index, text)| Input {
        name: index.to_string(),
        size: Some(text.len() as u64),
        is_compressed: index != 2,
        is_named_csv: false,
        raw: false,
        open: Box::new(|_, _| Ok(Content::Stream(Box::new(&text[..])))),
    });
    let read_ahead = 40 * options.chunk_size;
    let mut pipeline = Source { threads: Some(threads), ..Source::new(inputs.collect(), options, &Silent) }.read(needs);
    pipeline.read_ahead = read_ahead;
    let kernels = match way {
        Way::Parallel => pipeline.parallel(Collector::default(), |_| Ok(())),
        Way::Unordered => pipeline.unordered(Collector::default()),
        Way::Resumed => pipeline
            .parallel(Collector { chunks: Vec::new(), limit: Some(2) }, |_| Ok(()))
            .and_then(|first| Ok(first.into_iter().chain(pipeline.unordered(Collector::default())?).collect())),
    };
    let mut chunks: Vec<_> =
        kernels.map_err(|error| error.to_string())?.into_iter().flat_map(|kernel| kernel.chunks).collect();
    chunks.sort();
    let rows: Vec<_> = chunks.into_iter().flat_map(|(_, rows)| rows).collect();
    assert_eq!(pipeline.position.records, rows.len() as u64);
    Ok(rows)
}

/// Reads in many ways, checks that they agree, and returns what they gave.
fn read_in_every_way(
    texts: &[Vec<u8>],
    options: &SourceOptions,
    values: ValueCells,
    chunk_size: usize,
) -> Result<Vec<Row>, String> {
    let needs = Needs { values, ..Needs::RECORDS };
    let expected = read(texts, options.clone(), needs.clone(), Way::Parallel, 1);
    let ways = [(Way::Parallel, 3), (Way::Unordered, 5), (Way::Resumed, 3)];
    for ((way, threads), isa) in ways.into_iter().zip(Isa::available().into_iter().cycle()) {
        let options = SourceOptions { isa, chunk_size, ..options.clone() };
        let needs = Needs { full_chunks: chunk_size.is_multiple_of(2).then_some(chunk_size), ..needs.clone() };
        assert_eq!(read(texts, options, needs, way, threads), expected, "{way:?}, {isa:?}");
    }
    expected
}

fn csv(key: Key) -> SourceOptions {
    let mut selection = Selection::default();
    selection.set_key(key);
    SourceOptions { format: Format::Csv, rule: KeyRule::new(b",", 1).unwrap(), selection, ..SourceOptions::default() }
}

fn by(columns: &[usize]) -> Key {
    Key::Columns(columns.iter().map(|&index| KeyColumn { column: Column::Number(index), kind: None }).collect())
}

fn cells_by_csv_core(mut text: &[u8]) -> Vec<Row> {
    let mut reader = csv_core::Reader::new();
    let mut rows = Vec::new();
    let mut row = Vec::new();
    let mut cell = vec![0; text.len() + 1];
    let mut len = 0;
    loop {
        let (result, read, written) = reader.read_field(text, &mut cell[len..]);
        (text, len) = (&text[read..], len + written);
        match result {
            ReadFieldResult::End => return rows,
            ReadFieldResult::Field { record_end } => {
                row.push(cell[..std::mem::take(&mut len)].into());
                rows.extend(record_end.then(|| std::mem::take(&mut row)));
            }
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
        }
    }
}

fn texts(pattern: &str, most: usize) -> impl Strategy<Value = Vec<Vec<u8>>> {
    prop::collection::vec(prop::string::bytes_regex(pattern).unwrap(), 1..=most)
}

/// A cell that is bare, perhaps with quotes amid it, or one that is quoted.
const CELL: &str = r#"(|[ab][ab"]{0,4}|a{60,70}|"([ab,\r\n]|""){0,6}"|"[a,\n]{60,70}")"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn csv_cells_are_those_of_csv_core(
        texts in texts(&format!("({CELL}(,{CELL}){{1,4}}(\n|\r\n|\r)){{0,30}}({CELL},{CELL})?"), 3),
        chunk_size in 1..200usize,
    ) {
        let options = csv(by(&[1, 0]));
        let mut expected: Vec<_> = texts.iter().flat_map(|text| cells_by_csv_core(text)).collect();
        expected.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        for row in &mut expected {
            let first = row.remove(0);
            row[0] = [&row[0][..], b",", &first].concat().into();
        }
        // Only quotes tell a row of empty cells from a blank one, and csv-core does not report them.
        let mut rows = read_in_every_way(&texts, &options, ValueCells::Each, chunk_size).unwrap();
        rows.retain(|row| row[0] != "," || row[1..].iter().any(|cell| !cell.is_empty()));
        prop_assert_eq!(rows, expected);
    }

    #[test]
    fn any_text_gives_the_same_records_or_error(
        texts in texts("([ab ]{0,3}[,\n\r]|,,|\"a\"[,\n]|\"\n\",){0,90}[!\"]?[a,\n\"]{0,40}", 4),
        (is_csv, header, skip_lines, chunk_size) in (any::<bool>(), any::<bool>(), 0..3u64, 1..100usize),
        key in prop::sample::select(vec![Key::Leading, Key::WholeLine, Key::None, by(&[0]), by(&[1])]),
        values in prop::sample::select(vec![ValueCells::Uncut, ValueCells::Each, ValueCells::Joined, ValueCells::Columns(vec![None])]),
    ) {
        let format = if is_csv { Format::Csv } else { Format::Lines };
        let options = SourceOptions { format, header, skip_lines, ..csv(key) };
        let _ = read_in_every_way(&texts, &options, values, chunk_size);
    }

    #[test]
    fn columns_are_those_of_a_plain_split(
        texts in texts("([a\"]{0,3}(::[ab]{0,30}){3,6}\r?\n){0,60}", 2),
        (separator, columns, chunk_size) in ("::|:", prop::collection::vec(0..4usize, 1..4), 1..300usize),
    ) {
        let selection = csv(by(&columns)).selection;
        let rule = KeyRule::new(separator.as_bytes(), 1).unwrap();
        let row = |line: &str| {
            let cells: Vec<_> = line.split(&separator).collect();
            let rest = (0..cells.len()).filter(|column| !columns.contains(column)).collect();
            let join = |columns: &Vec<usize>| columns.iter().map(|&column| cells[column]).collect::<Vec<_>>().join(&separator);
            vec![join(&columns).into(), join(&rest).into()]
        };
        let expected = texts.iter().flat_map(|text| str::from_utf8(text).unwrap().lines().map(row)).collect();
        let options = SourceOptions { rule, selection, ..SourceOptions::default() };
        prop_assert_eq!(read_in_every_way(&texts, &options, ValueCells::Joined, chunk_size), Ok(expected));
    }
}

#[test]
fn an_error_counts_the_lines_within_quotes() {
    let text = ["a,\"1\r\n2\n3\"\n".repeat(5000), "b,!\n".into()].concat().into_bytes();
    let texts = [b"a,1\n".to_vec(), text, b"!\n".to_vec()];
    assert_eq!(read_in_every_way(&texts, &csv(Key::Leading), ValueCells::Uncut, 100), Err("1:15001: bad".into()));
}

/// The first file's reader stands still until the second has been read from.
#[test]
fn a_later_compressed_file_is_read_while_an_earlier_one_keeps_its_thread_busy() {
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);
    struct Step<F>(F);
    impl<F: FnMut()> Read for Step<F> {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            self.0();
            Ok(0)
        }
    }

    /// Unlike a stream, a file is read to its end even when a later input has failed.
    fn file<'a>(name: &str, reader: impl Read + Send + 'a) -> Input<'a> {
        let input = Input::from_reader(name, io::empty());
        let open = Box::new(|_: &ReadPlan, _: &Cancellation| Ok(Content::Stream(Box::new(reader))));
        Input { size: Some(4000), is_compressed: true, open, ..input }
    }

    let text = "a\t1\n".repeat(1000);
    for way in [Way::Parallel, Way::Unordered] {
        let (sender, receiver) = std::sync::mpsc::channel();
        let mut receiver = Some(receiver);
        let wait = Step(move || receiver.take().into_iter().for_each(|once| once.recv_timeout(PATIENCE).unwrap()));
        let first = file("first", text.as_bytes().chain(wait));
        let second = file("second", Step(move || _ = sender.send(())).chain(&b"b\t1\n!\n"[..]));
        let options = SourceOptions { chunk_size: 100, ..SourceOptions::default() };
        let mut pipeline = Source::new(vec![first, second], options, &Silent).read(Needs::RECORDS);
        (pipeline.threads, pipeline.read_ahead) = (Some(2), 1000);
        let kernels = match way {
            Way::Parallel => pipeline.parallel(Collector::default(), |_| Ok(())),
            _ => pipeline.unordered(Collector::default()),
        };
        assert_eq!(kernels.err().unwrap().to_string(), "second:2: bad");
    }
}

#[test]
fn a_panic_in_the_callers_writer_reaches_the_caller() {
    struct Fragile(usize);
    impl Write for Fragile {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(1).unwrap_or_else(|| std::panic::panic_any("the writer broke"));
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let text = "key\t1\n".repeat(600_000);
    let partitioner = Partitioner::new(Scheme::Text, 3).unwrap();
    for writes in 10..18 {
        let run = || crate::partition(Lines::new(text.as_bytes()).threads(4), &partitioner, Fragile(writes));
        assert_eq!(catch_unwind(AssertUnwindSafe(run)).unwrap_err().downcast_ref(), Some(&"the writer broke"));
    }
}
