//! `streaming` and `run`, in all that needs no Hadoop to compare with.

use crate::common::Shell;

pub fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("in/a", "a\t1\nb\t5\na\t2\na\t6\n").write("in/b", "a\t3\nb\t4\n");
    shell
}

pub fn streaming(options: &str) -> String {
    format!("partcomb streaming -input in -output out {options}")
}

#[test]
fn run_does_the_job_and_shows_its_counters() {
    let shell = shell();
    let job = shell
        .run("partcomb run -n 2 --op sum -i in -o out -m 'echo reporter:counter:mine,maps,+1 >&2; echo note >&2; cat'");
    job.says(0, &["note\n", "\tmine\n\t\tmaps=2\n", "Map input records=6", "reduce records out=2"]);
    shell
        .run("ls -A . out; cat out/part-*")
        .prints(".:\nin\nout\n\nout:\n_SUCCESS\npart-00000\npart-00001\na\t12\nb\t9\n");
}

#[test]
fn a_header_never_becomes_a_record() {
    let shell = Shell::new();
    shell.write("in/a", "k,v\na,1\nb,2\n").write("in/b", "V,K\n5,a\n");
    let job = "partcomb run --csv --header --by k -D fs.local.block.size=4";
    shell.run(&format!("{job} --op count,sum:v -i in -o sums && {job} -i in/a -o lines")).succeeds();
    shell.run("cat sums/part-* lines/part-*").prints("a,2,6\nb,1,2\na,1\nb,2\n");
}

#[test]
fn a_mapper_gets_each_line_once_whatever_the_splits() {
    let shell = Shell::new();
    let line = |number: usize| format!("{number}{}", ["\n", "\n", "\r\n", "\n", "\r"][number / 7 % 5]);
    shell.write("in", (1..=30_000).map(line).collect::<String>());
    for size in [9_001, 70_000, 1 << 20] {
        let job = format!("-D fs.local.block.size={size} -input in -output {size} -mapper cat -reducer NONE");
        shell.run(&format!("partcomb streaming {job}")).says(0, &["Map input records=30000\n"]);
        shell.run(&format!("cut -f1 {size}/part-* | sort -n | diff - <(seq 30000)")).prints("");
    }
}

#[test]
fn a_command_finds_the_starting_folders_files_and_those_above() {
    let shell = shell();
    shell.write("here/own", "s/a/x/").write("above", "s/b/y/");
    shell.run("cd here && partcomb run --op sum -i ../in -o out -m 'sed -f own -f ../above'").succeeds();
    shell.run("ls -A here; cat here/out/part-00000").prints("out\nown\nx\t12\ny\t9\n");
}

#[test]
fn no_full_pipe_blocks_a_job_and_no_budget_changes_it() {
    let shell = Shell::new();
    // All three pipes overflow before the command reads, and it leaves a process behind.
    shell.write("map", "seq 40000; yes reporter:status:x | head -40000 >&2; sleep 600 >/dev/null 2>&1 & cat");
    shell.run("mkdir in; seq 100000 >in/a; seq 50000 >in/b").succeeds();
    let job = "partcomb streaming -input in -mapper 'sh map' -combiner cat -reducer 'uniq -c' -numReduceTasks 3";
    shell.run(&format!("{job} -output out --threads 1 && {job} -output small --memory=1M --threads 7")).succeeds();
    shell
        .run("diff -r out small && cat out/part-* | awk '{ sum += $1 } END { print NR, sum }'")
        .prints("100000 230000\n");
}

#[test]
fn what_only_hadoop_can_do_is_refused_by_name() {
    let cases = [
        ("", "-mapper com.example.Mapper", "com.example.Mapper"),
        ("", "-partitioner com.example.Parts", "com.example.Parts"),
        ("", "-inputformat com.example.In", "com.example.In"),
        ("", "-outputformat com.example.Out", "com.example.Out"),
        ("", "-inputreader StreamXmlRecordReader", "StreamXmlRecordReader"),
        ("", "-input hdfs:///data", "hdfs:///data"),
        ("-files s3a://bucket/x", "", "s3a://bucket/x"),
        ("-D mapred.output.key.comparator.class=com.example.Order", "", "com.example.Order"),
        ("-D mapred.input.pathFilter.class=com.example.Filter", "", "com.example.Filter"),
        ("-D io.compression.codecs=com.example.LzoCodec", "", "com.example.LzoCodec"),
        ("-D mapred.max.map.failures.percent=5", "", "mapreduce.map.failures.maxpercent"),
    ];
    for (generic, options, name) in cases {
        let job = format!("partcomb streaming {generic} -input in -output out {options} -mapper cat");
        shell().run(&job).says(2, &[name, "mapred streaming"]);
    }
    shell().run(&streaming("-mapper cat -mappr x")).says(2, &["\"-mappr\" is not an option"]);
    shell().run(&streaming("-mapper cat --memory 0")).says(2, &["--memory"]);
    shell().run("partcomb streaming -input in -output in -mapper cat").says(2, &["already exists"]);
}

