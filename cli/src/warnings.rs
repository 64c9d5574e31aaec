//! Sums up the policies' warnings for the commands that give verdicts, whose own results would drown in them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use celadmit_build::{Code, Diagnostic};

/// The codes which say that something is not enforced, or not as it seems to be. A pass may rest on one.
const NOT_ENFORCED: [Code; 10] = [
    Code::UnusedObject,
    Code::MissingPolicy,
    Code::MissingBinding,
    Code::UnknownResource,
    Code::NeverFails,
    Code::DroppedWarning,
    Code::NeverMatches,
    Code::ExemptResource,
    Code::GatekeeperPitfall,
    Code::CrdDrift,
];
/// The most warnings of one such code that get a line.
const MAX_SHOWN: usize = 3;

/// A line for each of the first warnings that mean that something is not enforced, and one that counts all. `lint` is the
/// command that shows them, and `noted` a code of which the command speaks itself.
pub(crate) fn summary(warnings: &[&Diagnostic], lint: &str, noted: Option<Code>) -> Vec<String> {
    let mut by_code: BTreeMap<Code, Vec<&Diagnostic>> = BTreeMap::new();
    warnings.iter().for_each(|warning| by_code.entry(warning.code).or_default().push(warning));
    let mut lines = Vec::new();
    for (code, all) in by_code.iter().filter(|(code, _)| NOT_ENFORCED.contains(code) && Some(**code) != noted) {
        lines.extend(all.iter().take(MAX_SHOWN).map(ToString::to_string));
        if let (Some(last), more @ 1..) = (lines.last_mut(), all.len().saturating_sub(MAX_SHOWN)) {
            last.push_str(&format!(" (and {more} more {code})"));
        }
    }
    let mut counts = Vec::from_iter(by_code.iter().map(|(code, all)| (Reverse(all.len()), code.name())));
    counts.sort();
    let codes = Vec::from_iter(counts.iter().map(|(Reverse(count), code)| format!("{count} {code}"))).join(", ");
    match warnings.len() {
        0 => {}
        1 => lines.push(format!("warning: the policies have 1 warning ({codes}); `{lint}` shows it")),
        count => lines.push(format!("warning: the policies have {count} warnings ({codes}); `{lint}` shows them")),
    }
    lines
}
