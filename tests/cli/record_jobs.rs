//! `run` and `job` mean what `reduce`, `sort` and `split` mean.

use bstr::{BString, ByteSlice};
use fastrand::Rng;

use crate::common::Shell;

/// Runs the command that `job` prints, with `partcomb local` in Hadoop's place.
fn as_job(options: &str) -> String {
    format!("partcomb job {options} > job.sh && partcomb local --standalone sh job.sh")
}

/// The parts of a job that reads `in`, through `run` and through `job`. Both must give the same.
#[track_caller]
fn parts(shell: &Shell, options: &str) -> BString {
    let options = format!("-i in -o out {options}");
    let [run, job] = [format!("partcomb run {options}"), as_job(&options)]
        .map(|command| shell.run(&format!("rm -rf out; {command} && cat out/part-*")).succeeds());
    assert_eq!(run, job, "{options}");
    run
}

struct Case {
    files: Vec<String>,
    /// How the files are read.
    dialect: String,
    key: &'static str,
    operations: &'static str,
    placing: &'static str,
}

fn random_case(rng: &mut Rng) -> Case {
    let (dialect, separator) =
        rng.choice([("", "\t"), ("--csv", ","), ("-t ,", ","), (r"-t '\x01'", "\x01"), ("-t ::", "::")]).unwrap();
    let (has_header, skips, has_nulls) = (rng.bool(), rng.u8(..5) == 0, rng.u8(..3) == 0);
    let flags = [(has_header, "--header"), (skips, "--skip-lines 1"), (has_nulls, "--null NA")];
    let flags: Vec<_> = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).collect();
    // No command may read these as numbers, least of all as their first digits.
    let marked_numbers = match dialect {
        "--csv" => &["\"1,204.25\"", "\"4,75\"", "1 204"][..],
        "-t ," => &["1 204"],
        _ => &["1,204.25", "4,75", "1 204"],
    };
    let marked_number = rng.choice(marked_numbers).copied().filter(|_| rng.u8(..4) == 0);
    let file = |index| {
        let order = if has_header && index > 0 && rng.bool() { [2, 0, 1] } else { [0, 1, 2] };
        let end = rng.choice(["\n", "\n", "\r\n"]).unwrap();
        let mut text = if skips { format!("a title{end}") } else { String::new() };
        let mut add = |cells: [&str; 3]| text += &(order.map(|column| cells[column]).join(separator) + end);
        if has_header {
            add(["city", "n", "note"]);
        }
        for _ in 0..rng.choice([0, 5, 40]).unwrap() {
            let odd_city = if dialect == "--csv" { "\"a, \"\"b\"\"\"" } else { "東京" };
            let odd_number = if let Some(marked) = marked_number.filter(|_| rng.u8(..4) == 0) {
                marked
            } else if has_nulls {
                "NA"
            } else if rng.u8(..40) == 0 {
                ""
            } else {
                "07"
            };
            let city = rng.choice(["Oslo", "Rome", "Lima", "", odd_city]).unwrap();
            add([
                city,
                rng.choice(["1", "7", "-3", "12", odd_number]).unwrap(),
                rng.choice(["x", "y", "zz", ""]).unwrap(),
            ]);
        }
        text
    };
    let files = (0..3).map(file).collect();
    let named = |by_name, by_number| if has_header { by_name } else { by_number };
    let (key, operations) = rng
        .choice([
            ("", ""),
            ("--key-fields 2", ""),
            (named("--by note", "--by 3"), ""),
            ("--field 3", ""),
            ("--sort-key 2,2nr", ""),
            ("--sort-key 2n", ""),
            ("--sort-key 3,3 --sort-key 1,1r", ""),
            ("--whole-line", ""),
            ("", "--op count"),
            ("--key-fields 2", "--op concat --join +"),
            ("--by 3,1", named("--op sum:n,mean:n,count", "--op sum:2,mean:2,count")),
            (named("--by city", "--by 1"), named("--op first:note,last:n", "--op first:3,last:2")),
            ("--by 3", "--op median:2,count-distinct:1 --skip-invalid"),
            ("--by -1", "--op least:1,count"),
            ("--by 2:int", "--op count"),
            ("--by 1", "--op max:3 --skip-invalid"),
            ("--no-key", "--op min:2,count:3"),
            ("--whole-line", "--op count"),
        ])
        .unwrap();
    let placing = rng.choice(["-n 1", "-n 3", "-n 3 -p kafka", "-n 2 -p length"]).unwrap();
    // The results of these have no key of text by which `split` could place them.
    let placing = match key {
        "--by 2:int" => "-n 3 -p spark-sql",
        "--no-key" | "--whole-line" if !operations.is_empty() => "-n 1",
        _ => placing,
    };
    Case { files, dialect: format!("{dialect} {}", flags.join(" ")), key, operations, placing }
}

