//! The fields of a CRD around its schemas: each must be known, and have the type into which Go decodes it.

use celadmit_manifest::document::type_in_words;
use celadmit_manifest::schema::{Schemas, Type};
use serde_json::Value;

use super::findings::{Findings, advice, items};
use crate::diagnostic::Site;

pub(super) fn check(crd: &Value, site: &Site, schemas: &Schemas, findings: &mut Findings<'_>) {
    if let Some(kind) = schemas.find("apiextensions.k8s.io/v1", "CustomResourceDefinition") {
        check_value(crd, &kind.schema, site, findings);
    }
}

fn check_value(value: &Value, expected: &Type, site: &Site, findings: &mut Findings<'_>) {
    let wanted = match (expected, value) {
        (_, Value::Null) => return,
        (Type::Object(object), Value::Object(members)) => {
            for (key, member) in members {
                match object.field(key) {
                    // A status is dropped from a new CRD.
                    Some(_) if key == "openAPIV3Schema" || key == "status" => {}
                    Some(field) => check_value(member, &field.schema, &site.child(key), findings),
                    None => {
                        let known: Vec<_> = object.fields().iter().map(|field| field.name.as_str()).collect();
                        findings.unknown(&site.child(key), key, &advice(key, &known));
                    }
                }
            }
            return;
        }
        (Type::Map(element), Value::Object(members)) => {
            return members.iter().for_each(|(key, member)| check_value(member, element, &site.child(key), findings));
        }
        (Type::List(element), Value::Array(_)) => {
            return items(value, site).for_each(|(item, site)| check_value(item, element, &site, findings));
        }
        (Type::Object(_) | Type::Map(_), _) => "an object",
        (Type::List(_), _) => "a list",
        (Type::Bool, _) if !value.is_boolean() => "a boolean",
        (Type::Int, _) if !is_integer(value) => "an integer",
        (Type::String | Type::Bytes, _) if !value.is_string() => "a string",
        _ => return,
    };
    refuse_type(value, wanted, site, findings);
}

/// A client sends `2.0` as `2`.
pub(super) fn is_integer(value: &Value) -> bool {
    value.is_i64() || value.as_f64().is_some_and(|number| number.fract() == 0.0 && number.abs() < i64::MAX as f64)
}

pub(super) fn refuse_type(value: &Value, wanted: &str, site: &Site, findings: &mut Findings<'_>) {
    let help = match (wanted, value) {
        ("a string", Value::Bool(_) | Value::Number(_)) => "put the value in quotes".to_owned(),
        _ => format!("write {wanted} here, or remove the field"),
    };
    findings.refuse(site, &format!("must be {wanted}, not {}", type_in_words(value)), &help);
}
