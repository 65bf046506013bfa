//! Whole scripts on real Hadoop, through a home that is laid out as Apache's is, and through a vendor's wrapper.

use crate::client::Client;
use crate::common::repository;
use crate::data;
use crate::guide::transcript;

/// Counts words, ranks them, and filters the ranking. `$1` is the launcher, and `$2` is the home that holds the jar.
const THREE_STEPS: &str = r#"set -eu
jar=$(find "$2" -name 'hadoop-streaming*.jar')
lib=org.apache.hadoop.mapred.lib
"$1" fs -put ../in text
"$1" jar "$jar" -input text -output counts -numReduceTasks 2 -mapper 'sed s/^/LongValueSum:/' -reducer aggregate
"$1" jar "$jar" -D stream.num.map.output.key.fields=2 \
    -D mapreduce.job.output.key.comparator.class=$lib.KeyFieldBasedComparator \
    -D 'mapreduce.partition.keycomparator.options=-k2,2nr -k1,1' \
    -input counts -output ranked -mapper cat -reducer 'cut -f1,2'
"$1" jar "$jar" -input ranked -output top -mapper 'sed -n 1,5p' -reducer NONE
mkdir result
"$1" fs -get counts ranked top result
"#;

#[test]
fn one_script_gives_the_same_files_plain_boosted_local_and_from_an_installed_home() {
    let client = Client::with_input(&data::lines(&data::records(&data::words(60), 4))).with_own_home();
    client.shell.write("steps.sh", THREE_STEPS);
    let run = |folder: &str, command: &str, account: &[&str]| {
        let ran = client.run(&format!("top=$PWD; mkdir {folder}; cd {folder}; {command}"));
        ran.says(0, account);
        client.run(&format!("diff -r plain/result {folder}/result")).prints("");
    };
    let real = "bash ../steps.sh $top/opt/home/bin/hadoop $top/opt/home";
    run("plain", real, &[]);
    assert_eq!(client.run("cat plain/result/top/part-* | wc -l").succeeds(), "5\n");

    let account = ["3 Streaming jobs, ", "  1  counts   boosted ", "  2  ranked   boosted "];
    run("boosted", &format!("partcomb boost {real}"), &account);
    run("wrapped", "partcomb boost bash ../steps.sh $top/opt/bin/hadoop $top/opt", &account);
    run("local", &format!("JAVA_HOME=/no/java partcomb local {real}"), &[]);
    let empty = "env -i XDG_CACHE_HOME=$XDG_CACHE_HOME /bin/sh ../steps.sh $PWD/home/bin/hadoop $PWD/home";
    run("installed", &format!("partcomb local --install home && {empty}"), &[]);
}

#[test]
fn a_script_that_works_in_hadoops_home_keeps_its_output_despite_a_dangling_link() {
    let client = Client::with_input("b\t1\na\t2\n").with_own_home();
    // An interrupted job has left the links of the files that boosting ships.
    let printed = client.run("partcomb boost --print mapred streaming -input in -output out -mapper cat").succeeds();
    let printed = printed.to_string();
    let words: Vec<_> = printed.split_whitespace().map(|word| word.trim_matches('\'')).collect();
    for pair in words.windows(2).filter(|pair| matches!(pair[0], "-files" | "-libjars")) {
        let name = pair[1].rsplit(['#', '/']).next().unwrap();
        client.run(&format!("ln -s /no/such/file opt/home/{name}")).succeeds();
    }
    let job = "bin/hadoop jar share/hadoop/tools/lib/*.jar -input ../../in -output result -mapper cat -reducer cat";
    let ran = client.run(&format!("HADOOP_HOME=$PWD/opt/home partcomb boost sh -c 'cd $HADOOP_HOME; {job}'"));
    ran.says(0, &["1 Streaming job, 1 boosted"]);
    assert_eq!(client.shell.read("opt/home/result/part-00000"), "a\t2\nb\t1\n");
}

