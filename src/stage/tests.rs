//! Chunk size, instruction set and thread count change neither the output nor the first error.

use fastrand::Rng;

use super::{Combiner, Group, Tag, Totals, group, tag};
use crate::combine::{Form, Op};
use crate::error::Result;
use crate::format::{Input, SourceOptions};
use crate::io::Silent;
use crate::partition::{Partitioner, Placer, Scheme, Selector};
use crate::pipeline::Source;
use crate::record::{Delimiter, KeyRule};
use crate::simd::Isa;

type Outcome = (bstr::BString, Result<Totals, String>);

/// Runs `work` in many ways, checks that they agree, and returns what they gave.
fn under_every_strategy(
    rng: &mut Rng,
    inputs: &[Vec<u8>],
    rule: &KeyRule,
    header: bool,
    work: impl Fn(Source, &mut Vec<u8>) -> Result<Totals>,
) -> Outcome {
    let run = |chunk_size, isa, threads| {
        let options =
            SourceOptions { rule: rule.clone(), chunk_size, header, isa, raw_output: true, ..SourceOptions::default() };
        let readers = inputs
            .iter()
            .enumerate()
            .map(|(index, input)| Input { raw: true, ..Input::from_reader(&index.to_string(), &input[..]) });
        let source = Source { threads: Some(threads), ..Source::new(readers.collect(), options, &Silent) };
        let mut out = Vec::new();
        let result = work(source, &mut out).map_err(|error| error.to_string());
        (out.into(), result)
    };
    let expected: Outcome = run(1 << 18, Isa::Portable, 1);
    for isa in Isa::available() {
        assert_eq!(run(1 << 18, isa, 1), expected, "{isa:?}, {rule:?}");
    }
    for (chunk_size, threads) in [(1, 1), (rng.usize(2..70), 1), (rng.usize(40..300), 3), (rng.usize(300..3000), 2)] {
        let isa = pick(rng, &Isa::available());
        assert_eq!(
            run(chunk_size, isa, threads),
            expected,
            "chunks of {chunk_size}, {isa:?}, {threads} threads, {rule:?}"
        );
    }
    expected
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_rule(rng: &mut Rng) -> KeyRule {
    KeyRule::new(pick(rng, &[&b"\t"[..], b"\t", b",", b"::"]), pick(rng, &[1, 1, 2, 3])).unwrap()
}

fn random_text(rng: &mut Rng) -> Vec<u8> {
    let pieces: &[&[u8]] =
        &[b"\n", b"\r", b"\r\n", b"\t", b",", b":", "é".as_bytes(), "🦀".as_bytes(), b"\xed\xa0", b"\xff", b"\0"];
    let pieces = &pieces[..rng.usize(1..=pieces.len())];
    let rarity = pick(rng, &[1, 3, 10, 60]);
    let len = rng.usize(..6000);
    let piece = |_| if rng.u8(..rarity) == 0 { pick(rng, pieces).to_vec() } else { vec![rng.u8(b'a'..=b'z')] };
    (0..len).flat_map(piece).collect()
}

/// Hadoop's line ends, a byte at a time.
fn lines_of(mut text: &[u8]) -> Vec<&[u8]> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let end = text.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(text.len());
        lines.push(&text[..end]);
        text = &text[(end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }).min(text.len())..];
    }
    lines
}