#[test]
fn a_terminal_shows_progress() {
    let job = "partcomb streaming -input in -output out --threads 1 -mapper 'sleep 1.2'";
    let shown = shell().run(&format!("TERM=xterm script -qec \"{job}\" /dev/null")).succeeds().to_string();
    assert!(shown.contains("mapping") && shown.contains("1/2 tasks"), "{shown}");
}

#[test]
fn a_terminal_gets_a_summary_in_place_of_the_counters() {
    let shell = shell();
    shell.write("map", "echo reporter:counter:mine,maps,1 >&2; grep a");
    let shown =
        shell.run(&format!("script -qec \"{}\" /dev/null", streaming("-mapper 'sh map'"))).succeeds().to_string();
    assert!(shown.contains("read 6 records and wrote 4 records to out, in "), "{shown}");
    assert!(shown.contains("mine: maps = 2") && shown.lines().count() == 2, "{shown}");
}

#[test]
fn an_input_that_shrinks_is_an_error() {
    for job in ["streaming -input data -output out -mapper", "run -i data -o out -m"] {
        let shell = Shell::new();
        let command = r#""sh -c 'head -c1 >/dev/null; truncate -s 300000 $PWD/data; cat'""#;
        shell.run(&format!("seq 900000 >data; partcomb {job} {command}")).says(4, &["data", "has shrunk"]);
        assert_eq!(shell.list("."), ["data"]);
    }
}

/// Each entry is a name, and a file's text or, behind `->`, a link's target.
fn tar(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, text) in entries {
        let (mut header, link) = (tar::Header::new_gnu(), text.strip_prefix("->").or(text.strip_prefix("=>")));
        // The crate's own setter refuses the names that are to be tried.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        if let Some(target) = link {
            header.set_entry_type(if text.starts_with('-') { tar::EntryType::Symlink } else { tar::EntryType::Link });
            header.set_link_name(target).unwrap();
        }
        let text = if link.is_some() { "" } else { text };
        header.set_size(text.len() as u64);
        header.set_cksum();
        archive.append(&header, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(name: &str, text: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut archive, text.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_archive_may_hold_links_as_a_virtual_environment_does() {
    let shell = shell();
    let entries = [
        ("./bin/sh", "->/bin/sh"),
        ("lib/map", "old"),
        ("lib64", "->lib"),
        ("lib64/map", "tr a z"),
        ("m", "=>lib/map"),
    ];
    shell.write("env.tar", tar(&entries)).write("r.zip", zip("/bin/r", "cut -f1 | uniq"));
    let job = "-archives env.tar#env,r.zip -input in -output out -mapper 'env/bin/sh env/m' -reducer r.zip/bin/r";
    assert_eq!(shell.run(&format!("partcomb streaming --check {job} && cat out/part-*")).succeeds(), "b\t\nz\t\n");
    shell.run("ls -A $TMPDIR").prints("");
}

#[test]
fn no_entry_of_an_archive_leaves_its_folder() {
    let shell = shell();
    shell.write("safe/kept", "kept");
    // An archive is unpacked three folders below `safe`.
    let safe = shell.path("safe").display().to_string();
    let (link, hard_link) = (format!("->{safe}"), format!("=>{safe}/kept"));
    let archives = [
        ("up.tar", tar(&[("../../../new", "x")])),
        ("up.zip", zip("a/../../../../kept", "x")),
        ("link.tar", tar(&[("a", &link), ("a/kept", "x")])),
        ("relative.tar", tar(&[("a", "->../../.."), ("a/b/new", "x")])),
        ("hard.tar", tar(&[("a", &hard_link), ("b", "x")])),
    ];
    let job = |name| format!("partcomb streaming --temp-dir safe -archives {name} -input in -output out -mapper cat");
    for (name, bytes) in archives {
        shell.write(name, bytes).run(&job(name)).says(3, &[name, "leads out of its folder"]);
    }
    shell.write("over.tar", tar(&[("a", &format!("{link}/kept")), ("a", "x")])).run(&job("over.tar")).succeeds();
    shell.run("ls -A safe; cat safe/kept").prints("kept\nkept");
}

#[test]
fn an_archive_that_is_damaged_or_too_large_is_refused() {
    let shell = shell();
    shell.write("big.zip", zip("zeros", &"0".repeat(3 << 20))).write("a.tar", tar(&[("a", &"a".repeat(9000))]));
    let job = |options| shell.run(&format!("partcomb streaming {options} -input in -output out -mapper cat"));
    job("-D partcomb.archives.limit.mb=2 -archives big.zip")
        .says(3, &["more than 2 MB", "-D partcomb.archives.limit.mb=N"]);
    shell.run("head -c 5000 a.tar >cut.tar; gzip <a.tar | head -c -3 >cut.tgz; head -c 99 big.zip >cut.zip").succeeds();
    for options in ["-archives cut.tar", "-archives cut.tgz", "-archives cut.zip"] {
        job(options).says(3, &["cannot unpack cut."]);
    }
    job("-archives missing.zip").says(4, &["missing.zip"]);
    job("-D partcomb.archives.limit.mb=4 -archives big.zip").succeeds();
}
