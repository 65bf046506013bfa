//! `partcomb verify`.

mod detect;
mod parts;
mod verdict;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use self::detect::{Detection, Evidence, Open, SetUp};
use self::verdict::{Scope, Search, Verdict};
use crate::analysis::{Checker, Found, Layout, Sample};
use crate::cli::args::{Chosen, PartitionerArgs, ReadingArgs, SelectorArgs, partition_count};
use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::show::counted;
use crate::error::{Error, Result};
use crate::partition::Placer;
use crate::record::KeyRule;

/// Some thousands of records, which is plenty to tell set-ups apart.
const SAMPLE_BYTES: usize = 256 << 10;

const EXAMPLES: &str = "\
It exits with 1 if a check fails. It needs a reducer that kept its keys.

Examples:
  partcomb verify --sorted output/
  partcomb verify --detect warehouse/sales/
  partcomb verify --tagged -n 12 -p kafka partitions-and-keys.tsv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// A job's folders or part files; with --tagged, any files, or stdin
    #[arg(value_name = "PATH", required_unless_present = "tagged")]
    paths: Vec<PathBuf>,

    /// Read lines of a partition, a tab and a key, instead of going by the files' names
    #[arg(long)]
    tagged: bool,

    /// Check too that each part is in Hadoop's key order
    #[arg(long)]
    sorted: bool,

    /// Find the partitioners, key fields and N that explain the data
    #[arg(long, conflicts_with_all = ["PartitionerArgs", "SelectorArgs"])]
    detect: bool,

    /// How many records to show of each kind of fault
    #[arg(long, value_name = "N", default_value_t = 5)]
    show: u16,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    /// The number of partitions [default: the highest partition found, plus one]
    #[arg(short = 'n', long, value_name = "N", value_parser = partition_count(), help_heading = "Partitioning")]
    partitions: Option<u32>,

    #[command(flatten)]
    partitioner: PartitionerArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

/// Whether every check passed.
pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<bool> {
    let data = Data::open(args, context)?;
    let survey = data.needs_survey.then(|| data.scan(|_| Ok(()))).transpose()?;
    let highest = match &data.layout {
        Layout::Parts(parts) => parts.iter().copied().max(),
        Layout::Tagged => survey.as_ref().map(|survey| survey.highest),
    };
    let partitions = args.partitions.unwrap_or(highest.unwrap_or(0) + 1);
    let missing = data.warn_of_doubts(partitions);
    let set_up = SetUp {
        partitions,
        rule: data.rule.clone(),
        partitioner: args.partitioner.choice(),
        selector: args.selector.clone(),
    };

    let verdict = match survey.filter(|_| args.detect) {
        Some(survey) => {
            let (search, checked) = data.search(&set_up, &evidence(&survey.sample))?;
            Verdict { records: survey.sample.seen(), set_up, checked, search: Some(search) }
        }
        None => data.check(set_up)?,
    };
    let scope = Scope { files: data.files.len() as u64, missing, is_inferred: args.partitions.is_none() };
    context.print(if args.json { verdict.json(&scope) } else { verdict.text(&scope, args.detect) })?;
    Ok(verdict.passed())
}

/// The records to verify, which may be read several times.
struct Data<'a> {
    args: &'a Args,
    context: &'a Context,
    rule: KeyRule,
    files: Vec<InputFile>,
    layout: Layout,
    /// Whether they must be read once before there is anything to check them against.
    needs_survey: bool,
    was_read: Cell<bool>,
}

struct Survey {
    highest: u32,
    sample: Sample,
}

impl<'a> Data<'a> {
    fn open(args: &'a Args, context: &'a Context) -> Result<Self> {
        let paths = parts::find_files(&args.paths)?;
        if paths.is_empty() && !args.paths.is_empty() {
            return Err(Error::data("there is no part file to check; name a job's output folder"));
        }
        let mut files = InputFile::check_all(&paths)?;
        let parts = || paths.iter().map(|path| parts::partition_of(path)).collect::<Result<_>>();
        let layout = if args.tagged { Layout::Tagged } else { Layout::Parts(parts()?) };
        let needs_survey = args.detect || args.tagged && args.partitions.is_none();
        for file in &mut files {
            file.is_read_again = needs_survey;
            file.read_as = if args.tagged || args.reading.header { ReadAs::Text } else { ReadAs::Part };
        }
        Ok(Self {
            args,
            context,
            rule: args.reading.rule(context)?,
            files,
            layout,
            needs_survey,
            was_read: Cell::new(false),
        })
    }

