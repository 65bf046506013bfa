//! Turns the added settings that shape Hadoop's shuffle into the options of `job` that mean the same.
//!
//! A setting that has no equal stays among the additions, where it is refused by name.

use super::additions::{Additions, already_set};
use crate::error::cause::{Cause, JobFault};
use crate::error::{Error, Result};
use crate::job::property::*;
use crate::job::settings::{Order, Settings};
use crate::job::words::{partitioner_words, push_option};
use crate::partition::Scheme;
use crate::record::KeyRule;

/// What the job's own options say about its keys.
pub(crate) struct GivenOptions {
    pub rule: KeyRule,
    /// Whether the key is the line's first fields, as it is to Hadoop.
    pub has_leading_key: bool,
    pub has_partitioner: bool,
    pub has_sort_keys: bool,
    pub partitions: u32,
}

/// Takes each setting that has an equal option out of `additions`, and returns those options as words.
pub(crate) fn convert_to_options(additions: &mut Additions, given: &GivenOptions) -> Result<Vec<String>> {
    let added = additions.settings()?;
    let mut words = Vec::new();
    if !given.has_leading_key {
        return Ok(words);
    }
    let mut rule = given.rule.clone();
    if added.get(MAP_KEY_FIELDS).is_some() {
        rule.fields = added.key_fields(MAP_KEY_FIELDS)?;
        if rule.fields != given.rule.fields && given.rule.fields > 1 {
            return Err(already_set(MAP_KEY_FIELDS));
        } else if rule.fields != given.rule.fields {
            push_option(&mut words, "--key-fields", rule.fields.to_string());
        }
        additions.remove(&[MAP_KEY_FIELDS]);
    }
    if let Some(options) = partitioner_options(&added, given)? {
        words.extend(options);
        additions.remove(&[PARTITIONER, KEY_SPECS, KEY_SPEC_FIELDS, KEY_SPEC_SEPARATOR, LEFT_OFFSET, RIGHT_OFFSET]);
    }
    if let Some(options) = sort_key_options(&added, &rule, given)? {
        words.extend(options);
        additions.remove(&[COMPARATOR, COMPARATOR_OPTIONS, KEY_SPEC_SEPARATOR]);
    }
    Ok(words)
}

fn partitioner_options(added: &Settings, given: &GivenOptions) -> Result<Option<Vec<String>>> {
    if added.get(PARTITIONER).is_none() {
        return Ok(None);
    } else if given.has_partitioner {
        return Err(already_set(PARTITIONER));
    }
    let Ok(scheme) = added.partitioner_scheme() else { return Ok(None) };
    Ok(match added.with_options(scheme, true)? {
        Scheme::Range(_) => None,
        _ if given.partitions == 1 => Some(Vec::new()),
        // With no options, `KeyFieldBasedPartitioner` uses the hash of a String.
        Scheme::KeyField { options, .. } if options.is_empty() => Some(partitioner_words(&Scheme::String.into())),
        Scheme::KeyField { options, separator } => {
            let mut words = vec!["-p".to_owned(), "key-field".to_owned()];
            // The letters n and r mean nothing to a partitioner, and `-k` refuses them.
            for spec in crate::record::key_spec::parse_options(&options)? {
                push_option(&mut words, "-k", spec.to_string().replace(['n', 'r'], ""));
            }
            push_option(&mut words, "--key-field-separator", separator);
            Some(words)
        }
        scheme => Some(partitioner_words(&scheme.into())),
    })
}

fn sort_key_options(added: &Settings, rule: &KeyRule, given: &GivenOptions) -> Result<Option<Vec<String>>> {
    if let Some(doubt) = added.doubt_about_order(rule.separator.bytes(), rule.fields)? {
        return Err(with_remedy_for_job(doubt));
    }
    let keys = match added.order()? {
        Order::Bytes if added.get(COMPARATOR).is_some() => return Ok(Some(Vec::new())),
        Order::Fields(keys) if !given.has_sort_keys && keys.separator == rule.separator => keys,
        _ => return Ok(None),
    };
    let mut words = Vec::new();
    for mut spec in keys.specs {
        // The comparator sees only the key, but a sort key sees the whole line.
        if spec.last_field == 0 || spec.last_field as usize > rule.fields {
            spec.last_field = rule.fields as i32;
            spec.last_byte = 0;
        }
        push_option(&mut words, "--sort-key", spec.to_string());
    }
    Ok(Some(words))
}

fn with_remedy_for_job(doubt: Error) -> Error {
    match doubt.cause() {
        Some(Cause::Job(JobFault::ComparatorOutsideKey { spec, .. })) => {
            let fault = JobFault::OrderedByLine(spec.clone());
            doubt.because(fault)
        }
        _ => doubt,
    }
}
