//! Full disks, closed streams, signals and limits.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{Shell, pipe};

const PRINTING: [&str; 9] = [
    "partition",
    "combine",
    "reduce",
    "skew -n 2",
    "plan table -n 2",
    "verify --tagged -n 2",
    "explain -n 2 a",
    "job -i a -o b --executable tool",
    "--help",
];

/// Writing past this size fails as on a full disk, and needs no privileges.
const SMALL_DISK: &str = "trap '' XFSZ; ulimit -f 64";

#[test]
fn output_that_is_lost_is_an_error() {
    for command in PRINTING {
        pipe(&format!("partcomb {command} > /dev/full"), "1\t1\n").says(4, &["No space left"]);
    }
    for command in &PRINTING[..8] {
        pipe(&format!("partcomb {command} >&-"), "1\t1\n").says(4, &["cannot write the output"]);
    }
}

#[test]
fn a_reader_that_leaves_ends_the_run_quietly() {
    pipe("yes | partcomb partition | head -1; echo ${PIPESTATUS[1]}", "").prints("0\ty\n141\n");
}

#[test]
fn a_closed_or_full_stderr_changes_no_status() {
    for redirection in ["2>&-", "2>/dev/full"] {
        pipe(&format!("partcomb reduce --skip-invalid {redirection}"), "a\t1\na\tx\n").prints("a\t1\n");
        assert_eq!(pipe(&format!("partcomb reduce {redirection}"), "a\tx\n").exits(3), "");
    }
}

#[test]
fn inputs_that_cannot_be_read_are_named() {
    let shell = Shell::new();
    shell.write("folder/part-00000", "a\t1\n");
    let outcome = shell.run("partcomb partition folder/part-00000 missing");
    outcome.says(4, &["missing", "No such file"]);
    assert_eq!(outcome.stdout, "");
    shell.run("partcomb reduce < folder").says(4, &["is a folder"]);
    shell.run("partcomb reduce <&-").says(4, &["cannot read stdin"]);
    // It opens, but not even root can read it.
    shell.run("partcomb reduce /proc/self/mem").says(4, &["cannot read /proc/self/mem"]);
    shell.run("partcomb partition folder/part-00000 >> folder/part-00000").says(2, &["also the output"]);
}

#[test]
fn a_full_disk_leaves_no_folder_and_no_spill() {
    let shell = Shell::new();
    for command in [
        "split -n 2 -o out",
        "split -n 2 --sort --memory 64K --temp-dir . -o out",
        "reduce --op count --memory 64K --temp-dir .",
    ] {
        let outcome = shell.run(&format!("{SMALL_DISK}; seq 200000 | partcomb {command}"));
        outcome.says(4, &["File too large"]);
        assert_eq!((shell.list("."), outcome.stdout), (vec![], "".into()), "{command}");
    }
}

#[test]
fn a_signal_leaves_nothing_that_looks_complete() {
    let records = crate::zipf_records(400_000, 400_000);
    for command in
        ["split -n 3 -o out", "split -n 3 --sort --memory 64K --temp-dir . -o out", "reduce --memory 64K --temp-dir ."]
    {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let shell = Shell::new();
            let mut child = shell
                .command(&format!("exec env --default-signal partcomb {command}"))
                .stdin(Stdio::piped())
                .spawn()
                .unwrap();
            // This is more than a pipe holds, so the work is under way when it returns.
            let mut stdin = child.stdin.take().unwrap();
            stdin.write_all(records.as_bytes()).unwrap();
            kill_process(Pid::from_child(&child), signal).unwrap();
            assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()), "{command}");

            let left = shell.list(".");
            if signal == Signal::KILL && command.starts_with("split") {
                assert!(left.len() == 1 && left[0].starts_with(".out.partial-"), "{left:?}");
                assert!(!shell.list(&left[0]).contains(&"_SUCCESS".to_owned()));
            } else {
                assert_eq!(left, [""; 0], "{command}");
            }
        }
    }
}

#[test]
fn an_endless_line_is_refused_under_a_memory_cap() {
    for command in ["partition", "reduce", "split -o out", "skew", "partition -p table --table /dev/stdin"] {
        pipe(&format!("ulimit -v 400000; partcomb {command} < <(tr '\\0' a < /dev/zero)"), "")
            .says(3, &["stdin:1:", "longer than 64M"]);
    }
    pipe("partcomb partition --max-line 4", "1234\n").prints("0\t1234\n");
    pipe("partcomb partition --max-line 4", "1234\n12345\n").says(3, &["stdin:2:", "--max-line"]);
}

#[test]
fn an_endless_table_is_refused() {
    pipe("partcomb partition -p table --table <(yes '')", "a\n").says(3, &["at most 10,000,000 lines"]);
}

#[test]
fn a_slow_producers_records_go_on_at_once() {
    for (command, input, expected) in [("partition", "a\n", "0\ta"), ("combine", "a\t1\nb\t1\n", "a\t1")] {
        let shell = Shell::new();
        let mut child = shell
            .command(&format!("exec partcomb {command}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
        assert_eq!(lines.recv_timeout(Duration::from_secs(60)).unwrap(), expected);
        assert!(child.wait().unwrap().success());
    }
}
