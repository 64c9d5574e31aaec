//! Words what is found in a CRD, or in a template's schema, which Gatekeeper makes part of one.

use serde_json::Value;

use crate::diagnostic::{Code, Diagnostic, Diagnostics, Site, did_you_mean};

/// The kind of object that holds a schema.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "rego"), allow(dead_code))]
pub(crate) enum Owner {
    Crd,
    Template,
    /// A template to whose schema Gatekeeper adds what lets it lack types and items.
    LegacyTemplate,
}

pub(crate) struct Findings<'d> {
    pub(super) owner: Owner,
    diagnostics: &'d mut Diagnostics,
    refusals: usize,
}

impl<'d> Findings<'d> {
    pub(crate) fn new(owner: Owner, diagnostics: &'d mut Diagnostics) -> Self {
        Findings { owner, diagnostics, refusals: 0 }
    }

    /// How many were found so far, allowed or not.
    pub(super) fn refusals(&self) -> usize {
        self.refusals
    }

    /// `rule` continues a sentence that starts with the field.
    pub(super) fn refuse(&mut self, site: &Site, rule: &str, help: &str) {
        self.push_refusal(site.diagnostic(self.code(), self.sentence(site, rule)).with_help(help));
    }

    /// Refuses a field whatever its value, so it underlines the key.
    pub(super) fn refuse_key(&mut self, site: &Site, message: &str, help: &str) {
        self.push_refusal(site.key_diagnostic(self.code(), message).with_help(help));
    }

    /// Refuses a string that is none of the `choices`.
    pub(super) fn choice(&mut self, value: &Value, site: &Site, choices: &[&str]) {
        if let Some(word) = value.as_str().filter(|word| !choices.contains(word)) {
            self.refuse(site, &format!("cannot be `{word}`"), &advice(word, choices));
        }
    }

    /// Warns of a refusal that is common in a CRD written only for its types, and that no type or rule depends on.
    pub(super) fn warn(&mut self, site: &Site, rule: &str, help: &str) {
        self.diagnostics.push(site.diagnostic(Code::CrdPitfall, self.sentence(site, rule)).with_help(help));
    }

    /// Warns of a field that is dropped, or refused by a client that asks for strict validation.
    pub(super) fn unknown(&mut self, site: &Site, key: &str, help: &str) {
        let (code, message) = match self.owner {
            Owner::Crd => {
                (Code::CrdPitfall, format!("unknown field `{key}`: kubectl refuses it, and other clients lose it"))
            }
            _ => (Code::GatekeeperPitfall, format!("Gatekeeper ignores the keyword `{key}`")),
        };
        self.diagnostics.push(site.key_diagnostic(code, message).with_help(help));
    }

    fn push_refusal(&mut self, diagnostic: Diagnostic) {
        self.refusals += 1;
        self.diagnostics.push(diagnostic);
    }

    fn code(&self) -> Code {
        if self.owner == Owner::Crd { Code::InvalidCrd } else { Code::GatekeeperRefuses }
    }

    fn sentence(&self, site: &Site, rule: &str) -> String {
        let field = site.field();
        // A path into a CRD's schema can fill several lines.
        let is_long = self.owner == Owner::Crd && field.contains(".openAPIV3Schema");
        format!("`{}` {rule}", field.rsplit('.').next().filter(|_| is_long).unwrap_or(field))
    }
}

/// The nearest of the words that were possible, or else all of them.
pub(crate) fn advice(written: &str, known: &[&str]) -> String {
    did_you_mean(written, known.iter().copied()).unwrap_or_else(|| format!("use one of `{}`", known.join("`, `")))
}

/// The items of a list, if it is one, each with its site.
pub(crate) fn items<'v>(list: &'v Value, site: &Site) -> impl Iterator<Item = (&'v Value, Site)> + use<'v> {
    let site = site.clone();
    list.as_array().into_iter().flatten().enumerate().map(move |(index, item)| (item, site.item(index)))
}

/// A string as Go decodes it: empty where it is absent. `None` for another type, which is reported as such.
pub(super) fn text(value: &Value) -> Option<&str> {
    if value.is_null() { Some("") } else { value.as_str() }
}
