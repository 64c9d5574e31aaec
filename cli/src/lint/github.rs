//! Diagnostics as GitHub Actions workflow commands, which annotate a pull request.

use celadmit_build::Diagnostic;

pub(super) fn annotation(diagnostic: &Diagnostic) -> String {
    let mut properties: Vec<String> = Vec::new();
    properties.extend(diagnostic.file.iter().map(|file: &String| format!("file={}", escape_property(file))));
    properties.extend(diagnostic.line.map(|line: usize| format!("line={line}")));
    properties.extend(diagnostic.column.map(|column: usize| format!("col={column}")));
    properties.push(format!("title={}", diagnostic.code.name()));
    format!("::{} {}::{}", diagnostic.severity, properties.join(","), escape(&super::explain(diagnostic)))
}

/// A raw line break would let a policy's text start a workflow command of its own.
fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    #[test]
    fn separators_are_escaped() {
        assert_eq!(super::escape_property("a,b:100%\r\n"), "a%2Cb%3A100%25%0D%0A");
    }
}
