//! `--sort-key` against the real `KeyFieldBasedComparator`, wherever that is a true order.

use std::cmp::Ordering;

use bstr::ByteSlice;
use fastrand::Rng;

use crate::common::Shell;
use crate::exchange::escape;
use crate::keys::{self, Alphabet, pick};
use crate::oracle::{self, Comparison};

/// Fields 1 and 3 are text, and 2 and 4 numbers. None is missing, and every line has a fifth.
struct Case {
    separator: &'static str,
    specs: Vec<String>,
    lines: Vec<Vec<u8>>,
}

/// Never an integer with leading zeros, which Hadoop ties with others in no transitive way.
fn number(rng: &mut Rng) -> Vec<u8> {
    let digits = |rng: &mut Rng| {
        let len = pick(rng, &[0, 0, 1, 2, 25]);
        (0..len).map(|_| pick(rng, &['0', '0', '1', '9'])).collect::<String>()
    };
    let whole = if rng.u8(..4) == 0 { "0".to_owned() } else { format!("{}{}", rng.u8(1..3), digits(rng)) };
    let unsigned = match rng.u8(..6) {
        0 => format!(".{}{}", digits(rng), rng.u8(..2)),
        1 => format!("00{whole}.{}", digits(rng)),
        2 => format!("{whole}.{}", digits(rng)),
        _ => whole,
    };
    format!("{}{unsigned}", pick(rng, &["", "", "-"])).into()
}

impl Case {
    fn new(rng: &mut Rng, lines: usize) -> Self {
        let separator = pick(rng, &["\t", "\t", ":", " "]);
        let spec = |rng: &mut Rng| {
            let specs = ["1,1", "3,3", "2,2", "2,2n", "2,2n", "4,4n", "1,2", "3", "1.1,1.1", "1.2,3.1", "2.1,3"];
            format!("{}{}", pick(rng, &specs), pick(rng, &["", "r"]))
        };
        let specs = (0..rng.usize(1..=3)).map(|_| spec(rng)).collect();
        let alphabet = pick(rng, &[Alphabet::Ascii, Alphabet::Broken]);
        let texts: Vec<_> = (0..12).map(|_| keys::text_up_to(rng, alphabet, 3).replace(separator, "\x02")).collect();
        let text = |rng: &mut Rng| [&texts[rng.usize(..12)][..], pick(rng, &[b"", b"", b"\0", b"a"])].concat();
        let line = |index: usize| {
            bstr::join(separator, [text(rng), number(rng), text(rng), number(rng), format!("#{index}").into()])
        };
        Self { separator, specs, lines: (0..lines).map(line).collect() }
    }

    fn options(&self) -> String {
        let specs: String = self.specs.iter().map(|spec| format!(" --sort-key {spec}")).collect();
        format!("--raw -t $'{}'{specs}", escape(self.separator.as_bytes()))
    }

    fn comparison(&self, pairs: impl Iterator<Item = [Vec<u8>; 2]>, specs: usize) -> Comparison {
        let options = self.specs.iter().take(specs).map(|spec| format!("-k{spec} ")).collect();
        Comparison { options, separator: self.separator, pairs: pairs.collect() }
    }

    fn neighbours(&self, lines: &[Vec<u8>]) -> Comparison {
        self.comparison(lines.windows(2).map(|pair| [pair[0].clone(), pair[1].clone()]), usize::MAX)
    }
}

fn cases(count: usize, lines: usize) -> Vec<Case> {
    let mut rng = Rng::with_seed(12);
    (0..count).map(|_| Case::new(&mut rng, lines)).collect()
}

fn file(lines: &[Vec<u8>]) -> Vec<u8> {
    [bstr::join("\n", lines), b"\n".into()].concat()
}

fn lines_of(output: &[u8]) -> Vec<Vec<u8>> {
    output.lines().map(Vec::from).collect()
}

#[test]
fn verify_finds_exactly_the_pairs_that_java_puts_the_other_way_round() {
    // There and back, so that a tie is told from a rise.
    let there_and_back = |case: &Case| case.lines.iter().chain(case.lines.iter().rev()).cloned().collect::<Vec<_>>();
    let (cases, shell) = (cases(100, 500), Shell::new());
    let answers = oracle::compare(cases.iter().map(|case| case.neighbours(&there_and_back(case))));
    for (case, answers) in cases.iter().zip(&answers) {
        let command = format!("partcomb verify -n 1 --json --show 60000 {} part-00000", case.options());
        let report = shell.write("part-00000", file(&there_and_back(case))).run(&command).json(1);
        let ours: Vec<_> = report["faults"].as_array().unwrap().iter().map(|fault| &fault["line"]).collect();
        let falls = answers.iter().zip(2u64..).filter(|(answer, _)| answer.is_gt()).map(|(_, line)| line);
        assert_eq!(
            ours.iter().map(|line| line.as_u64().unwrap()).collect::<Vec<_>>(),
            Vec::from_iter(falls),
            "{command}"
        );
    }
    assert!(answers.iter().flatten().filter(|answer| answer.is_eq()).count() > 1000);
}

#[test]
fn sort_writes_javas_order_and_keeps_ties_as_they_came() {
    let (cases, shell) = (cases(60, 500), Shell::new());
    let sort =
        |case: &Case| lines_of(&shell.pipe(&format!("partcomb sort {}", case.options()), file(&case.lines)).succeeds());
    let sorted: Vec<_> = cases.iter().map(sort).collect();
    let answers = oracle::compare(cases.iter().zip(&sorted).map(|(case, lines)| case.neighbours(lines)));
    for ((case, lines), answers) in cases.iter().zip(&sorted).zip(answers) {
        assert_eq!(lines.len(), case.lines.len());
        let place = |line: &Vec<u8>| case.lines.iter().position(|own| own == line).unwrap();
        for (pair, answer) in lines.windows(2).zip(answers) {
            let order = answer.then_with(|| place(&pair[0]).cmp(&place(&pair[1])));
            assert_eq!(order, Ordering::Less, "{}: {:?}", case.options(), file(pair).as_bstr());
        }
    }
}

#[test]
fn a_range_is_the_number_of_planned_points_that_java_puts_at_or_below_the_line() {
    let (cases, shell) = (cases(40, 300), Shell::new());
    // Of all the sort keys, those within the key of five fields decide. One without an end is not.
    let deciding = |case: &Case| case.specs.iter().take_while(|spec| spec.contains(',')).count().max(1);
    let (mut comparisons, mut partitions) = (Vec::new(), Vec::new());
    for case in &cases {
        let options = format!("-n 4 --key-fields 5 {}", case.options());
        shell.write("data", file(&case.lines)).run(&format!("partcomb plan range {options} data >points")).succeeds();
        let tagged = shell.run(&format!("partcomb partition -p range --split-points points {options} data")).succeeds();
        partitions.push(tagged.lines().map(|line| usize::from(line[0] - b'0')).collect::<Vec<_>>());
        let points = lines_of(&shell.read("points"));
        let pairs = case.lines.iter().flat_map(|line| points.iter().map(|point| [point.clone(), line.clone()]));
        comparisons.push(case.comparison(pairs, deciding(case)));
    }
    for ((case, ours), answers) in cases.iter().zip(partitions).zip(oracle::compare(comparisons)) {
        let theirs = answers.chunks(3).map(|answers| answers.iter().filter(|answer| answer.is_le()).count());
        assert_eq!(ours, Vec::from_iter(theirs), "{}", case.options());
        assert!((0..4).all(|partition| ours.contains(&partition)), "{}", case.options());
    }
}
