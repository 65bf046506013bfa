//! The settings and Streaming options that a user adds to a job, held against what the job relies on.

use super::command::{StreamingCommand, setting};
use crate::error::cause::JobFault;
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::job::property::*;
use crate::job::settings::{Framing, Order, Settings};
use crate::launch::submission::Submission;
use crate::record::Key;
use crate::sort::SortKeys;
use crate::task::record_job::RecordJob;
use crate::task::steps;

/// The settings that say how Hadoop's shuffle is to cut, place and order records. The combiner's come last.
const SHAPING: [&str; 18] = [
    MAP_OUTPUT,
    REDUCE_INPUT,
    MAP_OUTPUT_SEPARATOR,
    REDUCE_INPUT_SEPARATOR,
    MAP_KEY_FIELDS,
    PARTITIONER,
    KEY_SPECS,
    KEY_SPEC_FIELDS,
    KEY_SPEC_SEPARATOR,
    LEFT_OFFSET,
    RIGHT_OFFSET,
    SPLIT_POINTS,
    NATURAL_ORDER,
    COMPARATOR,
    COMPARATOR_OPTIONS,
    UNIQUE_LIMIT,
    COMBINER,
    COMBINER_CLASS,
];

pub(crate) struct Additions(Arguments);

impl Additions {
    /// Each property is `NAME=VALUE`.
    pub fn new(properties: &[String], options: &[String]) -> Result<Self> {
        let mut arguments = Arguments::default();
        for property in properties {
            setting("-D", property)?.split_once('=').ok_or_else(|| Error::usage("-D takes NAME=VALUE"))?;
            arguments.push("D", property.clone());
        }
        options.iter().try_for_each(|word| setting("an option", word).map(drop))?;
        arguments.append(&Arguments::parse(options)?);
        Ok(Self(arguments))
    }

    /// What these alone set, under the current names.
    pub(super) fn settings(&self) -> Result<Settings> {
        Ok(Submission::new(&self.0)?.settings())
    }

    pub(super) fn has_comparator(&self) -> Result<bool> {
        Ok(!matches!(self.settings()?.order()?, Order::Bytes))
    }

    pub(super) fn has_combiner(&self) -> Result<bool> {
        Ok(self.settings()?.get(COMBINER_CLASS).is_some())
    }

    /// Whether they have the job read its input in another way than as files of lines.
    pub fn shapes_the_input(&self) -> Result<bool> {
        let settings = self.settings()?;
        let shaping = [MAP_INPUT, IGNORES_KEYS, "textinputformat.record.delimiter", "stream.recordreader.class"];
        Ok(self.0.first("inputformat").is_some() || shaping.iter().any(|name| settings.get(name).is_some()))
    }

    /// Whether they need the output as keys and values.
    pub(super) fn shapes_the_output(&self) -> Result<bool> {
        let settings = self.settings()?;
        let shaping = [REDUCE_OUTPUT, REDUCE_OUTPUT_SEPARATOR, REDUCE_KEY_FIELDS, PART_FILE_SEPARATOR];
        Ok(self.0.first("outputformat").is_some() || shaping.iter().any(|name| settings.get(name).is_some()))
    }