#[test]
fn partitioning_equals_one_line_at_a_time() {
    let mut rng = Rng::with_seed(6);
    let mut compared = 0;
    for _ in 0..300 {
        let rule = random_rule(&mut rng);
        let inputs: Vec<_> = (0..rng.usize(1..3)).map(|_| random_text(&mut rng)).collect();
        let scheme = match rng.u8(..5) {
            0 => Scheme::String,
            1 => Scheme::Binary { left_offset: rng.i32(-2..3), right_offset: rng.i32(-2..3) },
            2 => Scheme::KeyField {
                options: pick(&mut rng, &["-k1,1", "-k2", "-k2,3", "-k1.2,2.1"]).into(),
                separator: b":".into(),
            },
            _ => Scheme::Text,
        };
        let partitioner = Partitioner::new(scheme, pick(&mut rng, &[1, 7, 64, 1000, 1 << 30])).unwrap();
        let prefix = (rng.u8(..4) == 0).then(|| Delimiter::new(b":", "").unwrap());
        let selector = Selector { prefix: prefix.clone(), ..Selector::default() };
        let header = rng.u8(..8) == 0;
        let placer = Placer::new(selector.clone(), partitioner.clone());
        let (out, result) = under_every_strategy(&mut rng, &inputs, &rule, header, |source, out| {
            tag(source, placer.clone(), Tag::Number, out)
        });
        if header {
            continue;
        }

        let lines: Vec<_> = inputs.iter().flat_map(|input| lines_of(input)).collect();
        let tagged = lines.iter().map_while(|line| {
            let key = rule.split(line).0;
            let end = prefix.as_ref().and_then(|prefix| prefix.find(key)).unwrap_or(key.len());
            let partition = partitioner.partition(&key[..end]).ok()?;
            Some([partition.to_string().as_bytes(), rule.separator.bytes(), line, b"\n"].concat())
        });
        let tagged: Vec<_> = tagged.collect();
        assert_eq!(out, tagged.concat());
        assert_eq!(result.is_ok(), tagged.len() == lines.len());
        compared += tagged.len();
    }
    assert!(compared > 100_000);
}

fn random_records(rng: &mut Rng, rule: &KeyRule, columns: usize) -> Vec<u8> {
    let separator = rule.separator.bytes();
    let keys = pick(rng, &[1, 5, 400]);
    let flaw_rarity = pick(rng, &[30, 1500, 100_000]);
    let mut text = Vec::new();
    let mut key = 0;
    let long = rng.bool();
    for _ in 0..rng.usize(..900) {
        if rng.u8(..3) == 0 {
            key = rng.u32(..keys);
        }
        let mut cells = vec![format!("{}{key}", if long { "a-key-of-some-length" } else { "" }); rule.fields];
        cells.extend(
            (0..columns).map(|_| pick(rng, &["1", "7", "-25", "0.5", "123456789012", "1e30", "1e45"]).to_owned()),
        );
        if rng.u32(..flaw_rarity) == 0 {
            match rng.u8(..12) {
                0 => *cells.last_mut().unwrap() = "x".into(),
                1 => _ = cells.pop(),
                2..7 => cells.clear(),
                _ => cells.last_mut().unwrap().push(' '),
            }
        }
        text.extend(bstr::join(separator, cells));
        text.extend(pick(rng, &[&b"\n"[..], b"\n", b"\r\n"]));
    }
    text
}

#[test]
fn combining_depends_only_on_the_records() {
    let mut rng = Rng::with_seed(7);
    let mut failures = 0;
    let named = Op::NAMES.into_iter().map(|(_, op)| op).filter(|&op| op != Op::Aggregate);
    let choices: Vec<_> = named.chain([Op::Percentile(950_000), Op::Top(3)]).collect();
    for _ in 0..400 {
        let rule = random_rule(&mut rng);
        let ops: Vec<_> = (0..pick(&mut rng, &[1, 1, 2, 3])).map(|_| pick(&mut rng, &choices)).collect();
        let columns = if ops.len() == 1 { rng.usize(1..3) } else { pick(&mut rng, &[1, ops.len()]) };
        let inputs: Vec<_> = (0..rng.usize(1..3)).map(|_| random_records(&mut rng, &rule, columns)).collect();
        let combiner = Combiner::new(&ops)
            .join(b"+")
            .group(pick(&mut rng, &[Group::Adjacent, Group::All]))
            .memory(pick(&mut rng, &[2000, 40_000, 1 << 28]))
            .skip_invalid(rng.bool());
        let form = pick(&mut rng, &[Form::Partial, Form::Final]);
        let header = rng.u8(..8) == 0;
        let (_, result) =
            under_every_strategy(&mut rng, &inputs, &rule, header, |source, out| group(&combiner, form, source, out));
        failures += usize::from(result.is_err());
    }
    assert!((20..200).contains(&failures), "{failures}");
}
