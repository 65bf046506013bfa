//! Results do not depend on how often Hadoop runs the combiner, or on whose combiner it is.

use bstr::{BString, ByteSlice};
use partcomb::Scheme;

use crate::client::{Client, counter};
use crate::data;

/// The smallest sort buffer. A map that fills it three times runs the combiner again as it merges.
const SPILL_OFTEN: &str = "-D mapreduce.task.io.sort.mb=1";

#[test]
fn as_combiner_and_reducer_the_totals_are_right_and_where_partition_predicts() {
    let records = data::records(&data::words(500), 10);
    let client = Client::with_input(&data::lines(&records));
    let job =
        client.streaming("-numReduceTasks 5 -mapper cat -combiner './partcomb combine' -reducer './partcomb reduce'");
    assert_eq!(counter(&job, "combine records in"), records.len());
    assert_eq!(counter(&job, "reduce records out"), 500);

    let tagged = client.run("partcomb partition -n 5 in/*").succeeds().to_string();
    let predicted = |key: &str| {
        let mut tags = tagged.lines().map(|line| line.split('\t').collect::<Vec<_>>());
        tags.find(|fields| fields[1] == key).unwrap()[0].parse().unwrap()
    };
    assert_eq!(client.parts(), data::sums(&records, 5, predicted));
}

#[test]
fn sum_count_and_mean_are_the_same_however_often_the_combiner_runs() {
    let records = data::records(&data::words(200), 1200);
    let expected = data::reduced(&records, 3, data::placed_by(Scheme::Text, 3), |values| {
        let (sum, count) = (values.iter().sum::<i64>(), values.len());
        format!("{sum}\t{count}\t{}", sum as f64 / count as f64)
    });
    let run = |options: &str| {
        let client = Client::with_input(&data::lines(&records));
        let job = client.job(&format!("-n 3 -m cat --op sum,count,mean {options}"));
        job.succeeds();
        assert_eq!(client.parts(), expected, "{options}");
        job
    };

    assert_eq!(counter(&run("--combiner none"), "Reduce input records"), records.len());
    assert!(counter(&run("--combiner in-mapper"), "Reduce input records") <= 2 * 200);

    let client = Client::with_input(&data::lines(&records));
    let stages = "-combiner './partcomb combine --op sum,count,mean' -reducer './partcomb reduce --op sum,count,mean'";
    let job = client.streaming(&format!("{SPILL_OFTEN} -numReduceTasks 3 -mapper cat {stages}"));
    assert_eq!(client.parts(), expected);
    assert_eq!(counter(&job, "Map output records"), records.len());
    // What the combiner read beyond the map's output was its own, from the spills.
    let read_again = counter(&job, "Combine input records") - records.len();
    assert!(read_again > 2 * 2 * 200, "both maps must merge more than two spills of 200 keys: {read_again}");
    assert_eq!(counter(&job, "Combine output records"), read_again + counter(&job, "Reduce input records"));
}

#[test]
fn a_combiner_in_the_reduce_task_changes_nothing() {
    let records = data::records(&data::words(400), 10);
    let client = Client::new();
    for (index, share) in records.chunks(records.len() / 8).enumerate() {
        client.shell.write(&format!("in/{index}"), data::lines(share));
    }
    // Short of memory, a reducer combines as it merges the maps' outputs to disk.
    let short = "-D mapreduce.reduce.memory.totalbytes=40000 -D mapreduce.reduce.shuffle.merge.percent=0.3";
    let job = client.streaming(&format!("{short} {}", crate::routing::routed(2, "-p length", "count")));
    assert!(counter(&job, "Combine input records") > records.len());
    assert_eq!(client.parts(), data::reduced(&records, 2, data::by_length(2), |values| values.len().to_string()));
}

#[test]
fn our_aggregate_stages_mix_with_hadoops() {
    const OUR_COMBINER: &str = "'./partcomb combine --op aggregate'";
    const OUR_REDUCER: &str = "'./partcomb reduce --op aggregate'";
    const COMBINER: &str = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorCombiner";
    const REDUCER: &str = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorReducer";
    let all_types = |(key, value): &data::Record| {
        // Quarters add exactly in any order, which Hadoop does not keep.
        let (quarters, item) = (*value as f64 / 4.0, value % 7);
        format!(
            "LongValueSum:{key}\t{value}\nLongValueMax:{key}\t{value}\nLongValueMin:{key}\t{value}\n\
             DoubleValueSum:{key}\t{quarters}\nStringValueMax:{key}\t{value}\nStringValueMin:{key}\t{value}\n\
             UniqValueCount:{key}\t{item}\nValueHistogram:{key}\t{item}\n"
        )
    };
    let input: String = data::records(&data::words(50), 500).iter().map(all_types).collect();
    let run = |stages: &str| -> Vec<BString> {
        let client = Client::with_input(&input);
        let job = client.streaming(&format!("{SPILL_OFTEN} -numReduceTasks 3 -mapper cat {stages}"));
        assert!(counter(&job, "Combine input records") > input.lines().count(), "{stages}");
        client.parts()
    };

    let expected = run("-reducer aggregate");
    assert_eq!(expected.iter().flat_map(|part| part.lines()).count(), 8 * 50);
    assert_eq!(run(&format!("-combiner {OUR_COMBINER} -reducer {REDUCER}")), expected);
    assert_eq!(run(&format!("-combiner {COMBINER} -reducer {OUR_REDUCER}")), expected);
}

#[test]
fn skipped_records_are_counted() {
    let client = Client::with_input("a\t1\na\tn/a\na\t2\nb\t?\n");
    assert_eq!(counter(&client.job("--op sum --skip-invalid"), "combine records skipped"), 2);
    assert_eq!(client.parts(), ["a\t3\n"]);
}
