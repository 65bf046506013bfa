//! Sums or sorts a file on all cores, as `partcomb reduce FILE` and `partcomb sort FILE` do.

use std::error::Error;
use std::fs::File;
use std::io::stdout;
use std::thread::available_parallelism;

use partcomb::{Combiner, Lines, Op, Sorter};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [function, path] = &arguments[..] else { return Err("usage: functions reduce|sort FILE".into()) };
    let lines = Lines::new(File::open(path)?).name(path).threads(available_parallelism()?.get());
    match function.as_str() {
        "reduce" => partcomb::reduce(lines, &Combiner::new(&[Op::Sum]), stdout())?,
        "sort" => partcomb::sort(lines, &Sorter::new(), stdout())?,
        _ => return Err("the functions are reduce and sort".into()),
    };
    Ok(())
}
