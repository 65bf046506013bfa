//! Extreme values and keys give the right answer, whatever the threads. The benchmark has their time and memory.

use crate::common::{Shell, pipe};

#[test]
fn a_long_value_survives_its_escapes() {
    let script = "partcomb combine --op count-distinct | partcomb reduce --op count-distinct";
    pipe(script, format!("k\t{}\n", ".".repeat(23_000_000))).prints("k\t1\n");
}

#[test]
fn huge_numbers_add_up_alike_on_any_number_of_threads() {
    let shell = Shell::new();
    shell.write("data", ("b\t1\n".repeat(1999) + "a\t9e9999\n").repeat(400));
    let expected = format!("a\t3600{}\nb\t799600\n", "0".repeat(9999));
    for stages in ["reduce data", "combine --group all data", "combine data | partcomb reduce"] {
        for threads in [1, 2, 48] {
            let stages = stages.replacen(' ', &format!(" --threads {threads} "), 1);
            assert!(shell.run(&format!("partcomb {stages}")).succeeds() == expected, "{stages}");
        }
    }
    assert!(shell.run("partcomb combine --group all data | partcomb reduce").succeeds() == expected);
}

/// Rows after the tiny number must not work on its 9,999 digits, or this would take minutes.
#[test]
fn one_tiny_number_does_not_widen_the_rest() {
    let (input, tiny) = (format!("k\t1e-9999\n{}", "k\t1\n".repeat(1_000_000)), format!("{}1", "0".repeat(9998)));
    pipe("partcomb reduce --op sum,min,max", input).prints(format!("k\t1000000.{tiny}\t0.{tiny}\t1\n"));
}

#[test]
fn many_huge_numbers_fit_a_small_memory() {
    let script = "seq 3000 | sed 's/$/\\t1e9999/' | partcomb reduce --memory 1M | cut -f2 | uniq -c | sed 's/^ *//'";
    pipe(script, "").prints(format!("3000 1{}\n", "0".repeat(9999)));
}

#[test]
fn results_far_longer_than_their_states_come_out_in_order() {
    let shell = Shell::new();
    shell.run("seq 1000 2999 | sed 's/$/\\t1e999/' > data").succeeds();
    let expected: String = (1000..3000).map(|key| format!("{key}\t1{}\n", "0".repeat(999))).collect();
    for op in ["sum", "median"] {
        assert!(shell.run(&format!("partcomb reduce --op {op} --memory 1M data")).succeeds() == expected, "{op}");
    }
}

#[test]
fn the_longest_number_reads_back_from_any_partial() {
    let line = format!("k\t1{}\n", "0".repeat(10_099));
    for op in ["sum", "max", "median", "top1"] {
        pipe(&format!("partcomb combine --op {op} | partcomb reduce --op {op}"), &line).prints(&line);
    }
}

#[test]
fn a_long_key_is_not_spilled_again_with_each_value() {
    let (shell, values) = (Shell::new(), (0..40_000).map(|value| format!("~{value}")).collect::<String>());
    shell.write("data", format!("{}\t~partcomb1~count-distinct{values}\n", "k".repeat(40_000)));
    shell.run("ulimit -f 1000; partcomb reduce --op count-distinct --memory 1M data | cut -f2").prints("40000\n");
}

#[test]
fn a_combiner_cuts_a_giant_group_only_between_records() {
    let shell = Shell::new();
    shell.run("seq 1000001 1700000 | sed 's/^/k\\t/' > data").succeeds();
    for ops in ["concat", "median,last,count,min"] {
        let script = format!(
            "mapreduce_task_ismap=true mapreduce_job_reduces=1 stream_map_streamprocessor=cat \\
                 stream_combine_streamprocessor='partcomb+combine+--group+all+--op+{ops}+--memory+16M' \\
                 partcomb combine --group all --op {ops} --memory 16M < data > partials 2> counters
             partcomb reduce --op {ops} partials | cmp - <(partcomb reduce --op {ops} data) && sed -n '2s/.*/cut/p' partials"
        );
        shell.run(&script).prints("cut\n");
    }
}

#[test]
fn no_operation_depends_on_threads_or_memory() {
    let (shell, mut rng) = (Shell::new(), fastrand::Rng::with_seed(22));
    let line = |_| format!("k{}\t{}\n", 200_000f64.powf(rng.f64()) as u32, rng.i32(-999..9999));
    shell.write("data", (0..300_000).map(line).collect::<String>());
    for ops in ["sum,count,min,stddev", "first,last", "concat", "median,top2,count-distinct"] {
        let run = |resources| shell.run(&format!("partcomb reduce --op {ops} {resources} data")).succeeds();
        let expected = run("--threads 1");
        for resources in ["--threads 2", "--threads 64 --memory 2G", "--threads 3 --memory 24M", "--memory 2M"] {
            assert!(run(resources) == expected, "{ops} {resources}");
        }
    }
}
