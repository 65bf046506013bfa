//! The settings and Streaming options that a user adds to a job, held against what the job relies on.

use super::command::{StreamingCommand, setting};
use super::reading::Crossing;
use crate::error::cause::JobFault;
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::job::arguments::Arguments;
use crate::job::property::*;
use crate::job::settings::{Framing, Order, Settings};
use crate::launch::submission::Submission;
use crate::record::KeyRule;
use crate::record::key_spec::KeySpec;
use crate::sort::SortKeys;

pub(crate) struct Additions {
    /// Each is `NAME=VALUE`.
    properties: Vec<String>,
    options: Vec<String>,
}

impl Additions {
    pub fn new(properties: &[String], options: &[String]) -> Result<Self> {
        for property in properties {
            setting("-D", property)?.split_once('=').ok_or_else(|| Error::usage("-D takes NAME=VALUE"))?;
        }
        options.iter().try_for_each(|word| setting("an option", word).map(drop))?;
        Ok(Self { properties: properties.to_vec(), options: options.to_vec() })
    }

    /// What these alone set, under the current names.
    fn settings(&self) -> Result<Settings> {
        let properties = self.properties.iter().flat_map(|property| ["-D", property]);
        // Like the job's own, the first of these ends the generic options.
        let words = properties.chain(["-verbose"]).chain(self.options.iter().map(String::as_str));
        Ok(Submission::new(&Arguments::parse(&words.map(str::to_owned).collect::<Vec<_>>())?)?.settings())
    }

    pub(super) fn has_comparator(&self) -> Result<bool> {
        Ok(!matches!(self.settings()?.order()?, Order::Bytes))
    }

    /// In a routed job Hadoop's comparator would see the token. So there it is taken out, and its
    /// order is returned as sort keys of the line.
    pub(super) fn take_order(
        &mut self,
        crossing: &Crossing,
        is_routed: bool,
        monitor: &dyn Monitor,
    ) -> Result<Option<SortKeys>> {
        let (settings, rule) = (self.settings()?, &crossing.rule);
        let fields = settings.get(MAP_KEY_FIELDS).map_or(Ok(rule.fields), |_| settings.key_fields(MAP_KEY_FIELDS))?;
        settings.doubt_about_order(rule.separator.bytes(), fields)?.into_iter().for_each(|doubt| monitor.warn(doubt));
        let mut keys = match settings.order()? {
            Order::Bytes => return Ok(None),
            _ if crossing.order.is_some() => {
                return Err(Error::usage(format!("the job has both sort keys and {COMPARATOR}"))
                    .because(JobFault::NeedsSortKeys));
            }
            _ if !is_routed => return Ok(None),
            Order::Fields(keys) if !crossing.keeps_lines_whole() => keys,
            Order::Fields(keys) => return Err(would_see_tokens(&format!("with {keys}"))),
            Order::Unknown(class) => return Err(would_see_tokens(&class)),
        };
        // Whoever knows of the token takes the key for the second field.
        if fields == 1 && keys.specs.iter().all(|spec| spec.first_field == 2) {
            keys.specs
                .iter_mut()
                .for_each(|spec| (spec.first_field, spec.last_field) = (1, (spec.last_field - 1).max(0)));
        }
        let is_ordering =
            |name: &str| [COMPARATOR, COMPARATOR_OPTIONS, KEY_SPEC_SEPARATOR].contains(&current_name(name));
        self.properties.retain(|property| !property.split('=').next().is_some_and(is_ordering));
        let counts_our_fields = keys.separator == rule.separator && fields == rule.fields;
        let lies_outside = keys.specs.iter().any(|spec| spec.first_field as usize > fields);
        if !counts_our_fields || lies_outside || self.has_comparator()? {
            return Err(would_see_tokens(&format!("with {keys}")));
        }
        keys.specs.iter_mut().for_each(|spec| end_with_key(spec, rule));
        Ok(Some(keys))
    }

    /// Completes the job's own command, unless these would undo a part of it.
    pub(super) fn add_to(
        &self,
        command: &mut StreamingCommand,
        has_operations: bool,
        is_routed: bool,
        has_only_the_users_commands: bool,
    ) -> Result<()> {
        let (added, own) = (self.settings()?, Arguments::parse(&command.words())?);
        let mut taken: Vec<_> = own.all("D").filter_map(|property| property.split('=').next()).collect();
        taken.push(REDUCES);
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
                Framing::KeyOnly => stream == MAP_INPUT || !has_operations && !is_routed,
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
        command.properties.extend(self.properties.iter().cloned());
        command.options.extend((!self.options.is_empty()).then(|| self.options.clone()));
        Arguments::parse(&command.words())?.repeated().map_or(Ok(()), |option| Err(already_set(&format!("-{option}"))))
    }
}

fn already_set(name: &str) -> Error {
    Error::usage(format!("the job already sets {name}")).because(JobFault::AlreadySet)
}

fn would_see_tokens(comparator: &str) -> Error {
    Error::usage(format!("this job is routed, so the comparator {comparator} would see a token before each key"))
        .because(JobFault::NeedsSortKeys)
}

/// Makes a spec for a key alone mean the same for a whole line.
fn end_with_key(spec: &mut KeySpec, rule: &KeyRule) {
    if spec.last_field == 0 || spec.last_field as usize > rule.fields {
        (spec.last_field, spec.last_byte) = (rule.fields as i32, 0);
    }
}