#[test]
fn seeded_options_give_the_records_or_the_refusal_of_the_plain_commands() {
    let (mut rng, mut refusals) = (Rng::with_seed(3), 0);
    let rounds = std::env::var("JOB_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let (shell, Case { files, dialect, key, operations, placing }) = (Shell::new(), random_case(&mut rng));
        files.iter().enumerate().for_each(|(index, text)| _ = shell.write(&format!("in/{index}"), text));
        let key_of_results = match key {
            "--by 3,1" | "--key-fields 2" => "--key-fields 2",
            "--by 2:int" => "--by 1:int",
            _ => "",
        };
        let plain = match operations {
            "" => format!("partcomb split --sort {dialect} {key} {placing} -o out in/*"),
            _ if placing == "-n 1" => {
                format!("mkdir out; partcomb reduce {dialect} {key} {operations} in/* > out/part-00000")
            }
            _ => format!(
                "partcomb reduce {dialect} {key} {operations} in/* > all && partcomb split {} {key_of_results} {placing} -o out all",
                dialect.replace("--skip-lines 1", "")
            ),
        };
        // The parts of a job have no header.
        // To `split`, a result of an empty key and missing cells is a blank row.
        let blanks = if operations.is_empty() || placing == "-n 1" { "" } else { "/^,*$/d" };
        let show =
            |first| format!("for part in out/part-*; do echo $part; tail -n +{first} $part | sed '{blanks}'; done");
        let expected = shell.run(&format!("{{ {plain}; }} && {}", show(1 + u8::from(dialect.contains("--header")))));
        refusals += usize::from(expected.status != Some(0));

        let mut options = format!("-i in -o out {dialect} {key} {operations} {placing}");
        let mapper = rng.choice(["", "", "--reducer cat --memory 1M", "-m 'grep -av nothing || true'"]).unwrap();
        if mapper.starts_with("-m") {
            options = options.replace("city", "1").replace("note", "3").replace(":n", ":2");
        }
        if !operations.is_empty() && options.len() % 3 == 0 {
            options += " --combiner none";
        }
        for command in [format!("partcomb run {options} {mapper}"), as_job(&format!("{options} {mapper}"))] {
            let found = shell.run(&format!("rm -rf out; {command} && {}", show(1)));
            let context = format!("{command}\n{files:?}\n{}\n{}", expected.stderr, found.stderr);
            assert_eq!(found.status == Some(0), expected.status == Some(0), "{context}");
            // Hadoop ends a reducer's line that is all key with a separator.
            let trimmed = |lines: &BString| match mapper.contains("reducer") {
                true => lines.lines().map(|line| line.trim_end_with(|last| "\t,:\x01".contains(last)).into()).collect(),
                false => vec![lines.clone()],
            };
            assert_eq!(trimmed(&found.stdout), trimmed(&expected.stdout), "{context}");
        }
    }
    assert!((1..rounds / 2).contains(&refusals), "{refusals}");
}

