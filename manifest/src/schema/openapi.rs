//! An OpenAPI schema, read once from its JSON. A CRD's types are derived from it, and defaulting, the schema check and
//! the lints take its keywords from here.

use std::collections::BTreeMap;
use std::sync::Arc;

use celadmit::__private::library::bounds::{Bound, Measure};
use serde_json::Value;

/// How deep a schema may nest, so that walking it cannot overflow the stack.
pub(super) const MAX_DEPTH: usize = 128;

/// The schema of one value. A keyword that is null, or has a value of the wrong type, counts as absent.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct OpenApi {
    /// `type`, or the empty string.
    pub type_name: String,
    pub nullable: bool,
    pub int_or_string: bool,
    pub embedded_resource: bool,
    pub preserves_unknown_fields: bool,
    /// A property whose schema is null has `None`.
    pub properties: Option<BTreeMap<String, Option<Arc<OpenApi>>>>,
    pub required: Vec<String>,
    pub items: Option<Arc<OpenApi>>,
    pub additional_properties: Option<Arc<OpenApi>>,
    pub default: Option<Value>,
    /// `enum`.
    pub values: Option<Vec<Value>>,
    pub bounds: Vec<Bound<f64>>,
    pub pattern: Option<String>,
    /// `format`, or the empty string.
    pub format: String,
    /// `x-kubernetes-list-type`, or the empty string.
    pub list_type: String,
    /// `x-kubernetes-list-map-keys`.
    pub list_map_keys: Vec<String>,
    /// `x-kubernetes-validations`, as written.
    pub rules: Vec<Value>,
    pub(super) syntax: Syntax,
}

/// How a schema is written. A CRD is refused for a malformed one, and a template's may be allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Syntax {
    #[default]
    Object,
    /// An object whose `properties` is not a map.
    MalformedProperties,
    /// `true`, which only `additionalProperties` may be.
    True,
    Other,
}

impl OpenApi {
    /// `None` for null. Anything else that is not an object reads as a schema with no keywords.
    pub fn read(json: &Value) -> Option<Arc<OpenApi>> {
        OpenApi::at_depth(json, 0)
    }

    fn at_depth(json: &Value, depth: usize) -> Option<Arc<OpenApi>> {
        let syntax = match (json, &json["properties"]) {
            (Value::Null, _) => return None,
            (Value::Object(_), Value::Null | Value::Object(_)) => Syntax::Object,
            (Value::Object(_), _) => Syntax::MalformedProperties,
            (Value::Bool(true), _) => Syntax::True,
            _ => Syntax::Other,
        };
        let inner = |part: &Value| if depth > MAX_DEPTH { None } else { OpenApi::at_depth(part, depth + 1) };
        let given = |keyword: &str| json.get(keyword).filter(|value| !value.is_null());
        let is_set = |keyword: &str| json[keyword] == true;
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let texts = |keyword: &str| json[keyword].as_array().into_iter().flatten().filter_map(text).collect();
        let bounds = |measure: Measure| measure.bounds(|keyword| json[keyword].as_f64(), is_set);
        Some(Arc::new(OpenApi {
            type_name: text(&json["type"]).unwrap_or_default(),
            nullable: is_set("nullable"),
            int_or_string: is_set("x-kubernetes-int-or-string"),
            embedded_resource: is_set("x-kubernetes-embedded-resource"),
            preserves_unknown_fields: is_set("x-kubernetes-preserve-unknown-fields"),
            properties: given("properties").map(|all| {
                all.as_object().into_iter().flatten().map(|(name, part)| (name.clone(), inner(part))).collect()
            }),
            required: texts("required"),
            items: inner(&json["items"]),
            additional_properties: inner(&json["additionalProperties"]),
            default: given("default").cloned(),
            values: json["enum"].as_array().cloned(),
            bounds: Measure::ALL.into_iter().flat_map(bounds).collect(),
            pattern: text(&json["pattern"]),
            format: text(&json["format"]).unwrap_or_default(),
            list_type: text(&json["x-kubernetes-list-type"]).unwrap_or_default(),
            list_map_keys: texts("x-kubernetes-list-map-keys"),
            rules: json["x-kubernetes-validations"].as_array().cloned().unwrap_or_default(),
            syntax,
        }))
    }

    /// The schema of a named property.
    pub fn property(&self, name: &str) -> Option<&OpenApi> {
        self.properties.as_ref()?.get(name)?.as_deref()
    }

    /// The schema of a list's items, or of a map's values.
    pub fn element(&self) -> Option<&OpenApi> {
        if self.type_name == "array" { self.items.as_deref() } else { self.additional_properties.as_deref() }
    }

    /// Whether it is written as a JSON object, which `additionalProperties: true` is not.
    pub fn is_object(&self) -> bool {
        matches!(self.syntax, Syntax::Object | Syntax::MalformedProperties)
    }
}
