//! Typed, composite and null keys against each engine's own classes, in the library and the executable.

use bstr::ByteSlice;
use fastrand::Rng;
use partcomb::{ErrorKind, ScalaVersion, Scheme};

use crate::cells::{self, Cell, Times};
use crate::common::Shell;
use crate::exchange::Exchange;
use crate::keys::pick;
use crate::oracle::{self, Case, Question};
use crate::set_up::SetUp;

struct Engine {
    name: &'static str,
    scheme: Scheme,
    types: &'static str,
    most_columns: usize,
}

const SQL: &str = "string varchar boolean tinyint smallint int bigint float double decimal date timestamp";
const JVM: &str = "string varchar boolean tinyint smallint int bigint float double uuid";
const SERIALIZED: &str = "varchar boolean smallint int bigint float double uuid";
const BUCKETED: &str = "string varchar tinyint smallint int bigint decimal date timestamp uuid";

const ENGINES: [Engine; 7] = [
    Engine { name: "spark-sql", scheme: Scheme::SparkSql, types: SQL, most_columns: 4 },
    Engine { name: "spark-rdd", scheme: Scheme::SparkRdd, types: JVM, most_columns: 4 },
    Engine { name: "hive-v1", scheme: Scheme::HiveV1, types: SQL, most_columns: 4 },
    Engine { name: "hive-v2", scheme: Scheme::HiveV2, types: SQL, most_columns: 4 },
    Engine { name: "kafka", scheme: Scheme::Kafka, types: SERIALIZED, most_columns: 1 },
    Engine { name: "iceberg", scheme: Scheme::Iceberg, types: BUCKETED, most_columns: 1 },
    Engine { name: "flink", scheme: Scheme::Flink { max_parallelism: None }, types: JVM, most_columns: 4 },
];

/// Rows of one set of types.
struct Table {
    types: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

fn line(row: &[Cell]) -> Vec<u8> {
    bstr::join("\t", row.iter().map(|cell| &cell.text))
}

impl Engine {
    /// The first tables have each type alone.
    fn table(&self, rng: &mut Rng, index: usize, rows: usize) -> (Table, Question) {
        let names: Vec<_> = self.types.split(' ').collect();
        let width = if index < names.len() { 1 } else { rng.usize(1..=self.most_columns) };
        let mut types: Vec<_> =
            (0..width).map(|_| names.get(index).copied().unwrap_or_else(|| pick(rng, &names)).to_owned()).collect();
        for kind in types.iter_mut().filter(|kind| *kind == "decimal") {
            let precision = pick(rng, &[1, 5, 9, 10, 18, 19, 25, 38]);
            *kind = format!("decimal({precision},{})", rng.u8(..=precision));
        }
        let times = match self.name {
            "hive-v1" => Times::At(cells::offset(rng)),
            "hive-v2" => Times::Local,
            _ => Times::Zoned,
        };
        // Batches without a null take a faster path.
        let has_nulls = rng.bool();
        let mut row = || types.iter().map(|kind| cells::cell(rng, kind, times)).collect::<Vec<_>>();
        let is_wanted = |row: &Vec<Cell>| has_nulls || row.iter().all(|cell| cell.text != cells::NULL.as_bytes());
        let rows: Vec<_> = std::iter::repeat_with(&mut row).filter(is_wanted).take(rows).collect();

        let (mut set_up, mut keys) =
            (self.set_up(rng).with_types(&types), Vec::from_iter(rows.iter().map(|r| line(r))));
        // Hive's own text has no offset: it goes by the zone of its JVM.
        if let Times::At(offset) = times {
            let offset = cells::offset_text(offset);
            keys.iter_mut().for_each(|key| *key = key.replace(&offset, ""));
            set_up = set_up.oracle_option("zone", format!("GMT{offset}"));
        }
        (Table { types, rows }, Question { set_up, keys })
    }

    fn set_up(&self, rng: &mut Rng) -> SetUp {
        let (is_flink, is_small) = (self.name == "flink", rng.bool());
        let partitions = match (is_flink, is_small) {
            (true, true) => pick(rng, &[2, 10, 85, 86, 171, 172]),
            (true, false) => (rng.u32(..=32_768) >> rng.u8(..8)).max(2),
            (false, true) => rng.u32(2..=200),
            (false, false) => i32::MAX as u32 - rng.u32(..1000),
        };
        if is_flink && rng.bool() {
            return SetUp::flink(rng.u32(partitions..=32_768), partitions);
        }
        if self.name == "spark-rdd" {
            return SetUp::spark_rdd(pick(rng, &[ScalaVersion::V2_12, ScalaVersion::V2_13]), partitions);
        }
        SetUp::new(self.name, self.scheme.clone(), partitions)
    }
}

/// All the engines in one JVM.
fn cases(tables: impl Fn(&Engine) -> usize, rows: usize) -> Vec<(Table, Case)> {
    let mut rng = Rng::with_seed(15);
    let each = ENGINES.iter().flat_map(|engine| (0..tables(engine)).map(move |index| (engine, index)));
    let (tables, questions): (Vec<_>, Vec<_>) = each.map(|(engine, index)| engine.table(&mut rng, index, rows)).unzip();
    tables.into_iter().zip(oracle::partition(questions)).collect()
}

/// The rows that have a partition; then a null key that has none, if there is one.
fn exchange((table, case): &(Table, Case)) -> Exchange {
    let rows = || table.rows.iter().zip(&case.answers).map(|(row, (_, answer))| (row, answer.as_ref().ok()));
    let (placed, unplaced) = (rows().filter(|row| row.1.is_some()), rows().find(|row| row.1.is_none()));
    Exchange {
        command: case.set_up.command() + " | cut -f1",
        input: bstr::concat(placed.clone().chain(unplaced).map(|(row, _)| [line(row), b"\tv\n".into()].concat())),
        output: placed.map(|(_, partition)| format!("{}\n", partition.unwrap())).collect::<String>().into(),
        failure: unplaced.map(|_| (3, "null".to_owned())),
    }
}

/// Each type alone, and some together, for the committed sample.
pub fn sample() -> Vec<Exchange> {
    let tables = |engine: &Engine| engine.types.split(' ').count() + engine.most_columns;
    cases(tables, 6).iter().map(exchange).collect()
}

#[test]
fn every_engine_places_typed_keys_as_its_own_classes_do() {
    let (cases, shell) = (cases(|_| 110, 1000), Shell::new());
    for both @ (table, case) in &cases {
        let (partitioner, command) = (case.set_up.library.as_ref().unwrap().as_ref().unwrap(), case.set_up.command());
        assert_eq!(case.refusal, None, "{command}");
        for (row, (_, answer)) in table.rows.iter().zip(&case.answers) {
            let key: Vec<_> = row.iter().zip(&table.types).map(|(cell, kind)| cell.value(kind)).collect();
            let ours = partitioner.partition_typed(&key).map_err(|error| error.kind());
            let theirs = answer.clone().map_err(|exception| {
                assert_eq!(
                    (&*exception, line(row).as_bstr()),
                    ("NullPointerException", cells::NULL.into()),
                    "{command}"
                );
                ErrorKind::Data
            });
            assert_eq!(ours, theirs, "{command}: {:?}", line(row).as_bstr());
        }
        exchange(both).check(&shell);
    }
    for Engine { name, .. } in ENGINES {
        let answers = cases.iter().filter(|(_, case)| case.set_up.name == name).flat_map(|(_, case)| &case.answers);
        let placed = answers.filter(|(_, answer)| answer.is_ok()).count();
        println!("{name}: {placed} typed keys placed");
        assert!(placed >= 100_000, "too few keys were placed");
    }
}
