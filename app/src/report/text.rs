//! The format for people.

use std::collections::{BTreeMap, BTreeSet};

use celadmit::Action;
use celadmit_manifest::escape::{push_json, push_text};

use super::Style;
use super::annotation::Level;
use super::evidence::listed;
use super::explain::{Explained, Explanation, Validated};
use super::mutation::Changed;
use super::record::{Cause, Finding, Record, Violated};
use super::tally::Tally;

/// The most policies that are named as skipped for one reason.
const NAMED_SKIPS: usize = 3;

pub(super) const RED: &str = "1;31";
pub(super) const GREEN: &str = "1;32";
pub(super) const YELLOW: &str = "1;33";
pub(super) const CYAN: &str = "1;36";

/// All but the errors, which go to standard error.
pub(super) fn record(record: &Record, colour: bool, out: &mut String) {
    for own in record.verdict.iter().flat_map(|verdict| verdict.changes.iter().flatten()) {
        changed(record, own, colour, out);
    }
    for found in record.findings.iter().filter(|found| !found.is_error() && !found.is_known()) {
        finding(record, found, colour, out);
    }
    let (Some(verdict), Some(subject)) = (&record.verdict, &record.subject) else { return };
    if verdict.explanation.is_some() || verdict.object.is_some() {
        paint(if record.fails() { ("failed", RED) } else { ("passed", GREEN) }, colour, out);
        line(&format!(": {}: {} {subject}{}", record.place(record.line), verdict.operation, record.rendering()), out);
    }
    verdict.explanation.iter().for_each(|all| explanation(all, colour, out));
    for assumption in record.assumptions.iter().filter(|_| verdict.explanation.is_some()) {
        line(&format!("  assumed: {}", assumption.sentence()), out);
    }
    if let Some(object) = &verdict.object {
        push_json(&format!("{object:#}\n"), out);
    }
}

fn changed(record: &Record, changed: &Changed, colour: bool, out: &mut String) {
    let subject = record.subject.as_ref().map(ToString::to_string).unwrap_or_default();
    let author = changed.policy.map(|name| policy(name, "binding", changed.binding.as_deref()));
    let author = author.as_deref().unwrap_or("the stock admission plugins");
    paint(("mutated", CYAN), colour, out);
    line(
        &format!(
            ": {}: {subject} [{author}]{}{}",
            record.place(record.line),
            pass(Some(changed.pass)),
            record.rendering()
        ),
        out,
    );
    for change in &changed.changes {
        let code = match change.op {
            "add" => GREEN,
            "remove" => RED,
            _ => YELLOW,
        };
        let text = change.line();
        let (sign, rest) = text.split_at(1);
        out.push_str("  ");
        paint((sign, code), colour, out);
        line(rest, out);
    }
}

fn pass(pass: Option<u8>) -> &'static str {
    if pass == Some(2) { " in the second pass" } else { "" }
}

pub(super) fn finding(record: &Record, finding: &Finding, colour: bool, out: &mut String) {
    let label = match (&finding.cause, finding.level()) {
        (Cause::Violation(Violated { action: Action::Deny, .. }), _) => ("denied", RED),
        (Cause::Violation(Violated { action: Action::Warn, .. }), Level::Error) => ("warning", RED),
        (Cause::Violation(Violated { action: Action::Audit, .. }), Level::Error) => ("audit", RED),
        (Cause::Invalid { .. }, _) => ("invalid", RED),
        (_, Level::Error) => ("error", RED),
        (_, Level::Warning) => ("warning", YELLOW),
        (_, Level::Note) => ("audit", CYAN),
    };
    labelled(label, record, finding, colour, out);
}

