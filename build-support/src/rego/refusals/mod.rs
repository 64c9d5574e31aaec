//! What Gatekeeper refuses in its own objects, though celadmit can compile them. Each finding can be allowed.

pub(super) mod config;
pub(super) mod modules;
mod schema;
pub(super) mod template;

use serde_json::Value;

use crate::crd::refusals::findings::{advice, items};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Site};

/// `rule` continues a sentence that starts with the field.
fn refusal(site: &Site, rule: &str) -> Diagnostic {
    site.diagnostic(Code::GatekeeperRefuses, format!("`{}` {rule}", site.field()))
}

/// Refuses a string that is none of the `choices`.
fn check_choice(value: &Value, site: &Site, choices: &[&str], diagnostics: &mut Diagnostics) {
    if let Some(word) = value.as_str().filter(|word| !choices.contains(word)) {
        diagnostics.push(refusal(site, &format!("cannot be `{word}`")).with_help(advice(word, choices)));
    }
}
