//! What the API server refuses in an apply, and accepts in a create or a replace.

use bumpalo::Bump;

use super::Keys;
use crate::program::crd::Type;
use crate::scheme::types::Place;
use crate::scheme::{Node, Shape};
use crate::values::Value;
use crate::values::validation::{Cause, CauseReason};

/// Why an apply gives no object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refused {
    /// The manifest cannot be applied.
    Manifest {
        /// The field at fault, such as `spec.ports[1]`; empty for the whole object.
        field: String,
        /// What is wrong there, in the API server's words.
        message: String,
    },
    /// No field manager was named, and it could be any of these.
    SeveralManagers(Vec<String>),
}

impl std::fmt::Display for Refused {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Refused::Manifest { message, .. } => write!(out, "server-side apply refuses it: {message}"),
            Refused::SeveralManagers(names) => {
                write!(out, "several field managers have applied it: {}", names.join(", "))
            }
        }
    }
}

impl std::error::Error for Refused {}

/// Checks that each item of a manifest's sets and keyed lists has a key of its own. Types are left to decoding.
pub(crate) fn check(arena: &Bump, root: Node<'_>, manifest: &Value<'_>) -> Result<(), Refused> {
    if !manifest.at("metadata").at("managedFields").is_null() {
        let message = "metadata.managedFields must be nil".to_owned();
        return Err(Refused::Manifest { field: "metadata.managedFields".into(), message });
    }
    let mut first = None;
    walk(root, manifest, &mut String::new(), &mut |node, value, path| {
        if let (None, Shape::List { element, kind }) = (&first, node.shape())
            && let Some(keys) = Keys::of(element, kind)
        {
            let firsts = keys.firsts(arena, value.items(), &[]);
            first = value.items().iter().zip(firsts).enumerate().find_map(|(at, (item, &first))| {
                let repeated = || (first != at).then(|| format!("duplicate entries for key {}", keys.step(item)));
                let message = keys.refusal(item).or_else(repeated)?;
                Some(Refused::Manifest { field: format!("{path}[{at}]"), message })
            });
        }
    });
    first.map_or(Ok(()), Err)
}

/// The nulls of an applied custom resource that its schema does not allow. Any other request has them pruned.
pub(crate) fn null_causes(root: Node<'_>, object: &Value<'_>) -> Vec<Cause> {
    let mut causes = Vec::new();
    walk(root, object, &mut String::new(), &mut |node, value, path| {
        let (Place::Custom(custom), Value::Null) = (node.0, value) else { return };
        let expected = match custom.schema.kind {
            Type::Any => return,
            Type::IntOrString => "integer,string",
            Type::Object => "object",
            Type::Array => "array",
            Type::String => "string",
            Type::Integer => "integer",
            Type::Number => "number",
            Type::Boolean => "boolean",
        };
        // A list's null is never pruned, so validation finds it. A status is mostly not the applier's to write.
        let is_left_to_others = path.ends_with(']') || path == "status" || path.starts_with("status.");
        if !custom.schema.is_nullable && custom.schema.default.is_none() && !is_left_to_others {
            let detail = format_args!("{path} in body must be of type {expected}: \"null\"");
            causes.push(Cause::worded(path, CauseReason::TypeInvalid, "\"null\"", detail));
        }
    });
    causes
}

/// Visits each value that the schema knows, with its path.
fn walk<'s, 'a>(
    node: Node<'s>,
    value: &Value<'a>,
    path: &mut String,
    visit: &mut dyn FnMut(Node<'s>, &Value<'a>, &str),
) {
    visit(node, value, path);
    let length = path.len();
    for (key, item) in value.entries() {
        let name = key.as_str().unwrap_or_default();
        if let Some(member) = node.member(name) {
            path.extend([if length == 0 { "" } else { "." }, name]);
            walk(member, item, path, visit);
            path.truncate(length);
        }
    }
    if let (Value::List(items), Shape::List { element, .. }) = (value, node.shape()) {
        for (at, item) in items.iter().enumerate() {
            path.push_str(&format!("[{at}]"));
            walk(element, item, path, visit);
            path.truncate(length);
        }
    }
}
