//! The law of combining under the options that only the commands have. tests/law holds the results themselves to a model.

use fastrand::Rng;

use crate::common::Shell;

const NUMERIC: [&str; 8] = ["sum", "min", "max", "mean", "median", "var", "top2", "p90"];
const OTHERS: [&str; 8] = ["count", "least", "greatest", "first", "last", "concat", "distinct", "count-distinct"];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Options, and rows that are valid under them.
struct Case {
    options: String,
    rows: Vec<String>,
}

impl Case {
    fn random(rng: &mut Rng) -> Self {
        let (is_csv, skips, key_fields) = (rng.bool(), rng.u8(..3) == 0, rng.usize(0..=2));
        let null = pick(rng, &[None, None, Some("NA"), Some(""), Some("-1")]);
        let op = |rng: &mut Rng| if rng.u8(..3) > 0 { pick(rng, &NUMERIC) } else { pick(rng, &OTHERS) };
        let ops: Vec<_> = (0..rng.usize(1..=3)).map(|_| op(rng)).collect();
        let width = if ops.len() == 1 { rng.usize(1..=3) } else { pick(rng, &[1, ops.len()]) };

        let mut options = format!("--op {} {}", ops.join(","), ["--no-key", "", "--key-fields 2"][key_fields]);
        let (mut keys, mut values) = (vec!["", "a", "b", "NA"], vec!["1", "-2", "0.5", "7", "1e2"]);
        if is_csv {
            options += " --csv";
            keys.extend(["\"\"", "\"a\"", "\"a,b\"", "\"x\"\"\ny\""]);
            values.extend(["\"3\"", ""]);
        }
        if let Some(null) = null {
            options += &format!(" --null '{null}'");
            values.push(null);
        }
        if skips {
            options += " --skip-invalid";
            values.push("x");
            // A lone operation takes the number of columns from the first row, where an empty last cell only trails.
            values.extend((ops.len() > 1 || width == 1).then_some(""));
        }
        let separator = if is_csv { "," } else { "\t" };
        let mut row = |values: &[&str]| {
            let cells = (0..key_fields + width).map(|at| pick(rng, if at < key_fields { &keys } else { values }));
            cells.collect::<Vec<_>>().join(separator) + "\n"
        };
        // One row is valid for sure, since reduce refuses to drop them all.
        let mut rows: Vec<_> = (0..14).map(|_| row(&values)).collect();
        rows.push(row(&["4"]));
        Self { options, rows }
    }
}

#[test]
fn holds_for_csv_missing_cells_skipped_rows_and_any_key() {
    let (mut rng, shell) = (Rng::with_seed(5), Shell::new());
    for _ in 0..100 {
        let Case { options, rows } = Case::random(&mut rng);
        let (mut rest, mut runs) = (&rows[..], Vec::new());
        while !rest.is_empty() {
            let name = format!("run{}", runs.len());
            shell.write(&name, rest.split_off(..rng.usize(1..=rest.len())).unwrap().concat());
            let combine = |_| format!(" | partcomb combine --group {} {options}", pick(&mut rng, &["all", "adjacent"]));
            runs.push(format!("cat {name}{}", (0..runs.len() % 3 + 1).take(2).map(combine).collect::<String>()));
            if rng.u8(..3) == 0 {
                *runs.last_mut().unwrap() = format!("cat {name}");
            }
        }
        let (reduce, text) = (format!("partcomb reduce {options}"), rows.concat());
        let (direct, in_runs) = (shell.pipe(&reduce, &text), shell.run(&format!("({}) | {reduce}", runs.join(" && "))));
        let context = format!("{runs:?} on {text:?}: {}{}", direct.stderr, in_runs.stderr);
        assert_eq!((direct.status, in_runs.status), (Some(0), Some(0)), "{context}");
        assert_eq!(direct.stdout, in_runs.stdout, "{context}");
    }
}