#[test]
fn site_files_and_their_includes_count_as_in_java() {
    let client = Client::with_input("a\tz\t1\na\ty\t2\nb\tx\t3\nc\tw\t4\n");
    let property = |name, value| format!("<property><name>{name}</name><value>{value}</value></property>");
    let file =
        |body: String| format!(r#"<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{body}</configuration>"#);
    let fallback = format!(
        r#"<xi:include href="none.xml"><xi:fallback>{}</xi:fallback></xi:include>"#,
        property("mapreduce.job.reduces", 2)
    );
    let quick = property("mapreduce.client.completion.pollinterval", 20);
    let site = property("stream.num.map.output.key.fields", 3) + &quick + r#"<xi:include href="more/a.xml"/>"#;
    client.shell.write("site/core-site.xml", "<configuration/>").write("site/mapred-site.xml", file(site));
    client.shell.write("site/more/a.xml", file(fallback + r#"<xi:include href="more/b.xml"/>"#));
    client.shell.write("site/more/b.xml", file(property("stream.num.map.output.key.fields", 2)));
    let job = "mapred --config site streaming -input in -mapper cat -reducer cat -output";
    client.run(&format!("{job} out")).succeeds();
    assert_eq!(client.parts().len(), 2);
    client.run(&format!("partcomb boost {job} boosted")).says(0, &["1 boosted"]);
    client.run(&format!("partcomb local --standalone {job} local")).succeeds();
    client.run("diff -r -x '.*' out boosted && diff -r -x '.*' out local").prints("");
}

#[test]
fn the_settings_that_compare_names_break_the_ties() {
    let client = Client::with_input("a\t1\tx\na\t1\ty\nb\t2\tx\nb\t10\tx\nb\t2\ty\nb\t2\tz\n");
    let by_number = "-D stream.num.map.output.key.fields=2 -D 'mapred.text.key.comparator.options=-k2,2nr -k1,1' \
                     -D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator";
    for settings in ["", by_number] {
        let compare = |more: &str| {
            let job = "-input in -output out -mapper cat -reducer 'cat -n' -numReduceTasks 2";
            client.run(&format!("rm -rf out; partcomb boost --compare mapred streaming {settings} {more} {job}"))
        };
        let ran = compare("");
        ran.says(1, &["DIFFERENT"]);
        let lines = || client.run("cut -f2- out/part-* | sort").succeeds();
        let before = lines();
        let advice: Vec<_> = ran.stderr.lines().map(str::trim).filter(|line| line.starts_with("-D ")).collect();
        compare(&advice.join(" ")).says(0, &["same bytes"]);
        assert_eq!(lines(), before, "the reducer must get the same lines");
    }
}

/// Runs a guide's commands beside its example files. Each must succeed, and print what the page shows.
fn follow_guide(page: &str) {
    let client = Client::new();
    let copied = client.shell.command(r#"cp -R "$0"/. ."#).arg(repository("docs/examples/nightly")).status().unwrap();
    assert!(copied.success());
    let steps = transcript(page);
    assert!(steps.len() > 5, "{page}");
    for (command, shown) in steps {
        let printed = client.run(&command).succeeds().to_string();
        assert_eq!(without_times(&printed), without_times(&shown), "{command}");
    }
}

#[test]
fn the_guide_to_rolling_boost_out_shows_what_its_commands_print() {
    follow_guide("docs/rollout.md");
}

#[test]
fn the_guide_to_one_machine_shows_what_its_commands_print() {
    follow_guide("docs/one-machine.md");
}

/// Drops each `1.2` before an `s` for seconds, and each ratio such as `(0.9x)`.
fn without_times(text: &str) -> String {
    let words: Vec<_> = text.split_inclusive([' ', '\n']).collect();
    let is_seconds = |at: usize| words.get(at + 1).is_some_and(|unit| unit.trim_end_matches([' ', ',', '\n']) == "s");
    let is_ratio = |at: usize| words[at].starts_with('(') && words[at].ends_with("x) ");
    (0..words.len()).filter(|&at| !is_seconds(at) && !is_ratio(at)).map(|at| words[at]).collect()
}

#[test]
fn two_boosted_jobs_in_one_folder_share_neither_the_executable_nor_the_split_points() {
    let client = Client::with_input("k\t1\n");
    client.run("run WriteSplitPoints low record b && run WriteSplitPoints high record z").succeeds();
    // The first job starts before the second, and ends while the second is still mapping.
    let wait_for = |file: &str| format!("for i in $(seq 600); do test -e {file} && break; sleep .1; done");
    let script = format!(
        "start='mapred streaming -D mapreduce.totalorderpartitioner.path'
        job='-input in/second -reducer cat -numReduceTasks 2 -partitioner org.apache.hadoop.mapred.lib.TotalOrderPartitioner'
        {{ $start=low $job -output one -mapper 'sh first.sh'; touch first-ended; }} &
        {}; $start=high $job -output two -mapper 'sh second.sh' && wait $!",
        wait_for("first-maps")
    );
    client.shell.write("first.sh", format!("touch first-maps; {}; cat", wait_for("second-maps")));
    client.shell.write("second.sh", format!("touch second-maps; {}; cat", wait_for("first-ended")));
    client.shell.write("both.sh", script);
    client.run("partcomb boost sh both.sh").says(0, &["2 Streaming jobs, 2 boosted"]);
    client.run("cat one/part-00001 two/part-00000; find . -type l").prints("k\t1\nk\t1\n");
}
