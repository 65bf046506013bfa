//! Which files a folder stands for, and what the file commands leave intact.

use crate::common::{Outcome, Shell};

const RECURSIVE: &str = "-D mapreduce.input.fileinputformat.input.dir.recursive=true";

/// Each way to read all of the folder `d`.
fn readers() -> [String; 6] {
    [
        "partcomb cat d".to_owned(),
        "partcomb diff d d".to_owned(),
        "partcomb reduce d".to_owned(),
        format!("partcomb streaming {RECURSIVE} -input d -output out -mapper cat"),
        "partcomb local --standalone hadoop fs -du -s d".to_owned(),
        "partcomb local hadoop fs -put d /copy".to_owned(),
    ]
}

#[track_caller]
fn assert_refuses(outcome: &Outcome, words: &str) {
    assert!(matches!(outcome.status, Some(1..=5)) && outcome.stdout.is_empty(), "{}", outcome.stderr);
    assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
}

#[test]
fn a_dangling_link_or_a_loop_of_links_is_refused_and_leaves_no_result() {
    let faults = [("ln -s gone d/a/up", "does not exist"), ("ln -s .. d/a/up; ln -s .. d/b/up", "leads back")];
    for (links, words) in faults {
        let shell = Shell::new();
        shell.write("d/a/1", "k\t1\n").write("d/b/2", "k\t2\n").run(links).succeeds();
        for reader in readers() {
            assert_refuses(&shell.run(&format!("timeout 60 {reader}")), words);
        }
        assert!(!shell.path("out").exists() && !shell.path(".hdfs/copy").exists());
        shell.run("rm d/*/up").succeeds();
        readers().iter().for_each(|reader| _ = shell.run(reader).succeeds());
    }
    let shell = Shell::new();
    assert_refuses(&shell.write("d/1", "k\t1\n").run("ln -s gone d/2; partcomb run -i d -o out"), "does not exist");
}

#[test]
fn two_links_to_one_folder_are_no_loop() {
    let shell = Shell::new();
    shell
        .write("day/1", "k\t1\n")
        .run("mkdir d; ln -s ../day d/a; ln -s ../day d/b; partcomb reduce d")
        .prints("k\t2\n");
}

#[test]
fn a_folder_named_metadata_is_read_unless_it_is_icebergs() {
    let shell = Shell::new();
    shell.write("old/data/1", "k\t1\n").write("old/metadata/1", "k\t2\n").write("new/data/1", "k\t1\n");
    shell.run("partcomb reduce old").prints("k\t3\n");
    shell.run("partcomb diff old new").exits(1);
    shell.write("old/metadata/v1.metadata.json", "{}").run("partcomb cat old").prints("k\t1\n");
}

#[test]
fn the_remedy_for_a_subfolder_works() {
    let shell = Shell::new();
    shell.write("d/sub/1", "k\t1\n");
    for job in ["streaming OPTION -input d -output out -mapper cat", "run OPTION -i d -o out"] {
        assert_refuses(&shell.run(&format!("rm -rf out; partcomb {}", job.replace("OPTION", ""))), RECURSIVE);
        shell.run(&format!("partcomb {}", job.replace("OPTION", RECURSIVE))).succeeds();
        assert_eq!(shell.read("out/part-00000"), "k\t1\n");
    }
}

#[test]
fn a_glob_does_not_pass_over_a_link_out_of_the_root() {
    let shell = Shell::new();
    shell.write(".hdfs/logs/day1/p", "1\n").write("outside/p", "2\n");
    shell.run("ln -s $PWD/outside .hdfs/logs/day2").succeeds();
    for glob in ["/logs/*/*", "/logs/*/p"] {
        for command in ["fs -cat", "streaming -mapper cat -output /out -input"] {
            assert_refuses(&shell.run(&format!("partcomb local hadoop {command} '{glob}'")), "leads out of the root");
        }
    }
}

#[test]
fn a_hyphen_is_no_output_folder() {
    let shell = Shell::new();
    shell.write("data", "k\t1\n");
    for command in ["streaming -input data -mapper cat -output", "run -i data -o", "split data -o"] {
        shell.run(&format!("partcomb {command} -")).says(2, &["./"]);
        assert_eq!(shell.list("."), ["data"]);
        shell.run(&format!("partcomb {command} ./- && rm -r ./-")).succeeds();
    }
}

#[test]
fn a_job_refuses_lzo_as_cat_does() {
    let shell = Shell::new();
    shell.write("x.lzo", b"\x89LZO\0\r\n\x1a\n\x10\x40\x20\xa0\x09\x40\x01\x05\x03\0\0\x01");
    shell.run("partcomb streaming -input x.lzo -output out -mapper cat").says(3, &["LZO", "lzop -d"]);
    shell.write("x.lzo", "text\n").run("partcomb streaming -input x.lzo -output out -mapper cat").succeeds();
}

#[test]
fn an_archive_may_name_a_file_twice() {
    let shell = Shell::new();
    shell.write("lib/f", "shipped\n").write("data", "k\n").run("ln lib/f lib/g; tar czf a.tgz lib lib/f").succeeds();
    let job =
        "partcomb streaming -archives a.tgz#a -input data -output out -numReduceTasks 0 -mapper 'cat a/lib/f a/lib/g'";
    shell.run(job).succeeds();
    assert_eq!(shell.read("out/part-00000"), "shipped\t\nshipped\t\n");
}

#[test]
fn of_two_puts_to_one_name_one_fails() {
    let shell = Shell::new();
    // The pipe holds less than the first write, so the slow copy has already found the name free.
    let script = "mkfifo pipe; partcomb local hadoop fs -put - /new <pipe & exec 3>pipe
        head -c 3000000 /dev/zero >&3
        echo quick | partcomb local hadoop fs -put - /new 3>&- || exit 9
        exec 3>&-; wait $!";
    shell.run(script).says(1, &["File exists"]);
    assert_eq!(shell.read(".hdfs/new"), "quick\n");
    assert_eq!(shell.list(".hdfs"), ["new", "user"]);
}

/// Real Hadoop writes through the link here, and so empties the file that it was to read.
#[test]
fn a_merge_onto_a_link_to_its_source_leaves_the_source_intact() {
    let shell = Shell::new();
    shell.write("day1", "data\n").run("ln -s day1 latest").succeeds();
    shell.run("partcomb local --standalone hadoop fs -getmerge day1 latest; cat day1 latest").prints("data\ndata\n");
}

#[test]
fn a_move_from_this_machine_never_removes_its_own_target() {
    let shell = Shell::new();
    shell.write("d/f", "kept\n").run("ln -s d link").succeeds();
    for operands in ["-f d/f link/f", "d link/sub"] {
        shell.run(&format!("partcomb local --standalone hadoop fs -moveFromLocal {operands}")).exits(1);
    }
    shell.run("partcomb local hadoop fs -moveFromLocal $PWD /all").exits(1);
    assert_eq!(shell.read("d/f"), "kept\n");
}
