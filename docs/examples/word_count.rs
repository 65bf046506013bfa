//! Counts words. `word_count map` and `word_count reduce` are a job's two commands.

use std::io::stdout;

use partcomb::{Combiner, Job, Op, Result};

fn map(job: &Job, sum: Combiner) -> Result<()> {
    let mut records = job.input()?.records();
    job.output()?.combine(sum).write(|out| {
        let mut words = 0;
        while let Some(record) = records.next_record()? {
            for word in record.line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
                out.emit(word, "1")?;
                words += 1;
            }
        }
        job.count("word count", "words", words)
    })
}

fn main() -> Result<()> {
    let (job, sum) = (Job::from_environment(), Combiner::new(&[Op::Sum]).memory(64 << 20));
    match std::env::args().nth(1).as_deref() {
        Some("map") => map(&job, sum),
        Some("reduce") => partcomb::reduce(job.input()?, &sum, stdout()).map(drop),
        _ => panic!("usage: word_count map|reduce"),
    }
}
