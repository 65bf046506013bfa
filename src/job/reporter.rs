//! The lines on stderr that Streaming takes for counters and status. They hold no text of the user's.

/// Hadoop fails a job with over 120 counters, so their names come from a fixed, short list.
pub(crate) fn counter(command: &'static str, name: &'static str, amount: u64) -> String {
    format!("reporter:counter:partcomb,{command} {name},{amount}")
}

pub(crate) fn status(activity: &'static str, seconds: u64) -> String {
    format!("reporter:status:partcomb is {activity} after {seconds} s")
}
