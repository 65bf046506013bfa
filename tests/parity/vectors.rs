//! The vectors in the manual are what the real engines give.

use partcomb::ScalaVersion;

use crate::documented::{self, PARTITIONS, Vector};
use crate::oracle::{self, Question};
use crate::set_up::SetUp;

fn question(vector: &Vector) -> Question {
    let mut set_up = match vector.partitioner {
        "spark-rdd --scala 2.12" => SetUp::spark_rdd(ScalaVersion::V2_12, PARTITIONS),
        "spark-rdd --scala 2.13" | "spark-rdd" => SetUp::spark_rdd(ScalaVersion::V2_13, PARTITIONS),
        name => SetUp::new(name, name.parse().unwrap(), PARTITIONS),
    };
    if vector.types != ["string"] || matches!(set_up.name, "iceberg" | "flink") {
        set_up = set_up.with_types(&vector.types);
    }
    let mut key = vector.key.as_str();
    // Hive's own text has no offset: it goes by the zone of its JVM.
    if let ("hive-v1", Some(local_time)) = (set_up.name, key.strip_suffix("+00:00")) {
        key = local_time;
        set_up = set_up.oracle_option("zone", "GMT+00:00");
    }
    Question { set_up, keys: vec![key.into()] }
}

#[test]
fn the_engines_give_the_documented_partitions() {
    let (native, java): (Vec<_>, Vec<_>) =
        documented::vectors().into_iter().partition(|vector| question(vector).set_up.is_librdkafkas());
    for vectors in [native, java] {
        for (vector, case) in vectors.iter().zip(oracle::partition(vectors.iter().map(question).collect())) {
            assert_eq!(case.refusal, None, "{vector:?}");
            assert_eq!(case.answers[0].1, Ok(vector.partition), "{vector:?}");
        }
    }
}
