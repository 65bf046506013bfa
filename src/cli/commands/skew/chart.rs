//! The load of each partition as a bar chart.

use crate::analysis::Load;
use crate::cli::report::{self, WIDTH, row};
use crate::error::show::grouped;

/// With more partitions than this, each row of the chart covers several adjacent partitions.
const MOST_ROWS: usize = 40;

pub(super) fn chart(records: &Load, bytes: &Load) -> String {
    let partitions = records.0.len();
    let loads = [records, bytes];
    let band = partitions.div_ceil(MOST_ROWS);
    let mut rows = vec![row([if band > 1 { "partitions" } else { "partition" }, "records", "", "bytes", ""])];
    rows[0].extend((band > 1).then(|| "empty".to_owned()));
    // A row shows the fullest of its partitions, since their mean would hide a hot one.
    let peak = |load: &Load, index: usize| load.0[index * band..].iter().take(band).copied().max().unwrap_or(0);
    for (index, members) in records.0.chunks(band).enumerate() {
        let first = index * band;
        let last = index * band + members.len() - 1;
        let name = if first == last { first.to_string() } else { format!("{first}-{last}") };
        let mut cells = row([&name, &grouped(peak(records, index)), "", &grouped(peak(bytes, index)), ""]);
        cells.extend((band > 1).then(|| members.iter().filter(|&&records| records == 0).count().to_string()));
        rows.push(cells);
    }

    let column_width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0) + 2;
    let room = (WIDTH + 2).saturating_sub((0..rows[0].len()).map(column_width).sum()) / 2;
    for (index, row) in rows[1..].iter_mut().enumerate() {
        for (load, column) in loads.into_iter().zip([2, 4]) {
            row[column] =
                "#".repeat((peak(load, index) as f64 / load.most().max(1) as f64 * room as f64).ceil() as usize);
        }
    }
    let note = if band > 1 { format!("Each row shows the fullest of {band} partitions.\n") } else { String::new() };
    report::table(">><><>", &rows) + &note
}
