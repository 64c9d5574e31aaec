//! Reads the kinds that a CustomResourceDefinition defines.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::{Conversion, Field, Kind, Object, Origin, Subresource, Type, Version, presence};

/// How deep a schema may nest, so that walking a type cannot overflow the stack.
const MAX_DEPTH: usize = 128;

/// A CustomResourceDefinition that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrdError {
    /// Where the fault is, such as `spec.names.plural`.
    pub field: String,
    /// What is wrong there.
    pub message: String,
}

impl CrdError {
    pub(super) fn new(field: &str, message: impl Into<String>) -> Self {
        CrdError { field: field.to_owned(), message: message.into() }
    }
}

impl fmt::Display for CrdError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.field, self.message)
    }
}

impl std::error::Error for CrdError {}

/// One kind for each version that the CRD serves.
pub(super) fn kinds(crd: &Value, kubernetes: Version) -> Result<Vec<Kind>, CrdError> {
    if crd["apiVersion"].as_str().is_some_and(|api_version| api_version != "apiextensions.k8s.io/v1") {
        return Err(CrdError::new("apiVersion", "must be apiextensions.k8s.io/v1"));
    }
    let spec = &crd["spec"];
    let group = text(&spec["group"], "spec.group")?;
    let name = text(&spec["names"]["kind"], "spec.names.kind")?;
    let resource = text(&spec["names"]["plural"], "spec.names.plural")?;
    let namespaced = match spec["scope"].as_str() {
        Some("Namespaced") => true,
        Some("Cluster") => false,
        _ => return Err(CrdError::new("spec.scope", "must be Namespaced or Cluster")),
    };
    let conversion = match spec["conversion"]["strategy"].as_str() {
        None | Some("None") => Conversion::None,
        Some("Webhook") => Conversion::Webhook,
        Some(_) => return Err(CrdError::new("spec.conversion.strategy", "must be None or Webhook")),
    };
    let versions: &[Value] = spec["versions"].as_array().map_or(&[], Vec::as_slice);
    if versions.is_empty() {
        return Err(CrdError::new("spec.versions", "must list at least one version"));
    }

    let reader = Reader { kubernetes, namespaced };
    let mut kinds = Vec::new();
    for (index, version) in versions.iter().enumerate() {
        let path = format!("spec.versions[{index}]");
        let root = &version["schema"]["openAPIV3Schema"];
        let mut kind = Kind {
            group: group.to_owned(),
            version: text(&version["name"], &format!("{path}.name"))?.to_owned(),
            kind: name.to_owned(),
            resource: resource.to_owned(),
            namespaced,
            origin: Origin::Crd(conversion),
            subresources: Vec::new(),
            schema: reader.resource(root, &format!("{path}.schema.openAPIV3Schema"), 0)?,
        };
        if version["subresources"]["scale"].is_object() {
            kind.subresources.push(scale(kubernetes));
        }
        if version["subresources"]["status"].is_object() {
            kind.subresources.push(Subresource::of_whole("status", &kind));
        }
        if version["served"] == true {
            kinds.push(kind);
        }
    }
    Ok(kinds)
}

fn text<'a>(value: &'a Value, path: &str) -> Result<&'a str, CrdError> {
    value.as_str().filter(|text| !text.is_empty()).ok_or_else(|| CrdError::new(path, "a string is required"))
}

fn scale(kubernetes: Version) -> Subresource {
    Subresource {
        name: "scale".to_owned(),
        group: "autoscaling".to_owned(),
        version: "v1".to_owned(),
        kind: "Scale".to_owned(),
        schema: Type::Object(Object::built_in("autoscaling.v1.Scale", kubernetes)),
    }
}

/// Turns a structural schema into a type. `allOf` and its like are passed over: they may not declare fields or types.
struct Reader {
    kubernetes: Version,
    namespaced: bool,
}