/// `split`, `run` and `job` share their sort keys with `sort`, so only `reduce` can show that they all misread a number.
#[test]
fn seeded_cells_are_numbers_to_every_command_or_to_none() {
    let mut rng = Rng::with_seed(8);
    let mut refusals = 0;
    let rounds = 48;
    for _ in 0..rounds {
        let dialects = [("", "\t"), ("--csv", ","), ("--csv", ";"), ("--csv -t ';'", ";"), ("-t ::", "::")];
        let (dialect, separator) = rng.choice(dialects).unwrap();
        let mut piece = |pieces: &str| rng.choice(Vec::from_iter(pieces.split('|'))).unwrap().to_owned();
        let number = ["||-|+| ", "1|4|12", "|||,204|,75|;5| 204", "||.25|e1| "].map(&mut piece).concat();
        let is_quoted = dialect.starts_with("--csv") && (number.contains(separator) || rng.bool());
        let cell = if is_quoted { format!("\"{number}\"") } else { number };
        let key = rng.choice(["2nr", "2,2nr"]).unwrap();
        let shell = Shell::new();
        shell.write("in", format!("k|n|note\na|3.5|x\nb|{cell}|y\n").replace('|', separator));

        let options = format!("--header {dialect}");
        let highest = shell.run(&format!("partcomb reduce {options} --no-key --op max:n in"));
        refusals += usize::from(highest.status != Some(0));
        let expected =
            highest.status.eq(&Some(0)).then(|| if highest.stdout.ends_with(b"\n3.5\n") { b'a' } else { b'b' });
        let job = format!("{options} --sort-key {key} -i in -o out");
        for command in [
            format!("partcomb sort {options} -k {key} in | tail -n +2"),
            format!("partcomb run {job} && cat out/part-*"),
            format!("{} && cat out/part-*", as_job(&job)),
        ] {
            let sorted = shell.run(&format!("rm -rf out; {command}"));
            let first = sorted.status.eq(&Some(0)).then(|| sorted.stdout[0]);
            assert_eq!(first, expected, "{command}\n{cell}\n{}\n{}", highest.stderr, sorted.stderr);
        }
    }
    assert!((rounds / 4..rounds * 3 / 4).contains(&refusals), "{refusals}");
}

#[test]
fn a_header_describes_the_input_and_not_the_mappers_output() {
    let shell = Shell::new();
    shell.write("in/a", "city\tn\nOslo\t1\nOslo\t2\nRome\t5\n");
    for options in ["--header", "--skip-lines 1", "--header --by 1"] {
        assert_eq!(parts(&shell, &format!("{options} --op sum -m 'grep Oslo'")), "Oslo\t3\n");
    }
    let swaps = r#"-m "awk -v OFS='\t' '{ print \$2, \$1 }'""#;
    assert_eq!(parts(&shell, &format!("--header --by 2 --op sum:1 {swaps}")), "Oslo\t3\nRome\t5\n");
}

#[test]
fn with_a_mapper_columns_go_by_number_and_the_mapper_runs_once() {
    let shell = Shell::new();
    shell.write("in", "city\tn\nOslo\t1\nLima\t2\nOslo\t3\n");
    for names in ["--by city --op sum:2", "--by 1 --op sum:n", "-n 2 --field city"] {
        for command in ["run", "job"] {
            shell
                .run(&format!("partcomb {command} -i in -o out --header -m cat {names}"))
                .says(2, &["by their numbers"]);
        }
    }
    let job = "--header --by 1 --op sum:2 -m";
    assert_eq!(parts(&shell, &format!("{job} 'head -2'")), "Lima\t2\nOslo\t1\n");
    assert_eq!(parts(&shell, &format!("{job} \"echo ran >>$PWD/runs; tac\"")), "Lima\t2\nOslo\t4\n");
    assert_eq!(shell.read("runs"), "ran\nran\n");
}

