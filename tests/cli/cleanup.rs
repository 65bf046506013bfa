//! However a run ends, it leaves no unfinished folder.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::Shell;

#[test]
fn a_limit_on_file_size_is_an_error() {
    let shell = Shell::new();
    shell.run("ulimit -f 1000; seq 900000 | partcomb split -n 2 -o out").says(4, &["out/part-0000", "File too large"]);
    assert_eq!(shell.list("."), [""; 0]);
}

/// Each spills, or writes a folder.
const WRITERS: [&str; 4] = [
    "sort --memory 1M data",
    "reduce --op count --memory 1M data",
    "split --sort --memory 1M --compress lz4 -o out data",
    "streaming --memory 4M -input data -output out -mapper cat -reducer cat",
];

fn with_data() -> Shell {
    let shell = Shell::new();
    shell.run("mkdir spill && seq -f %0100.0f 60000 > data").prints("");
    shell
}

#[test]
fn a_full_disk_is_an_error() {
    let shell = with_data();
    for command in WRITERS {
        // A write past this limit fails as on a full disk, once the signal for it is out of the way.
        let outcome = shell.run(&format!("trap '' XFSZ; ulimit -f 100; TMPDIR=spill partcomb {command}"));
        outcome.says(4, &["File too large"]);
        assert_eq!([shell.list("."), shell.list("spill")].concat(), ["data", "spill"], "{command}");
    }
    for command in &WRITERS[..2] {
        shell.run(&format!("partcomb {command} > /dev/full")).says(4, &["No space left"]);
    }
}

#[test]
fn a_lack_of_descriptors_is_an_error() {
    let shell = Shell::new();
    shell.run("seq 200000 > data").prints("");
    let statuses = (4..=12).map(|limit| {
        let outcome = shell.run(&format!("ulimit -n {limit}; exec partcomb split -n 3 -o out data"));
        if outcome.status == Some(0) {
            shell.run("cat out/* | wc -l; rm -r out").prints("200000\n");
        } else {
            outcome.says(4, &["Too many open files"]);
        }
        assert_eq!(shell.list("."), ["data"], "{limit}");
        outcome.status
    });
    assert!(matches!(statuses.collect::<Vec<_>>()[..], [Some(4), .., Some(0)]));
}

#[test]
fn a_lack_of_memory_is_an_error() {
    let shell = Shell::new();
    for command in ["split -o out", "split --sort -o out", "sort", "reduce", "partition"] {
        let outcome = shell.run(&format!("ulimit -v 300000; partcomb {command} --raw --max-line 1G < /dev/zero"));
        outcome.says(4, &["out of memory"]);
        assert_eq!(shell.list("."), [""; 0], "{command}");
    }
}

#[test]
fn any_signal_that_is_sent_to_end_it_cleans_up() {
    let records = crate::zipf_records(400_000, 1000);
    for signal in [Signal::HUP, Signal::QUIT, Signal::ALARM, Signal::USR1, Signal::USR2, Signal::XCPU] {
        let shell = Shell::new();
        let mut command = shell.command("ulimit -c 0; exec env --default-signal partcomb split -n 3 -o out");
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        // This is more than a pipe holds, so the work is under way when it returns.
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(records.as_bytes()).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(shell.list("."), [""; 0], "{signal:?}");
    }
}

#[test]
fn a_limit_on_file_size_is_an_error_where_no_folder_is_written() {
    for command in ["sort", "partition -n 2", "reduce --op count"] {
        let script = format!("seq 300000 >data; ulimit -f 100; partcomb {command} data >out");
        Shell::new().run(&script).says(4, &["File too large"]);
    }
}

#[test]
fn the_folders_above_an_output_go_with_it() {
    let shell = Shell::new();
    shell.write("data", "a\tx\n").run("mkdir a; partcomb split --sort-key 2,2n -o a/b/c/o data").exits(3);
    shell.run("partcomb streaming -input data -output a/b/c/o -mapper false").exits(5);
    assert_eq!(shell.list("a"), [""; 0]);
    shell.run("partcomb split -o a/b/c/o data; ls -A a/b/c").prints("o\n");
}

#[test]
fn a_run_clears_what_a_dead_one_left_and_nothing_else() {
    let shell = Shell::new();
    shell.write(".mine.partial-abcdef/files/a", "").write(".mine.partial-abcdef/lock", "mine");
    let script = r#"
        mkfifo dead live; exec 3<>dead 4<>live
        started() { until compgen -G ".$1.partial-*/files" >/dev/null; do sleep 0.01; done; }
        partcomb split -o killed <dead 4>&- & dead=$!; started killed
        partcomb split -o running <live 4>&- & started running
        kill -9 $dead; wait $dead 2>/dev/null
        mkdir saved; cp -r .killed.partial-* saved/copy; ln -s saved/copy .link.partial-abcdef
        echo a | partcomb split -o next
        echo b >&4; exec 4>&-; wait; cat running/part-*; ls saved/copy"#;
    shell.run(script).prints("b\nfiles\nlock\n");
    let left = [".link.partial-abcdef", ".mine.partial-abcdef", "dead", "live", "next", "running", "saved"];
    assert_eq!(shell.list("."), left);
}
