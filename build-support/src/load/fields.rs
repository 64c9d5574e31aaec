//! Reads the fields of a JSON object strictly, reporting each that is unknown, missing or of the wrong type.

use serde_json::{Map, Value};

use super::Source;
use super::names::NameFormat;
use crate::diagnostic::{Code, Diagnostics, Site, did_you_mean};

/// An object whose unknown fields have been reported. As in Go, a null field is an absent one.
pub(crate) struct Fields<'a> {
    map: &'a Map<String, Value>,
    site: Site,
    /// Whether an unknown field of the objects inside draws only a warning.
    ignores_unknown: bool,
}

impl<'a> Fields<'a> {
    /// `None`, with an error, if `value` is no object.
    pub(crate) fn open(value: &'a Value, site: Site, known: &[&str], diagnostics: &mut Diagnostics) -> Option<Self> {
        Self::open_with(false, value, site, known, diagnostics)
    }

    fn open_with(
        ignores_unknown: bool,
        value: &'a Value,
        site: Site,
        known: &[&str],
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let map = typed(value, &site, "an object", Value::as_object, diagnostics)?;
        for key in map.keys().filter(|key| !known.contains(&key.as_str())) {
            let unknown = site.child(key);
            let help = did_you_mean(key, known.iter().copied())
                .unwrap_or_else(|| format!("the fields here are `{}`", known.join("`, `")));
            let (code, message) = match ignores_unknown {
                true => (Code::GatekeeperPitfall, format!("Gatekeeper ignores the field `{}`", unknown.field())),
                false => (Code::InvalidField, format!("unknown field `{}`", unknown.field())),
            };
            diagnostics.push(unknown.key_diagnostic(code, message).with_help(help));
        }
        Some(Self { map, site, ignores_unknown })
    }

    /// The same object, for reading the parts whose unknown fields Gatekeeper ignores.
    #[cfg(feature = "rego")]
    pub(crate) fn ignoring_unknown(&self) -> Self {
        Self { map: self.map, site: self.site.clone(), ignores_unknown: true }
    }

    pub(crate) fn site_of(&self, key: &str) -> Site {
        self.site.child(key)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&'a Value> {
        self.map.get(key).filter(|value| !value.is_null())
    }

    /// Reports that the field's value breaks a rule. `rule` continues a sentence that starts with the field.
    pub(crate) fn refuse(&self, key: &str, rule: &str, diagnostics: &mut Diagnostics) {
        let site = self.site.child(key);
        diagnostics.push(site.diagnostic(Code::InvalidField, format!("`{}` {rule}", site.field())));
    }

    pub(crate) fn required(&self, key: &str, diagnostics: &mut Diagnostics) -> Option<&'a Value> {
        let value = self.get(key);
        if value.is_none() {
            self.refuse(key, "is required", diagnostics);
        }
        value
    }

    /// An optional field of the type that `cast` accepts and `expected` names.
    pub(crate) fn typed<T>(
        &self,
        key: &str,
        expected: &str,
        cast: fn(&'a Value) -> Option<T>,
        diagnostics: &mut Diagnostics,
    ) -> Option<T> {
        typed(self.get(key)?, &self.site.child(key), expected, cast, diagnostics)
    }

    pub(crate) fn object(&self, key: &str, known: &[&str], diagnostics: &mut Diagnostics) -> Option<Self> {
        Self::open_with(self.ignores_unknown, self.get(key)?, self.site_of(key), known, diagnostics)
    }

    pub(crate) fn required_object(&self, key: &str, known: &[&str], diagnostics: &mut Diagnostics) -> Option<Self> {
        self.required(key, diagnostics)?;
        self.object(key, known, diagnostics)
    }

    /// The strings of an optional list.
    #[cfg(any(feature = "kyverno", feature = "rego"))]
    pub(crate) fn texts(&self, key: &str, diagnostics: &mut Diagnostics) -> Vec<Source> {
        let items: &[Value] = self.typed(key, "a list", Value::as_array, diagnostics).map_or(&[], Vec::as_slice);
        let source = |(index, item)| {
            let site = self.site.child(key).item(index);
            Some(Source { text: typed(item, &site, "a string", Value::as_str, diagnostics)?.into(), site })
        };
        items.iter().enumerate().filter_map(source).collect()
    }

    /// The objects of an optional list.
    pub(crate) fn objects(&self, key: &str, known: &[&str], diagnostics: &mut Diagnostics) -> Vec<Self> {
        let site = self.site.child(key);
        let items: &[Value] = self.typed(key, "a list", Value::as_array, diagnostics).map_or(&[], Vec::as_slice);
        let open = |(index, item)| Self::open_with(self.ignores_unknown, item, site.item(index), known, diagnostics);
        items.iter().enumerate().filter_map(open).collect()
    }

    /// An optional string, which may be empty but not white space alone. Empty is absent.
    pub(crate) fn text(&self, key: &str, diagnostics: &mut Diagnostics) -> Option<&'a str> {
        let text = self.typed(key, "a string", Value::as_str, diagnostics)?;
        if !text.is_empty() && text.trim().is_empty() {
            self.refuse(key, "must not be blank", diagnostics);
        }
        (!text.trim().is_empty()).then_some(text)
    }

    /// A required name. One of the wrong format is reported, and still returned so that its uses draw no more errors.
    pub(crate) fn name(&self, key: &str, format: NameFormat, diagnostics: &mut Diagnostics) -> Option<&'a str> {
        self.required(key, diagnostics)?;
        let name = self.typed(key, "a string", Value::as_str, diagnostics)?;
        if !(format.accepts)(name) {
            self.refuse(key, &format!("must be {}", format.description), diagnostics);
        }
        Some(name)
    }

    pub(crate) fn optional_expression(&self, key: &str, diagnostics: &mut Diagnostics) -> Option<Source> {
        Some(Source { text: self.text(key, diagnostics)?.to_owned(), site: self.site.child(key) })
    }

    pub(crate) fn expression(&self, key: &str, diagnostics: &mut Diagnostics) -> Option<Source> {
        if self.required(key, diagnostics)? == "" {
            let site = self.site.child(key);
            diagnostics.push(
                site.diagnostic(Code::InvalidField, format!("`{}` must not be empty", site.field()))
                    .with_help("quote an expression that starts with `!`, which YAML would take for a tag"),
            );
        }
        self.optional_expression(key, diagnostics)
    }

    /// An optional string that must be one of `choices`.
    pub(crate) fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)], diagnostics: &mut Diagnostics) -> Option<T> {
        let text = self.typed(key, "a string", Value::as_str, diagnostics)?;
        let chosen = choices.iter().find(|(name, _)| *name == text);
        if chosen.is_none() {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            self.refuse(key, &format!("must be one of `{}`, not `{text}`", names.join("`, `")), diagnostics);
        }
        chosen.map(|(_, value)| *value)
    }
}

fn typed<'a, T>(
    value: &'a Value,
    site: &Site,
    expected: &str,
    cast: fn(&'a Value) -> Option<T>,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    if let Some(cast) = cast(value) {
        return Some(cast);
    }
    let found = celadmit_manifest::document::type_in_words(value);
    let mut diagnostic =
        site.diagnostic(Code::InvalidField, format!("`{}` must be {expected}, not {found}", site.field()));
    if expected == "a string" {
        diagnostic = diagnostic.with_help("put the value in quotes");
    }
    diagnostics.push(diagnostic);
    None
}
