//! Runs a tool so that a signal which ends this process ends the tool too, with all that it has started.

use std::io;
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

/// How long the tool's processes have to end before they are killed.
const GRACE: Duration = Duration::from_secs(1);

struct SignalState {
    is_listening: bool,
    /// The process group of the tool that is running.
    group: Option<Pid>,
}

fn state() -> MutexGuard<'static, SignalState> {
    static STATE: Mutex<SignalState> = Mutex::new(SignalState { is_listening: false, group: None });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As [`Command::output`]. Cargo passes no signal on to rustc, so the tool gets a process group that can be signalled.
pub(super) fn output(command: &mut Command) -> io::Result<Output> {
    use std::os::unix::process::CommandExt;
    let child = {
        let mut state = state();
        if !state.is_listening {
            listen()?;
            state.is_listening = true;
        }
        let child =
            command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        state.group = Some(Pid::from_child(&child));
        child
    };
    let output = child.wait_with_output();
    state().group = None;
    output
}

fn listen() -> io::Result<()> {
    let ignored = ignored_signals().unwrap_or(0);
    let heeded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|signal| ignored & (1 << (signal - 1)) == 0);
    let mut signals = Signals::new(heeded)?;
    let wait = move || {
        for signal in signals.forever() {
            // The lock keeps the main thread from starting another tool, or reporting this one's end as a failure.
            let state = state();
            if let Some(group) = state.group {
                end(group);
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    thread::Builder::new().name("signals".into()).spawn(wait).map(drop)
}

/// A bit for each signal that this process was told to ignore, as by `nohup`. Only Linux tells.
fn ignored_signals() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}

/// Signalling fails only when the group has ended already.
fn end(group: Pid) {
    let _ = kill_process_group(group, Signal::TERM);
    let began = Instant::now();
    while test_kill_process_group(group).is_ok() {
        if began.elapsed() >= GRACE {
            let _ = kill_process_group(group, Signal::KILL);
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
}
