//! Real Hadoop in one JVM for many jobs, and the same jobs under `partcomb streaming`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use bstr::{BString, ByteSlice};

use crate::client::{Client, JAVA_FLAGS, counter_in};

/// The usual sort buffer takes longer to clear than a small job takes to run.
const SMALL_BUFFER: [&str; 2] = ["-D", "mapreduce.task.io.sort.mb=1"];

/// The files of an output folder by name, decompressed.
pub type Folder = BTreeMap<String, BString>;

pub struct Oracle {
    pub client: Client,
    jvm: Child,
    last_log: String,
    /// The compressed files that Hadoop's last job wrote, as they are stored.
    pub last_compressed: Folder,
}

impl Oracle {
    pub fn start(client: Client) -> Self {
        Self::start_from(client, "hadoop")
    }

    /// With the jars of one module of tests/java.
    pub fn start_from(client: Client, module: &str) -> Self {
        let mut command = client.shell.command("exec run StreamingOracle .hadoop");
        command.env("JAVA_MODULE", module);
        command.env("HADOOP_CLASSPATH", crate::common::repository("tests/java/conf"));
        command.env("HADOOP_OPTS", JAVA_FLAGS);
        let log = File::create(client.shell.path(".hadoop.log")).unwrap();
        let jvm = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        Self { client, jvm, last_log: String::new(), last_compressed: Folder::new() }
    }

    /// The words that a shell makes of Streaming's arguments.
    pub fn words(&self, arguments: &str) -> Vec<String> {
        let words = self.client.run(&format!("printf '%s\\0' {arguments}")).succeeds().to_string();
        words.split_terminator('\0').map(str::to_owned).collect()
    }

    /// The arguments that `partcomb job` prints, for a job that reads `in` and writes `out`.
    pub fn job(&self, options: &str) -> Vec<String> {
        self.words(self.client.command(options).strip_prefix("mapred streaming").unwrap())
    }

    /// The arguments of a job that ships partcomb, as a user would write them.
    pub fn by_hand(&self, generic: &str, options: &str) -> Vec<String> {
        self.words(&format!("{generic} -files bin/partcomb -input in -output out {options}"))
    }

    /// The folder `out` of a job that succeeds, or else Hadoop's log.
    pub fn hadoop(&mut self, words: &[String]) -> Result<Folder, String> {
        let logged = self.client.shell.read(".hadoop.log").len();
        let hex = |word: &str| word.bytes().map(|byte| format!("{byte:02x}")).collect::<String>();
        let line: Vec<_> = SMALL_BUFFER.into_iter().chain(words.iter().map(String::as_str)).map(hex).collect();
        writeln!(self.jvm.stdin.as_mut().unwrap(), "{}", line.join(" ")).unwrap();
        let mut status = String::new();
        BufReader::new(self.jvm.stdout.as_mut().unwrap()).read_line(&mut status).unwrap();
        let shell = &self.client.shell;
        let names = if shell.path("out").exists() { shell.list("out") } else { Vec::new() };
        let compressed = names.into_iter().filter(|name| name.starts_with("part-") && name.contains('.'));
        self.last_compressed = compressed.map(|name| (name.clone(), shell.read(&format!("out/{name}")))).collect();
        let (folder, log) = (take_folder(&self.client, "out"), self.client.shell.read(".hadoop.log"));
        assert!(!status.is_empty(), "the JVM has ended:\n{log}");
        self.last_log = log[logged..].to_str_lossy().into_owned();
        if status == "0\n" { Ok(folder) } else { Err(self.last_log.clone()) }
    }

    /// Of the last job that Hadoop ran.
    #[track_caller]
    pub fn last_counter(&self, name: &str) -> usize {
        counter_in(&self.last_log, name)
    }

    /// The lines of the last job's log that count records.
    pub fn last_record_counts(&self) -> Vec<String> {
        let counts_records = |line: &&str| line.contains("put records=") || line.contains("input groups=");
        self.last_log.lines().filter(counts_records).map(str::to_owned).collect()
    }