    /// The name of a setting that only Hadoop's own shuffle follows.
    pub(super) fn shaping_setting(&self) -> Result<Option<&'static str>> {
        let settings = self.settings()?;
        let is_binary = |stream: &&str| matches!(settings.framing(stream), Framing::Binary(_));
        let for_java = steps::setting_for_java(&settings).map(|(name, _)| name);
        let shaping = SHAPING.into_iter().find(|name| settings.get(name).is_some());
        Ok(for_java.or(STREAMS.into_iter().find(is_binary)).or(shaping))
    }

    /// Refuses a comparator that would not order the records as it seems to.
    pub(super) fn check_order(&self, RecordJob { reading, crossing, .. }: &RecordJob) -> Result<()> {
        let settings = self.settings()?;
        let fields =
            settings.get(MAP_KEY_FIELDS).map_or(Ok(crossing.key_fields), |_| settings.key_fields(MAP_KEY_FIELDS))?;
        settings.doubt_about_order(reading.rule.separator.bytes(), fields)?.map_or(Ok(()), Err)
    }

    /// Takes a comparator out, and gives its order as sort keys of the lines that cross.
    pub(super) fn take_order(&mut self, RecordJob { reading, crossing, .. }: &RecordJob) -> Result<Option<SortKeys>> {
        let has_leading_keys = reading.selection.order_key == Key::Leading;
        let mut keys = match self.settings()?.order()? {
            Order::Bytes => return Ok(None),
            Order::Fields(keys)
                if crossing.order.is_none() && has_leading_keys && keys.separator == reading.rule.separator =>
            {
                keys
            }
            _ => {
                let problem = format!("partcomb orders this job's records itself, and cannot follow its {COMPARATOR}");
                return Err(Error::usage(problem).because(JobFault::NeedsSortKeys));
            }
        };
        self.0.retain(|option, value| {
            let name = value.split('=').next().filter(|_| matches!(option, "D" | "jobconf")).map(current_name);
            !name.is_some_and(|name| [COMPARATOR, COMPARATOR_OPTIONS, KEY_SPEC_SEPARATOR].contains(&name))
        });
        // The comparator sees the key alone, so no spec may reach past it.
        for spec in &mut keys.specs {
            if spec.last_field == 0 || spec.last_field as usize > crossing.key_fields {
                (spec.last_field, spec.last_byte) = (crossing.key_fields as i32, 0);
            }
        }
        Ok(SortKeys::new(keys.specs, keys.separator))
    }

    /// Completes the job's own command, unless these would undo a part of it.
    pub(super) fn add_to(
        &self,
        command: &mut StreamingCommand,
        has_operations: bool,
        has_only_the_users_commands: bool,
    ) -> Result<()> {
        let added = self.settings()?;
        let own = &command.arguments;
        let mut taken: Vec<_> = own.all("D").filter_map(|property| property.split('=').next()).collect();
        taken.extend(
            [REDUCES, SHIPPED_FILES].into_iter().filter(|&name| name == REDUCES || self.0.first("files").is_some()),
        );
        taken.extend(own.first("partitioner").map(|_| PARTITIONER));
        match own.first("partitioner") {
            Some(KEY_FIELD_CLASS) => taken.extend([KEY_SPECS, KEY_SPEC_FIELDS]),
            Some(RANGE_CLASS) => taken.push(SPLIT_POINTS),
            _ => {}
        }
        if let Some(name) = taken.iter().find(|name| added.get(name).is_some()) {
            return Err(already_set(name));
        }
        for stream in STREAMS {
            let is_harmless = match added.framing(stream) {
                Framing::Text => true,
                Framing::KeyOnly if stream == REDUCE_OUTPUT => own.first("combiner").is_none(),
                Framing::KeyOnly => stream == MAP_INPUT || !has_operations,
                Framing::Binary(_) => has_only_the_users_commands && !has_operations,
            };
            if !is_harmless {
                let framing = escape(&added.get(stream).unwrap_or_default());
                return Err(Error::usage(format!(
                    "this job's stages pass lines of a key and a value, so {stream} cannot be {framing}; drop it"
                )));
            }
        }
        if let (Order::Unknown(class), true) = (added.order()?, has_operations) {
            return Err(Error::usage(format!(
                "the comparator {class} is not one that partcomb knows, so groups could be split"
            ))
            .because(JobFault::NeedsSortKeys));
        }
        command.arguments.append(&self.0);
        command.arguments.repeated().map_or(Ok(()), |option| Err(already_set(&format!("-{option}"))))
    }
}

fn already_set(name: &str) -> Error {
    Error::usage(format!("the job already sets {name}")).because(JobFault::AlreadySet)
}
