//! Fits `combine` and `reduce` to the job whose task runs them, and refuses what would give a wrong result there.

use super::process_role::ProcessRole;
use crate::combine::{Form, Op};
use crate::error::cause::JobFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::job::Task;
use crate::job::property::*;
use crate::job::settings::{Framing, Order};
use crate::partition::route::Routing;
use crate::record::KeyRule;
use crate::stage::{Combiner, Group};

impl Task {
    pub fn runs_us_as_combiner(self) -> bool {
        ProcessRole::of_this_process(self).is_combiner
    }

    /// Sets what the options left open, and refuses what would give a wrong result in this job.
    pub fn fit(self, combiner: &mut Combiner, form: Form, rule: &KeyRule, has_own_separator: bool) -> Result<()> {
        let role = ProcessRole::of_this_process(self);
        self.check_values_meet()?;
        if self.may_have_combiner()? && (form == Form::Partial || role.is_combiner) {
            if !has_own_separator {
                self.check_one_separator()?;
            }
            self.check_combiner_keeps_keys()?;
        }
        let is_repeatable = combiner.routing != Some(Routing::Drop)
            && combiner.recipe.rekey.is_none()
            && combiner.recipe.ops.iter().all(|op| op.has_plain_partial());
        if role.is_combiner && form == Form::Final && !is_repeatable {
            let problem = "this is the job's -combiner, which may run any number of times, but its output is final";
            return Err(Error::usage(problem).because(JobFault::FinalInCombiner));
        }
        if role.may_be_combiner && combiner.routing.is_none() && self.is_routed()? {
            combiner.routing = Some(Routing::Keep);
            combiner.recipe.options.may_be_routed = true;
        }
        self.fit_grouping(combiner, form, rule, &role)?;
        if self.is_reduce() {
            combiner.after_key = (!has_own_separator).then(|| self.separator(REDUCE_OUTPUT_SEPARATOR));
        }
        combiner.recipe.options.unique_limit = self.unique_limit()?;
        Ok(())
    }

    /// Refuses to print partial results with a mark, which an unknown reducer would take for values.
    pub fn check_partials_are_read(self, combiner: &Combiner, may_lack_values: bool) -> Result<()> {
        // The partials of the aggregate package are those of Hadoop's own combiner.
        let is_plain = |op: &Op| op.has_plain_partial() || *op == Op::Aggregate;
        let is_marked = may_lack_values || !combiner.recipe.ops.iter().all(is_plain);
        if !is_marked || self.is_reduce() || self.reducers()? == 0 || self.reducer_reads_partials() {
            return Ok(());
        }
        let reducer = self.command(REDUCER).or_else(|| self.word(REDUCER_CLASS)).unwrap_or_default();
        Err(Error::usage(format!(
            "these partial results have a form of their own, which the job's reducer, {}, is not known to read",
            quote(reducer.as_bytes())
        ))
        .because(JobFault::UnreadPartials))
    }

    /// Chooses between grouping neighbours and grouping all records. Neighbours are a whole group only where Hadoop has
    /// sorted by our key. A combiner must print in the job's order, since Hadoop never sorts its output again.
    fn fit_grouping(self, combiner: &mut Combiner, form: Form, rule: &KeyRule, role: &ProcessRole) -> Result<()> {
        let is_reducer = self.is_reduce() && form == Form::Final && self.sorts_by(rule)?;
        if !is_reducer && !role.may_be_combiner {
            return Ok(());
        }
        combiner.never_cuts = role.may_be_combiner;
        let asked = combiner.group;
        let trusts_neighbours = is_reducer && role.is_fed_by_hadoop && !combiner.recipe.may_spill_a_group();
        let groups_all = asked.map_or(form == Form::Final, |group| group == Group::All);
        match self.order()? {
            Order::Bytes if trusts_neighbours => combiner.group = asked.or(Some(Group::Adjacent)),
            Order::Bytes => {}
            Order::Fields(keys) if combiner.routing != Some(Routing::Drop) => {
                let in_key = self.separator(MAP_OUTPUT_SEPARATOR);
                let fields =
                    if keys.separator.bytes() == in_key { self.key_fields(MAP_KEY_FIELDS)? } else { usize::MAX };
                if keys.tells_keys_apart(fields) && trusts_neighbours && asked.is_none() {
                    combiner.group = Some(Group::Adjacent);
                } else if groups_all || is_reducer && !keys.tells_keys_apart(fields) {
                    combiner.group = Some(Group::All);
                    combiner.order = Some(keys);
                }
            }
            Order::Fields(keys) if asked.is_none() => {
                return Err(Error::usage(format!(
                    "the job's comparator, with {keys}, sees the routing token, so equal keys may not be neighbours"
                ))
                .because(JobFault::ComparatorSeesTokens));
            }
            Order::Unknown(class) if groups_all && (asked.is_none() || role.may_be_combiner) => {
                return Err(Error::usage(format!("the job's comparator, {class}, is not one that partcomb knows"))
                    .because(JobFault::UnknownComparator(role.may_be_combiner)));
            }
            Order::Fields(_) | Order::Unknown(_) => {}
        }
        Ok(())
    }

