//! Spreads, ranks and lists. `tests/law` holds them to a model.

use crate::common::{Shell, pipe, repository};

#[test]
fn nothing_is_rounded_before_the_end() {
    let input = "k\t100000000000000000001\nk\t100000000000000000002\nk\t100000000000000000003\n";
    pipe("partcomb reduce --op stddev,var,median,p75", input)
        .prints("k\t1\t1\t100000000000000000002\t100000000000000000002.5\n");
    pipe("partcomb reduce --op median,pvar", "k\t0.1\nk\t0.2\n").prints("k\t0.15\t0.0025\n");
}

#[test]
fn one_value_has_no_spread_as_a_sample() {
    pipe("partcomb reduce --op var,stddev,pvar,pstddev", "k\t5\n").prints("k\tNaN\tNaN\t0\t0\n");
}

#[test]
fn lists_are_joined() {
    let input = "k\t3\nk\t10\nk\t3\nk\t-1\n";
    pipe("partcomb reduce --op top3,bottom9,distinct --join ' '", input).prints("k\t10 3 3\t-1 3 3 10\t-1 10 3\n");
}

/// Users store partials, so these bytes must stay readable.
#[test]
fn marked_partials_have_their_stored_form() {
    for (op, partial, result) in [
        ("pvar", "moments~3~4.5~7.125", "0.125"),
        ("median", "numbers~1.25x2~2", "1.25"),
        ("top2", "top2~2~1.25", "2,1.25"),
        ("bottom2", "bottom2~1.25x2", "1.25,1.25"),
        ("distinct", "distinct~1%2E25~2", "1.25,2"),
    ] {
        let partial = format!("a\t~partcomb1~{partial}\n");
        pipe(&format!("partcomb combine --op {op}"), "a\t2\na\t1.25\na\t1.25\n").prints(&partial);
        pipe(&format!("partcomb reduce --op {op}"), partial).prints(format!("a\t{result}\n"));
    }
}

#[test]
fn a_partial_serves_only_the_operations_that_it_holds_enough_for() {
    let run =
        |first, second| pipe(&format!("partcomb combine --op {first} | partcomb reduce --op {second}"), "k\t1\nk\t3\n");
    run("median", "p25").prints("k\t1.5\n");
    run("var", "pstddev").prints("k\t1\n");
    for (first, second) in [("top1", "top2"), ("top1", "median"), ("bottom1", "top1"), ("var", "mean"), ("var", "sum")]
    {
        run(first, second).says(3, &["partial result"]);
    }
    pipe("partcomb reduce --op var", "k\t~partcomb1~moments~2~10~1\n").says(3, &["damaged"]);
}

#[test]
fn numbers_in_names_are_checked() {
    for op in ["p101", "p-1", "p1.23456", "top0", "top10001", "top", "pNN"] {
        pipe(&format!("partcomb reduce --op {op}"), "k\t1\n").exits(2);
    }
}

#[test]
fn a_giant_key_spills() {
    let values = "seq 600000 | awk '{ print \"k\\t\" $1 * 7919 % 600011 }'";
    let sorted = pipe(&format!("{values} | cut -f2 | sort -n | sed -n '1p;150001p;$p' | paste -s"), "").succeeds();
    let ops = "--op bottom1,p25.0001,top1 --memory 4M";
    let expected = pipe(&format!("{values} | partcomb reduce --op min,p25.0001,max --memory 1G"), "").succeeds();
    let whole = |line: &[u8]| {
        str::from_utf8(line)
            .unwrap()
            .split(['\t', '\n'])
            .filter_map(|cell| cell.parse().ok())
            .map(f64::floor)
            .collect::<Vec<_>>()
    };
    assert_eq!(whole(&expected), whole(&sorted));
    for stages in ["cat".to_owned(), format!("partcomb combine {ops}"), format!("partcomb combine --group all {ops}")] {
        pipe(&format!("{values} | {stages} | partcomb reduce {ops}"), "").prints(&expected);
    }
}

/// The sizes of the project's own source lines: as skewed as real data is.
#[test]
fn datamash_agrees() {
    let shell = Shell::new();
    let lines = format!(
        "find '{}' -name '*.rs' -exec awk '{{ print FILENAME \"\\t\" length($0) / 4 }}' {{}} + > data",
        repository("src").display()
    );
    shell.run(&lines).succeeds();
    let ours = shell.run("partcomb reduce --op var,stddev,pvar,pstddev,median,p90 data").succeeds().to_string();
    let theirs = shell
        .run("LC_ALL=C datamash -s -g 1 svar 2 sstdev 2 pvar 2 pstdev 2 median 2 perc:90 2 < data")
        .succeeds()
        .to_string();
    let numbers = |text: &str| {
        text.lines().flat_map(|line| line.split('\t').skip(1)).map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>()
    };
    let (ours, theirs) = (numbers(&ours), numbers(&theirs));
    assert!(ours.len() == theirs.len() && ours.len() > 300);
    for (ours, theirs) in ours.into_iter().zip(theirs) {
        assert!((ours - theirs).abs() <= 1e-12 * theirs, "{ours} is not {theirs}");
    }
}
