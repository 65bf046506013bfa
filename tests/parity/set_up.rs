//! One partitioner with its options, in the three forms that the oracle, the library and the executable take.

use partcomb::{Partitioner, ScalaVersion, Scheme, SplitPoints};

use crate::exchange::escape;

pub struct SetUp {
    pub name: &'static str,
    pub partitions: u32,
    pub oracle_options: Vec<(&'static str, Vec<u8>)>,
    /// None where only a job's settings can say it.
    pub library: Option<partcomb::Result<Partitioner>>,
    flags: String,
    job_settings: String,
}

impl SetUp {
    pub fn new(name: &'static str, scheme: Scheme, partitions: u32) -> Self {
        let library = Some(Partitioner::new(scheme, partitions));
        let (oracle_options, flags, job_settings) = Default::default();
        Self { name, partitions, oracle_options, library, flags, job_settings }
    }

    pub fn binary(left_offset: i32, right_offset: i32, partitions: u32) -> Self {
        Self::new("binary", Scheme::Binary { left_offset, right_offset }, partitions)
            .oracle_option("left", left_offset.to_string())
            .oracle_option("right", right_offset.to_string())
            .flags(&format!("--left-offset {left_offset} --right-offset {right_offset}"))
    }

    pub fn key_specs(specs: &[String], separator: &str, partitions: u32) -> Self {
        let options: Vec<_> = specs.iter().map(|spec| format!("-k{spec}")).collect();
        let flags = specs.iter().map(|spec| format!("--key={} ", bash_word(spec))).collect::<String>();
        Self::key_field(&options.join(" "), separator, partitions)
            .flags(&format!("{flags}--key-field-separator {}", bash_word(separator)))
    }

    /// A job's options may hold words that `-k` cannot.
    pub fn key_options_of_job(options: &str, separator: &str, partitions: u32) -> Self {
        Self::key_field(options, separator, partitions)
            .job_setting("mapreduce_partition_keypartitioner_options", options)
            .job_setting("mapreduce_map_output_key_field_separator", separator)
    }

    /// The job's `num.key.fields.for.partition`, which overrides its options.
    pub fn with_field_count(self, fields: i32) -> Self {
        Self { library: None, ..self }
            .oracle_option("fields", fields.to_string())
            .job_setting("num_key_fields_for_partition", &fields.to_string())
    }

    fn key_field(options: &str, separator: &str, partitions: u32) -> Self {
        let scheme = Scheme::KeyField { options: options.to_owned(), separator: separator.into() };
        Self::new("key-field", scheme, partitions)
            .oracle_option("options", options)
            .oracle_option("separator", separator)
    }

    /// The points must fit in a text file: not empty, and without line ends.
    pub fn range(points: &[Vec<u8>], partitions: u32) -> Self {
        let mut pushed = SplitPoints::default();
        let in_order = points.iter().try_for_each(|point| pushed.push(point));
        let mut set_up = Self::new("range", Scheme::Range(pushed), partitions);
        set_up.library = set_up.library.map(|partitioner| in_order.and(partitioner));
        set_up.oracle_options = points.iter().map(|point| ("split", point.clone())).collect();
        // The empty first line keeps the first point from being taken for a byte-order mark.
        set_up.flags(&format!(r"--split-points <(printf %b '\n{}\n')", escape(&points.join(&b'\n'))))
    }

    /// The job's `mapreduce.totalorderpartitioner.naturalorder=false`.
    pub fn without_trie(self) -> Self {
        Self { library: None, ..self }
            .oracle_option("natural", "false")
            .job_setting("mapreduce_totalorderpartitioner_naturalorder", "false")
    }

    pub fn flink(max_parallelism: u32, partitions: u32) -> Self {
        Self::new("flink", Scheme::Flink { max_parallelism: Some(max_parallelism) }, partitions)
            .oracle_option("groups", max_parallelism.to_string())
            .flags(&format!("--max-parallelism {max_parallelism}"))
    }

    pub fn spark_rdd(version: ScalaVersion, partitions: u32) -> Self {
        let name = if version == ScalaVersion::V2_12 { "2.12" } else { "2.13" };
        Self::new("spark-rdd", Scheme::SparkRddOn(version), partitions)
            .oracle_option("scala", name)
            .flags(&format!("--scala {name}"))
    }

    /// Whether librdkafka is the oracle, and not Java. Its `fnv1a` is Sarama's default.
    pub fn is_librdkafkas(&self) -> bool {
        matches!(self.name, "librdkafka" | "sarama")
    }

    /// The key is the first columns, of these types.
    pub fn with_types(mut self, types: &[String]) -> Self {
        self.oracle_options.extend(types.iter().map(|kind| ("type", kind.clone().into())));
        let columns: Vec<_> = types.iter().zip(1..).map(|(kind, number)| format!("{number}:{kind}")).collect();
        self.flags(&format!(r"--by '{}' --null '\N'", columns.join(",")))
    }

    pub fn command(&self) -> String {
        let Self { name, partitions, flags, job_settings, .. } = self;
        match job_settings.as_str() {
            "" => format!("partcomb partition --raw -n {partitions} -p {name}{flags}"),
            _ => format!("mapreduce_job_reduces={partitions} {job_settings}partcomb partition -p {name}{flags}"),
        }
    }

    pub fn oracle_option(mut self, name: &'static str, value: impl Into<Vec<u8>>) -> Self {
        self.oracle_options.push((name, value.into()));
        self
    }

    fn flags(self, flags: &str) -> Self {
        Self { flags: format!("{} {flags}", self.flags), ..self }
    }

    fn job_setting(mut self, variable: &str, value: &str) -> Self {
        self.job_settings += &format!("{variable}={} ", bash_word(value));
        self
    }
}

fn bash_word(text: &str) -> String {
    format!("$'{}'", escape(text.as_bytes()))
}