impl Reader {
    fn schema(&self, schema: &Value, path: &str, depth: usize) -> Result<Type, CrdError> {
        if depth > MAX_DEPTH {
            return Err(CrdError::new(path, format!("the schema nests more than {MAX_DEPTH} levels deep")));
        }
        if !schema.is_object() {
            return Err(CrdError::new(path, "a schema is required"));
        }
        let read = match schema["type"].as_str().unwrap_or_default() {
            _ if schema["x-kubernetes-int-or-string"] == true => Type::IntOrString,
            _ if schema["x-kubernetes-embedded-resource"] == true => self.resource(schema, path, depth)?,
            "" if !preserves_unknown_fields(schema) => return Err(CrdError::new(path, "a `type` is required")),
            "" => Type::Any,
            "boolean" => Type::Bool,
            "integer" => Type::Int,
            "number" => Type::Double,
            // A custom resource keeps its text as written, whatever the `format`.
            "string" => Type::String,
            "array" => Type::List(Arc::new(self.schema(&schema["items"], &format!("{path}.items"), depth + 1)?)),
            "object" => self.object(schema, path, depth)?,
            other => {
                let message = format!("`{other}` is none of array, boolean, integer, number, object and string");
                return Err(CrdError::new(&format!("{path}.type"), message));
            }
        };
        Ok(if schema["nullable"] == true { Type::Nullable(Arc::new(read)) } else { read })
    }

    fn object(&self, schema: &Value, path: &str, depth: usize) -> Result<Type, CrdError> {
        let values = &schema["additionalProperties"];
        if values.is_object() {
            return Ok(Type::Map(Arc::new(self.schema(values, &format!("{path}.additionalProperties"), depth + 1)?)));
        }
        let fields = self.fields(schema, path, depth)?;
        Ok(Type::Object(Object::custom(fields, preserves_unknown_fields(schema) || *values == true)))
    }

    /// A whole object, which has `apiVersion`, `kind` and all of `metadata` whatever its schema says.
    fn resource(&self, schema: &Value, path: &str, depth: usize) -> Result<Type, CrdError> {
        if !schema.is_object() {
            return Err(CrdError::new(path, "a schema is required"));
        }
        let metadata = Type::Object(Object::built_in("meta.v1.ObjectMeta", self.kubernetes));
        let mut fields = self.fields(schema, path, depth)?;
        fields.retain(|field| !matches!(field.name.as_str(), "apiVersion" | "kind" | "metadata"));
        fields.push(Field::new("apiVersion", Type::String, true));
        fields.push(Field::new("kind", Type::String, true));
        fields.push(Field::new("metadata", metadata, depth == 0));
        if depth == 0 {
            presence::apply_to_whole(self.namespaced, &mut fields);
        }
        Ok(Type::Object(Object::custom(fields, preserves_unknown_fields(schema))))
    }

    fn fields(&self, schema: &Value, path: &str, depth: usize) -> Result<Vec<Field>, CrdError> {
        let properties = match &schema["properties"] {
            Value::Null => return Ok(Vec::new()),
            Value::Object(properties) => properties,
            _ => return Err(CrdError::new(&format!("{path}.properties"), "must be a map from names to schemas")),
        };
        let required: &[Value] = schema["required"].as_array().map_or(&[], Vec::as_slice);
        let mut fields = Vec::new();
        for (name, property) in properties {
            let required = required.iter().any(|listed| listed == name);
            let default = default_of(property);
            fields.push(Field {
                always_present: required || default.is_some(),
                default,
                element_defaults: element_defaults(property),
                values: enum_of(property),
                ..Field::new(name, self.schema(property, &format!("{path}.properties.{name}"), depth + 1)?, required)
            });
        }
        Ok(fields)
    }
}

fn default_of(schema: &Value) -> Option<Value> {
    schema.get("default").filter(|default| !default.is_null()).cloned()
}

fn element_defaults(schema: &Value) -> Vec<Option<Value>> {
    std::iter::successors(element_of(schema), |outer| element_of(outer)).map(default_of).collect()
}

fn enum_of(schema: &Value) -> Vec<Value> {
    let innermost = std::iter::successors(Some(schema), |outer| element_of(outer)).last();
    innermost.and_then(|of| of["enum"].as_array()).cloned().unwrap_or_default()
}

fn element_of(schema: &Value) -> Option<&Value> {
    schema.get(if schema["type"] == "array" { "items" } else { "additionalProperties" })
}

fn preserves_unknown_fields(schema: &Value) -> bool {
    schema["x-kubernetes-preserve-unknown-fields"] == true
}
