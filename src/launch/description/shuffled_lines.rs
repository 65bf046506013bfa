//! Where a job's key and sort keys lie in the lines that go from its maps to its reducers.

use crate::error::cause::JobFault;
use crate::error::{Error, Result};
use crate::format::SourceOptions;
use crate::record::key_spec::KeySpec;
use crate::record::{Column, Key, KeyColumn};
use crate::sort::SortKeys;
use crate::task::record_job::ShuffledLines;

/// Combining moves the key's columns to the front and drops the other columns, so the partition key and the sort keys
/// must move too. In a job that `cuts_ranges`, a sort key cannot move, since the split points have the input's layout.
pub(crate) fn shuffled_lines(
    reading: &SourceOptions,
    mut order: Option<SortKeys>,
    is_combined: bool,
    cuts_ranges: bool,
) -> Result<ShuffledLines> {
    let mut placed = reading.selection.clone();
    if !is_combined {
        return Ok(ShuffledLines { key_fields: reading.rule.fields, selection: placed, order });
    }
    let are_chosen = placed.order_key != Key::Leading;
    let kept: Vec<_> = match are_chosen {
        true => placed.key_columns().iter().map(|key| key.column.clone()).collect(),
        false => (0..reading.rule.fields).map(Column::Number).collect(),
    };
    if let Key::Columns(columns) = &mut placed.partition_key {
        for KeyColumn { column, .. } in columns {
            let outside = || {
                Error::usage(format!(
                    "records are placed by {column}, which lies outside the key, so one key's would reach several \
                     reducers and its group would be split"
                ))
                .because(JobFault::PlacedOutsideKey)
            };
            *column = Column::Number(kept.iter().position(|own| own == column).ok_or_else(outside)?);
        }
    }
    for spec in order.iter_mut().flat_map(|order| &mut order.specs) {
        let moved = moved_spec(spec.clone(), are_chosen, &kept).ok_or_else(|| {
            Error::usage(format!("the sort key {spec} lies outside the key, which is all that combining leaves"))
                .because(JobFault::OrderedOutsideKey)
        })?;
        if moved.first_field != spec.first_field && cuts_ranges {
            return Err(Error::usage(format!(
                "combining moves the field of the sort key {spec}, but not that of the split points; \
                 let the mapper print the key's columns first"
            )));
        }
        *spec = moved;
    }
    if are_chosen {
        placed.order_key = placed.partition_key.clone();
    }
    Ok(ShuffledLines { key_fields: kept.len().max(1), selection: placed, order })
}

/// The spec that finds the same bytes once only the `kept` columns are left. A spec with no end now ends with the key.
/// None if it needs a column that is gone.
fn moved_spec(spec: KeySpec, are_chosen: bool, kept: &[Column]) -> Option<KeySpec> {
    let last = match spec.last_field {
        0 if are_chosen => spec.first_field,
        0 => kept.len() as i32,
        last => last,
    };
    let place = |field: i32| kept.iter().position(|column| *column == Column::Number((field as usize).wrapping_sub(1)));
    let shift = place(spec.first_field)? as i32 + 1 - spec.first_field;
    let stays_whole = (spec.first_field..=last).all(|field| place(field) == Some((field + shift - 1) as usize));
    stays_whole.then_some(KeySpec { first_field: spec.first_field + shift, last_field: (last + shift).max(1), ..spec })
}
