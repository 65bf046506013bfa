//! A job's settings, which Streaming hands to each command as environment variables.

use std::os::unix::ffi::OsStringExt;
use std::str::FromStr;
use std::time::Duration;

use bstr::ByteSlice;

use super::property::*;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::java::unicode;
use crate::record::KeyRule;

const IS_MAP: &str = "mapreduce.task.ismap";
const MAPPER: &str = "stream.map.streamprocessor";
const COMBINER: &str = "stream.combine.streamprocessor";
const REDUCER: &str = "stream.reduce.streamprocessor";

/// Proof that this process runs inside a task.
#[derive(Clone, Copy)]
pub(crate) struct Task(());

impl Task {
    pub fn from_environment() -> Option<Self> {
        let always_set = ["mapreduce.task.id", IS_MAP, "mapreduce.task.partition", REDUCES];
        always_set.iter().any(|name| Self(()).get(name).is_some()).then_some(Self(()))
    }

    /// An empty value leaves a property unset.
    pub fn get(self, property: &str) -> Option<Vec<u8>> {
        std::env::var_os(property.replace('.', "_")).map(OsStringExt::into_vec).filter(|value| !value.is_empty())
    }

    pub fn number<T: FromStr>(self, property: &str) -> Result<Option<T>> {
        let parse = |value: Vec<u8>| {
            let number = value.trim_ascii().to_str().ok().and_then(|digits| digits.parse().ok());
            number.ok_or_else(|| {
                Error::usage(format!("the job's {property} is {}; set it to a whole number in range", quote(&value)))
            })
        };
        self.get(property).map(parse).transpose()
    }

    pub fn is_false(self, property: &str) -> bool {
        self.get(property).is_some_and(|value| value.trim_ascii().eq_ignore_ascii_case(b"false"))
    }

    /// True also for a combiner that a reduce task runs.
    pub fn is_reduce(self) -> bool {
        self.is_false(IS_MAP)
    }

    /// Zero in a map-only job.
    pub fn reducers(self) -> Result<u32> {
        Ok(self.number(REDUCES)?.unwrap_or(1))
    }

    pub fn vcores(self) -> Result<usize> {
        let property = if self.is_reduce() { "mapreduce.reduce.cpu.vcores" } else { "mapreduce.map.cpu.vcores" };
        Ok(self.number(property)?.unwrap_or(1))
    }

    /// How often to show a sign of life: well within the job's timeout.
    pub fn status_interval(self) -> Duration {
        let timeout = self.number("mapreduce.task.timeout").ok().flatten().filter(|&millis| millis > 0);
        Duration::from_millis(timeout.map_or(10_000, |millis: u64| (millis / 10).min(10_000)))
    }

    /// Refuses a job whose streams are not lines.
    pub fn check_text_streams(self) -> Result<()> {
        let streams = ["stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output"];
        // A map task may be running the combiner, which uses the reducer's streams.
        for stream in &streams[if self.is_reduce() { 2 } else { 0 }..] {
            let format = self.get(stream).unwrap_or_default().to_ascii_lowercase();
            if format == b"rawbytes" || format == b"typedbytes" {
                let format = format.as_bstr();
                return Err(Error::usage(format!(
                    "the job's {stream} is {format}, but partcomb reads and writes lines of text; drop -io {format}"
                )));
            }
        }
        Ok(())
    }

    fn separator(self, property: &str) -> Vec<u8> {
        self.get(property).unwrap_or_else(|| b"\t".to_vec())
    }

    fn key_fields(self, property: &str) -> Result<usize> {
        Ok(self.number::<i32>(property)?.unwrap_or(1).max(1) as usize)
    }

    /// The rule for the lines that this task's commands read. A flag beats the job's setting.
    pub fn key_rule(self, separator: Option<&[u8]>, key_fields: Option<usize>) -> Result<KeyRule> {
        let in_key = self.separator(MAP_OUTPUT_SEPARATOR);
        let after_key = if self.is_reduce() { self.separator(REDUCE_INPUT_SEPARATOR) } else { in_key.clone() };
        let separator = separator.unwrap_or(&after_key);
        // The fields of a key keep the mapper's separator, so to another one the key is one field.
        let fields = if self.is_reduce() && separator != in_key { 1 } else { self.key_fields(MAP_KEY_FIELDS)? };
        KeyRule::new(separator, key_fields.unwrap_or(fields))
    }

    /// What Hadoop looks for after the key in a reducer's output.
    pub fn reduce_output_separator(self) -> Vec<u8> {
        self.separator(REDUCE_OUTPUT_SEPARATOR)
    }

    /// No variable gives the role, but a job may be known to have no combiner at all.
    pub fn may_have_combiner(self) -> Result<bool> {
        Ok(self.reducers()? > 0 && (self.get(COMBINER).is_some() || self.get(MAPPER).is_none()))
    }