    /// Runs a job both ways. Both must succeed with the same files, which are returned. Where
    /// `key_end` is given, the lines that agree up to that byte may come in any order.
    #[track_caller]
    pub fn agrees(&mut self, words: &[String], key_end: Option<u8>) -> Folder {
        let expected = self.hadoop(words).unwrap_or_else(|log| panic!("{words:?}\n{log}"));
        let found = local(&self.client, words, "out").unwrap_or_else(|log| panic!("{words:?}\n{log}"));
        assert_eq!(settled(found, key_end), settled(expected.clone(), key_end), "{words:?}");
        expected
    }

    pub fn each_map_reads(&self, lines: &str) {
        self.client.shell.write("in/a", lines).write("in/b", lines);
    }

    #[track_caller]
    pub fn parts_of_job(&mut self, options: &str) -> Vec<BString> {
        parts(self.agrees(&self.job(options), None))
    }

    /// The parts of a script that ends in `partcomb split`, of which several must have records.
    #[track_caller]
    pub fn split(&self, script: &str) -> Vec<BString> {
        self.client.run(&format!("{script} -o split")).succeeds();
        let parts = parts(take_folder(&self.client, "split"));
        assert!(parts.iter().filter(|part| !part.is_empty()).count() >= parts.len().min(2), "{script}");
        parts
    }

    /// A job gives the parts that `split` makes of what `before` prints.
    #[track_caller]
    pub fn equals_split(&mut self, options: &str, job_only: &str, before: &str) {
        let expected = self.split(&format!("{before} in/* | partcomb split --sort {options}"));
        assert_eq!(self.parts_of_job(&format!("{options} {job_only}")), expected, "{options} {job_only}");
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        self.jvm.wait().ok();
    }
}

/// The output of a job that succeeds under `partcomb streaming`, or else its messages.
pub fn local(client: &Client, words: &[String], output: &str) -> Result<Folder, String> {
    let ran = client.shell.command(r#"partcomb streaming "$@""#).arg("bash").args(words).output().unwrap();
    if ran.status.success() { Ok(take_folder(client, output)) } else { Err(ran.stderr.to_str_lossy().into_owned()) }
}

/// Reads a folder, without Hadoop's checksum files, and removes it.
pub fn take_folder(client: &Client, name: &str) -> Folder {
    let shell = &client.shell;
    if !shell.path(name).exists() {
        return Folder::new();
    }
    let files = shell.list(name).into_iter().filter(|file| !file.ends_with(".crc") && file != "_temporary");
    let contents = |file: &str| match file.rsplit_once('.') {
        // With one partition this prints each line as it is.
        Some((_, codec @ ("gz" | "bz2" | "zst" | "deflate" | "snappy" | "lz4"))) => {
            shell.run(&format!("partcomb partition --raw --decompress {codec} --only 0 <'{name}/{file}'")).succeeds()
        }
        _ => without_chance(client, &format!("{name}/{file}")),
    };
    let folder = files.map(|file| (file.clone(), contents(&file))).collect();
    fs::remove_dir_all(shell.path(name)).unwrap();
    folder
}

/// A file's bytes. A SequenceFile's marker is random, and so is left out. A compressed one gives its
/// header and its records, since no two compressors agree.
fn without_chance(client: &Client, path: &str) -> BString {
    let file = client.shell.read(path);
    if !file.starts_with(b"SEQ\x06") {
        return file;
    }
    let after_name = |at: usize| at + 1 + usize::from(file[at]);
    let flags = after_name(after_name(4));
    if file[flags] == 0 {
        return file.replace(&file[flags + 6..][..16], "").into();
    }
    let records = client.run(&format!("partcomb partition --only 0 --io typedbytes '{path}'")).succeeds();
    [&file[..after_name(flags + 2)], &records].concat().into()
}

/// Sorts each run of lines with one key, since Hadoop keeps no order of values.
pub fn settled(mut folder: Folder, key_end: Option<u8>) -> Folder {
    let Some(end) = key_end else { return folder };
    for contents in folder.values_mut() {
        let mut lines: Vec<_> = contents.lines_with_terminator().collect();
        let is_same = |left: &&[u8], right: &&[u8]| left.split_str(&[end]).next() == right.split_str(&[end]).next();
        lines.chunk_by_mut(is_same).for_each(|values| values.sort());
        *contents = lines.concat().into();
    }
    folder
}

/// The part files, in order.
pub fn parts(folder: Folder) -> Vec<BString> {
    folder.into_iter().filter(|(name, _)| name.starts_with("part-")).map(|(_, contents)| contents).collect()
}
