//! Notices sort keys that were meant for lines with another separator.

use super::keys::SortKeys;
use crate::error::Error;
use crate::error::cause::OrderFault;
use crate::record::Delimiter;
use crate::record::key_spec::KeySpec;
use crate::simd::slices::Slices;

/// What the lines so far say about the separator. Of two verdicts, the later variant wins.
#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
enum Verdict {
    #[default]
    Unknown,
    /// It is wrong, unless a later line shows otherwise.
    Wrong,
    Right,
}

#[derive(Clone)]
enum Requirement {
    /// Some line has the field in which this sort key starts.
    Field(KeySpec),
    /// Some line has the separator, if any line has a space. This sort key ends at the separator.
    SeparatorOrNoSpaces(KeySpec),
}

/// Watches all the lines of a sort, and refuses at the end if they cannot have been cut as the user meant.
#[derive(Clone)]
pub(crate) struct SeparatorCheck {
    requirement: Requirement,
    separator: Delimiter,
    verdict: Verdict,
}

impl SeparatorCheck {
    /// None if there is nothing to check, since the reader itself insists on the columns that it cuts.
    ///
    /// `may_mean_blanks` is for `sort -u` with the default separator. There GNU sort cuts at blanks, and so
    /// keeps other lines than we do.
    pub(super) fn new(keys: &SortKeys, may_mean_blanks: bool) -> Option<Self> {
        let mut by_position = keys.specs.iter().filter(|spec| spec.column.is_none());
        let farthest = by_position.clone().max_by_key(|spec| spec.first_field)?;
        let requirement = if farthest.first_field > 1 {
            Requirement::Field(farthest.clone())
        } else {
            let ends_at_separator = |spec: &&KeySpec| spec.last_field > 0 && spec.last_byte == 0;
            Requirement::SeparatorOrNoSpaces(by_position.find(ends_at_separator).filter(|_| may_mean_blanks)?.clone())
        };
        Some(Self { requirement, separator: keys.separator.clone(), verdict: Verdict::Unknown })
    }

    pub fn observe(&mut self, lines: Slices) {
        if self.verdict == Verdict::Right {
            return;
        }
        let judge = |line: &[u8]| match &self.requirement {
            _ if line.is_empty() => Verdict::Unknown,
            Requirement::Field(spec) if spec.cut(line, &self.separator).is_some() => Verdict::Right,
            Requirement::Field(_) => Verdict::Wrong,
            Requirement::SeparatorOrNoSpaces(_) if self.separator.find(line).is_some() => Verdict::Right,
            Requirement::SeparatorOrNoSpaces(_) if line.contains(&b' ') => Verdict::Wrong,
            Requirement::SeparatorOrNoSpaces(_) => Verdict::Unknown,
        };
        self.verdict = lines.iter().map(|line| judge(line.bytes())).fold(self.verdict, Verdict::max);
    }

    /// Joins the checks of all the threads of one sort.
    pub fn conclude(checks: impl IntoIterator<Item = Self>) -> Result<(), Error> {
        let Some(Self { requirement, verdict: Verdict::Wrong, .. }) = checks.into_iter().max_by_key(|one| one.verdict)
        else {
            return Ok(());
        };
        Err(match requirement {
            Requirement::Field(spec) => {
                Error::data(format!("no record has field {}, in which the sort key {spec} starts", spec.first_field))
                    .because(OrderFault::FieldNeverFound)
            }
            Requirement::SeparatorOrNoSpaces(spec) => {
                Error::data(format!("the lines have spaces but no tab, so the sort key {spec} would take all of each"))
                    .because(OrderFault::SpacesButNoTab)
            }
        })
    }
}