    /// Whether the job's `-combiner` holds these arguments.
    pub fn combiner_has(self, arguments: &[u8]) -> bool {
        self.get(COMBINER).is_some_and(|encoded| decoded_letters(&encoded).contains_str(letters(arguments)))
    }

    /// Whether Hadoop's sorted records go straight to this command, with no pipe or script between.
    pub fn feeds_sorted_records_to(self, command: &[u8]) -> bool {
        let is_all_of = |encoded: Vec<u8>| {
            let has_plumbing = ["%7C", "%3C"].iter().any(|pipe_or_file| encoded.contains_str(pipe_or_file));
            !has_plumbing && decoded_letters(&encoded).ends_with(&letters(command))
        };
        self.is_reduce() && (self.get(REDUCER).is_none_or(is_all_of) || self.get(COMBINER).is_some_and(is_all_of))
    }

    /// A map task runs mappers and combiners alike, so they must agree on the separator.
    pub fn check_one_separator(self) -> Result<()> {
        let properties = [MAP_OUTPUT_SEPARATOR, REDUCE_INPUT_SEPARATOR, REDUCE_OUTPUT_SEPARATOR];
        let [mapper, others @ ..] = properties.map(|property| self.separator(property));
        if self.is_reduce() || others.iter().all(|other| *other == mapper) {
            return Ok(());
        }
        let settings = properties.map(|property| format!("{property} is {}", quote(&self.separator(property))));
        Err(Error::usage(format!(
            "the separator depends on whether this is the mapper or the combiner, which Hadoop does not say: {}; \
             set all three alike, or pass --separator",
            settings.join(", ")
        )))
    }

    /// Hadoop cuts a combiner's keys by the reduce side's count, and never sorts them again.
    pub fn check_combiner_keeps_keys(self) -> Result<()> {
        let (map, reduce) = (self.key_fields(MAP_KEY_FIELDS)?, self.key_fields(REDUCE_KEY_FIELDS)?);
        let needed = if self.separator(MAP_OUTPUT_SEPARATOR) == self.reduce_output_separator() { map } else { 1 };
        if reduce == needed {
            return Ok(());
        }
        Err(Error::usage(format!(
            "{MAP_KEY_FIELDS} is {map} and {REDUCE_KEY_FIELDS} is {reduce}, so Hadoop would change the keys that a \
             combiner prints and split their groups; add -D {REDUCE_KEY_FIELDS}={needed}"
        )))
    }

    pub fn partitioner_class(self) -> String {
        self.get(PARTITIONER)
            .map_or_else(|| HASH_CLASS.to_owned(), |class| unicode::decode(class.trim_ascii()).into_owned())
    }

    /// The options of `KeyFieldBasedPartitioner`. A number of fields overrides them.
    pub fn key_specs(self) -> Result<String> {
        Ok(match self.number::<i32>(KEY_SPEC_FIELDS)? {
            Some(..1) => String::new(),
            Some(fields) => format!("-k1,{fields}"),
            None => unicode::decode(&self.get(KEY_SPECS).unwrap_or_default()).into_owned(),
        })
    }

    /// The flags that the job lacks to honour routing tokens.
    pub fn missing_router_flags(self) -> Result<Vec<String>> {
        let mut missing = Vec::new();
        for (property, wanted) in ROUTER {
            let found = match property {
                KEY_SPECS => self.key_specs()?.replace([' ', 'n', 'r'], "").into_bytes(),
                _ => self.separator(property),
            };
            if found != wanted.as_bytes() {
                let overridden = property == KEY_SPECS && self.get(KEY_SPEC_FIELDS).is_some();
                missing.push(if overridden {
                    format!("-D {KEY_SPEC_FIELDS}=1")
                } else {
                    format!("-D {property}={wanted}")
                });
            }
        }
        if self.partitioner_class() != KEY_FIELD_CLASS {
            missing.push(format!("-partitioner {KEY_FIELD_CLASS}"));
        }
        Ok(missing)
    }

    /// Refuses to print tokens that would not bring records to their reducers.
    pub fn check_routing(self, partitions: u32) -> Result<()> {
        if self.is_reduce() {
            return Err(Error::usage("nothing partitions a reducer's output; use --route in the mapper"));
        }
        let mut missing = if partitions > 1 { self.missing_router_flags()? } else { Vec::new() };
        let reducers = self.reducers()?;
        if reducers != partitions {
            missing.push(format!("-numReduceTasks {partitions} (it has {reducers})"));
        }
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::usage(format!(
            "the job would not honour routing tokens; it needs {}, as partcomb job prints",
            missing.join(" ")
        )))
    }
}

/// What is left of a command whatever quoted it.
fn letters(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(u8::is_ascii_alphanumeric).collect()
}

/// The job's commands are URL-encoded, and no letter or digit ever is.
fn decoded_letters(encoded: &[u8]) -> Vec<u8> {
    let mut pieces = encoded.split_str("%");
    let first = pieces.next();
    first.into_iter().chain(pieces.filter_map(|piece| piece.get(2..))).flat_map(letters).collect()
}
