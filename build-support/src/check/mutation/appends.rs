//! `repeated-append`: an `IfNeeded` policy runs again after its own change, so what it appends without looking is there twice.

use super::place::{Step, dotted};
use super::writes::{Effect, Write, is_within};
use crate::diagnostic::{Code, Diagnostic};

/// Each append is held against this many of the policy's writes.
const MAX_WRITES: usize = 256;

pub(super) fn check(writes: &[Write<'_>]) -> Vec<Diagnostic> {
    let writes = writes.get(..MAX_WRITES).unwrap_or(writes);
    let appends =
        writes.iter().filter(|write| matches!(write.effect, Effect::Insert | Effect::Extend) && !write.is_default);
    let warning = |write: &Write<'_>| {
        let message =
            format!("this adds to `{}` each time it runs, and an `IfNeeded` policy runs twice", dotted(&write.path));
        let help = "test first that the addition is not there yet, or set `reinvocationPolicy: Never`";
        write.at.diagnostic(Code::RepeatedAppend, message).with_help(help)
    };
    appends.filter(|append| !is_guarded(append, writes) && !is_undone(append, writes)).map(warning).collect()
}

/// Whether a condition on the way can tell that the policy has run: it looks into the list, or at another field that the
/// policy writes. That the list is there tells nothing.
fn is_guarded(append: &Write<'_>, writes: &[Write<'_>]) -> bool {
    let others = Vec::from_iter(writes.iter().filter(|other| !append.path.starts_with(&other.path)));
    append.guards.iter().any(|guard| {
        let is_on_the_way = guard.path.len() <= append.path.len()
            && append.path.get(..guard.path.len()).is_some_and(|start| is_within(&guard.path, start));
        let sees = |other: &&Write<'_>| {
            // A map is read as a whole by `labels.exists(…)`, or by a computed key.
            let map = other
                .path
                .split_last()
                .map(|(_, map)| map)
                .filter(|map| !guard.is_presence && guard.path.len() == map.len());
            is_within(&guard.path, &other.path) || map.is_some_and(|map| is_within(&guard.path, map))
        };
        (is_within(&guard.path, &append.path) && (!guard.is_presence || guard.path.len() > append.path.len()))
            || (!is_on_the_way && others.iter().any(sees))
    })
}

/// Whether the policy also starts the list afresh, or takes an item out of it.
fn is_undone(append: &Write<'_>, writes: &[Write<'_>]) -> bool {
    writes.iter().any(|other| match (&other.effect, other.path.split_last()) {
        (Effect::Remove, Some((Step::Index(_) | Step::Each, list))) if *list == *append.path => true,
        (Effect::Set(_) | Effect::Remove, _) => !other.is_default && append.path.starts_with(&other.path),
        _ => false,
    })
}
