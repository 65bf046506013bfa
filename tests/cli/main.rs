//! The executable, run from a shell. None of this needs Java.

#[path = "../common/mod.rs"]
mod common;

mod binary_files;
mod binary_records;
mod blanks;
mod boost;
mod boost_account;
mod boost_compare;
mod cleanup;
mod codecs;
mod combine;
mod csv;
mod detect;
mod diff;
mod explain;
mod fake_hadoop;
mod faults;
mod folders;
mod framed;
mod gnu_sort;
mod help;
mod hook;
mod in_task;
mod job;
mod law;
mod limits;
mod local;
mod local_check;
mod local_failure;
mod local_home;
mod local_report;
mod local_retries;
mod local_tasks;
mod manual;
#[cfg(feature = "parquet")]
mod parquet;
mod partition;
mod plan;
mod reading;
mod record_jobs;
mod reference;
mod sample;
mod saved_files;
mod skew;
mod sort;
mod split;
mod stand_ins;
mod statistics;
mod strict;
mod tables;
mod typed_keys;
mod vectors;
mod verify;

/// Lines of a key and a 1, whose keys fall off in frequency as Zipf's law has it.
fn zipf_records(records: usize, keys: u32) -> String {
    let mut rng = fastrand::Rng::with_seed(20);
    (0..records).map(|_| format!("key{}\t1\n", f64::from(keys).powf(rng.f64()) as u32)).collect()
}

#[track_caller]
fn assert_fits_a_terminal(report: &[u8]) {
    for line in str::from_utf8(report).unwrap().lines() {
        assert!(line.chars().count() <= 80 && !line.contains(char::is_control), "{line:?}");
    }
}