#[test]
fn a_mapper_gets_the_columns_of_every_file_in_the_first_ones_order() {
    let shell = Shell::new();
    shell.write("later/a", "city\tqty\tprice\nOslo\t1\t100\n").write("later/b", "city\tprice\tqty\nOslo\t200\t2\n");
    let options = "--header --op sum -m 'cut -f1,2'";
    let unseen = format!("partcomb job -i in -o out {options} > job.sh && cp -r later in");
    shell.run(&format!("{unseen} && partcomb local --standalone sh job.sh")).says(1, &["one input has the columns"]);
    assert_eq!(parts(&shell, options), "Oslo\t3\n");
}

#[test]
fn a_mapper_never_gets_a_quoted_cell_with_its_line_end_changed() {
    let shell = Shell::new();
    shell.write("in", "k,v\r\na,\"x\r\ny\"\r\n");
    let job = "partcomb run --csv -m cat -i in -o out";
    shell.run(job).says(3, &["in:2", "carriage return", "--header"]);
    assert_eq!(shell.run(&format!("{job} --header && cat out/part-*")).succeeds(), "a,\"x\r\ny\"\n");
}

#[test]
fn a_setting_that_shapes_the_shuffle_gives_what_its_option_gives() {
    const KEY_FIELD: &str = "-- -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
    let comparator = "-D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator";
    let shell = Shell::new();
    shell.write("in", "a\nb\t10\tx\nb\t9\ty\nc\t1\tz\nd\t3\tz\n");
    let cases = [
        ("-D stream.num.map.output.key.fields=1".to_owned(), ""),
        ("-D stream.num.map.output.key.fields=2".to_owned(), "--key-fields 2"),
        (KEY_FIELD.to_owned(), "-p string"),
        (format!("--key-fields 2 -D num.key.fields.for.partition=1 {KEY_FIELD}"), "--key-fields 2 -p key-field -k 1,1"),
        (
            format!("--key-fields 2 {comparator} -D mapred.text.key.comparator.options=-k2nr"),
            "--key-fields 2 --sort-key 2,2nr",
        ),
        (
            "-D mapred.binary.partitioner.right.offset=0 -- -partitioner org.apache.hadoop.mapred.lib.BinaryPartitioner".to_owned(),
            "-p binary --right-offset 0",
        ),
    ];
    for (settings, options) in cases {
        let by_part =
            |options: &str| (parts(&shell, &format!("-n 3 {options}")), shell.run("wc -c out/part-*").succeeds());
        assert_eq!(by_part(&settings), by_part(options), "{settings}");
    }
}

#[test]
fn without_a_combiner_every_record_reaches_the_reducers() {
    let shell = Shell::new();
    shell.write("in", "a\t1\na\t2\na\t4\nb\t5\n");
    for (combiner, shuffled) in [("in-mapper", 2), ("none", 4)] {
        let options = format!("--op mean --combiner {combiner}");
        assert!(parts(&shell, &options).ends_with(b"\nb\t5\n"));
        let ran = shell.run(&format!("partcomb run -i in -o {combiner} {options}"));
        ran.says(0, &[&format!("Reduce input records={shuffled}\n")]);
    }
    shell.run("diff -r in-mapper none").prints("");
}

#[test]
fn thousands_of_inputs_run_here_and_are_refused_for_a_cluster() {
    let shell = Shell::new();
    shell.run("mkdir in; for n in $(seq 5000); do echo k >in/a-rather-long-name-$n; done").succeeds();
    let options = "$(printf -- '-i %s ' in/*) -o out --reducer 'wc -l'";
    assert_eq!(shell.run(&format!("partcomb run {options} && cut -f1 out/part-*")).succeeds(), "5000\n");
    shell.run(&format!("partcomb job {options}")).says(2, &["5,000 are too many", "a folder or a glob"]);
}

