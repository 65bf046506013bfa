//! The commands that the tasks run.

use super::Description;
use super::command::StreamingCommand;
use super::reading::{Crossing, Keys, key_words};
use crate::combine::Recipe;
use crate::error::{Result, show};
use crate::job::words::{Program, column_word, push_option, task_command};
use crate::record::{Column, Key};

pub(crate) struct Operations {
    pub recipe: Recipe,
    /// Of each stage, if not a task's default.
    pub memory: Option<usize>,
    pub in_mapper: bool,
    pub as_combiner: bool,
}

impl Operations {
    fn words(&self, columns: &[Option<Column>]) -> Vec<String> {
        let name = |(index, op)| match columns.get(index) {
            Some(Some(column)) => format!("{op}:{}", column_word(column)),
            _ => format!("{op}"),
        };
        let names: Vec<_> = self.recipe.ops.iter().enumerate().map(name).collect();
        let mut words = vec!["--op".to_owned(), names.join(",")];
        if self.recipe.options.join != b"," {
            push_option(&mut words, "--join", &self.recipe.options.join);
        }
        words.extend(self.recipe.skip_invalid.then(|| "--skip-invalid".to_owned()));
        for bytes in self.memory.iter() {
            push_option(&mut words, "--memory", show::size(*bytes).replace(" bytes", ""));
        }
        words
    }
}

impl Crossing {
    pub(super) fn order_words(&self) -> Vec<String> {
        let specs = self.order.iter().flat_map(|order| &order.specs);
        specs.flat_map(|spec| ["--sort-key".to_owned(), spec.to_string()]).collect()
    }
}

impl Description {
    /// `router` has the options of `partition --route`.
    pub(super) fn add_stages(
        &self,
        crossing: &Crossing,
        router: Option<Vec<String>>,
        command: &mut StreamingCommand,
    ) -> Result<()> {
        let is_routed = router.is_some();
        let router = router.map(|options| ("partition --route", options));
        let combine = self.operations.as_ref().and_then(|operations| self.in_mapper(operations, crossing));
        // Combining first leaves fewer records to route, but a whole line is no key once it has a count.
        let own = if crossing.keys == Keys::WholeLine { [router, combine] } else { [combine, router] };
        let mut top = self.reading.top_words();
        let own =
            own.into_iter().flatten().map(|(name, options)| self.stage(name, &[options, std::mem::take(&mut top)]));
        command.option("-mapper", pipeline(self.mapper.clone().map(Program::Shell).into_iter().chain(own)));

        let mut stages = Vec::new();
        let cuts = is_routed && (self.operations.is_none() || crossing.keeps_lines_whole());
        stages.extend(cuts.then(|| Program::Words(["cut", "-d:", "-f2-"].map(str::to_owned).into())));
        if let Some(operations) = &self.operations {
            if operations.as_combiner {
                command.option("-combiner", pipeline([self.stage("combine", &[self.read_back(operations)])]));
            }
            stages.extend(self.reduce(operations, crossing, is_routed && !cuts)?);
        }
        stages.extend(self.reducer.clone().map(Program::Shell));
        command.option("-reducer", pipeline(stages));
        Ok(())
    }

    /// Even if it is not to combine, it must run where the later stages could not read the lines as they are.
    fn in_mapper(&self, operations: &Operations, crossing: &Crossing) -> Option<(&'static str, Vec<String>)> {
        let reading = &self.reading;
        let is_needed = match crossing.keys {
            // Behind a token, a quote would not start its cell.
            Keys::WholeLine if reading.is_csv => return None,
            Keys::WholeLine => false,
            _ => {
                let selects = reading.makes_key() || !operations.recipe.read.is_empty();
                // It also writes each key in one way, however that was quoted or marked as missing.
                selects || reading.needs_whole_files() || !reading.dialect_words().is_empty()
            }
        };
        let key = &reading.selection.order_key;
        let options = [operations.words(&operations.recipe.read), key_words(key)].concat();
        let name = if operations.in_mapper { "combine --group all" } else { "combine" };
        (operations.in_mapper || is_needed).then_some((name, options))
    }

    /// The options of a stage that reads partials.
    fn read_back(&self, operations: &Operations) -> Vec<String> {
        match &self.reading.selection.partition_key {
            Key::Columns(_) => operations.words(&[]),
            key => [operations.words(&[]), key_words(key)].concat(),
        }
    }

    fn reduce(&self, operations: &Operations, crossing: &Crossing, unroutes: bool) -> Result<Vec<Program>> {
        let (mut options, rekey) = (self.read_back(operations), &operations.recipe.rekey);
        rekey.iter().for_each(|rekey| push_option(&mut options, "--rekey", rekey.bytes()));
        // Once keys are cut, they cannot be brought back into their order.
        let can_sort = crossing.order.is_none() || rekey.is_none();
        let groups_all = can_sort && (operations.recipe.may_spill_a_group() || crossing.keys != Keys::Leading);
        if groups_all {
            push_option(&mut options, "--group", "all");
        } else if crossing.order.is_some() || self.reducer.is_some() && !self.additions.has_comparator()? {
            // In a pipeline, reduce cannot tell that it comes first.
            push_option(&mut options, "--group", "adjacent");
        }
        let reduce = self.stage(if unroutes { "reduce --unroute" } else { "reduce" }, &[options]);
        let sort = (groups_all && crossing.order.is_some()).then(|| self.stage("sort", &[crossing.order_words()]));
        Ok([reduce].into_iter().chain(sort).collect())
    }

    fn stage(&self, name: &str, options: &[Vec<String>]) -> Program {
        let program = ["./partcomb"].into_iter().chain(name.split(' ')).map(str::to_owned);
        let mut dialect = self.reading.dialect_words();
        // Under a header an empty cell is missing, and the stages that read partials see no header.
        let takes_nulls = self.operations.as_ref().is_some_and(|own| own.recipe.ops != [crate::Op::Aggregate]);
        if self.reading.has_header
            && !self.reading.is_csv
            && takes_nulls
            && !name.starts_with("partition")
            && name != "sort"
        {
            push_option(&mut dialect, "--null", "");
        }
        Program::Words(program.chain(options.concat()).chain(dialect).collect())
    }
}

fn pipeline(stages: impl IntoIterator<Item = Program>) -> String {
    task_command(&Vec::from_iter(stages))
}
