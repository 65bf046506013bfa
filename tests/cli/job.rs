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
fn it_routes_only_where_no_class_of_hadoops_does_the_work() {
    for stock in ["", "-p string", "-p binary --left-offset -3", "-p key-field -k 1,1"] {
        assert!(!job(&format!("-n 3 {stock}")).contains("--route"), "{stock}");
    }
    for routed in ["-p length", "-p kafka", "--prefix :", "-p table --table table"] {
        assert!(job(&format!("-n 3 {routed}")).contains("partition --route"), "{routed}");
    }
    assert!(job("-n 3 -p table --table table").contains("#partcomb,table'"));
}

#[test]
fn the_reducer_is_told_how_to_group_where_its_default_would_not_do() {
    assert!(job("--op count-distinct").contains("reduce --op count-distinct --group all'"));
    assert!(job("--op sum --reducer tac").contains("reduce --op sum --group adjacent | tac"));
}

#[test]
fn what_cannot_work_is_refused() {
    let cases = [
        ("--file 'my mapper.py'", "-files cannot take"),
        ("--file a/x --file b/x", "both be called x"),
        (r"-t '\x01'", "cannot be given"),
        ("-i '${user.name}'", "cannot be given"),
        ("-n 3 --op sum --field 2", "outside the key"),
        ("-n 3 --op sum --rekey :", "add --prefix"),
        ("-D mapreduce.job.reduces=3", "already sets"),
    ];
    for (options, message) in cases {
        pipe(&format!("partcomb job -i in -o out --executable tool {options}"), "").says(2, &[message]);
    }
}
