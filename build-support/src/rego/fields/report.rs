//! Weighs what all kinds and callers made of each written key, and words the warnings.

use std::collections::BTreeMap;

use celadmit_manifest::schema::{Object, Type};

use super::form::{Envelope, Form, Forms};
use crate::check::schema::{instead_of, unknown_field};
use crate::diagnostic::{Code, Diagnostics, did_you_mean};
use crate::rego::ast::Span;
use crate::rego::ir::Atom;
use crate::rego::source::{ModuleError, Source};

/// A constant key, and where it is written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key<'a> {
    module: usize,
    start: usize,
    end: usize,
    name: &'a str,
}

impl<'a> Key<'a> {
    /// `place` is that of the definition.
    pub fn of(key: &Atom<'a>, place: Option<&(usize, Span)>, span: &Span) -> Option<Self> {
        let Atom::Constant(value) = key else { return None };
        Some(Key { module: place?.0, start: span.start, end: span.end, name: value.as_str()? })
    }

    /// The arguments of a built-in have no spans. So the keys of `object.get` that are spelt alike in one definition count
    /// as one, at the first of them, or else at the rule's name.
    pub fn of_argument(key: &Atom<'a>, place: Option<&(usize, Span)>, sources: &[Source]) -> Option<Self> {
        let key = Key::of(key, place, &place?.1)?;
        let (text, quoted) = (sources.get(key.module)?.text(), format!("\"{}\"", key.name));
        let after = |from, what| Some(from + text.get(from..)?.find(what)?);
        let start = after(key.start, "object.get").and_then(|call| after(call, &quoted));
        Some(start.map_or(key, |start| Key { start, end: start + quoted.len(), ..key }))
    }
}

/// For each key what lacks it, or `None` once something may have it.
#[derive(Default)]
pub(super) struct Verdicts<'a>(BTreeMap<Key<'a>, Option<Forms<'a>>>);

impl<'a> Verdicts<'a> {
    pub fn record(&mut self, key: Key<'a>, lacking: Option<Form<'a>>) {
        match (self.0.entry(key).or_insert_with(|| Some(Vec::new())), lacking) {
            (Some(all), Some(form)) if !all.contains(&form) => all.push(form),
            (verdict, None) => *verdict = None,
            _ => {}
        }
    }

    pub fn report(self, sources: &[Source], diagnostics: &mut Diagnostics) {
        for (key, lacking) in self.0 {
            let Some((lacking, source)) = lacking.zip(sources.get(key.module)) else { continue };
            let (message, help) = words(key.name, &lacking);
            let mistake = ModuleError { code: Code::UndeclaredField, span: key.start..key.end, message, help };
            // What a kind without a schema lacks too does not depend on the kind.
            let kinds: Option<Vec<_>> =
                lacking.iter().map(|form| if let Form::Typed(_, kind) = form { *kind } else { None }).collect();
            diagnostics.push(source.diagnostic(mistake).with_kinds(kinds.unwrap_or_default()));
        }
    }
}

fn object(of: &Type) -> Option<Object> {
    match of {
        Type::Object(object) => Some(object.clone()),
        Type::Nullable(inner) => object(inner),
        _ => None,
    }
}

/// The message and the help.
fn words(name: &str, lacking: &[Form<'_>]) -> (String, Option<String>) {
    let objects: Vec<_> =
        lacking.iter().filter_map(|form| if let Form::Typed(of, _) = form { object(of) } else { None }).collect();
    if !objects.is_empty() {
        return (unknown_field(name, &objects), instead_of(name, &objects));
    }
    let (owner, fields): (&str, Vec<_>) = match lacking.first() {
        Some(Form::Envelope(part)) => (title(*part), part.fields().collect()),
        Some(Form::Parameter(schema)) if schema.type_name != "array" => {
            ("the template's schema", schema.properties.iter().flatten().map(|(name, _)| name.as_str()).collect())
        }
        _ => return (format!("no field `{name}` in a list"), Some(format!("read it from a member: `[_].{name}`"))),
    };
    let help = match (lacking.first(), name) {
        (Some(Form::Envelope(Envelope::TemplateInput)), "request") => {
            Some("a template has the request at `input.review`".into())
        }
        (Some(Form::Envelope(Envelope::OpaInput)), "review") => {
            Some("outside a template, the request is at `input.request`".into())
        }
        (Some(Form::Envelope(Envelope::Review)), "namespaceObject" | "_unstable") => {
            Some("sync Namespaces, and read `data.inventory.cluster.v1.Namespace[input.review.namespace]`".into())
        }
        _ => did_you_mean(name, fields.iter().copied())
            .or_else(|| (!fields.is_empty()).then(|| format!("the fields are `{}`", fields.join("`, `")))),
    };
    (format!("no field `{name}` in {owner}"), help)
}

fn title(part: Envelope) -> &'static str {
    match part {
        Envelope::TemplateInput | Envelope::OpaInput => "`input`",
        Envelope::Review => "`input.review`",
        Envelope::Request => "`input.request`",
        Envelope::Kind | Envelope::RequestKind => "the request's kind",
        Envelope::Resource => "the request's resource",
        Envelope::User => "`userInfo`",
    }
}
