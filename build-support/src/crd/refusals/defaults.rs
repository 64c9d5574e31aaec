//! Checks each default of a CRD as the API server does: for unknown fields, against its schema, and by its rules.

use celadmit::__private::{Bump, decode_struct, object_meta};
use celadmit::validation::{Cause, CauseReason, Definition};
use celadmit_manifest::schema::OpenApi;
use serde_json::{Value, json};

use super::resources::STANDARD_FIELDS;
use crate::crd::{Crd, Node};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Site, did_you_mean};
use crate::direct;
use crate::load::names::is_label;

/// A schema that has a default.
struct Defaulted {
    node: Node,
    /// If it is part of a resource's `apiVersion`, `kind` or `metadata`, the resource with only that default in it.
    resource: Option<Value>,
}

pub(super) fn check(crd: &Crd<'_>, diagnostics: &mut Diagnostics) {
    let mut found = Vec::new();
    crd.versions.iter().for_each(|version| find(&version.root, None, &mut found));
    // Code is never freed, so it is made only where a default needs it.
    let definition = match found.iter().any(|default| has_rules(&default.node.schema)) {
        true => direct::crds::definition(crd).ok(),
        false if found.is_empty() => None,
        false => Definition::read_for(&crd.document.value, crd.kubernetes.minor()).ok(),
    };
    for Defaulted { node, resource } in &found {
        let (Some(default), site) = (&node.schema.default, node.site.child("default")) else { continue };
        let fault = match resource {
            Some(resource) => standard_field_fault(resource).map(|why| refusal(&site, &why)),
            None if node.is_resource
                && default.is_object()
                && (default["apiVersion"].is_null() || default["kind"].is_null()) =>
            {
                Some(refusal(&site, "a whole object needs `apiVersion` and `kind`"))
            }
            None => unknown_field(default, Some(&node.schema), node.is_resource, false, &site),
        };
        if let Some(fault) = fault {
            diagnostics.push(fault);
        } else if let Some(Ok(causes)) = definition.as_ref().map(|it| it.check_default(&node.pointer, default)) {
            causes.iter().filter(|cause| counts(cause)).for_each(|cause| diagnostics.push(of_cause(cause, &site)));
        }
    }
}

/// `keys` lead from a resource into one of its standard fields, with `None` for an item.
fn find(node: &Node, keys: Option<&[Option<String>]>, found: &mut Vec<Defaulted>) {
    if let Some(default) = &node.schema.default {
        let wrap = |inner, key: &Option<String>| match key {
            Some(key) => json!({key: inner}),
            None => json!([inner]),
        };
        found.push(Defaulted {
            node: node.clone(),
            resource: keys.map(|keys| keys.iter().rfold(default.clone(), wrap)),
        });
    }
    for child in node.children() {
        let step = &child.pointer[node.pointer.len()..];
        // The API server does not look for defaults in a map's values.
        if step == "/additionalProperties" {
            continue;
        }
        let name = step.strip_prefix("/properties/").map(|name| name.replace("~1", "/").replace("~0", "~"));
        let is_standard = node.is_resource && name.as_deref().is_some_and(is_standard_field);
        let keys = keys.or(is_standard.then_some(&[])).map(|keys| [keys, &[name]].concat());
        find(&child, keys.as_deref(), found);
    }
}

fn is_standard_field(name: &str) -> bool {
    STANDARD_FIELDS.iter().any(|(standard, _)| *standard == name)
}

fn has_rules(schema: &OpenApi) -> bool {
    let properties = schema.properties.iter().flat_map(|all| all.values().flatten());
    !schema.rules.is_empty()
        || properties.chain(&schema.items).chain(&schema.additional_properties).any(|it| has_rules(it))
}

/// The first field that pruning would drop. With `is_kept`, the value is an item of a list that keeps unknown fields.
fn unknown_field(
    value: &Value,
    schema: Option<&OpenApi>,
    is_resource: bool,
    is_kept: bool,
    site: &Site,
) -> Option<Diagnostic> {
    let is_kept = is_kept || schema.is_some_and(|schema| schema.preserves_unknown_fields);
    let inside = |value, schema: Option<&OpenApi>, is_kept, site| {
        unknown_field(value, schema, schema.is_some_and(|schema| schema.embedded_resource), is_kept, &site)
    };
    if let Value::Array(items) = value {
        let schema = schema.and_then(|schema| schema.items.as_deref());
        return items.iter().enumerate().find_map(|(index, item)| inside(item, schema, is_kept, site.item(index)));
    }
    value.as_object()?.iter().filter(|(key, _)| !is_resource || !is_standard_field(key)).find_map(|(key, member)| {
        match schema.and_then(|schema| schema.property(key).or(schema.additional_properties.as_deref())) {
            Some(declared) => inside(member, Some(declared), false, site.child(key)),
            None if is_kept => None,
            None => {
                let names = schema.into_iter().flat_map(|schema| schema.properties.iter().flatten());
                let help = did_you_mean(key, names.map(|(name, _)| name.as_str()))
                    .unwrap_or_else(|| "remove it, or declare it under `properties`".into());
                let message = format!("this default has the field `{key}`, which its schema lacks");
                Some(site.child(key).key_diagnostic(Code::InvalidDefault, message).with_help(help))
            }
        }
    })
}

fn standard_field_fault(resource: &Value) -> Option<String> {
    if resource["apiVersion"].as_str().is_some_and(|text| text.is_empty() || text.matches('/').count() > 1) {
        return Some("it must be a version such as `v1` or `apps/v1`".into());
    }
    if resource["kind"].as_str().is_some_and(|kind| !is_label(&kind.to_lowercase())) {
        return Some("it must be the name of a kind, such as `Pod`".into());
    }
    let (arena, mut causes) = (Bump::new(), Vec::new());
    let name = resource["metadata"]["name"].as_str().filter(|name| !name.is_empty());
    let metadata = decode_struct(resource.get("metadata")?, &arena).ok()?;
    object_meta::check(&"metadata", &metadata, name.map(|_| object_meta::NameForm::PathSegment), &mut causes);
    causes.first().map(|cause| format!("{}: {}", cause.field, cause.message))
}

/// The API server forgets the two types of int-or-string when it checks a default.
fn counts(cause: &Cause) -> bool {
    cause.reason != CauseReason::TypeInvalid || !cause.message.contains("must be of type integer,string")
}

fn of_cause(cause: &Cause, default: &Site) -> Diagnostic {
    match cause.field.as_str() {
        // The API server leaves a gap where a field's name would be.
        "" | "<nil>" => refusal(default, &cause.message.replacen(":  in body ", ": it ", 1)),
        field => {
            let why = format!("{field}: {}", cause.message.replacen(&format!(": {field} in body "), ": it ", 1));
            refusal(&default.child(field), &why)
        }
    }
}

fn refusal(site: &Site, why: &str) -> Diagnostic {
    site.diagnostic(Code::InvalidDefault, format!("the API server refuses this default: {why}")).with_help(
        "a default must pass its own schema and rules as it is written, before the defaults inside it are set",
    )
}