#[test]
fn a_cluster_refuses_an_order_of_inputs_that_it_cannot_keep() {
    let shell = Shell::new();
    shell.write("in/x", "k\tx\n").write("in/y", "k\ty\n");
    let twice = "-i in/x -i in/y -i in/x -o out --op last";
    assert_eq!(shell.run(&format!("partcomb run {twice} && cat out/part-* && rm -r out")).succeeds(), "k\tx\n");
    shell.run(&format!("partcomb job {twice}")).says(2, &["named twice"]);
    shell.run(&as_job("-i in -i in/x -o out --op last")).says(1, &["two of the job's inputs name"]);
    shell.run(&as_job("-i in -i in/x -o out --op count")).succeeds();
}

#[test]
fn a_job_that_cannot_see_its_first_header_needs_equal_ones() {
    let shell = Shell::new();
    shell.write("later/a", "city\tqty\tprice\nOslo\t1\t100\n").write("later/b", "city\tprice\tqty\nOslo\t200\t2\n");
    let job = |operations: &str| {
        let printed = format!("rm -rf in out; partcomb job -i in -o out --header --by city --op {operations} > job.sh");
        shell.run(&format!("{printed} && cp -r later in && partcomb local --standalone sh job.sh && cat out/part-*"))
    };
    job("sum").says(1, &["one input has the columns", "choose every column by name"]);
    assert_eq!(job("sum:qty,sum:price").succeeds(), "Oslo\t3\t300\n");
    assert_eq!(parts(&shell, "--header --by city --op sum"), "Oslo\t3\t300\n");
}

#[test]
fn first_last_and_concat_follow_the_input_across_maps() {
    let shell = Shell::new();
    shell.run(r"mkdir in; seq 30000 | sed 's/^/k\t/' > in/a; printf 'k\tend\n' > in/b").succeeds();
    // Only blocks keep that order on a cluster.
    for operation in ["first", "last", "concat"] {
        assert!(
            shell
                .run(&format!("partcomb job -i in -o out -m cat --op {operation}"))
                .succeeds()
                .contains_str("task map")
        );
    }
    let options = "--op first,last -m cat -D fs.local.block.size=20000";
    assert_eq!(parts(&shell, options), "k\t1\tend\n");
}

#[test]
fn run_reads_each_file_as_reduce_does_and_job_refuses_what_hadoop_would_garble() {
    let shell = Shell::new();
    shell.write("text", "a\t1\nb\t2\na\t3\n");
    let make = "gzip < text > packed; iconv -t UTF-16 < text > wide; printf '\\xfd7zXZ\\0\\0\\4rest\\n' > xz; \
                partcomb streaming -input text -output seq -mapper cat -reducer cat \
                -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat; cp text text.csv; printf 'a,1\\n' > c.csv";
    shell.run(make).succeeds();
    for file in ["packed", "wide", "xz", "seq/part-00000", "text.csv", "c.csv"] {
        let expected = shell.run(&format!("partcomb reduce --op count {file}"));
        for mapper in ["", "-m cat"].into_iter().take(if file == "c.csv" { 1 } else { 2 }) {
            let found =
                shell.run(&format!("rm -rf o; partcomb run --op count -i {file} -o o {mapper} && cat o/part-*"));
            assert_eq!(
                (found.status, &found.stdout),
                (expected.status, &expected.stdout),
                "{file} {mapper}\n{}",
                found.stderr
            );
        }
        let job = shell.run(&format!("rm -rf o; {} && cat o/part-*", as_job(&format!("--op count -i {file} -o o"))));
        assert!(job.status != Some(0) || expected.status == Some(0) && job.stdout == expected.stdout, "{file}");
    }
}

