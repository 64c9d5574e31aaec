//! The workflow commands by which GitHub Actions annotates files.

use super::push_visible;
use crate::check::outcome::{Level, Outcome};

pub(super) fn outcome(outcome: &Outcome, out: &mut String) {
    for finding in &outcome.findings {
        out.push_str(match finding.level() {
            Level::Error => "::error file=",
            Level::Warning => "::warning file=",
            Level::Note => "::notice file=",
        });
        escape(outcome.file.strip_prefix("./").unwrap_or(&outcome.file), true, out);
        out.extend(finding.line.map(|line: usize| format!(",line={line}")));
        out.push_str(",title=");
        escape(finding.rule(), true, out);
        out.push_str("::");
        escape(&outcome.sentence(finding), false, out);
        out.push('\n');
    }
}

fn escape(text: &str, is_property: bool, out: &mut String) {
    for letter in text.chars() {
        match letter {
            '%' => out.push_str("%25"),
            '\r' => out.push_str("%0D"),
            '\n' => out.push_str("%0A"),
            ':' if is_property => out.push_str("%3A"),
            ',' if is_property => out.push_str("%2C"),
            _ => push_visible(letter, out),
        }
    }
}
