//! The place of a map in the job's input, by which a reducer gets a key's values in input order.

use crate::error::cause::JobFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::job::globs;
use crate::job::property::{INPUT_FILE, INPUT_FORMAT, INPUT_START, INPUTS, TASK_INDEX};
use crate::job::settings::Settings;

/// Bytes that order this map among the others: by the first `-input` that names its file, by the file's path, and
/// by the split's start. The map's index decides where the input format tells none of these.
pub(super) fn of_map(settings: &Settings) -> Result<Vec<u8>> {
    let file = settings.word(INPUT_FILE).unwrap_or_default();
    let inputs = settings.word(INPUTS).unwrap_or_default();
    let input_index = globs::list(&inputs).take_while(|input| !globs::reaches(input, &file)).count() as u32;
    let mut origin = input_index.to_be_bytes().to_vec();
    // With its slashes as the lowest bytes, a path sorts as a walk through the folders would find it.
    origin.extend(file.bytes().map(|byte| if byte == b'/' { 1 } else { byte }));
    origin.push(0);
    for name in [INPUT_START, TASK_INDEX] {
        origin.extend(settings.number::<u64>(name)?.unwrap_or(0).to_be_bytes());
    }
    Ok(origin)
}

/// Refuses a map that cannot tell where its records stand in the input, for a job whose result depends on that.
pub(crate) fn check_input_order_is_known(settings: &Settings) -> Result<()> {
    let file = settings.word(INPUT_FILE).unwrap_or_default();
    let inputs = settings.word(INPUTS).unwrap_or_default();
    let problem = if settings.word(INPUT_FORMAT).is_some_and(|class| class.contains("Combine")) {
        "the job's input format mixes files in a map".to_owned()
    } else if globs::list(&inputs).filter(|input| globs::reaches(input, &file)).count() > 1 {
        format!("two of the job's inputs name {}", quote(file.as_bytes()))
    } else {
        return Ok(());
    };
    Err(Error::usage(problem).because(JobFault::InputOrderUnknown))
}
