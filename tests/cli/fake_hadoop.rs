//! A real-looking Hadoop home without Java: its `java` hands each call to `partcomb local`.
//!
//! That is enough to test how launchers are reached. tests/jobs has the same home with the real jars.

use crate::common::{Outcome, Shell};

/// Logs each call, runs the commands in `before-java` if there are any, and then does what the class would do.
const JAVA: &str = r#"#!/bin/sh
while case $1 in -*) ;; *) false ;; esac; do shift; done
printf '%s\n' "$*" >>"$TOP/java.log"
[ -f "$TOP/before-java" ] && . "$TOP/before-java"
class=$1; shift
case $class in
    Streaming) exec partcomb local ${FILES---standalone} mapred streaming "$@" ;;
    *FsShell) exec partcomb local ${FILES---standalone} hadoop fs "$@" ;;
esac
"#;

/// A job that prints its reducer's input.
pub const JOB: &str = "-input in -mapper cat -reducer cat";

/// Has the launchers in `opt/home/bin`, a vendor's wrappers in `opt/bin`, and a few records in `in`.
pub struct FakeHadoop(pub Shell);

impl FakeHadoop {
    pub fn new() -> Self {
        let shell = Shell::new();
        shell.install_hadoop("hadoop.jar").write("jdk/bin/java", JAVA).write("in/a", "b\t2\na\t1\nb\t1\n");
        shell.write("java.log", "").run("chmod +x jdk/bin/java").succeeds();
        Self(shell)
    }

    /// The script finds its folder in `$TOP`, and the streaming jar in `$JAR`. No launcher is on its `PATH`.
    pub fn run(&self, script: &str) -> Outcome {
        let variables =
            "TOP=$PWD JAVA_HOME=$PWD/jdk JAR=$PWD/opt/home/share/hadoop/tools/lib/hadoop-streaming-3.4.2.jar";
        self.0.run(&format!("unset HADOOP_HOME HADOOP_CONF_DIR BASH_ENV; export {variables}\n{script}"))
    }

    /// Runs a command that ends where the path of a script with this text can follow.
    pub fn run_script(&self, command: &str, script: &str) -> Outcome {
        self.0.write("run.sh", script);
        self.run(&format!("{command} run.sh"))
    }

    /// The arguments of each start of Java since the last call of this function.
    pub fn java_calls(&self) -> Vec<String> {
        let calls = self.0.read("java.log").to_string().lines().map(str::to_owned).collect();
        self.0.write("java.log", "");
        calls
    }

    /// For each job among [`Self::java_calls`], whether it was boosted.
    pub fn boosted_jobs(&self) -> Vec<bool> {
        let jobs = self.java_calls().into_iter().filter(|call| call.starts_with("Streaming "));
        jobs.map(|call| call.contains("task map")).collect()
    }
}

/// The text of a site file. Each setting is `NAME=VALUE`, and is final if it ends in `!`.
pub fn site_file(settings: &[&str]) -> String {
    let property = |setting: &&str| {
        let (name, value) = setting.trim_end_matches('!').split_once('=').unwrap();
        let is_final = setting.ends_with('!');
        format!("<property><name>{name}</name><value>{value}</value><final>{is_final}</final></property>")
    };
    format!("<configuration>{}</configuration>", settings.iter().map(property).collect::<String>())
}
