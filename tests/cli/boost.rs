//! `boost`, with `partcomb local` in Hadoop's place. tests/jobs holds it to the real one.

use crate::common::Shell;
use crate::fake_hadoop::FakeHadoop;

const BOOST: &str = "partcomb local --standalone partcomb boost";

/// The two commands of a boosted job, as shell functions that take a task's index. They read and print lines, since
/// the job's formats are not the adapter's.
fn tasks(shell: &Shell, boost_options: &str, job: &str, reducers: u32) -> String {
    let formats =
        "-inputformat KeyValueTextInputFormat -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat";
    let printed =
        format!("partcomb boost {boost_options} --print mapred streaming {job} {formats} -input in -output out");
    let words = shell.run(&format!("eval \"printf '%s\\n' $({printed})\"")).succeeds().to_string();
    let words: Vec<_> = words.lines().collect();
    let value = |name: &'static str| words.windows(2).filter(move |pair| pair[0] == name).map(|pair| pair[1]);
    let variable = |setting: &str| {
        let (name, value) = setting.split_once('=').unwrap();
        format!("{}='{value}'", name.replace('.', "_"))
    };
    let settings: Vec<_> = value("-D").map(variable).collect();
    let task = |name, option, is_map| {
        let command = value(option).next().unwrap().replace("./partcomb-boost", "partcomb");
        let own = format!("mapreduce_job_reduces={reducers} mapreduce_task_ismap={is_map} mapreduce_task_partition=$1");
        format!("{name}() {{ {own} {} {command}; }}\n", settings.join(" "))
    };
    task("map", "-mapper", true) + &task("reduce", "-reducer", false)
}

