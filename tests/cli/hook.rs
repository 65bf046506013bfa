//! How `boost` and `local` reach a script's launchers, and that the script notices nothing else.

use crate::fake_hadoop::{FakeHadoop, JOB, site_file};

/// `OTHER_BASH` may name a folder that holds another release of bash, such as 4.4. The tests then run with both.
fn with_each_bash(test: impl Fn(FakeHadoop)) {
    test(FakeHadoop::new());
    if let Some(folder) = std::env::var_os("OTHER_BASH") {
        assert!(std::path::Path::new(&folder).join("bash").exists(), "OTHER_BASH holds no bash");
        test(FakeHadoop(FakeHadoop::new().0.with_programs(folder)));
    }
}

/// Calls a launcher in seven ways. Each job writes a folder of its own.
fn ways_to_start_a_job() -> String {
    format!(
        r#"set -eu
        opt/home/bin/hadoop jar "$JAR" {JOB} -output 1
        "$TOP/opt/bin/mapred" streaming {JOB} -output 2
        (export HADOOP_HOME=$TOP/opt/home; "$HADOOP_HOME/bin/yarn" jar "$JAR" {JOB} -output 3)
        PATH=$TOP/opt/home/bin:$PATH mapred streaming {JOB} -output 4
        bash -e -o pipefail opt/home/bin/mapred streaming {JOB} -output 5
        ln -s hadoop opt/home/bin/hd; opt/home/bin/hd jar "$JAR" {JOB} -output 6
        sh -c 'opt/home/bin/mapred streaming {JOB} -output "seven 7" -cmdenv A='
        "#
    )
}

#[test]
fn boost_reaches_a_launcher_by_any_path() {
    with_each_bash(|hadoop| {
        let ran = hadoop.run_script("partcomb boost bash", &ways_to_start_a_job());
        ran.says(0, &["partcomb: 7 Streaming jobs, 7 boosted\n  1  1         boosted ", "\n  7  seven 7   boosted "]);
        assert_eq!(hadoop.boosted_jobs(), [true; 7]);
        assert_eq!(hadoop.0.read("seven 7/part-00000"), "a\t1\nb\t2\nb\t1\n");
    });
}