    /// Whether the keys that `rule` finds are the ones that Hadoop sorts.
    fn sorts_by(self, rule: &KeyRule) -> Result<bool> {
        let jobs = self.key_rule(None, None)?;
        Ok((&rule.separator, rule.fields) == (&jobs.separator, jobs.fields)
            && self.framing(MAP_OUTPUT) != Framing::KeyOnly)
    }

    /// If the environment does not name the mapper, it may not name a combiner that exists either.
    fn may_have_combiner(self) -> Result<bool> {
        Ok(self.reducers()? > 0 && (self.get(COMBINER).is_some() || self.get(MAPPER).is_none()))
    }

    /// Refuses a job that takes each whole line for a key, since the values of one of our keys would not meet.
    fn check_values_meet(self) -> Result<()> {
        let has_filler = self.framing(MAP_OUTPUT) == Framing::KeyOnly && self.framing(REDUCE_INPUT) == Framing::Text;
        let problem = if self.places_whole_lines()? {
            "Hadoop places each line by all of its bytes, and one key's partials would not meet"
        } else if has_filler && self.is_reduce() {
            "Hadoop adds the value (null) to each line"
        } else {
            return Ok(());
        };
        Err(Error::usage(format!("the job's {MAP_OUTPUT} is keyonlytext, so {problem}; drop that setting")))
    }

    /// A map task runs mappers and combiners alike, so they must agree on the separator.
    fn check_one_separator(self) -> Result<()> {
        let properties = [MAP_OUTPUT_SEPARATOR, REDUCE_INPUT_SEPARATOR, REDUCE_OUTPUT_SEPARATOR];
        let [mapper, others @ ..] = properties.map(|property| self.separator(property));
        if self.is_reduce() || others.iter().all(|other| *other == mapper) {
            return Ok(());
        }
        let settings = properties.map(|property| format!("{property} is {}", quote(&self.separator(property))));
        Err(Error::usage(format!(
            "the separator depends on whether this is the mapper or the combiner, which Hadoop does not say: {}",
            settings.join(", ")
        ))
        .because(JobFault::AmbiguousSeparator))
    }

    /// Refuses settings under which Hadoop would cut the combiner's lines into other keys than the mapper's.
    fn check_combiner_keeps_keys(self) -> Result<()> {
        let map = self.key_fields(MAP_KEY_FIELDS)?;
        let reduce = self.key_fields(REDUCE_KEY_FIELDS)?;
        let is_same = self.separator(MAP_OUTPUT_SEPARATOR) == self.separator(REDUCE_OUTPUT_SEPARATOR);
        let needed = if is_same { map } else { 1 };
        if reduce == needed {
            return Ok(());
        }
        Err(Error::usage(format!(
            "{MAP_KEY_FIELDS} is {map} and {REDUCE_KEY_FIELDS} is {reduce}, so Hadoop would change the keys that a \
             combiner prints and split their groups; add -D {REDUCE_KEY_FIELDS}={needed}"
        )))
    }
}
