//! What Gatekeeper refuses in a constraint's version and parameters, though the constraint can be enforced as written.

use std::net::{IpAddr, Ipv6Addr};

use bumpalo::Bump;

use super::schema::{Checker, Defaults, Schema};
use crate::languages::cel::named_format;
use crate::languages::context::Context;
use crate::languages::rego::{Shown, get};
use crate::program::binding::Problem;
use crate::program::gatekeeper::CONSTRAINTS;
use crate::values::{Opaque, Scratch, Value};

const PARAMETERS: &str = "spec.parameters";

/// A field that its schema does not name.
#[derive(Clone, Debug)]
pub struct Unknown<'a> {
    /// Its path.
    pub field: String,
    /// Its own name.
    pub name: &'a str,
    /// The names that the schema has in its place.
    pub known: Vec<&'a str>,
}

impl Unknown<'_> {
    /// The same, as a problem.
    pub fn problem(&self) -> Problem {
        Problem { field: self.field.clone(), message: "is not in the template's schema".into() }
    }
}

/// The parameters of a constraint that its template's schema lacks. With no schema, that is `parameters` itself.
pub fn unknown_parameters<'a>(constraint: &Value<'a>, schema: Schema<'a>) -> Vec<Unknown<'a>> {
    match get(constraint.at("spec"), &"parameters".into()) {
        Some(_) if schema.value.is_null() && schema.prunes => {
            vec![Unknown { field: PARAMETERS.into(), name: "parameters", known: Vec::new() }]
        }
        Some(parameters) if !schema.value.is_null() => unknown_fields(parameters, schema, PARAMETERS),
        _ => Vec::new(),
    }
}

/// The fields that the API server would prune from the value at `path`.
pub fn unknown_fields<'a>(value: &Value<'a>, schema: Schema<'a>, path: &str) -> Vec<Unknown<'a>> {
    let mut found = Vec::new();
    find_unknown(value, schema, false, path, &mut found);
    found
}

/// `keeps` passes `x-kubernetes-preserve-unknown-fields` from a list to its items. Decoding has bounded the depth.
fn find_unknown<'a>(value: &Value<'a>, schema: Schema<'a>, keeps: bool, path: &str, found: &mut Vec<Unknown<'a>>) {
    let own = schema.value;
    let keeps = keeps
        || own.is_true_at("x-kubernetes-preserve-unknown-fields")
        || (!schema.prunes && matches!(own, Value::Map(_)));
    let inner = |value| Schema { value, ..schema };
    for (index, item) in value.items().iter().enumerate() {
        find_unknown(item, inner(own.at("items")), keeps, &format!("{path}[{index}]"), found);
    }
    let (properties, others) = (own.at("properties"), own.at("additionalProperties"));
    for (key, member) in value.entries() {
        let name = key.as_str().unwrap_or_default();
        let field = format!("{path}.{name}");
        if own.is_true_at("x-kubernetes-embedded-resource") && matches!(name, "apiVersion" | "kind" | "metadata") {
            continue;
        }
        match get(properties, key).or((!others.is_null()).then_some(others)) {
            Some(Value::Null) => {}
            // Even under `additionalProperties: true`, a member's own fields are unknown.
            Some(of_member) => find_unknown(member, inner(of_member), false, &field, found),
            None if keeps => {}
            None => {
                let known = properties.entries().iter().filter_map(|(key, _)| key.as_str()).collect();
                found.push(Unknown { field, name, known });
            }
        }
    }
}

/// What is refused in a constraint, other than unknown parameters and the problems that reading it finds.
pub fn find_refusals<'a>(constraint: &Value<'a>, schema: Schema<'a>, arena: &'a Bump) -> Vec<Problem> {
    let mut refusals = Vec::new();
    let parameters = constraint.at("spec").at("parameters");
    if !parameters.is_null() {
        let mut reader = Checker::new(schema, arena);
        reader.complete(parameters, schema.value, PARAMETERS, 0);
        if reader.problems.is_empty() {
            refusals = validate(parameters, schema, PARAMETERS, Defaults::Applied, arena);
        }
    }
    if !matches!(constraint.str_at("apiVersion").split_once('/'), Some((_, "v1alpha1" | "v1beta1"))) {
        let message = format!("names a version that Gatekeeper does not have; use `{CONSTRAINTS}/v1beta1`");
        refusals.push(Problem { field: "apiVersion".into(), message });
    }
    refusals
}

/// Each part of the value at `path` that does not fit the schema.
pub fn validate<'a>(
    value: &Value<'a>,
    schema: Schema<'a>,
    path: &str,
    defaults: Defaults,
    arena: &'a Bump,
) -> Vec<Problem> {
    let mut checker = Checker::new(schema, arena);
    (checker.defaults, checker.further) = (defaults, further_fault);
    checker.complete(value, schema.value, path, 0);
    checker.problems
}

/// The keywords that do not keep a constraint from being enforced.
fn further_fault(value: &Value<'_>, schema: &Value<'_>) -> Option<String> {
    if let (Some(number), Some(factor)) = (number(value), number(schema.at("multipleOf"))) {
        let times = number / factor;
        let is_multiple = factor > 0.0 && (times - times.round()).abs() <= times.abs() * 1e-9;
        (!is_multiple).then(|| format!("must be a multiple of {factor}"))
    } else if let Some(text) = value.as_str() {
        let format = schema.str_at("format");
        (!has_format(text, format)).then(|| format!("must have the format `{format}`"))
    } else if matches!(schema.at("additionalProperties"), Value::Bool(false)) {
        let (key, _) = value.entries().iter().find(|(key, _)| get(schema.at("properties"), key).is_none())?;
        Some(format!("has the field {}, which `additionalProperties: false` forbids", Shown(key)))
    } else {
        None
    }
}

fn number(value: &Value<'_>) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number as f64),
        Value::Double(number) => Some(number),
        _ => None,
    }
}

/// Any text has a format that is not checked here.
fn has_format(text: &str, format: &str) -> bool {
    // Kubernetes takes leading zeros in an IPv4 address.
    let is_ipv4 = |text: &str| {
        let is_octet = |part: &str| !part.starts_with('+') && part.parse::<u8>().is_ok();
        text.split('.').count() == 4 && text.split('.').all(is_octet)
    };
    match format.replace('-', "").as_str() {
        "ipv4" => is_ipv4(text) || (text.contains('.') && text.parse::<IpAddr>().is_ok()),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "cidr" => text.split_once('/').is_some_and(|(address, length)| match length.parse::<u8>() {
            Ok(length) => (is_ipv4(address) && length <= 32) || (address.parse::<Ipv6Addr>().is_ok() && length <= 128),
            Err(_) => false,
        }),
        name @ ("byte" | "date" | "datetime" | "uri" | "uuid") => {
            let scratch = Scratch::new();
            let cx = Context::detached(&scratch);
            let Ok(Some(Value::Opaque(Opaque::Format(format)))) = named_format::named(&cx, name) else { return true };
            matches!(named_format::validate(&cx, format, text), Ok(None))
        }
        _ => true,
    }
}
