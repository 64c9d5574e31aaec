//! Checks a template's `openAPIV3Schema`. It becomes part of a CRD, so it must be one of Kubernetes' structural schemas.
//!
//! It judges the keywords as they are written, misspelt and mistyped ones too, so it reads the JSON and not the model.

use celadmit::__private::rego::{self, Defaults, Schema, Unknown};
use celadmit::__private::{Bump, Problem, decode_struct};
use celadmit_manifest::document::type_in_words;
use serde_json::{Value, json};

use super::{check_choice, items, refusal};
use crate::diagnostic::{Code, Diagnostics, Site, did_you_mean};

const TYPES: &[&str] = &["array", "boolean", "integer", "number", "object", "string"];
const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const MAP_TYPE: &str = "x-kubernetes-map-type";
const MAP_KEYS: &str = "x-kubernetes-list-map-keys";
const VALIDATIONS: &str = "x-kubernetes-validations";

/// What Go decodes, and the words for it.
type GoType = (fn(&Value) -> bool, &'static str);

const KEYWORDS: [(&[&str], GoType); 9] = [
    (&["description", "format", "pattern", "title", "type", LIST_TYPE, MAP_TYPE], (Value::is_string, "a string")),
    (&["maximum", "minimum", "multipleOf"], (Value::is_number, "a number")),
    (
        &["maxItems", "maxLength", "maxProperties", "minItems", "minLength", "minProperties"],
        (Value::is_i64, "an integer"),
    ),
    (
        &["exclusiveMaximum", "exclusiveMinimum", "nullable", "uniqueItems", EMBEDDED, INT_OR_STRING, PRESERVE],
        (Value::is_boolean, "a boolean"),
    ),
    (&["allOf", "anyOf", "enum", "oneOf", VALIDATIONS], (Value::is_array, "a list")),
    (
        &["required", MAP_KEYS],
        (|list| list.as_array().is_some_and(|all| all.iter().all(Value::is_string)), "a list of strings"),
    ),
    (&["externalDocs", "not", "properties"], (Value::is_object, "an object")),
    (&["additionalProperties"], (|value| value.is_object() || value.is_boolean(), "a schema or a boolean")),
    (&["default", "example", "items"], (|_| true, "")),
];
/// Those of JSON Schema that a CRD cannot have.
const UNSUPPORTED: [&str; 7] =
    ["$ref", "$schema", "additionalItems", "definitions", "dependencies", "id", "patternProperties"];
/// Those that cannot stand under `allOf`, `anyOf`, `oneOf` or `not`.
const STRUCTURAL: [&str; 13] = [
    "additionalProperties",
    "default",
    "description",
    "nullable",
    "title",
    "type",
    EMBEDDED,
    INT_OR_STRING,
    LIST_TYPE,
    MAP_KEYS,
    MAP_TYPE,
    PRESERVE,
    VALIDATIONS,
];

/// To a legacy schema Gatekeeper adds what lets it lack types and items.
pub(super) fn check(root: &Value, site: &Site, is_legacy: bool, arena: &Bump, diagnostics: &mut Diagnostics) {
    Checker { is_legacy, arena, diagnostics }.schema(root, site, Purpose::Structure);
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// It says what a value is.
    Structure,
    /// Under `allOf`, `anyOf`, `oneOf` or `not`, it only restricts a value.
    Restriction,
}

struct Checker<'c> {
    is_legacy: bool,
    arena: &'c Bump,
    diagnostics: &'c mut Diagnostics,
}

/// Whether Go would tell a keyword from an absent one.
fn is_given(value: &Value) -> bool {
    ![Value::Null, json!(false), json!(""), json!([]), json!({})].contains(value)
}