#[test]
fn under_local_no_real_launcher_runs_by_any_path() {
    with_each_bash(|hadoop| {
        hadoop.run_script("partcomb local --standalone bash", &ways_to_start_a_job()).succeeds();
        assert_eq!(hadoop.0.read("seven 7/part-00000"), "a\t1\nb\t2\nb\t1\n");
        hadoop
            .run_script("partcomb local bash", r#"opt/home/bin/hadoop fs -rm -r "$TOP/in""#)
            .says(1, &["No such file"]);
        assert_eq!(hadoop.0.list("in"), ["a"]);
        assert!(hadoop.java_calls().is_empty());
    });
}

#[test]
fn a_launcher_gets_its_arguments_byte_for_byte() {
    with_each_bash(|hadoop| {
        hadoop.0.write("before-java", r#"printf '<%s>' "$@"; exit"#);
        let script = r#"LC_ALL=C.UTF-8 opt/home/bin/hadoop fs '' ' a  *' $'\n\\' $'\xe9' -c $'\xe2\x82' ''"#;
        let plain = hadoop.run_script("bash", script).succeeds();
        assert!(plain.ends_with(b"<>< a  *><\n\\><\xe9><-c><\xe2\x82><>"));
        assert_eq!(hadoop.run_script("partcomb boost bash", script).succeeds(), plain);
    });
}

#[test]
fn under_boost_a_script_and_its_launcher_see_their_own_world() {
    with_each_bash(|hadoop| {
        hadoop.0.write("own env", "READ=yes; export BASH_ENV=\"$TOP/own env\"\n");
        // The one variable that a boosted job's client gains has a test of its own.
        hadoop.0.write("before-java", "env | grep -v -e '^_=' -e ^MAPRED_STREAMING_OPTS= | sort; exit");
        let script = format!(
            r#"echo "${{READ-$_}} $? $#"; declare -F; compgen -v | grep -i partcomb | grep -v JOURNAL
            env | grep -v -e ^BASH_ENV= -e ^PARTCOMB_BOOST_JOURNAL= | sort
            find "${{HADOOP_HOME:-opt}}" -name 'hadoop-streaming*.jar'
            hadoop fs -ls; opt/home/bin/mapred streaming {JOB} -output out"#
        );
        for variables in ["", "HADOOP_HOME=$PWD/opt/home BASH_ENV=\"$PWD/own env\"", "BASH_ENV='$TOP/own env'"] {
            let kept = "TOP=$TOP JAVA_HOME=$JAVA_HOME XDG_CACHE_HOME=$XDG_CACHE_HOME";
            let start = format!("env -i PATH=$PWD/opt/bin:$PATH {kept} {variables}");
            let plain = hadoop.run_script(&format!("{start} bash"), &script).succeeds();
            assert_eq!(hadoop.run_script(&format!("{start} partcomb boost bash"), &script).succeeds(), plain);
            assert_eq!(hadoop.boosted_jobs(), [false, true]);
        }
    });
}

#[test]
fn the_hook_prints_nothing_and_takes_no_other_script_for_a_launcher() {
    with_each_bash(|hadoop| {
        hadoop.0.write("quiet.sh", "echo ok").write("hadoop-setup", "echo ok");
        for call in [
            "bash -eu quiet.sh hadoop",
            "env SHELLOPTS=errexit:nounset:allexport bash hadoop-setup",
            "bash -c 'echo ok' hadoop",
            "bash -o errexit -uc 'echo ok' hadoop",
            "bash -s hadoop <quiet.sh",
            "bash <quiet.sh",
            "bash quiet.sh 2>&-",
        ] {
            hadoop.run_script("partcomb local --standalone sh", call).prints("ok\n");
        }
        assert_eq!(hadoop.run("partcomb local --standalone bash -x quiet.sh").stderr, "+ echo ok\n");
    });
}

#[test]
fn the_named_launcher_runs_and_output_in_its_home_stays() {
    let hadoop = FakeHadoop::new();
    hadoop.0.write("other/yarn", "#!/bin/sh\necho Node").write("other/hadoop", "#!/bin/sh\necho other cluster");
    let script = r#"cd "$HADOOP_HOME"; yarn
        bin/hadoop jar share/hadoop/tools/lib/*.jar -input ../../in -mapper cat -output result -cmdenv H=$HADOOP_HOME"#;
    let start = "chmod +x other/*; PATH=$PWD/other:$PATH HADOOP_HOME=$PWD/opt/home partcomb boost sh";
    assert_eq!(hadoop.run_script(start, script).succeeds(), "Node\n");
    assert_eq!(hadoop.0.list("opt/home/result"), ["_SUCCESS", "part-00000"]);
    let job = hadoop.java_calls().remove(0);
    assert!(job.contains("task map") && job.contains(&format!("H={}", hadoop.0.path("opt/home").display())), "{job}");
}

#[test]
fn what_is_left_of_a_script_goes_on_as_before() {
    let hadoop = FakeHadoop::new();
    // The background process waits for `go`, which comes after partcomb has ended.
    let later = |commands: &str| format!("(read -r _ <go; {commands}; echo >done) >later.log 2>&1 &");
    let finish = "echo >go; read -r _ <done; cat later.log >&2";
    hadoop.run("mkfifo go done; partcomb local hadoop fs -mkdir /a /b /c").succeeds();

    hadoop.0.write("run.sh", later("hadoop fs -rm -r /a; opt/bin/hadoop fs -rm -r /b"));
    hadoop.run(&format!("PATH=$PWD/opt/bin:$PATH partcomb local bash run.sh; {finish}")).succeeds();
    hadoop.0.write("run.sh", later("hadoop fs -rm -r /c") + " kill -KILL $PPID");
    hadoop.run(&format!("PATH=$PWD/opt/bin:$PATH partcomb local bash run.sh; {finish}")).succeeds();
    assert_eq!(hadoop.0.list(".hdfs"), ["user"]);
    assert!(hadoop.java_calls().is_empty());

    hadoop.0.write("run.sh", later(&format!("opt/bin/mapred streaming {JOB} -output out")));
    let ran = hadoop.run(&format!("partcomb boost bash run.sh; {finish}"));
    ran.says(0, &["saw no Streaming job", "1 Streaming job, 1 boosted"]);
    assert_eq!(hadoop.0.list("out"), ["_SUCCESS", "part-00000"]);
}

#[test]
fn only_the_user_may_write_to_the_hooks_and_stand_ins() {
    let hadoop = FakeHadoop::new();
    let script = "find \"$XDG_CACHE_HOME/partcomb\" -perm /022; test -f \"$BASH_ENV\"";
    for command in ["local", "boost"] {
        assert_eq!(hadoop.run_script(&format!("umask 0; partcomb {command} sh"), script).succeeds(), "");
    }
    hadoop.run("ls \"$XDG_CACHE_HOME/partcomb\" | cut -d- -f1").prints("boost\nlocal\n");
}

#[test]
fn local_keeps_a_home_that_exists_and_replaces_one_that_does_not() {
    let hadoop = FakeHadoop::new();
    hadoop.0.write("mine/m.sh", "own\n");
    let script = "cat $HADOOP_HOME/m.sh; $HADOOP_PREFIX/bin/hadoop fs -ls";
    hadoop.run_script("HADOOP_HOME=mine HADOOP_PREFIX=/no/such partcomb local sh -e", script).prints("own\n");
    let nested = "partcomb local --root inner sh -c '$HADOOP_HOME/bin/hadoop fs -mkdir /x'";
    hadoop.run_script("partcomb local sh", nested).prints("");
    assert_eq!(hadoop.0.list("inner"), ["user", "x"]);
}

#[test]
fn boost_finds_the_site_files_where_java_does() {
    let hadoop = FakeHadoop::new();
    let unboosted = site_file(&["partcomb.boost=false"]);
    let is_boosted = |launcher: &str| {
        let job = format!("rm -rf out; {launcher} jar \"$JAR\" {JOB} -output out");
        hadoop.run_script("partcomb boost sh", &job).succeeds();
        hadoop.boosted_jobs() == [true]
    };
    hadoop.0.write("site/mapred-site.xml", &unboosted).write("site/hadoop-env.sh", "echo a banner");
    assert!(is_boosted("YARN_CONF_DIR=site opt/home/bin/hadoop"));
    assert!(!is_boosted("YARN_CONF_DIR=site opt/home/bin/yarn"));
    assert!(!is_boosted("opt/bin/hadoop --config site"));
    // The first file of a name on the classpath hides any other.
    assert!(is_boosted("HADOOP_CLASSPATH=site opt/bin/hadoop"));
    hadoop.0.write("extra/yarn-site.xml", &unboosted);
    assert!(!is_boosted("HADOOP_CLASSPATH=extra opt/bin/hadoop"));

    let including = |element: &str| {
        format!(r#"<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{element}</configuration>"#)
    };
    hadoop.0.write("opt/home/conf/hadoop-env.sh", "").write("opt/home/conf/more/jobs.xml", &unboosted);
    for (element, is_expected) in [
        (r#"<xi:include href="none.xml"><xi:fallback/></xi:include>"#, true),
        (r#"<xi:include href="more/jobs.xml"/>"#, false),
    ] {
        hadoop.0.write("opt/home/conf/mapred-site.xml", including(element));
        assert_eq!(is_boosted("opt/bin/hadoop"), is_expected, "{element}");
    }
    let print = format!("partcomb boost --print opt/bin/mapred streaming {JOB} -output out");
    hadoop.0.write("opt/home/conf/mapred-site.xml", including(r#"<xi:include href="mapred-site.xml"/>"#));
    hadoop.run(&print).says(0, &["runs unboosted", "includes form a loop"]);
    hadoop.0.write("opt/home/conf/hadoop-env.sh", "exit 1");
    hadoop.run(&print).says(0, &["runs unboosted: mapred classpath failed"]);
}

#[test]
fn a_job_runs_unboosted_if_a_final_setting_is_in_the_way() {
    let hadoop = FakeHadoop::new();
    for (setting, options, reason) in [
        ("mapreduce.map.speculative=false!", "", None),
        ("stream.map.output=text", "", None),
        ("stream.map.output=text!", "", Some("boosting would change \"stream.map.output\", which a site file makes")),
        ("stream.map.output=!", "", Some("boosting would change")),
        ("stream.num.map.output.key.fields=1!", "-D stream.num.map.output.key.fields=2", Some("it sets")),
    ] {
        hadoop.0.write("opt/home/etc/hadoop/mapred-site.xml", site_file(&[setting]));
        let ran =
            hadoop.run(&format!("rm -rf out; partcomb boost opt/bin/mapred streaming {options} {JOB} -output out"));
        ran.says(0, reason.as_slice());
        assert_eq!(hadoop.boosted_jobs(), [reason.is_none()], "{setting}");
    }
}
