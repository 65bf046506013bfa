//! A described job as an ordinary Streaming job, whose records Hadoop places and sorts.
//!
//! ```text
//! mapper | combine → Hadoop's shuffle → reduce | reducer
//! ```

use super::Description;
use super::command::{StreamingCommand, can_define};
use crate::error::{Result, show};
use crate::format::{Format, SourceOptions};
use crate::job::property::*;
use crate::job::words::{ShellStage, push_option, task_command};
use crate::partition::Scheme;
use crate::record::Selection;
use crate::stage::Group;
use crate::task::record_job::{Operations, RecordJob};

/// A partitioner's class, unless it is the default, and its settings.
type Placement = (Option<&'static str>, Vec<(&'static str, Vec<u8>)>);

impl Description {
    /// None unless Hadoop can find the job's keys, and place and order them as the options ask.
    pub(super) fn hadoops_placement(&self) -> Option<Placement> {
        let RecordJob { reading, operations, crossing, placer, .. } = &self.records;
        // Every field is named, so that a new option must say whether Hadoop can follow it.
        let SourceOptions {
            format,
            rule,
            selection,
            skip_lines,
            header,
            isa: _,
            passes_header_on: _,
            raw_output: _,
            separator_is_open: _,
            refuses_open_quotes: _,
            needs_single_lines: _,
            keeps_empty_rows: _,
            replaced_input: _,
            max_line: _,
            chunk_size: _,
        } = reading;
        let is_plain = *selection == Selection::default()
            && matches!((format, skip_lines, header), (Format::Lines, 0, false))
            && can_define(rule.separator.bytes())
            && operations.iter().all(|operations| operations.recipe.read.is_empty())
            && crossing.order.is_none();
        Some(match self.choice.scheme.clone() {
            _ if !is_plain => return None,
            _ if self.partitions() == 1 => (None, Vec::new()),
            _ if placer.selector.prefix.is_some() || placer.selector.brackets.is_some() => return None,
            Scheme::Text => (None, Vec::new()),
            // With no options it falls back on the String hash.
            Scheme::String => (Some(KEY_FIELD_CLASS), Vec::new()),
            Scheme::KeyField { options, separator } if can_define(&separator) => {
                let options = (!options.is_empty()).then(|| (KEY_SPECS, options.into_bytes()));
                let separator = (separator != b"\t").then_some((KEY_SPEC_SEPARATOR, separator));
                (Some(KEY_FIELD_CLASS), options.into_iter().chain(separator).collect())
            }
            Scheme::Binary { left_offset, right_offset } => {
                let offsets = [(LEFT_OFFSET, left_offset), (RIGHT_OFFSET, right_offset)];
                (Some(BINARY_CLASS), offsets.map(|(name, at)| (name, at.to_string().into())).into())
            }
            Scheme::Range(_) if self.has_hadoops_own_file => (Some(RANGE_CLASS), Vec::new()),
            _ => return None,
        })
    }

    /// Describes the records to Hadoop, as far as it could handle them. The user's commands read these settings
    /// too. Unless Hadoop `cuts_lines` of the reducer into a key and a value, it writes them as they are.
    pub(super) fn define_records(&self, command: &mut StreamingCommand, cuts_lines: bool) -> Result<()> {
        let RecordJob { reading, crossing, .. } = &self.records;
        let separator = reading.rule.separator.bytes();
        if separator != b"\t" && can_define(separator) {
            [MAP_OUTPUT_SEPARATOR, REDUCE_INPUT_SEPARATOR]
                .iter()
                .try_for_each(|name| command.define(name, separator))?;
            command.define_unless_added(&[REDUCE_OUTPUT_SEPARATOR, PART_FILE_SEPARATOR], separator, &self.additions)?;
        }
        if let fields @ 2.. = crossing.key_fields {
            command.define(MAP_KEY_FIELDS, fields.to_string())?;
            // A combiner's keys are cut by this count too. The user's reducer may print fewer fields.
            if self.reducer.is_none() || self.additions.has_combiner()? || command.arguments.first("combiner").is_some()
            {
                command.define_unless_added(&[REDUCE_KEY_FIELDS], fields.to_string(), &self.additions)?;
            }
        }
        if !cuts_lines {
            [REDUCE_INPUT, REDUCE_OUTPUT].iter().try_for_each(|stream| command.define(stream, "keyonlytext"))?;
            // Hadoop wants a mapper's records to have the classes of its combiner's.
            if self.additions.has_combiner()? {
                command.define(MAP_OUTPUT, "keyonlytext")?;
            }
        }
        let (class, settings) = self.hadoops_placement().unwrap_or_default();
        settings.iter().try_for_each(|(name, value)| command.define(name, value))?;
        class.iter().for_each(|&class| command.option("partitioner", class));
        for points in self.choice.file.iter().filter(|_| class.is_some()) {
            command.ship(points, Some(DEFAULT_SPLIT_POINTS))?;
        }
        Ok(())
    }

    pub(super) fn add_ordinary_steps(&self, command: &mut StreamingCommand) -> Result<()> {
        let operations = &self.records.operations;
        let as_combiner = operations.as_ref().filter(|_| self.combines_in_hadoop);
        let in_mapper = operations.as_ref().filter(|operations| operations.in_map == Some(Group::All));
        let combine = in_mapper.map(|operations| self.stage("combine --group all", operations, Vec::new()));
        command.option("mapper", pipeline([self.mapper.clone().map(ShellStage::Shell), combine]));
        if let Some(operations) = as_combiner {
            command.option("combiner", pipeline([Some(self.stage("combine", operations, Vec::new()))]));
        }
        let reduce = operations.as_ref().map(|operations| self.reduce(operations)).transpose()?;
        command.option("reducer", pipeline([reduce, self.reducer.clone().map(ShellStage::Shell)]));
        self.define_records(command, true)
    }

    fn reduce(&self, operations: &Operations) -> Result<ShellStage> {
        let mut options = Vec::new();
        operations.recipe.rekey.iter().for_each(|rekey| push_option(&mut options, "--rekey", rekey.bytes()));
        if operations.recipe.may_spill_a_group() {
            push_option(&mut options, "--group", "all");
        } else if self.reducer.is_some() && !self.additions.has_comparator()? {
            // In a pipeline, reduce cannot tell that it comes first.
            push_option(&mut options, "--group", "adjacent");
        }
        Ok(self.stage("reduce", operations, options))
    }

    fn stage(&self, name: &str, Operations { recipe, .. }: &Operations, options: Vec<String>) -> ShellStage {
        let mut words: Vec<_> = ["./partcomb"].into_iter().chain(name.split(' ')).map(str::to_owned).collect();
        push_option(&mut words, "--op", recipe.ops.iter().map(ToString::to_string).collect::<Vec<_>>().join(","));
        if recipe.options.join != b"," {
            push_option(&mut words, "--join", &recipe.options.join);
        }
        words.extend(recipe.skip_invalid.then(|| "--skip-invalid".to_owned()));
        for bytes in self.memory.iter() {
            push_option(&mut words, "--memory", show::size(*bytes).replace(" bytes", ""));
        }
        ShellStage::Words([words, options].concat())
    }
}

fn pipeline<const N: usize>(stages: [Option<ShellStage>; N]) -> String {
    task_command(&Vec::from_iter(stages.into_iter().flatten()))
}