impl Checker<'_> {
    fn refuse(&mut self, site: &Site, keyword: &str, rule: &str) {
        self.diagnostics.push(refusal(&site.child(keyword), rule));
    }

    fn schema(&mut self, schema: &Value, site: &Site, purpose: Purpose) {
        if !schema.is_object() && !schema.is_null() {
            let rule = format!("must be a schema such as `{{type: string}}`, not {}", type_in_words(schema));
            return self.diagnostics.push(refusal(site, &rule));
        }
        for (keyword, value) in schema.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            self.keyword(keyword, value, site, purpose);
        }
        if purpose == Purpose::Structure {
            self.structure(schema, site);
            self.list_and_map_types(schema, site);
            self.default(schema, site);
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            self.schema(property, &site.child("properties").child(name), purpose);
        }
        for (keyword, purpose) in [("items", purpose), ("additionalProperties", purpose), ("not", Purpose::Restriction)]
        {
            if schema[keyword].is_object() {
                self.schema(&schema[keyword], &site.child(keyword), purpose);
            }
        }
        let int_or_string = json!([{"type": "integer"}, {"type": "string"}]);
        for keyword in ["allOf", "anyOf", "oneOf"] {
            if keyword != "anyOf" || schema[keyword] != int_or_string {
                for (part, site) in items(&schema[keyword], &site.child(keyword)) {
                    self.schema(part, &site, Purpose::Restriction);
                }
            }
        }
    }

    fn keyword(&mut self, keyword: &str, value: &Value, parent: &Site, purpose: Purpose) {
        let site = parent.child(keyword);
        let Some((_, (fits, wanted))) = KEYWORDS.iter().find(|(names, _)| names.contains(&keyword)) else {
            return self.unknown_keyword(keyword, &site);
        };
        let rule = match (keyword, value) {
            _ if !fits(value) => &format!("must be {wanted}, not {}", type_in_words(value)),
            _ if purpose == Purpose::Restriction && STRUCTURAL.contains(&keyword) && is_given(value) => {
                "cannot stand under `allOf`, `anyOf`, `oneOf` or `not`"
            }
            ("type", _) if is_given(value) => return check_choice(value, &site, TYPES, self.diagnostics),
            (LIST_TYPE, _) => return check_choice(value, &site, &["atomic", "map", "set"], self.diagnostics),
            (MAP_TYPE, _) => return check_choice(value, &site, &["atomic", "granular"], self.diagnostics),
            ("items", Value::Array(_)) => "must be one schema, not a list",
            ("uniqueItems", Value::Bool(true)) => "cannot be true; use `x-kubernetes-list-type: set`",
            (PRESERVE, Value::Bool(false)) if !self.is_legacy => "must be true, or be left out",
            // With an empty alternative before it, any pattern that compiles matches.
            ("pattern", Value::String(pattern)) if !rego::matches_pattern(&format!("|{pattern}"), "") => {
                "must be a regular expression in RE2's syntax"
            }
            _ => return,
        };
        self.diagnostics.push(refusal(&site, rule));
    }

    fn unknown_keyword(&mut self, keyword: &str, site: &Site) {
        let diagnostic = if UNSUPPORTED.contains(&keyword) {
            site.key_diagnostic(Code::GatekeeperRefuses, format!("a template's schema cannot have `{keyword}`"))
        } else {
            let help = did_you_mean(keyword, KEYWORDS.iter().flat_map(|(names, _)| names.iter().copied()));
            site.key_diagnostic(Code::GatekeeperPitfall, format!("Gatekeeper ignores the keyword `{keyword}`"))
                .with_help(help.unwrap_or_else(|| "if it is a parameter, move it under `properties`".into()))
        };
        self.diagnostics.push(diagnostic);
    }

    fn structure(&mut self, schema: &Value, site: &Site) {
        let (own_type, is_set) = (&schema["type"], |keyword| schema[keyword] == true);
        let preserves = is_set(PRESERVE) || (self.is_legacy && (!is_given(own_type) || own_type == "object"));
        if !is_given(own_type) && !preserves && !is_set(INT_OR_STRING) {
            let help = format!("add a `type`, such as `object`, or `{PRESERVE}: true`");
            self.diagnostics.push(refusal(site, "needs a `type`").with_help(help));
        }
        if own_type == "array" && !self.is_legacy && !schema["items"].is_object() && !schema["items"].is_array() {
            self.refuse(site, "items", "must be a schema, such as `{type: string}`, where `type` is `array`");
        }
        let others = &schema["additionalProperties"];
        if is_given(&schema["properties"]) && (others == false || others.is_object()) {
            self.refuse(site, "additionalProperties", "cannot stand beside `properties`");
        }
        if is_set(INT_OR_STRING) && (preserves || is_set(EMBEDDED)) {
            self.refuse(site, INT_OR_STRING, "cannot be true where unknown fields are kept, as in a legacy schema");
        }
        if is_set(EMBEDDED)
            && (own_type != "object" || !others.is_null() || !(preserves || is_given(&schema["properties"])))
        {
            let rule = format!("needs `type: object`, `properties` or `{PRESERVE}`, and no `additionalProperties`");
            self.refuse(site, EMBEDDED, &rule);
        }
    }

    fn list_and_map_types(&mut self, schema: &Value, site: &Site) {
        for (keyword, needed) in [(LIST_TYPE, "array"), (MAP_TYPE, "object")] {
            if !schema[keyword].is_null() && schema["type"] != needed {
                self.refuse(site, keyword, &format!("needs `type: {needed}`"));
            }
        }
        let item = &schema["items"];
        if (schema[LIST_TYPE] == "map") != is_given(&schema[MAP_KEYS]) {
            self.refuse(site, MAP_KEYS, &format!("must be given if, and only if, `{LIST_TYPE}` is `map`"));
        }
        if schema[LIST_TYPE] == "set" && item["type"] == "object" && item[MAP_TYPE] != "atomic" {
            self.refuse(site, "items", &format!("needs `{MAP_TYPE}: atomic` in a set"));
        }
        for (key, site) in items(&schema[MAP_KEYS], &site.child(MAP_KEYS)) {
            let property = &item["properties"][key.as_str().unwrap_or_default()];
            let is_scalar = !property.is_null() && property["type"] != "array" && property["type"] != "object";
            let is_required = item["required"].as_array().is_some_and(|required| required.contains(key));
            if !is_scalar || (!is_required && property["default"].is_null()) {
                let rule = "must name a scalar property of the items, which is required or has a default";
                self.diagnostics.push(refusal(&site, rule));
            }
        }
    }

    fn default(&mut self, schema: &Value, site: &Site) {
        if schema["default"].is_null() {
            return;
        }
        let Ok(decoded) = decode_struct(schema, self.arena) else { return };
        let value = &*self.arena.alloc(decoded);
        let (schema, default) =
            (Schema { value, prunes: !self.is_legacy, matches: Some(rego::matches_pattern) }, value.at("default"));
        let mut problems = rego::validate(default, schema, "default", Defaults::Ignored, self.arena);
        problems.extend(rego::unknown_fields(default, schema, "default").iter().map(Unknown::problem));
        for Problem { field, message } in problems {
            self.refuse(site, &field, &message);
        }
    }
}
