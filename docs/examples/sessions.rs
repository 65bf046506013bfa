//! Counts each user's sessions, by a secondary sort: the job brings a user's times in order,
//! so the reducer holds only one of them. The input is lines of `SECONDS USER PAGE`.

use partcomb::Job;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn map(job: &Job) -> Outcome {
    let mut records = job.input()?.records();
    job.output()?.write(|out| {
        while let Some(record) = records.next_record()? {
            let mut words = record.line.split(|&byte| byte == b' ');
            let (seconds, user) = words.next().zip(words.next()).ok_or("a line has no user")?;
            out.emit(user, seconds)?;
        }
        Ok(())
    })
}

fn reduce(job: &Job) -> Outcome {
    let pause: i64 = job.setting("sessions.pause").map_or(Ok(1800), |text| text.parse())?;
    let mut records = job.input()?.records();
    job.output()?.write(|out| {
        while let Some((user, mut times)) = records.next_key()? {
            let (mut sessions, mut last) = (0, None);
            while let Some(time) = times.next_value()? {
                let time: i64 = str::from_utf8(time)?.parse()?;
                sessions += u64::from(last.replace(time).is_none_or(|last| time - last > pause));
            }
            out.emit(user, sessions.to_string())?;
        }
        Ok(())
    })
}

fn main() -> Outcome {
    match std::env::args().nth(1).as_deref() {
        Some("map") => map(&Job::from_environment()),
        Some("reduce") => reduce(&Job::from_environment()),
        _ => Err("usage: sessions map|reduce".into()),
    }
}
