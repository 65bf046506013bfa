//! The choices that Hadoop is free to make about a job, each of which `--check` varies.

use crate::error::show::counted;
use crate::job::property::HASH_CLASS;
use crate::runner::layout::View;
use crate::runner::mapper_cache::CacheUse;
use crate::runner::plan::Plan;
use crate::runner::run::Run;

#[derive(Clone, Copy)]
pub(super) enum Variation<'a> {
    Uncombined,
    Reversed,
    /// The plan is that of the same job with another number of reducers.
    Reducers(&'a Plan<'a>),
    SmallSplits,
    /// The combiner runs three times, and also with no input.
    Recombined,
    OnlyShipped,
}

impl<'a> Variation<'a> {
    /// The run with this one choice changed.
    pub fn apply(self, mut run: Run<'a>) -> Run<'a> {
        match self {
            Self::Uncombined => run.shuffle.combiner_runs = 0,
            Self::Reversed => run.shuffle.reverses_values = true,
            Self::Reducers(plan) => run.plan = plan,
            Self::SmallSplits => run.has_small_splits = true,
            Self::Recombined => {
                run.shuffle.combiner_runs = 3;
                run.shuffle.watches_combiner = true;
            }
            Self::OnlyShipped => run.view = View::OnlyShipped,
        }
        // A mapper can see its split, its folder and the number of reducers, so it must then run again.
        if matches!(self, Self::Reducers(_) | Self::SmallSplits | Self::OnlyShipped) {
            run.mapper_cache = CacheUse::None;
        }
        run
    }

    /// Words that complete "the job fails". `job` is the plan of the job as it was given.
    pub fn when(self, job: &Plan) -> String {
        let reducers = |plan: &Plan| plan.reduction.as_ref().map_or(0, |reduction| reduction.partitions());
        let words = match self {
            Self::Uncombined => "without its combiner",
            Self::Reversed => "with a key's values in another order",
            Self::Reducers(plan) => {
                return format!("with {} in place of {}", counted(reducers(plan).into(), "reducer"), reducers(job));
            }
            Self::SmallSplits => "with small splits",
            Self::Recombined => "with the combiner applied repeatedly to small splits",
            Self::OnlyShipped => "with only the shipped files in its folder",
        };
        words.to_owned()
    }

    /// Why Hadoop may make this choice, and what the user can do about it.
    pub fn remedy(self, job: &Plan) -> String {
        let hashes_several_fields = job.mapper.reader.rule.fields > 1 && job.settings.partitioner_class() == HASH_CLASS;
        let remedy = match self {
            Self::Uncombined => {
                "Hadoop may skip the combiner, so the reducer must make the same of the mapper's records as of the combiner's"
            }
            Self::Reversed => {
                return format!(
                    "Hadoop keeps no order of values, so let the reducer sort them, or put what decides their order \
                     into the key, with -D {}=2, {}",
                    crate::job::property::MAP_KEY_FIELDS,
                    job.kind.options_to_partition_by_first_field()
                );
            }
            Self::Reducers(_) if hashes_several_fields => {
                return format!(
                    "a record is placed by all of its key fields, so for those with one first field to meet, add {}",
                    job.kind.options_to_partition_by_first_field()
                );
            }
            Self::Reducers(_) => {
                "a reducer sees only its share of the keys, so give records that must meet one key, or ask for \
                 exactly one reducer"
            }
            Self::SmallSplits => "a mapper gets any part of a file, so it cannot rely on a header or on earlier lines",
            Self::Recombined => "a combiner must take its own output, any share of a key's values, and no input at all",
            Self::OnlyShipped => "on a cluster a task has nothing else, so ship each file that a command reads",
        };
        remedy.to_owned()
    }
}