pub(super) fn labelled(label: (&str, &str), record: &Record, finding: &Finding, colour: bool, out: &mut String) {
    paint(label, colour, out);
    let source = match &finding.cause {
        Cause::Violation(violated) | Cause::Ignored(violated) => {
            [" [", &policy(&violated.policy, violated.binder, violated.binding.as_deref()), "]"].concat()
        }
        _ => String::new(),
    };
    let fields = record
        .fields(finding)
        .map(|fields| [if fields.starts_with("at ") { " " } else { "; " }, &fields].concat())
        .unwrap_or_default();
    let (place, sentence) = (record.place_of(finding), record.sentence(finding));
    line(&[": ", &place, ": ", sentence.trim_end(), &source, &fields, &record.rendering()].concat(), out);
}

fn policy(name: &str, binder: &str, binding: Option<&str>) -> String {
    match binding {
        Some(binding) if binding != name => format!("{name}, {binder} {binding}"),
        _ => name.into(),
    }
}

fn explanation(Explanation { policies, is_narrowed }: &Explanation, colour: bool, out: &mut String) {
    let (skipped, shown): (Vec<_>, Vec<_>) = policies.iter().partition(|own| own.outcome == "skipped" && !is_narrowed);
    shown.into_iter().for_each(|own| explained(own, colour, out));
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for own in &skipped {
        let names = by_reason.entry(own.reason.as_deref().unwrap_or_default()).or_default();
        names.push(match &own.binding {
            Some(binding) if binding != own.policy => format!("{} with {} {binding}", own.policy, own.binder),
            _ => own.policy.into(),
        });
        names.dedup();
    }
    let reasons =
        Vec::from_iter(by_reason.iter().map(|(why, names)| format!("{} ({why})", listed(names, NAMED_SKIPS))));
    match BTreeSet::from_iter(skipped.iter().map(|own| own.policy)).len() {
        0 => {}
        1 => line(&format!("  1 policy skipped: {}", reasons.join("; ")), out),
        count => line(&format!("  {count} policies skipped: {}", reasons.join("; ")), out),
    }
}

fn explained(explained: &Explained, colour: bool, out: &mut String) {
    let name = policy(explained.policy, explained.binder, explained.binding.as_deref());
    let (kind, pass) = (if explained.pass.is_some() { "mutating policy" } else { "policy" }, pass(explained.pass));
    match &explained.reason {
        Some(reason) => line(&format!("  {kind} {name}: {}{pass}: {reason}", explained.outcome), out),
        None => line(&format!("  {kind} {name}: matched{pass}"), out),
    }
    for Validated { expression, result, message, evidence } in &explained.validations {
        out.push_str("    ");
        paint((result, if message.is_some() { RED } else { GREEN }), colour, out);
        line(&format!(": {}", expression.trim()), out);
        message.iter().for_each(|message| line(&format!("      gave: {}", message.trim_end()), out));
        for drawn in evidence.iter().flat_map(|evidence| evidence.lines(colour)) {
            out.extend(["      ", &drawn, "\n"]);
        }
    }
}

pub(super) fn notes(notes: &[String], colour: bool) -> String {
    let mut out = String::new();
    for note in notes {
        paint(("note", CYAN), colour, &mut out);
        line(&format!(": {note}"), &mut out);
    }
    out
}

pub(super) fn summary(tally: &Tally, notes: &[String], Style { colour, is_verbose, .. }: Style) -> String {
    let mut out = self::notes(notes, colour);
    out.push_str(&tally.by_policy.table(is_verbose));
    paint((&tally.to_string(), if tally.failed + tally.errors > 0 { RED } else { GREEN }), colour, &mut out);
    out + "\n"
}

pub(super) fn paint((text, code): (&str, &str), colour: bool, out: &mut String) {
    if colour { out.extend(["\x1b[", code, "m", text, "\x1b[0m"]) } else { out.push_str(text) }
}

/// Further lines of the text are marked, so that none can pass for a result or for a CI runner's command.
pub(super) fn line(text: &str, out: &mut String) {
    for (position, part) in text.split('\n').enumerate() {
        out.push_str(if position == 0 { "" } else { "\n      | " });
        push_text(part, out);
    }
    out.push('\n');
}
