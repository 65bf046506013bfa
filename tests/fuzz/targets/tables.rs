//! CSV, chosen columns, and cells of every type.
#![no_main]

mod command;

use command::{pick, run};

const TYPES: [&str; 10] =
    ["string", "boolean", "tinyint", "bigint", "float", "double", "decimal(38,9)", "date", "timestamp", "uuid"];
const ENGINES: [&str; 6] = ["spark-sql", "hive-v1", "hive-v2", "iceberg", "kafka", "flink"];
const OPTIONS: [&str; 5] = ["--raw", "--header", "--null=", "--skip-lines=1", "--separator=;"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, engine, option, ref table @ ..] = *input else { return };
    let by = format!("--by=1:{}", pick(&TYPES, kind));
    let _ = run(&["partition", "-n7", "--csv", "-p", pick(&ENGINES, engine), &by, pick(&OPTIONS, option)], table);

    // Keys that were quoted on the way out are read back as the same keys.
    if let Ok(direct) = run(&["reduce", "--raw", "--csv", "--by=2,1", "--op=count"], table) {
        let partials = run(&["combine", "--raw", "--csv", "--by=2,1", "--op=count"], table).unwrap();
        assert_eq!(run(&["reduce", "--raw", "--csv", "--key-fields=2", "--op=count"], &partials), Ok(direct));
    }
});
