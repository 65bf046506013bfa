//! The public items for writing a task, at their edges.

use std::io::{self, Read, Write};

use partcomb::{Combiner, Error, ErrorKind, KeyRule, Lines, Op, Output, Partitioner, Result, Scheme, Sorter};

/// Many chunks and many batches, with every line end.
fn numbered(count: usize) -> String {
    (0..count).map(|line| format!("k{}\t{line}{}", line / 700, ["\n", "\r\n", "\r"][line % 3])).collect()
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("broken"))
    }
}

impl Write for Broken {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(io::Error::other("broken"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn sum() -> Combiner {
    Combiner::new(&[Op::Sum])
}

fn three_ways(output: Output) -> Result<Output> {
    Ok(output.combine(sum()).route(Partitioner::new(Scheme::Kafka, 3)?))
}

#[test]
fn records_are_cut_as_the_key_rule_says() -> Result<()> {
    let (text, rule) = ("\u{feff}h::i::j::k\na::b::c::d\n\na::b\nlast", KeyRule::new(b"::", 2)?);
    let (mut records, mut found) = (Lines::new(text.as_bytes()).key_rule(rule).header(true).records(), Vec::new());
    while let Some(record) = records.next_record()? {
        found.push([record.line, record.key, record.value].join(&b'|'));
    }
    assert_eq!(found.join(&b' '), b"a::b::c::d|a::b|c::d || a::b|a::b| last|last|");
    assert!(records.next_record()?.is_none() && records.next_key()?.is_none());
    Ok(())
}

#[test]
fn a_key_has_all_its_values_however_many_are_read() -> Result<()> {
    let text = numbered(70_000);
    let mut records = Lines::new(text.as_bytes()).records();
    for number in 0..100 {
        let (key, mut values) = records.next_key()?.unwrap();
        assert_eq!(key, format!("k{number}").as_bytes());
        for index in 0..[0, 1, 700, 705][number % 4] {
            let expected = (index < 700).then(|| (700 * number + index).to_string());
            assert_eq!(values.next_value()?, expected.as_ref().map(String::as_bytes));
        }
    }
    assert!(records.next_key()?.is_none());
    Ok(())
}

#[test]
fn a_read_error_is_never_the_end() {
    let mut records = Lines::new(b"key\t1\nkey\t2\nkey\tcut".chain(Broken)).raw(true).records();
    let (_, mut values) = records.next_key().unwrap().unwrap();
    assert_eq!(values.next_value().unwrap(), Some(&b"1"[..]));
    assert_eq!(values.next_value().unwrap(), Some(&b"2"[..]));
    assert!(values.next_value().unwrap_err().io_error().is_some());
    assert_eq!(records.next_key().unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(records.next_record().unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn a_bad_line_is_named_after_those_before_it() {
    let text = numbered(50_000).replace('k', "A:k") + &"x".repeat(200) + "\nA:more\n";
    for mut records in
        [Lines::new(text.as_bytes()).max_line(100).records(), Lines::new(text.as_bytes()).records().unroute()]
    {
        (0..50_000).for_each(|_| assert!(records.next_record().unwrap().is_some()));
        assert_eq!(records.next_record().unwrap_err().line(), Some(50_001));
        assert_eq!(records.next_record().unwrap_err().kind(), ErrorKind::Data);
    }
}

#[test]
fn a_record_that_would_be_misread_is_refused() -> Result<()> {
    let (mut lines, long) = (Vec::new(), "a long text with\ra line end");
    Output::new(&mut lines).write(|out| {
        for (key, value) in [("a\tb", "1"), ("a\n", "1"), ("a", "1\r"), (long, "1"), ("a", long)] {
            assert_eq!(out.emit(key, value).unwrap_err().kind(), ErrorKind::Data);
        }
        out.emit("a", "1\t2")
    })?;
    Output::new(&mut lines).key_rule(KeyRule::new(b"::", 2)?).write(|out| {
        assert!(["a", "a::b:", "a::b::c"].iter().all(|key| out.emit(key, "1").is_err()));
        out.emit("a::b", "1")
    })?;
    assert_eq!(lines, b"a\t1\t2\na::b::1\n");
    Ok(())
}

#[test]
fn combined_and_routed_records_reduce_to_the_same_totals() -> Result<()> {
    let (mut lines, ops) = (Vec::new(), Combiner::new(&[Op::Count, Op::Median]).memory(1 << 20));
    let pairs = || (0..40_000).map(|number| (format!("k{}", number * 7 % 10_007), number.to_string()));
    let by_length = Partitioner::from_fn(7, |key| key.len() as u32)?;
    let output = Output::new(&mut lines).combine(ops.clone()).route(by_length);
    output.write(|out| pairs().try_for_each(|(key, value)| out.emit(key, value)))?;

    // Hadoop's router takes the String hash of the token.
    let (mut records, router) = (Lines::new(&lines[..]).records(), Partitioner::new(Scheme::String, 7)?);
    while let Some(record) = records.next_record()? {
        assert_eq!(router.partition(&record.key[..1])? as usize, record.key.len() - "A:".len());
    }
    let (mut records, mut partials) = (Lines::new(&lines[..]).records().unroute(), Vec::new());
    while let Some(record) = records.next_record()? {
        partials.extend([record.line, b"\n"].concat());
    }
    let plain: String = pairs().map(|(key, value)| format!("{key}\t{value}\n")).collect();
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    partcomb::reduce(Lines::new(&partials[..]), &ops, &mut found)?;
    assert_eq!(partcomb::reduce(Lines::new(plain.as_bytes()), &ops, &mut expected)?.written, 10_007);
    assert!(found == expected);
    Ok(())
}

#[test]
fn a_failure_in_any_stage_is_the_one_reported() -> Result<()> {
    let endless = |out: &mut partcomb::Emitter| (0..).try_for_each(|_| out.emit("k", "x"));
    let not_a_number = three_ways(Output::new(io::sink()))?.write(endless).unwrap_err();
    assert_eq!((not_a_number.kind(), not_a_number.line()), (ErrorKind::Data, Some(1)));

    let astray = Output::new(io::sink()).route(Partitioner::from_fn(2, |_| 2)?).write(endless).unwrap_err();
    assert!(astray.to_string().ends_with("got partition 2, but the last is 1"), "{astray}");

    let unwritten = three_ways(Output::new(Broken))?.write(|out| out.emit("k", "1")).unwrap_err();
    assert_eq!(unwritten.to_string(), "cannot write the output: broken");

    let mut lines = Vec::new();
    let own = three_ways(Output::new(&mut lines))?.write::<Box<dyn std::error::Error>>(|out| {
        (0..100_000).try_for_each(|_| out.emit("k", "1"))?;
        Err("our own".into())
    });
    assert_eq!(own.unwrap_err().to_string(), "our own");
    Ok(())
}

#[test]
fn an_ignored_write_error_still_fails_the_task() {
    let careless = |out: &mut partcomb::Emitter| {
        out.emit("k", "v".repeat(1 << 20)).ok();
        Ok::<_, Error>(())
    };
    assert_eq!(Output::new(Broken).write(careless).unwrap_err().kind(), ErrorKind::Io);
}

#[test]
#[should_panic = "the task's own"]
fn a_panic_in_the_task_reaches_the_caller() {
    three_ways(Output::new(io::sink())).unwrap().write::<Error>(|_| panic!("the task's own")).ok();
}

#[test]
fn sorting_spills_and_is_stable() -> Result<()> {
    let mut lines: Vec<_> = (0..150_000).map(|number| format!("k{number},{}\n", number * 31 % 1000)).collect();
    let (text, mut sorted) = (lines.concat(), Vec::new());
    let input = || Lines::new(text.as_bytes()).key_rule(KeyRule::new(b",", 1).unwrap()).threads(3);
    let sorter = Sorter::new().key("2,2nr")?.memory(1 << 20);
    partcomb::sort(input(), &sorter, &mut sorted)?;
    lines.sort_by_key(|line| -line.trim().split_once(',').unwrap().1.parse::<i32>().unwrap());
    assert!(sorted == lines.concat().as_bytes());
    assert_eq!(partcomb::sort(input(), &sorter.clone().unique(true), io::sink())?.written, 1000);
    assert_eq!(partcomb::sort(input(), &sorter.temp_dir("/no/such"), io::sink()).unwrap_err().kind(), ErrorKind::Io);
    Ok(())
}

#[test]
fn names_parse() {
    assert!(matches!("spark-sql".parse(), Ok(Scheme::SparkSql)));
    assert!(matches!("top3".parse(), Ok(Op::Top(3))));
    for name in ["kafak", "range", "table"] {
        assert_eq!(name.parse::<Scheme>().unwrap_err().kind(), ErrorKind::Usage);
    }
}
