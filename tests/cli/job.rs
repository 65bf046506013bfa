use crate::common::{Shell, pipe};

fn job(options: &str) -> String {
    let shell = Shell::new();
    shell
        .write("table", "a\t1\n")
        .run(&format!("partcomb job -i in -o out --executable bin/tool {options}"))
        .succeeds()
        .to_string()
}

#[test]
fn a_word_count_combines_in_the_mapper() {
    let expected = r#"mapred streaming \
  -files 'bin/tool#partcomb,words.py' \
  -input in \
  -output out \
  -numReduceTasks 8 \
  -mapper 'bash -o pipefail -c "./words.py | ./partcomb combine --group all --op sum"' \
  -reducer './partcomb reduce --op sum'
"#;
    assert_eq!(job("-n 8 --op sum -m ./words.py --file words.py"), expected);
}

#[test]
fn a_job_with_added_settings_is_hadoops_own_where_a_class_of_hadoops_does_the_work() {
    let added = "-D stream.reduce.input.field.separator=:";
    for stock in ["-p string", "-p binary --left-offset -3", "-p key-field -k 1,1"] {
        assert!(job(&format!("-n 3 {stock} {added}")).contains("mapred.partitioner.class=org"), "{stock}");
    }
    assert!(job("-n 3 -p table --table table").contains("#partcomb,table'"));
}

#[test]
fn what_cannot_work_is_refused() {
    let cases = [
        ("--file 'my mapper.py'", "-files cannot take"),
        ("--file a/x --file b/x", r#"both be called "x""#),
        ("-i '${user.name}'", "cannot be given"),
        ("-n 3 --op sum --field 2", "outside the key"),
        ("-n 3 --op sum --rekey :", "add --prefix"),
        ("-D mapreduce.job.reduces=3", "already sets"),
        ("-D mapred.reduce.tasks=3", "already sets mapreduce.job.reduces"),
        ("-- -jobconf mapred.reduce.tasks=3", "already sets mapreduce.job.reduces"),
        ("-- -numReduceTasks 3", "already sets"),
        ("-- -reducer NONE", "already sets"),
        ("-- -mapper tac", "already sets -mapper"),
        ("-n 2 -p key-field -k 1,1 -D mapred.text.key.partitioner.options=-k2,2", "already sets"),
        ("-n 2 -p key-field -k 1,1 -D num.key.fields.for.partition=2", "already sets"),
        ("-n 2 -p string -D mapred.text.key.partitioner.options=-k2,2", "already sets"),
        ("-n 2 -p length -D map.output.key.field.separator=.", "would not apply"),
        ("-n 2 -p length -- -partitioner com.example.Mine", "would not apply"),
        ("-n 2 -p binary -D mapred.binary.partitioner.left.offset=1", "already sets"),
        ("--header -D mapred.min.split.size=1", "already sets"),
        ("--file side/a:b.txt", "-files cannot take"),
        ("-- -io typedbytes", "cannot be typedbytes"),
        ("--op sum -D stream.map.output=keyonlytext", "cannot be keyonlytext"),
        ("--op sum -D mapred.output.key.comparator.class=com.example.Order", "--sort-key"),
        ("-n 2 -p length -D mapred.output.key.comparator.class=com.example.Order", "cannot follow"),
        ("--op sum --sort-key 2,2n", "outside the key"),
        ("--op sum --by 3 --sort-key 1,1", "outside the key"),
    ];
    for (options, message) in cases {
        pipe(&format!("partcomb job -i in -o out --executable tool {options}"), "").says(2, &[message]);
    }
}

#[test]
fn a_comparator_that_will_not_do_what_it_seems_to_is_refused_by_job_and_noted_by_streaming() {
    let options = "-D mapreduce.partition.keycomparator.options=-k2,2nr";
    let class = "-D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator";
    let shell = Shell::new();
    let job = |more: &str| shell.run(&format!("partcomb job -i in -o out --executable tool {options} {more}"));
    job("").says(2, &["does nothing without"]);
    job(class).says(2, &["asks for field 2", "--sort-key 2,2nr"]);
    job(&format!("{class} --key-fields 2 >/dev/null")).prints("");
    let local = format!("partcomb streaming {options} {class} -input in -output out -mapper cat");
    shell.write("in", "a\t1\n").run(&local).says(0, &["asks for field 2"]);
}

#[test]
fn an_executable_that_is_not_static_gets_a_warning() {
    pipe("partcomb job -i in -o out --executable /bin/bash", "").says(0, &["/bin/bash is not static"]);
}
