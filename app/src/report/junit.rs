//! JUnit's XML, with a test case for each object.

use celadmit_manifest::escape::push_visible;

use super::annotation::Level;
use super::record::{Finding, Record, Subject};
use super::tally::Tally;
use super::text;

pub(crate) const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// The tag that opens a test case.
pub(crate) fn case_tag(name: &str, class: &str, file: Option<&str>, line: Option<usize>) -> String {
    let mut tag = format!(r#"    <testcase name="{}" classname="{}""#, escape(name), escape(class));
    tag.extend(file.map(|file| format!(r#" file="{}""#, escape(file))));
    tag.extend(line.map(|line| format!(r#" line="{line}""#)));
    tag + ">"
}

/// `warnings` are about the whole run.
pub(super) fn closing(warnings: &str) -> String {
    let output = (!warnings.is_empty()).then(|| format!("    <system-out>{}</system-out>\n", escape(warnings)));
    output.unwrap_or_default() + "  </testsuite>\n</testsuites>\n"
}

pub(super) fn opening(tally: &Tally) -> String {
    let counts =
        format!(r#"tests="{}" failures="{}" errors="{}""#, tally.checked() + tally.errors, tally.failed, tally.errors);
    format!("{DECLARATION}<testsuites {counts}>\n  <testsuite name=\"celadmit check\" {counts}>\n")
}

pub(super) fn record(record: &Record, out: &mut String) {
    let name =
        record.subject.as_ref().map_or_else(|| record.place(record.line), Subject::to_string) + &record.rendering();
    out.push_str(&case_tag(&name, &record.file, Some(&record.file), record.line));
    let new = record.findings.iter().filter(|finding| !finding.is_known());
    let (grave, mild): (Vec<_>, Vec<_>) = new.partition(|finding| finding.level() == Level::Error);
    let listed = |findings: &[&Finding]| {
        let mut lines = String::new();
        findings.iter().for_each(|finding| text::finding(record, finding, false, &mut lines));
        escape(&lines)
    };
    // Most readers show only one failure of a case, so it lists them all.
    if let Some(first) = grave.first() {
        let tag = if record.verdict.is_some() { "failure" } else { "error" };
        let (rule, message) = (escape(first.rule()), escape(&first.message));
        out.push_str(&format!(r#"<{tag} type="{rule}" message="{message}">{}</{tag}>"#, listed(&grave)));
    }
    if !mild.is_empty() {
        out.push_str(&format!("<system-out>{}</system-out>", listed(&mild)));
    }
    out.push_str("</testcase>\n");
}

/// Fit for an attribute or an element. XML has no way at all to hold most control characters.
pub(crate) fn escape(text: &str) -> String {
    let mut out = String::new();
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\n' => out.push_str("&#10;"),
            '\t' => out.push_str("&#9;"),
            _ => push_visible(letter, &mut out),
        }
    }
    out
}
