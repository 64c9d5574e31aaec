//! The rules for an object's metadata, in the API server's words. Custom resources and built-in kinds share them.

use std::fmt::Display;

use bumpalo::Bump;

use super::bad_value::Marshalled;
use crate::languages::cel::named_format::names;
use crate::values::go_quote::Quoted;
use crate::values::opaque::Complaints;
use crate::values::validation::{Cause, CauseReason};
use crate::values::{Value, is_dns_label, is_dns_subdomain, is_label_value, is_qualified_name};

/// The most bytes that an object's annotations may have together.
const ANNOTATION_BYTES: usize = 256 << 10;

/// A form that a name must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameForm {
    /// A label of RFC 1123, as a Namespace's name.
    DnsLabel,
    /// A subdomain of RFC 1123, as most names.
    DnsSubdomain,
    /// A label that starts with a letter, as a Service's name.
    Dns1035Label,
    /// Anything that can be one segment of a URL's path.
    PathSegment,
    /// A label's key.
    QualifiedName,
    /// A label's value.
    LabelValue,
}

impl NameForm {
    /// What the API server finds wrong with a name.
    pub fn complaints(self, text: &str) -> Vec<String> {
        match self {
            NameForm::DnsLabel if !is_dns_label(text) => gather(names::dns1123_label, text),
            NameForm::DnsSubdomain if !is_dns_subdomain(text) => gather(names::dns1123_subdomain, text),
            NameForm::Dns1035Label => gather(names::dns1035_label, text),
            NameForm::PathSegment if matches!(text, "." | "..") => vec![format!("may not be '{text}'")],
            NameForm::PathSegment => self.prefix_complaints(text),
            NameForm::QualifiedName if !is_qualified_name(text) => gather(names::qualified_name, text),
            NameForm::LabelValue if !is_label_value(text) => gather(names::label_value, text),
            _ => Vec::new(),
        }
    }

    /// The same for the start of a name, as in `generateName`.
    pub fn prefix_complaints(self, text: &str) -> Vec<String> {
        match self {
            NameForm::DnsLabel => gather(names::dns1123_label_prefix, text),
            NameForm::DnsSubdomain => gather(names::dns1123_subdomain_prefix, text),
            NameForm::Dns1035Label => gather(names::dns1035_label_prefix, text),
            NameForm::PathSegment => (['/', '%'].into_iter().filter(|mark| text.contains(*mark)))
                .map(|mark| format!("may not contain '{mark}'"))
                .collect(),
            NameForm::QualifiedName | NameForm::LabelValue => self.complaints(text),
        }
    }
}

fn gather(check: for<'a> fn(&'a str, &mut Complaints<'_, 'a>), text: &str) -> Vec<String> {
    let arena = &Bump::new();
    let texts = bumpalo::collections::Vec::new_in(arena);
    let mut complaints = Complaints { arena, printer: &|text| arena.alloc_str(&text.to_string()), texts };
    check(text, &mut complaints);
    complaints.texts.iter().filter_map(Value::as_str).map(String::from).collect()
}

fn complain(field: impl Display, text: &str, complaints: Vec<String>, causes: &mut Vec<Cause>) {
    for complaint in complaints {
        causes.push(Cause::worded(&field, CauseReason::Invalid, Quoted(text), complaint));
    }
}

/// Checks the keys and values of labels.
pub fn labels<'t>(field: &dyn Display, pairs: impl IntoIterator<Item = (&'t str, &'t str)>, causes: &mut Vec<Cause>) {
    for (key, value) in pairs {
        complain(field, key, NameForm::QualifiedName.complaints(key), causes);
        complain(field, value, NameForm::LabelValue.complaints(value), causes);
    }
}

/// Checks the keys of annotations, and their size.
pub fn annotations<'t>(
    field: &dyn Display,
    pairs: impl IntoIterator<Item = (&'t str, &'t str)>,
    causes: &mut Vec<Cause>,
) {
    let mut bytes = 0;
    for (key, value) in pairs {
        bytes += key.len() + value.len();
        if !is_qualified_name(key) {
            let lower: String = key.chars().filter_map(|letter| letter.to_lowercase().next()).collect();
            complain(field, key, NameForm::QualifiedName.complaints(&lower), causes);
        }
    }
    if bytes > ANNOTATION_BYTES {
        let detail = format_args!("may not be more than {ANNOTATION_BYTES} bytes");
        causes.push(Cause::worded(field, CauseReason::TooLong, "", detail));
    }
}

