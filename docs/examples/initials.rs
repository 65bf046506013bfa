//! Sends each line to a reducer by a function of its key: A to M to the first, and all else to the second.

use partcomb::{Job, Partitioner, Result};

fn main() -> Result<()> {
    let job = Job::from_environment();
    let (mut records, mut output) = (job.input()?.records(), job.output()?);
    match std::env::args().nth(1).as_deref() {
        Some("map") => output = output.route(Partitioner::from_fn(2, half_of_the_alphabet)?),
        Some("reduce") => records = records.unroute(),
        _ => panic!("usage: initials map|reduce"),
    }
    output.write(|out| {
        while let Some(record) = records.next_record()? {
            out.emit(record.key, record.value)?;
        }
        Ok(())
    })
}

fn half_of_the_alphabet(key: &[u8]) -> u32 {
    u32::from(!matches!(key.first(), Some(b'A'..=b'M' | b'a'..=b'm')))
}
