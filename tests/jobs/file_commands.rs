//! The stand-in for `hadoop fs`, against the real FsShell on a real HDFS.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use bstr::{BString, ByteSlice};
use fastrand::Rng;

use crate::client::JAVA_FLAGS;
use crate::common::{Shell, repository};

const STDIN: &str = "typed";
/// Clients look for these, so where Hadoop says one, so must we.
const WORDS: [&str; 5] =
    ["No such file or directory", "File exists", "Is a directory", "Directory is not empty", "Illegal option"];

/// Each side has a working folder of its own, with the same files.
struct Sides {
    shell: Shell,
    jvm: Child,
    answers: BufReader<ChildStdout>,
    history: Vec<String>,
    sequences: usize,
    differences: BTreeMap<usize, String>,
    successes: usize,
}

impl Sides {
    fn start() -> Self {
        let shell = Shell::new().with_programs(repository("tests/java"));
        shell.write("stdin", STDIN).write("ours/one", "a\t1\nb\t2").write("ours/none", "");
        shell.write("ours/tree/x1", "x\n").write("ours/tree/é", "0123456789abcdef\n".repeat(180));
        shell.write("ours/tree/sub/_k", "k".repeat(1024));
        let packed =
            "for codec in gz bz2 deflate snappy; do partcomb split one -o packed/$codec --compress $codec; done
            partcomb streaming -input one -output packed/seq -mapper cat -reducer cat \
                -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat
            cp packed/gz/part-00000.gz packed/gz/part-unnamed";
        shell.run(&format!("set -e; build; cd ours; {packed}; cp -r . ../java")).succeeds();
        let mut command = shell.command(&format!("cd java; exec run FsShellOracle ../cluster {STDIN} 2>../log"));
        command.env("HADOOP_OPTS", JAVA_FLAGS).env("HADOOP_USER_NAME", "me").env("TZ", "UTC");
        let mut jvm = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(jvm.stdout.take().unwrap());
        Self { shell, jvm, answers, history: Vec::new(), sequences: 0, differences: BTreeMap::new(), successes: 0 }
    }

