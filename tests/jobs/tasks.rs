//! A task lives and ends as it does in Hadoop: boosted there, and under `partcomb streaming`.

use bstr::ByteSlice;

use crate::client::{Client, counter};
use crate::oracle::{Oracle, local, parts};

const LIB: &str = "org.apache.hadoop.mapred.lib";

impl Oracle {
    /// Runs a job that reads `in` plain, boosted and locally. All three must give the same files.
    #[track_caller]
    fn all_agree(&mut self, options: &str) -> crate::oracle::Folder {
        let folder = self.boosts(options);
        let words = self.words(&format!("{options} -input in -output out"));
        assert_eq!(local(&self.client, &words, "out"), Ok(folder.clone()), "{options}");
        folder
    }
}

#[test]
fn programs_helpers_and_early_exits_are_treated_as_in_hadoop() {
    let mut oracle = Oracle::start(Client::new());
    let shell = &oracle.client.shell;
    let side_folder = "to=${mapreduce_task_output_dir#file:}; mkdir -p $to";
    shell.write("side/tee.sh", format!("{side_folder}; tee >(sleep .5; sort -r >$to/side) | tail -1"));
    shell.write("venv/rev", "#!/bin/sh\necho other\n").write("side/a.py", "");
    oracle.client.run("chmod +x venv/rev; seq 100000 >in").succeeds();
    let with_helper = oracle.all_agree("-mapper cat -reducer 'bash tee.sh' -file side/tee.sh");
    assert_eq!(with_helper["side"].lines().count(), 100_000);

    oracle.client.run("head -c 250000 in >cut; mv cut in").succeeds();
    oracle.all_agree("-mapper 'head -c 140000' -reducer 'wc -l'");
    let too_early = "-mapper 'head -c 1' -input in -output out";
    assert!(oracle.hadoop(&oracle.words(too_early)).is_err());
    assert!(oracle.hadoop(&oracle.boosted(too_early)).unwrap_err().contains("without reading its input"));
    assert!(local(&oracle.client, &oracle.words(too_early), "out").is_err());

    oracle.client.shell.write("in", "a\tb\n");
    assert_eq!(parts(oracle.all_agree("-cmdenv PATH=$PWD/venv:/usr/bin -mapper rev")), ["b\ta\n"]);
    oracle.all_agree("-cmdenv PATH=/opt/x -mapper cat");
    oracle.all_agree(&format!("-D stream.map.output.field.separator=, -mapper cat -combiner {LIB}.IdentityReducer"));
    oracle.all_agree("-files side/a.py, -mapper cat");
    oracle.all_agree(&format!(
        "-D mapreduce.totalorderpartitioner.path=none -mapper cat -partitioner {LIB}.TotalOrderPartitioner"
    ));
    oracle.client.shell.write("in", "UniqValueCount:a\nUniqValueCount:a\t\nUniqValueCount:a\tx\nStringValueMax:\n");
    oracle.all_agree("-mapper cat -reducer aggregate");
}

#[test]
fn our_own_failure_fails_the_task_even_where_exit_statuses_are_ignored() {
    let mut oracle = Oracle::start(Client::with_input("a\t1\nb\t2\n"));
    for reducer in ["cat", "NONE"] {
        let mut words = oracle.boosted(&format!("-mapper cat -reducer {reducer} -input in -output out"));
        // A site file that the client has not seen, and that makes the setting final, has this effect.
        let setting = words.iter_mut().find(|word| word.starts_with("stream.non.zero.exit.is.failure=")).unwrap();
        *setting = "stream.non.zero.exit.is.failure=false".to_owned();
        assert!(oracle.hadoop(&words).unwrap_err().contains("which boost did not plan for"));
    }
}

#[test]
fn a_boosted_job_tells_where_its_time_went() {
    let client = Client::new();
    client.run("seq 300000 | awk '{ print ($1 % 3 ? \"hot,key\" : $1 % 10) \"\\t1\" }' >in").succeeds();
    client.shell.write("side/busy.awk", "{ for (i = 0; i < 30; i++) x += sqrt(i); print }");
    let ran = client.run("partcomb boost mapred streaming -input in -output out -file side/busy.awk -mapper 'awk -f busy.awk' -combiner cat -reducer 'wc -l'");
    ran.says(0, &["for 300,000 records, 11 keys; the hottest key is \"hot,key\", with 200,000 records\n"]);
    assert!(counter(&ran, "Mapper CPU ms") > counter(&ran, "Combiner CPU ms") + counter(&ran, "Reducer CPU ms"));
    assert!(counter(&ran, "Own CPU ms") > 0);
    assert_eq!(ran.stderr.matches("Map output records=").count(), 1);
}
