//! The trait that both kinds of job implement. The local runner and a boosted task know a job only through it.

use std::sync::Arc;

use super::exchange::{Exchange, Outbox};
use super::host::Host;
use super::inbox::Inbox;
use super::step::Step;
use super::steps::Reduction;
use super::stream::{RecordSink, RecordSource};
use crate::error::{Error, Result};
use crate::format::Input;
use crate::job::settings::Settings;
use crate::record::KeyRule;
use crate::sort::Resources;

/// The work of a job that has reducers. A map-only job is just its mapper's [`Step`].
pub(crate) trait JobKind: Send + Sync {
    fn splitting(&self) -> Splitting;

    /// Makes the exchange between the maps and the reducers. `resources` is for all maps that fill it at once, and the
    /// exchange leaves a part of that memory to them.
    fn exchange(&self, steps: Steps, resources: &Resources, readers: usize) -> Result<Exchange>;

    /// Runs one map. It returns a warning if the combiner changed keys or their order.
    fn map(
        &self,
        host: &dyn Host,
        steps: Steps,
        input: &mut dyn MapInput,
        outbox: &mut Outbox,
    ) -> Result<Option<Error>>;

    /// Runs the reduce task of one partition. The inbox's earlier partitions must have been read.
    fn reduce(
        &self,
        host: &dyn Host,
        steps: Steps,
        inbox: &mut Inbox,
        partition: u32,
        sink: &mut dyn RecordSink,
    ) -> Result<()>;

    /// The rule that finds, in a line of the reducer's stdin, the key whose lines must stay together.
    /// None if that key does not start the line.
    fn reducer_key_rule(&self, steps: Steps, settings: &Settings) -> Option<KeyRule>;

    /// The same job with another number of reducers. None if it needs its present number, as with split points.
    fn with_reducers(&self, reducers: u32) -> Option<Arc<dyn JobKind>>;

    /// The options with which a user makes this job partition by the first field of its keys.
    fn options_to_partition_by_first_field(&self) -> String;
}

/// Which inputs Hadoop's input format may cut into splits and read. Our own reader gets the others as whole files.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Splitting {
    /// The input format reads every file.
    Always,
    /// The input format reads the files of plain text. Any other needs our reader to decode it.
    OnlyPlainText,
    /// Our reader gets each file from its start, for its header or its quotes.
    Never,
    /// No mapper is started, so one map may give all files to our reader.
    NeverAndOneMap,
}

/// The input of one map.
pub(crate) trait MapInput: RecordSource {
    /// The input as files for our own reader, where [`Splitting`] asks for that and the host can give them.
    /// If this gives None, the input is to be read as a [`RecordSource`].
    fn files(&mut self) -> Result<Option<Vec<Input<'_>>>>;
}

/// A job's steps as its settings describe them, and the choices under which they run.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a> {
    pub mapper: &'a Step,
    pub reduction: &'a Reduction,
    pub choices: ShuffleChoices,
}

/// The choices about sorting and combining that Hadoop is free to make. `--check` varies them.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) struct ShuffleChoices {
    /// How many times the combiner runs over each map's records.
    pub combiner_runs: usize,
    pub reverses_values: bool,
    /// Whether to notice a combiner that prints keys which it was not given. That costs memory for each key.
    pub watches_combiner: bool,
}

impl ShuffleChoices {
    pub const USUAL: Self = Self { combiner_runs: 1, reverses_values: false, watches_combiner: false };
}
