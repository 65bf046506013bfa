//! Cleans up when the process ends without returning from `main`: by a signal, for lack of memory,
//! or because a damaged file has led its decoder astray.

use std::cell::Cell;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use rustix::process::{Resource, Rlimit, setrlimit};
use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::{emulate_default_handler, exit};

use super::status::Status;
use crate::error::{Error, Result};
use crate::io::{StagedFolder, untrusted};
use crate::launch::supervisor::Supervisor;
use crate::sync;

/// The signals with which a terminal, a scheduler or a resource limit ends a process.
const SIGNALS: [i32; 8] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
const RESERVE: usize = 1 << 20;

/// Locked by the thread that is ending the process. The vector is a memory reserve, which is freed so that the clean-up
/// can allocate.
static ENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static STOP: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

thread_local! {
    static IS_ENDING: Cell<bool> = const { Cell::new(false) };
}

/// Blocks for ever if another thread is ending the process.
fn lock() -> MutexGuard<'static, Vec<u8>> {
    sync::lock(&ENDING)
}

/// Catches SIGXFSZ. A write beyond `ulimit -f` then fails with an error that we report, and does not kill the process.
pub(super) fn survive_size_limit() {
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
}

/// Runs `work`. If a signal or a lack of memory ends the process meanwhile, `stop` is called, and then every
/// [`StagedFolder`] is removed. Call this at most once in a process.
pub(super) fn with_cleanup<T>(stop: impl Fn() + Send + Sync + 'static, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let reserve = Vec::with_capacity(RESERVE);
    *lock() = reserve;
    let _ = STOP.set(Box::new(stop));
    // A panic that aborts runs no destructors, so clean up in the hook. The standard library panics like that if it
    // cannot set up a thread.
    if cfg!(panic = "abort") {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            clean_up();
        }));
    }
    let watch_failed = |error| Error::io("watch for signals", error);
    let mut signals = Signals::new(heeded_signals()).map_err(watch_failed)?;
    let watch = move || {
        if let Some(signal) = signals.forever().next() {
            clean_up();
            let _ = emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(watch).map_err(watch_failed)?;
    let result = work();
    // If a signal's clean-up made the work fail, block here, so that the signal ends the process and not that error.
    drop(lock());
    result
}

/// Takes over the signals that would end this process, to pass them on to the programs that it runs.
pub(super) fn supervisor() -> Result<Supervisor> {
    Supervisor::watching(&heeded_signals())
}

/// Ends the process as a command has ended: with the same exit code, or by the same signal. Nothing is dropped.
pub(super) fn end_as_command(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        // A core dump of this process would overwrite the command's.
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = emulate_default_handler(signal);
    }
    exit(status.code().unwrap_or(128 + status.signal().unwrap_or_default()))
}

/// Cleans up, reports that `bytes` could not be allocated, and exits with the status for a failed read or write.
#[cold]
pub fn end_for_lack_of_memory(bytes: usize) -> ! {
    clean_up();
    let mut digits = itoa::Buffer::new();
    let remedy = " bytes more; lower --memory or --threads, or allow the process more\n";
    let message = ["partcomb: out of memory, for ", digits.format(bytes), remedy];
    let _ = rustix::io::writev(rustix::stdio::stderr(), &message.map(|part| std::io::IoSlice::new(part.as_bytes())));
    exit(Status::Io as i32)
}

/// The allocator calls this before each allocation. It ends the process if an untrusted input asks for too much.
#[inline(always)]
pub fn check_allocation(bytes: usize) {
    if let Some(error) = untrusted::blame_allocation(bytes) {
        end_with_bad_data(&error);
    }
}

/// From now on, a panic while an untrusted input is decoded ends the process as bad data does.
pub(super) fn blame_inputs_for_panics() {
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            match untrusted::blame_panic(panic.payload_as_str().unwrap_or_default()) {
                Some(error) => end_with_bad_data(&error),
                None => report(panic),
            }
        }));
    });
}

#[cold]
fn end_with_bad_data(error: &Error) -> ! {
    clean_up();
    let message = format!("partcomb: {}\n", error.with_remedy());
    let _ = rustix::io::write(rustix::stdio::stderr(), message.as_bytes());
    exit(Status::BadData as i32)
}

fn clean_up() {
    // The clean-up may itself run out of memory and come back here.
    if IS_ENDING.replace(true) {
        return;
    }
    let mut reserve = lock();
    *reserve = Vec::new();
    std::mem::forget(reserve);
    STOP.get().inspect(|stop| stop());
    StagedFolder::abandon_all();
}

/// Those of [`SIGNALS`] that are not ignored. A handler for an ignored signal would undo `nohup`.
fn heeded_signals() -> Vec<i32> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    SIGNALS.into_iter().filter(|signal| ignored.unwrap_or(0) >> (signal - 1) & 1 == 0).collect()
}
