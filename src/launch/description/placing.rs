//! Who chooses each record's reducer: one of Hadoop's classes, or the mapper with routing tokens.

use super::command::StreamingCommand;
use super::reading::{Crossing, key_words};
use crate::error::Result;
use crate::job::property::*;
use crate::job::words::{key_columns_word, partitioner_words, push_option};
use crate::partition::{Choice, Scheme, route};
use crate::record::{Delimiter, Key};

pub(crate) struct Placing {
    pub partitions: u32,
    pub choice: Choice,
    /// Only what comes before it is placed.
    pub prefix: Option<Delimiter>,
    pub strips_brackets: bool,
    /// Whether `TotalOrderPartitioner` can read the split points as they are.
    pub has_hadoops_own_file: bool,
}

pub(super) enum Placement {
    /// A class with its settings. None is the default.
    Hadoop(Option<&'static str>, Vec<(&'static str, Vec<u8>)>),
    Routed,
}

impl Placing {
    fn goes_by_plain_keys(&self, crossing: &Crossing) -> bool {
        crossing.places_the_plain_key() && self.prefix.is_none() && !self.strips_brackets
    }

    /// Whether keys that start alike are sure to be strewn over the partitions.
    pub(super) fn may_part_prefixes(&self, crossing: &Crossing) -> bool {
        let hashes_all = !matches!(
            self.choice.scheme,
            Scheme::KeyField { .. } | Scheme::Binary { .. } | Scheme::Range(_) | Scheme::Table(..)
        );
        let sees_all = !crossing.selection.places_apart() && self.prefix.is_none();
        self.partitions > 1 && hashes_all && sees_all
    }

    /// Routing is the last resort, except that only a token can carry an order.
    pub(super) fn placement(&self, crossing: &Crossing) -> Result<Placement> {
        let is_printable = |bytes: &[u8]| bytes.iter().all(|byte| matches!(byte, b'\t' | b' '..=b'~'));
        Ok(match self.choice.scheme.clone() {
            _ if crossing.order.is_some() || crossing.keeps_lines_whole() => Placement::Routed,
            _ if self.partitions == 1 => Placement::Hadoop(None, Vec::new()),
            _ if !self.goes_by_plain_keys(crossing) => Placement::Routed,
            Scheme::Text => Placement::Hadoop(None, Vec::new()),
            // With no options it falls back on the String hash.
            Scheme::String => Placement::Hadoop(Some(KEY_FIELD_CLASS), Vec::new()),
            Scheme::KeyField { options, separator } if is_printable(&separator) => {
                let options = (!options.is_empty()).then(|| (KEY_SPECS, options.into_bytes()));
                let separator = (separator != b"\t").then_some((KEY_SPEC_SEPARATOR, separator));
                Placement::Hadoop(Some(KEY_FIELD_CLASS), options.into_iter().chain(separator).collect())
            }
            Scheme::Binary { left_offset, right_offset } => {
                let offsets = [(LEFT_OFFSET, left_offset), (RIGHT_OFFSET, right_offset)];
                Placement::Hadoop(Some(BINARY_CLASS), offsets.map(|(name, at)| (name, at.to_string().into())).into())
            }
            Scheme::Range(_) if self.has_hadoops_own_file => Placement::Hadoop(Some(RANGE_CLASS), Vec::new()),
            _ => Placement::Routed,
        })
    }

    /// Adds Hadoop's share to the command. If the job is routed, gives the options of `partition --route`.
    pub(super) fn place(
        &self,
        placement: Placement,
        crossing: &Crossing,
        command: &mut StreamingCommand,
    ) -> Result<Option<Vec<String>>> {
        let Placement::Hadoop(class, settings) = placement else { return self.route(crossing, command).map(Some) };
        settings.iter().try_for_each(|(name, value)| command.define(name, value))?;
        class.iter().for_each(|&class| command.option("-partitioner", class));
        for points in self.choice.file.iter().filter(|_| class.is_some()) {
            command.ship(points, Some(DEFAULT_SPLIT_POINTS))?;
        }
        Ok(None)
    }

    fn route(&self, crossing: &Crossing, command: &mut StreamingCommand) -> Result<Vec<String>> {
        route::check_separator(&crossing.rule)?;
        let settings = router(crossing.has_ordered_tokens().then_some(self.partitions));
        settings.iter().try_for_each(|(name, value)| command.define(name, value))?;
        command.option("-partitioner", KEY_FIELD_CLASS);

        let mut choice = self.choice.clone();
        if let Some(path) = &mut choice.file {
            *path = format!("./{}", command.ship(path, None)?).into();
        }
        let mut words = if let Scheme::Text = choice.scheme { Vec::new() } else { partitioner_words(&choice) };
        words.extend(match &crossing.selection.partition_key {
            Key::Columns(columns) if crossing.selection.places_apart() => {
                vec!["--field".into(), key_columns_word(columns)]
            }
            key => key_words(key),
        });
        if self.strips_brackets {
            words.push("--brackets".to_owned());
            push_option(&mut words, "-t", crossing.rule.separator.bytes());
        }
        self.prefix.iter().for_each(|prefix| push_option(&mut words, "--prefix", prefix.bytes()));
        words.extend(crossing.order_words());
        Ok(words)
    }
}
