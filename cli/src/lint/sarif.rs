//! Diagnostics as a SARIF 2.1.0 log, which code scanning services read.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path};

use celadmit_build::{Code, Diagnostic};
use serde_json::{Value, json};

pub(super) fn log(diagnostics: &[Diagnostic]) -> Value {
    let codes: BTreeSet<Code> = diagnostics.iter().map(|diagnostic: &Diagnostic| diagnostic.code).collect();
    let rules: Vec<Value> = codes.into_iter().map(rule).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "celadmit", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.iter().map(result).collect::<Vec<Value>>(),
        }],
    })
}

fn rule(code: Code) -> Value {
    let help: String = format!("{}\n\n{}", code.summary(), code.explanation());
    json!({
        "id": code.name(),
        "shortDescription": { "text": code.summary() },
        "help": { "text": help, "markdown": help },
        "defaultConfiguration": { "level": code.severity().name() },
    })
}

fn result(diagnostic: &Diagnostic) -> Value {
    json!({
        "ruleId": diagnostic.code.name(),
        "level": diagnostic.severity.name(),
        "message": { "text": super::explain(diagnostic) },
        "locations": Vec::from_iter(location(diagnostic)),
    })
}

fn location(diagnostic: &Diagnostic) -> Option<Value> {
    let mut physical: Value = json!({ "artifactLocation": { "uri": uri(diagnostic.file.as_deref()?) } });
    if let Some(line) = diagnostic.line {
        physical["region"] = json!({ "startLine": line, "startColumn": diagnostic.column.unwrap_or(1) });
    }
    Some(json!({ "physicalLocation": physical }))
}

/// A relative path stays relative, so that a service can match it to a file of the repository.
fn uri(path: &str) -> String {
    let mut uri: String = if Path::new(path).has_root() { "file:///".to_owned() } else { String::new() };
    for byte in path.replace(MAIN_SEPARATOR, "/").trim_start_matches("./").trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_become_uris() {
        for (path, uri) in [("./a b/é.yaml", "a%20b/%C3%A9.yaml"), ("/srv/a#1.yaml", "file:///srv/a%231.yaml")] {
            assert_eq!(super::uri(path), uri);
        }
    }
}
