//! A folder from which jobs are submitted. They read `in` and write `out`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::{BString, ByteSlice};

use crate::common::{Outcome, Shell, repository};

pub const KEY_FIELD_CLASS: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
/// These jobs are over before the optimising compiler would pay, and start a `chmod` for each file.
pub const JAVA_FLAGS: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djdk.lang.Process.launchMechanism=VFORK";

/// Built once, along with the Java side.
static EXECUTABLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let shell = Shell::new().with_programs(repository("tests/java")).with_programs(repository("scripts"));
    shell.run("build").succeeds();
    match std::env::var_os("PARTCOMB_EXECUTABLE") {
        Some(path) => Path::new(&path).canonicalize().expect("PARTCOMB_EXECUTABLE names a file"),
        None => shell.run("build-static").succeeds().trim_ascii().to_path().unwrap().to_owned(),
    }
});

/// In the local runner a task works in the client's folder, where a file hides the shipped one of
/// its name. So each job has a client of its own, and files to ship stay in subfolders.
pub struct Client {
    pub shell: Shell,
    /// Without one, jobs use the local runner, whatever cluster the developer's shell points to.
    cluster_conf: Option<PathBuf>,
}

impl Client {
    pub fn new() -> Self {
        let shell = Shell::new().with_programs(repository("tests/java")).with_programs(repository("tests/java/bin"));
        // A copy, since -files cannot take every path at which the repository may be.
        let copied = shell.command(r#"mkdir bin && cp "$0" bin/partcomb"#).arg(&*EXECUTABLE).status().unwrap();
        assert!(copied.success());
        let programs = shell.path("bin");
        Self { shell: shell.with_programs(programs), cluster_conf: None }
    }

    /// Shares the lines among two files, and so among two maps.
    pub fn with_input(lines: &str) -> Self {
        let (client, lines) = (Self::new(), lines.split_inclusive('\n').collect::<Vec<_>>());
        let (first, second) = lines.split_at(lines.len() / 2);
        client.shell.write("in/first", first.concat()).write("in/second", second.concat());
        client
    }

    /// Adds a Hadoop home of its own in `opt/home`, and a vendor's wrappers for it in `opt/bin`.
    pub fn with_own_home(self) -> Self {
        let built = repository("tests/java/hadoop/target");
        let libraries = std::fs::read_to_string(built.join("classpath")).unwrap();
        self.shell.install_hadoop(&format!("{}:{libraries}", built.join("hadoop.jar").display()));
        self
    }

    pub fn on_cluster(self, conf: PathBuf) -> Self {
        Self { cluster_conf: Some(conf), ..self }
    }

    pub fn run(&self, script: &str) -> Outcome {
        let conf = self.cluster_conf.as_deref().unwrap_or(Path::new("")).display();
        self.shell.run(&format!("export HADOOP_CONF_DIR='{conf}' HADOOP_OPTS='{JAVA_FLAGS}'\n{script}"))
    }

    /// The command that `partcomb job` prints.
    pub fn command(&self, options: &str) -> String {
        self.run(&format!("partcomb job -i in -o out {options}")).succeeds().to_string()
    }

    /// Runs that command in a plain POSIX shell.
    pub fn job(&self, options: &str) -> Outcome {
        self.shell.write("job.sh", self.command(options));
        self.run("sh job.sh")
    }

    /// A job written by hand. Any `-D` flags must come first.
    pub fn streaming(&self, options: &str) -> Outcome {
        self.run(&format!("mapred streaming -files bin/partcomb {options} -input in -output out"))
    }

    /// The part files of `out`, in order.
    pub fn parts(&self) -> Vec<BString> {
        let names = self.shell.list("out").into_iter().filter(|name| name.starts_with("part-"));
        names.map(|name| self.shell.read(&format!("out/{name}"))).collect()
    }
}

/// A counter of a job that succeeded, as Hadoop's client prints it.
#[track_caller]
pub fn counter(job: &Outcome, name: &str) -> usize {
    job.succeeds();
    counter_in(&job.stderr, name)
}

#[track_caller]
pub fn counter_in(log: &str, name: &str) -> usize {
    let value = log.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix('='));
    value.unwrap_or_else(|| panic!("there is no counter {name}:\n{log}")).parse().unwrap()
}

/// Checks that a task exited with `status` and a message that holds `words`, and that the job failed.
#[track_caller]
pub fn assert_task_failed(job: &Outcome, status: i32, words: &[&str]) {
    const JOB_NOT_SUCCESSFUL: i32 = 1;
    job.says(JOB_NOT_SUCCESSFUL, &[&[&*format!("subprocess failed with code {status}\n")], words].concat());
}
