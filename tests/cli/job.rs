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
fn the_users_commands_stand_in_the_printed_job_as_they_were_typed() {
    let printed = job("-n 8 --op sum -m './words.py | tr -d \"%&\" | sort' --reducer 'head -3' --file words.py");
    assert!(
        printed.contains(r#"-mapper './partcomb task map -n 8 --op sum -- ./words.py | tr -d "%&" | sort'"#),
        "{printed}"
    );
    assert!(printed.contains("-reducer './partcomb task reduce -n 8 --op sum -- head -3'"), "{printed}");
    assert_eq!(printed.matches("words.py").count(), 2, "{printed}");
    assert!(job("-n 3 -p table --table table").contains("#partcomb,table'"));
}

#[test]
fn a_setting_that_does_not_shape_the_shuffle_changes_nothing_else() {
    let setting = "  -D mapreduce.job.queuename=night \\\n";
    assert_eq!(
        job("-n 2 --op sum -m cat -D mapreduce.job.queuename=night").replace(setting, ""),
        job("-n 2 --op sum -m cat")
    );
}

#[test]
fn what_cannot_work_is_refused() {
    let cases = [
        ("--file 'my mapper.py'", "-files cannot take"),
        ("--file a/x --file b/x", r#"both be called "x""#),
        ("-i '${user.name}'", "cannot be given"),
        ("-n 3 --op sum --field 2", "outside the key"),
        ("-n 3 --op sum --rekey :", "add --prefix"),
        ("-D mapreduce.job.reduces=3", "mapreduce.job.reduces would not apply; use -n"),
        ("-n 2 -D mapred.reduce.tasks=1", "already sets mapreduce.job.reduces"),
        ("-- -jobconf mapred.reduce.tasks=3", "use -n"),
        ("-- -numReduceTasks 3", "use -n"),
        ("-- -reducer NONE", "use -n"),
        ("-- -mapper tac", "use --mapper"),
        ("-n 2 -p key-field -k 1,1 -D mapred.text.key.partitioner.options=-k2,2", "use -p key-field -k"),
        ("-n 2 -p key-field -k 1,1 -D num.key.fields.for.partition=2", "num.key.fields.for.partition would not apply"),
        ("-n 2 -p length -D map.output.key.field.separator=.", "would not apply"),
        ("-n 2 -p length -- -partitioner com.example.Mine", "already sets"),
        ("-n 2 -- -partitioner com.example.Mine", "use -p"),
        ("-n 2 -p binary -D mapred.binary.partitioner.left.offset=1", "use -p binary --left-offset"),
        ("--key-fields 2 -D stream.num.map.output.key.fields=3", "already sets"),
        ("--by 2 -D stream.num.map.output.key.fields=2", "use --key-fields"),
        ("-D stream.map.output.field.separator=,", "use --separator"),
        ("--header -D mapred.min.split.size=1", "already sets"),
        ("--file side/a:b.txt", "-files cannot take"),
        ("-- -io typedbytes", "partcomb streaming"),
        ("--op sum -D stream.map.output=keyonlytext", "use --whole-line"),
        ("--op sum -D mapred.output.key.comparator.class=com.example.Order", "no --sort-key gives"),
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
    shell.write("in", "a\t1\n").run(&local).says(0, &["asks for field 2", "-D stream.num.map.output.key.fields=2"]);
}

#[test]
fn an_executable_that_is_not_static_gets_a_warning() {
    pipe("partcomb job -i in -o out --executable /bin/bash", "").says(0, &["/bin/bash is not static"]);
}