#[test]
fn values_come_in_the_order_of_the_input() {
    let shell = Shell::new();
    shell.run("mkdir in; seq 30001 40000 > in/b; seq 1 30000 > in/a; seq 40001 40005 > first").succeeds();
    let job = "-D fs.local.block.size=20000 -input first -input 'i{n,m}' -output out -mapper 'sed s/^/k\\\\t/' -reducer 'cut -f2'";
    let job = job.replace(r"\\", r"\");
    shell.run(&format!("{BOOST} --memory 1M mapred streaming {job}")).succeeds();
    shell.run("cut -f1 out/part-00000 | cmp - <(cat first in/a in/b)").prints("");
}

#[test]
fn many_reducers_a_hot_key_and_a_giant_line_give_the_plain_parts() {
    let shell = Shell::new();
    shell.write("in/words", crate::zipf_records(60_000, 3000));
    shell.run("{ printf 'key1\\t'; head -c 50000000 /dev/zero | tr '\\0' x; echo; yes $'hot\\t1' | head -300000; } > in/odd || true").succeeds();
    let job = "mapred streaming -input in -mapper cat -reducer cat -numReduceTasks 7";
    shell.run(&format!("partcomb local --standalone {job} -output plain")).succeeds();
    shell.run(&format!("{BOOST} --memory 1M {job} -output boosted")).succeeds();
    shell.run("diff -r plain boosted").prints("");

    // Hadoop's default partitioner must bring each block to the part that its records belong in.
    let tasks = tasks(&shell, "", "-mapper cat -reducer cat -numReduceTasks 2000", 2000);
    shell.run(&format!("{tasks}map 0 < in/words > blocks")).succeeds();
    shell.run("partcomb split --io rawbytes -n 2000 -o carried blocks && partcomb split --sort -n 2000 -o wanted in/words").succeeds();
    let check = "reduce $n < carried/part-$(printf %05d $n) | cmp - wanted/part-$(printf %05d $n)";
    shell.run(&format!("{tasks}for n in 0 1 30 31 961 1234 1999; do {check} || exit; done")).succeeds();
}

#[test]
fn a_reducer_takes_the_blocks_of_20000_maps_in_little_memory() {
    let shell = Shell::new();
    let tasks = tasks(&shell, "--memory 1M", "-mapper cat -reducer cat", 1);
    let block = shell.run(&format!("{tasks}seq -f 'k%g' 30 | map 0")).succeeds();
    // The other maps' blocks differ only in the map's index, and so in the checksum.
    let key_end = 4 + u32::from_be_bytes(block[..4].try_into().unwrap()) as usize;
    let blocks = (0..20_000u64).flat_map(|map| {
        let mut block = block.to_vec();
        block[key_end - 21..key_end - 13].copy_from_slice(&map.to_be_bytes());
        let checksum = crc32fast::hash(&[&block[4..key_end], &block[key_end + 9..]].concat());
        block[key_end + 5..key_end + 9].copy_from_slice(&checksum.to_be_bytes());
        block
    });
    let counts =
        shell.pipe(&format!("{tasks}reduce 0 | uniq -c | awk '{{ print $1 }}' | uniq -c"), Vec::from_iter(blocks));
    assert_eq!(counts.succeeds(), "     30 20000\n");
}

#[test]
fn a_damaged_block_fails_its_task_and_a_repeated_attempt_writes_the_same() {
    let shell = Shell::new();
    let tasks = tasks(&shell, "", "-mapper cat -reducer cat", 1);
    let mut block = shell.run(&format!("{tasks}seq 1000 | map 0")).succeeds();
    assert_eq!(block, shell.run(&format!("{tasks}seq 1000 | map 0")).succeeds());
    let reduce = |blocks: &[u8]| shell.pipe(&format!("{tasks}reduce 0"), blocks);
    reduce(&block.repeat(2)).says(3, &["came twice"]);
    assert_eq!(reduce(&block[..block.len() - 3]).exits(3), "");
    *block.last_mut().unwrap() ^= 1;
    reduce(&block).says(3, &["a block of the shuffle is damaged"]);
}

#[test]
fn a_task_shows_life_while_its_mapper_prints_and_passes_its_status_on() {
    let shell = Shell::new();
    shell.write("m.sh", "for n in 1 2 3; do echo $n; sleep .15; done; echo reporter:status:mine >&2; exit 9");
    let tasks = tasks(&shell, "", "-mapper ./m.sh -reducer cat", 1);
    let ran = shell.run(&format!("{tasks}mapreduce_task_timeout=1000 map 0"));
    ran.says(9, &["reporter:counter:partcomb,Own CPU ms,0\n", "reporter:status:mine\n"]);
    assert_eq!(ran.stderr.matches("reporter:status").count(), 1);
}

#[test]
fn a_progress_bar_on_stderr_reaches_hadoop_at_once() {
    let shell = Shell::new();
    shell.write(
        "m.sh",
        "printf '10%%\\r' >&2; for _ in $(seq 200); do grep -q 10% log && exit; sleep .05; done; exit 1",
    );
    let tasks = tasks(&shell, "", "-mapper ./m.sh -reducer cat", 1);
    shell.run(&format!("{tasks}map 0 2>log")).succeeds();
}

#[test]
fn what_cannot_be_boosted_runs_unchanged_and_says_why() {
    let shell = Shell::new();
    shell
        .write("bin/hadoop", "#!/bin/sh\necho \"$@\"; test $1 = classpath || exit 3")
        .run("chmod +x bin/hadoop")
        .succeeds();
    for (options, reason) in [
        ("-mapper cat -reducer NONE -outputformat my.Format", "map-only"),
        ("-D mapreduce.job.encrypted-intermediate-data=true -mapper cat", "encrypted-intermediate-data"),
        ("-mapper cat -reducer Upper", "may be a Java class"),
        ("-mapper cat -cmdenv mapreduce_job_reduces=3", "-cmdenv replaces"),
        ("-mapper com.example.Mapper", "com.example.Mapper"),
        ("-mapper cat -numReduceTasks 2 -partitioner my.Partitioner", "my.Partitioner"),
        ("-D mapred.output.key.comparator.class=my.Order -mapper cat", "my.Order"),
        ("-mapper cat -io typedbytes", "binary"),
        ("-D mapreduce.map.skip.maxrecords=1 -mapper cat", "mapreduce.map.skip.maxrecords"),
        ("-reducer cat", "-mapper cat"),
        ("-files old/partcomb -mapper cat", "called otherwise"),
        ("-D mapred.reduce.tasks=2 -D mapreduce.job.reduces=3 -mapper cat", "which are one setting"),
        ("-mapper cat -novel 1", "-novel"),
    ] {
        let job = format!("jar hadoop-streaming.jar {options} -input in -output out");
        let ran = shell.run(&format!("partcomb boost bin/hadoop {job}"));
        ran.says(3, &["this job runs unboosted", reason]);
        assert_eq!(ran.stdout, format!("{job}\n"));
    }
}

#[test]
fn the_named_executable_is_shipped_and_wrong_calls_are_refused() {
    let hadoop = FakeHadoop::new();
    let shell = &hadoop.0;
    shell.write("a", "").run("cp $(which partcomb) shipped").succeeds();
    let script = "cd in; ../opt/bin/mapred streaming -files ../a -input . -mapper cat -output ../out";
    hadoop.run_script("partcomb boost --executable shipped sh", script).succeeds();
    assert!(hadoop.java_calls()[0].contains(&format!("-files ../a,file://{}#", shell.path("shipped").display())));

    shell.run("partcomb boost --executable run.sh sh run.sh").says(2, &["no Linux executable"]);
    shell.run("partcomb boost none/mapred streaming -mapper cat").says(2, &["no launcher", "partcomb local"]);
    shell.run("partcomb boost --print ./run.sh").says(2, &["--print needs a Streaming job"]);
    shell.run("partcomb task map").says(2, &["partcomb boost"]);
}