#[test]
fn odd_paths_separators_and_fields_work() {
    let shell = Shell::new();
    shell.write("in", "a\tx\t1\n").write(r"t\b.tsv", "a\t1\n").write("m.sh", "#!/bin/sh\ncat\n");
    assert_eq!(parts(&shell, "--key-fields 2 --reducer 'cut -f1,3'"), "a\t1\n");
    assert_eq!(parts(&shell, "--by 2 --reducer 'cut -f3' -- -combiner uniq"), "1\n");
    let padded = Shell::new();
    padded.write("in", "  a  x 1\nb y   2\n a z 3\n");
    assert_eq!(parts(&padded, "-W --by 1 --op sum:-1,max:3"), "a\t4\t3\nb\t2\t2\n");
    assert_eq!(parts(&padded, "-W --sort-key 3,3nr"), " a z 3\nb y   2\n  a  x 1\n");
    let table = Shell::new();
    table.write("in", "id,city,note\n1,,\n2,x,y\n");
    assert_eq!(parts(&table, "--csv --header --by 2 --op first:note --sort-key 2,2r"), "x,y\n,\n");
    assert!(shell.run("partcomb job -i in -o out -m './m.sh | sort'").succeeds().contains_str("partcomb,m.sh"));
    for folder in ["a,b", "c#d"] {
        let options = r"-n 2 -p table --table 't\b.tsv' --reducer './partcomb sort'";
        let run = format!(
            "mkdir '{folder}'; cp $(which partcomb) '{folder}'; rm -r out; './{folder}/partcomb' run -i in -o out {options}"
        );
        assert_eq!(shell.run(&format!("{run} && cat out/part-00001")).succeeds(), "a\tx\t1\n");
    }
}

#[test]
fn a_line_past_the_limit_is_refused_with_a_remedy_that_run_has() {
    let shell = Shell::new();
    shell.run("head -c 70000000 /dev/zero | tr '\\0' x | gzip -1 > long.gz").succeeds();
    shell.run("partcomb run --op count --memory 16M -i long.gz -o o").says(3, &["long.gz:1", "--max-line"]);
    shell.run("partcomb run --op count --max-line 80M -i long.gz -o o").succeeds();
}

#[test]
fn a_marked_partial_reaches_only_a_reducer_that_reads_it() {
    let shell = Shell::new();
    shell
        .write("in", "a\t1\na\t1\nb\t1\n")
        .write("r.sh", "partcomb reduce --op count")
        .write("c.sh", "partcomb reduce --op count");
    let job = |options: &str| {
        shell.run(&format!("rm -rf out; partcomb streaming {options} -input in -output out && cat out/part-*"))
    };
    let counts = "-mapper cat -combiner 'partcomb combine --op count'";
    job(&format!("{counts} -reducer 'sh r.sh'"))
        .says(5, &["is not known to read", "-D partcomb.reducer.reads.partials=true"]);
    job("-mapper 'partcomb combine --op mean' -reducer 'awk 1'").says(5, &["is not known to read"]);
    for right in [
        format!("-D partcomb.reducer.reads.partials=true {counts} -reducer 'sh r.sh'"),
        format!("{counts} -reducer 'sh -c \"cat | partcomb reduce --op count | sort\"'"),
        "-mapper cat -combiner 'partcomb combine' -reducer 'awk 1'".to_owned(),
        // The mapper's words are the combiner's too, but Hadoop tells which is which.
        "-mapper 'partcomb reduce --op count' -combiner 'sh -c \"true partcomb reduce --op count; cat\"' -reducer cat"
            .to_owned(),
    ] {
        assert_eq!(job(&right).succeeds(), "a\t2\nb\t1\n", "{right}");
    }
    job("-mapper cat -combiner 'sh c.sh' -reducer 'sh r.sh'").says(5, &["this is the job's -combiner"]);
}

#[test]
fn partition_in_a_task_uses_the_jobs_partitioner() {
    let shell = Shell::new();
    shell.run("seq 50 >in; echo 3 >points; echo 7 >>points").succeeds();
    for placing in ["-p kafka", "-p key-field -k 1.1,1.1 --key-field-separator ' '", "-p range --split-points points"] {
        let expected = shell.run(&format!("partcomb partition -n 3 {placing} in | sort")).succeeds();
        let job = format!("partcomb run -n 3 {placing} -i in -o out --reducer 'partcomb partition'");
        assert_eq!(
            shell.run(&format!("rm -rf out; {job} && cut -f1,2 out/part-* | sort")).succeeds(),
            expected,
            "{placing}"
        );
    }
}