    /// Returns how many partitions have no file, if files stand for partitions.
    fn warn_of_doubts(&self, partitions: u32) -> Option<u64> {
        let console = &self.context.console;
        if partitions == 1 && self.args.partitions.is_none() {
            console.caution("only partition 0 was found, and with -n 1 no record can be misplaced; pass the job's -n");
        }
        let Layout::Parts(parts) = &self.layout else { return None };
        let present: BTreeSet<_> = parts.iter().copied().collect();
        let missing = u64::from(partitions) - present.range(..partitions).count() as u64;
        if let Some(beyond) = present.range(partitions..).next() {
            console.caution(&format!("there is a file for partition {beyond}, which -n {partitions} does not have"));
        } else if let Some(first) = (0..partitions).find(|partition| !present.contains(partition)) {
            let missing = counted(missing, "partition");
            let doubt = if self.args.partitions.is_none() { "; if the last ones are missing too, pass -n" } else { "" };
            console.caution(&format!("there is no file for {missing}, the first being {first}{doubt}"));
        }
        Some(missing)
    }

    fn scan(&self, mut each: impl FnMut(Found) -> Result<()>) -> Result<Survey> {
        let mut pipeline = self.args.reading.pipeline(self.context, &self.files, self.rule.clone())?;
        pipeline.source.options.warn_of_csv &= !self.was_read.replace(true);
        let mut survey = Survey { highest: 0, sample: Sample::new(SAMPLE_BYTES) };
        self.layout.read(&mut pipeline, |found| {
            for (line, &partition) in found.lines.iter().zip(found.partitions) {
                survey.highest = survey.highest.max(partition);
                survey.sample.offer(line.bytes(), partition);
            }
            each(found)
        })?;
        if survey.sample.seen() == 0 {
            return Err(Error::data("there is no record to check, which is not a pass; name files that hold some"));
        }
        Ok(survey)
    }

    fn checker(&self, set_up: &SetUp, placer: Placer) -> Checker {
        Checker::new(set_up.rule.clone(), placer, self.args.sorted, self.args.show.into())
    }

    /// Checks the set-up that was asked for, and looks for a better one if records are misplaced.
    fn check(&self, set_up: SetUp) -> Result<Verdict> {
        let choice = Chosen::read(self.context, set_up.partitioner.clone(), None, set_up.partitions, None)?;
        let mut checker =
            self.checker(&set_up, choice.placer(self.context, &self.rule, &set_up.selector, set_up.partitions)?);
        let sample = self.scan(|found| checker.check(found))?.sample;
        let mut search = None;
        if checker.misplaced > 0 {
            let mut evidence = evidence(&sample);
            checker.faults.iter().for_each(|fault| evidence.push(&fault.line, fault.found));
            search = Some(self.search(&set_up, &evidence)?.0);
        }
        Ok(Verdict { records: sample.seen(), checked: Some((set_up.clone(), checker)), set_up, search })
    }

    /// Tries the set-ups that fit the evidence on all the records. Also returns the best one's check.
    fn search(&self, start: &SetUp, evidence: &Evidence) -> Result<(Search, Option<(SetUp, Checker)>)> {
        let open =
            Open { key_fields: self.args.reading.key.key_fields.is_none(), partitions: self.args.partitions.is_none() };
        let Detection { mut set_ups, is_exact, is_conclusive } = evidence.detect(self.context, start, open)?;
        let is_confirmed = self.needs_survey || self.files.iter().all(InputFile::can_be_read_again);
        let mut search = Search {
            passing: Vec::new(),
            is_confirmed,
            is_conclusive,
            is_in_ranges: evidence.is_in_ranges(&self.rule),
        };
        if !is_exact && !self.args.detect {
            set_ups.clear();
        }
        if set_ups.is_empty() || !is_confirmed {
            return Ok((Search { passing: set_ups, ..search }, None));
        }

        let with_checker = |set_up: SetUp| Ok((self.checker(&set_up, set_up.placer(self.context)?), set_up));
        let mut runners = set_ups.into_iter().map(with_checker).collect::<Result<Vec<_>>>()?;
        self.scan(|found| {
            runners.retain_mut(|(checker, _)| checker.check(found).is_ok());
            Ok(())
        })?;
        search
            .passing
            .extend(runners.iter().filter(|(checker, _)| checker.misplaced == 0).map(|(_, set_up)| set_up.clone()));
        let best = runners.into_iter().min_by_key(|(checker, _)| checker.misplaced);
        Ok((search, best.map(|(checker, set_up)| (set_up, checker))))
    }
}

fn evidence(sample: &Sample) -> Evidence {
    let mut evidence = Evidence::default();
    sample.iter().for_each(|(line, partition)| evidence.push(line, partition));
    evidence
}