/// Checks all of an object's metadata. The name is checked only if its form is given, and may be left to `generateName`.
pub fn check(field: &dyn Display, metadata: &Value<'_>, form: Option<NameForm>, causes: &mut Vec<Cause>) {
    let (name, prefix, namespace) =
        (metadata.str_at("name"), metadata.str_at("generateName"), metadata.str_at("namespace"));
    if let Some(form) = form {
        if !prefix.is_empty() {
            complain(format_args!("{field}.generateName"), prefix, form.prefix_complaints(prefix), causes);
        }
        if !name.is_empty() {
            complain(format_args!("{field}.name"), name, form.complaints(name), causes);
        } else if prefix.is_empty() {
            let detail = "name or generateName is required";
            causes.push(Cause::worded(format_args!("{field}.name"), CauseReason::Required, "", detail));
        }
    }
    if !namespace.is_empty() {
        complain(format_args!("{field}.namespace"), namespace, NameForm::DnsLabel.complaints(namespace), causes);
    }
    if let Value::Int(generation @ ..0) = *metadata.at("generation") {
        let detail = "must be greater than or equal to 0";
        causes.push(Cause::worded(format_args!("{field}.generation"), CauseReason::Invalid, generation, detail));
    }
    check_changeable(field, metadata, causes);
    finalizers(&format_args!("{field}.finalizers"), metadata.at("finalizers"), causes);
}

/// The part that the API server checks a second time in an update.
pub(crate) fn check_changeable(field: &dyn Display, metadata: &Value<'_>, causes: &mut Vec<Cause>) {
    labels(&format_args!("{field}.labels"), pairs(metadata.at("labels")), causes);
    annotations(&format_args!("{field}.annotations"), pairs(metadata.at("annotations")), causes);
    owners(&format_args!("{field}.ownerReferences"), metadata.at("ownerReferences").items(), causes);
}

fn pairs<'a>(map: &Value<'a>) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    map.entries().iter().map(|(key, value)| (key.as_str().unwrap_or_default(), value.as_str().unwrap_or_default()))
}

fn finalizers(field: &dyn Display, list: &Value<'_>, causes: &mut Vec<Cause>) {
    let names = || list.items().iter().map(|name| name.as_str().unwrap_or_default());
    for name in names() {
        complain(field, name, NameForm::QualifiedName.complaints(name), causes);
    }
    if names().any(|name| name == "orphan") && names().any(|name| name == "foregroundDeletion") {
        let detail = "finalizer orphan and foregroundDeletion cannot be both set";
        causes.push(Cause::worded(field, CauseReason::Invalid, Marshalled(list), detail));
    }
}

fn owners(field: &dyn Display, references: &[Value<'_>], causes: &mut Vec<Cause>) {
    /// Each of these causes shows every reference, so all of them would take quadratic room.
    const MOST_RIVALS: usize = 16;
    let (mut controller, mut rivals) = (None, 0);
    for owner in references {
        let (api_version, kind, name) = (owner.str_at("apiVersion"), owner.str_at("kind"), owner.str_at("name"));
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        if version.is_empty() || version.contains('/') {
            complain(format_args!("{field}.apiVersion"), api_version, vec!["version must not be empty".into()], causes);
        }
        for key in ["kind", "name", "uid"].into_iter().filter(|key| owner.str_at(key).is_empty()) {
            complain(format_args!("{field}.{key}"), "", vec!["must not be empty".into()], causes);
        }
        if (group, version, kind) == ("", "v1", "Event") {
            let detail = "/v1, Kind=Event is disallowed from being an owner";
            causes.push(Cause::worded(field, CauseReason::Invalid, owner_json(owner), detail));
        }
        match controller {
            _ if !owner.is_true_at("controller") || rivals == MOST_RIVALS => {}
            None => controller = Some(owner),
            // The API server drops a repeated reference.
            Some(first) if matches!(owner.equals(first), Ok(true)) => {}
            Some(first) => {
                rivals += 1;
                let (first_kind, first_name) = (first.str_at("kind"), first.str_at("name"));
                let all = references.iter().map(owner_json).collect::<Vec<_>>().join(",");
                let detail = format!(
                    "Only one reference can have Controller set to true. Found \"true\" in references for \
                     {first_kind}/{first_name} and {kind}/{name}"
                );
                causes.push(Cause::worded(field, CauseReason::Invalid, format_args!("[{all}]"), detail));
            }
        }
    }
}

/// A reference with its fields in the order of Go's struct.
fn owner_json(owner: &Value<'_>) -> String {
    let texts = ["apiVersion", "kind", "name", "uid"].map(|key| (key, Value::text(owner.str_at(key))));
    let flags = ["controller", "blockOwnerDeletion"].map(|key| (key, *owner.at(key)));
    let fields = texts.iter().chain(&flags).filter(|(_, value)| !value.is_null());
    format!(
        "{{{}}}",
        fields.map(|(key, value)| format!("\"{key}\":{}", Marshalled(value))).collect::<Vec<_>>().join(",")
    )
}
