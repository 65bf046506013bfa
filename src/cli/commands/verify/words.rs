//! Prints a set-up as command-line options.

use crate::analysis::SetUp;
use crate::cli::args::{ColumnArgs, SelectorArgs};
use crate::job::words::{partitioner_words, push_option};
use crate::record::Key;

/// The options for a set-up. Options for reading, such as `--csv`, are left out if the user gave them already.
pub(super) fn words(set_up: &SetUp, given: &SetUp) -> Vec<String> {
    let mut words = vec!["-n".to_owned(), set_up.partitions.to_string()];
    let fields = set_up.options.rule.fields;
    let separator = set_up.options.rule.separator.bytes();
    if fields > 1 {
        push_option(&mut words, "--key-fields", fields.to_string());
    }
    words.extend(partitioner_words(&set_up.partitioner));
    let is_newly_csv = set_up.is_csv() && !given.is_csv();
    words.extend(is_newly_csv.then(|| "--csv".to_owned()));
    if separator != if is_newly_csv { b"," } else { given.options.rule.separator.bytes() } {
        push_option(&mut words, "-t", separator);
    }
    words.extend((set_up.options.header && !given.options.header).then(|| "--header".to_owned()));
    [words, key_words(set_up)].concat()
}

pub(super) fn key_words(set_up: &SetUp) -> Vec<String> {
    let selection = &set_up.options.selection;
    let columns = Some(selection.key_columns().to_vec()).filter(|columns| !columns.is_empty());
    let (field, by) = if selection.places_apart() { (columns, None) } else { (None, columns) };
    let columns = ColumnArgs {
        by,
        field,
        whole_line: selection.partition_key == Key::WholeLine,
        no_key: selection.partition_key == Key::None,
        nulls: selection.nulls.clone(),
        ..ColumnArgs::default()
    };
    let prefix = set_up.prefix.as_ref().map(|prefix| prefix.bytes().to_vec());
    [columns.words(), SelectorArgs { prefix, brackets: set_up.has_brackets }.words()].concat()
}
