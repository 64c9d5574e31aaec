//! What Gatekeeper refuses in its own objects, though celadmit can compile them. Each finding can be allowed.

pub(super) mod config;
pub(super) mod modules;
mod schema;
pub(super) mod template;

use serde_json::Value;

use crate::diagnostic::{Code, Diagnostic, Diagnostics, Site, did_you_mean};

/// `rule` continues a sentence that starts with the field.
fn refusal(site: &Site, rule: &str) -> Diagnostic {
    site.diagnostic(Code::GatekeeperRefuses, format!("`{}` {rule}", site.field()))
}

/// The nearest of the words that were possible, or else all of them.
fn advice(written: &str, known: &[&str]) -> String {
    did_you_mean(written, known.iter().copied()).unwrap_or_else(|| format!("use one of `{}`", known.join("`, `")))
}

/// Refuses a string that is none of the `choices`.
fn check_choice(value: &Value, site: &Site, choices: &[&str], diagnostics: &mut Diagnostics) {
    if let Some(word) = value.as_str().filter(|word| !choices.contains(word)) {
        diagnostics.push(refusal(site, &format!("cannot be `{word}`")).with_help(advice(word, choices)));
    }
}

/// The items of a list, if it is one, each with its site.
fn items<'v>(list: &'v Value, site: &Site) -> impl Iterator<Item = (&'v Value, Site)> {
    list.as_array().into_iter().flatten().enumerate().map(move |(index, item)| (item, site.item(index)))
}