    /// Runs a command on both sides, which must agree. Its absolute paths are first moved under the path of the
    /// test's folder, where they would do no harm if a side took them for this machine's.
    fn agree(&mut self, command: &str) {
        self.history.push(command.to_owned());
        let top = self.shell.path("top/").display().to_string();
        let command = command.replace(" /", &format!(" {top}")).replace(":///", &format!("://{top}"));
        writeln!(self.jvm.stdin.as_mut().unwrap(), "{}", command.replace(' ', "\t")).unwrap();
        let mut ours = Command::new("/bin/sh");
        ours.args(["-c", r#"umask 022; exec "$@" <../stdin"#, "sh", env!("CARGO_BIN_EXE_partcomb")]);
        ours.args(["local", "--root", "../root", "hadoop", "fs"]).args(command.split(' '));
        let ours = ours.env("HADOOP_USER_NAME", "me").current_dir(self.shell.path("ours")).output().unwrap();

        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        let [status, stdout, stderr] = answer.trim_end_matches('\n').split(' ').collect::<Vec<_>>()[..] else {
            panic!("the JVM has ended:\n{}", self.shell.read("log"));
        };
        let (stderr, own_stderr) = (unhex(stderr), ours.stderr.as_bstr());
        let (own_status, stdout, own_stdout) = (ours.status.code(), timeless(&unhex(stdout)), timeless(&ours.stdout));
        let lacks_words = WORDS.iter().any(|words| stderr.contains_str(words) && !own_stderr.contains_str(words));
        // A path through a file is missing to us. HDFS takes it for that or for forbidden, by the call that meets it.
        let is_forbidden = stderr.contains_str("(is not a directory)") && command.starts_with("-rm");
        if own_status != status.parse().ok() && !is_forbidden || own_stdout != stdout || lacks_words {
            self.differ(format!("Hadoop: {status}\n{stdout}{stderr}we: {own_status:?}\n{own_stdout}{own_stderr}"));
        }
        self.successes += usize::from(status == "0");
    }

    /// Only the first difference of a sequence is kept, since the later ones follow from it.
    fn differ(&mut self, how: String) {
        self.differences.entry(self.sequences).or_insert_with(|| format!("{}\n{how}", self.history.join("; ")));
    }

    /// Compares what was fetched, and starts afresh.
    fn reset(&mut self) {
        let compared = "mkdir -p {ours,java}/got; diff -r -x '*.crc' {ours,java}/got; rm -r {ours,java}/got; mkdir {ours,java}/got";
        if let Some(how) = Some(self.shell.run(compared).succeeds()).filter(|how| !how.is_empty()) {
            self.differ(how.to_string());
        }
        self.sequences += 1;
        self.history.clear();
        for command in ["-mkdir -p . /a", "-rm -r /* *", "-put tree /a", "-put one tree ."] {
            self.agree(command);
        }
    }
}

impl Drop for Sides {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        self.jvm.wait().ok();
    }
}

fn unhex(hex: &str) -> BString {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect::<Vec<_>>().into()
}

/// With zeros for the digits of each date and time.
fn timeless(text: &[u8]) -> BString {
    let mut text = text.to_vec();
    for form in ["0000-00-00 00:00:00", "0000-00-00 00:00"].map(str::as_bytes) {
        for at in 0..text.len().saturating_sub(form.len() - 1) {
            if text[at..]
                .iter()
                .zip(form)
                .all(|(byte, wanted)| byte == wanted || *wanted == b'0' && byte.is_ascii_digit())
            {
                text[at..at + form.len()].copy_from_slice(form);
            }
        }
    }
    text.into()
}

/// In a form, `P` is a path or a pattern, `N` a plain path, `L` a local source and `G` a local destination.
const CHANGES: &str = "-put L P|-put -f L N|-put L L P|-put L|-put - N|-copyFromLocal L N|-mkdir N|-mkdir -p N N|-rm P|\
    -rm -f P|-rm -r P|-rm -R -f -skipTrash P|-rmr P|-rmdir P|-rmdir --ignore-fail-on-non-empty P|-touchz P|-mv P N|\
    -mv P P P|-cp P N|-cp -f P P|-cp P P N|-appendToFile one N|-appendToFile one tree/x1 P|-appendToFile - N|-get P G|\
    -get -f P G|-copyToLocal P P G|-getmerge N G|-getmerge -nl N G|-getmerge -nl -skip-empty-file N G|\
    -touch P|-touch -c N|-chmod 750 P|-chmod -R go=rX,+t P";
const QUESTIONS: &str = "-ls|-ls P|-ls P P|-ls -R P|-lsr P|-ls -d P|-ls -C P|-ls -h -S P|-ls -r P|-cat P|-cat P P|-text P|\
    -head N|-tail N|-du|-du P|-du -s -h P P|-dus P|-count P|-count -h P|-test -e P|-test -d P|-test -f P|-test -s P|\
    -test -z P|-stat P|-stat %n,%F,%b,%a,%A,%u,%g,%r,%o,%q P|-checksum P|-find P|-find P -name x*|-find P P -iname _K -print0|\
    -setrep 1 P|-setrep -w 1 N|-chown me:supergroup P|-chown -R me P|-chgrp -R supergroup P";
const PATHS: &str = "/a|/a/|/a/x1|/a/é|/a/sub|/a/sub/_k|/a/sub/../x1|/a/new|/b|/b/|/b/x1|/c/d|one|./tree|tree/sub|tree/é|\
    new|hdfs:///a|hdfs:///a/x1|hdfs:///b|/a//sub";
const PATTERNS: &str =
    "/a/*|/a/?|/a/x[0-9]|/a/[^x]*|/{a,b}|/{a/sub,b}/*|/a/{x1,é,no}|/a/*/_*|/b*|/z*|t*/s*|*e|hdfs:///a/x*|/a/[!s]?";

fn command(forms: &str, rng: &mut Rng) -> String {
    let mut one_of = |list: &str| rng.choice(list.split('|').collect::<Vec<_>>()).unwrap().to_owned();
    let form = one_of(forms);
    let word = |word: &str| match word {
        "P" => one_of(&format!("{PATHS}|{PATTERNS}")),
        "N" => one_of(PATHS),
        "L" => one_of("one|none|tree|tree/sub|tree/é|missing"),
        "G" => one_of("got|got/f|got/g|got/sub"),
        _ => word.to_owned(),
    };
    form.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn seeded_commands_print_change_and_exit_as_on_hdfs() {
    let mut sides = Sides::start();
    sides.reset();
    let fixed = "-put packed /c|-text /c/*/part*|-expunge|-rm -rf /a|-cat|-test /a|-test -e -d /a|-head /a/x1 one|\
        -nothing|-D x=y -Dz=1 -ls -- /a|-cat no-such://a/b|-cp /a /a/sub|-mv /a /a/sub|-put -t 2 one /b|-ls -R /";
    fixed.split('|').for_each(|command| sides.agree(command));
    let attributes = "-touch -t 20200102:030405 /a/x1 /a/t|-stat %Y,%X /a/x1 /a/t|-touch -m -t 20210102:030405 /a/t|\
        -stat %Y,%X /a/t|-touch -t 2020 /a/t|-chmod 888 /a|-chmod -w /a/t|-chown a:b:c /a|-setrep 0 /a|-find /a -type f|\
        -moveFromLocal packed/gz /moved|-moveFromLocal packed/gz /moved|-moveFromLocal packed/bz2 /moved|-ls -R /";
    attributes.split('|').for_each(|command| sides.agree(command));
    let seeds = std::env::var("PARTCOMB_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        sides.reset();
        for _ in 0..10 {
            sides.agree(&command(CHANGES, &mut rng));
            sides.agree("-ls -R / .");
            sides.agree(&command(QUESTIONS, &mut rng));
            sides.agree(&command(QUESTIONS, &mut rng));
        }
        sides.agree("-checksum /* /*/* /*/*/* * */* */*/*");
    }
    sides.reset();
    assert!(sides.differences.is_empty(), "{}", Vec::from_iter(sides.differences.values().cloned()).join("\n\n"));
    assert!(sides.successes as u64 > seeds * 25, "most commands must succeed, or they test little");
}

/// Each script runs with real Hadoop on a local disk, and under `local --standalone`, and must leave the same files.
#[test]
fn links_checksum_files_and_escapes_are_handled_as_on_a_local_disk() {
    let scripts = [
        "hadoop fs -cp -f day1 latest",
        "hadoop fs -put -f day1 latest",
        "hadoop fs -get -f day1 latest",
        "hadoop fs -getmerge written merged; hadoop fs -cat 'written/*' >printed; hadoop fs -put written copy",
        r"hadoop fs -mkdir 'rr\*'",
    ];
    let shell = Shell::new().with_programs(repository("tests/java/bin"));
    shell.write("start/day1", "data\n").write("parts/part-00000", "a\t1\n");
    shell.run("hadoop fs -put parts start/written; test -f start/written/.part-00000.crc").succeeds();
    shell.run("ln -s day1 start/latest").succeeds();
    let show = "find . ! -name '*.crc' -printf '%y %p\\n' | sort; find . -type f ! -name '*.crc' | sort | xargs cat";
    for script in scripts {
        shell.write("script", script);
        let [hadoops, ours] = ["", "partcomb local --standalone"].map(|host| {
            shell
                .run(&format!("rm -rf work; cp -a start work; cd work; {host} bash ../script; echo $?; {show}"))
                .succeeds()
        });
        assert_eq!(ours, hadoops, "{script}");
        assert_eq!(shell.read("work/day1"), "data\n", "{script}");
    }
}
