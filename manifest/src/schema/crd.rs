//! Reads the kinds that a CustomResourceDefinition defines.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::openapi::{MAX_DEPTH, Syntax};
use super::{Conversion, Field, Kind, Object, OpenApi, Origin, Subresource, Type, Version, presence};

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
        let root = OpenApi::read(&version["schema"]["openAPIV3Schema"]);
        let root_path = format!("{path}.schema.openAPIV3Schema");
        let mut kind = Kind {
            group: group.to_owned(),
            version: text(&version["name"], &format!("{path}.name"))?.to_owned(),
            kind: name.to_owned(),
            resource: resource.to_owned(),
            namespaced,
            origin: Origin::Crd(conversion),
            subresources: Vec::new(),
            schema: reader.resource(required(root.as_deref(), &root_path)?, &root_path, 0)?,
            openapi: root,
        };
        if version["subresources"]["scale"].is_object() {
            let schema = Type::Object(Object::built_in("autoscaling.v1.Scale", kubernetes));
            kind.subresources.push(Subresource::new("scale", ("autoscaling", "v1"), "Scale", schema));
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

/// Derives a type from a structural schema. `allOf` and its like are passed over: they may not declare fields or types.
struct Reader {
    kubernetes: Version,
    namespaced: bool,
}

impl Reader {
    fn schema(&self, schema: Option<&OpenApi>, path: &str, depth: usize) -> Result<Type, CrdError> {
        if depth > MAX_DEPTH {
            return Err(CrdError::new(path, format!("the schema nests more than {MAX_DEPTH} levels deep")));
        }
        let schema = required(schema, path)?;
        let read = match schema.type_name.as_str() {
            _ if schema.int_or_string => Type::IntOrString,
            _ if schema.embedded_resource => self.resource(schema, path, depth)?,
            "" if !schema.preserves_unknown_fields => return Err(CrdError::new(path, "a `type` is required")),
            "" => Type::Any,
            "boolean" => Type::Bool,
            "integer" => Type::Int,
            "number" => Type::Double,
            // A custom resource keeps its text as written, whatever the `format`.
            "string" => Type::String,
            "array" => self.list(schema, path, depth)?,
            "object" => self.object(schema, path, depth)?,
            other => {
                let message = format!("`{other}` is none of array, boolean, integer, number, object and string");
                return Err(CrdError::new(&format!("{path}.type"), message));
            }
        };
        Ok(if schema.nullable { Type::Nullable(Arc::new(read)) } else { read })
    }

    /// A list that preserves unknown fields does so for its items.
    fn list(&self, schema: &OpenApi, path: &str, depth: usize) -> Result<Type, CrdError> {
        let open = (schema.element().filter(|_| schema.preserves_unknown_fields))
            .map(|items| OpenApi { preserves_unknown_fields: true, ..items.clone() });
        Ok(Type::List(Arc::new(self.schema(
            open.as_ref().or(schema.element()),
            &format!("{path}.items"),
            depth + 1,
        )?)))
    }

    fn object(&self, schema: &OpenApi, path: &str, depth: usize) -> Result<Type, CrdError> {
        let values = schema.element();
        if values.is_some_and(OpenApi::is_object) {
            return Ok(Type::Map(Arc::new(self.schema(values, &format!("{path}.additionalProperties"), depth + 1)?)));
        }
        let is_open = schema.preserves_unknown_fields || values.is_some_and(|values| values.syntax == Syntax::True);
        Ok(Type::Object(Object::custom(self.fields(schema, path, depth)?, is_open)))
    }

    /// A whole object, which has `apiVersion`, `kind` and all of `metadata` whatever its schema says.
    fn resource(&self, schema: &OpenApi, path: &str, depth: usize) -> Result<Type, CrdError> {
        let metadata = Type::Object(Object::built_in("meta.v1.ObjectMeta", self.kubernetes));
        let mut fields = self.fields(schema, path, depth)?;
        fields.retain(|field| !matches!(field.name.as_str(), "apiVersion" | "kind" | "metadata"));
        fields.push(Field::new("apiVersion", Type::String, true));
        fields.push(Field::new("kind", Type::String, true));
        fields.push(Field::new("metadata", metadata, depth == 0));
        if depth == 0 {
            presence::apply_to_whole(self.namespaced, &mut fields);
        }
        Ok(Type::Object(Object::custom(fields, schema.preserves_unknown_fields)))
    }

    fn fields(&self, schema: &OpenApi, path: &str, depth: usize) -> Result<Vec<Field>, CrdError> {
        if schema.syntax == Syntax::MalformedProperties {
            return Err(CrdError::new(&format!("{path}.properties"), "must be a map from names to schemas"));
        }
        let field = |(name, property): (&String, &Option<Arc<OpenApi>>)| {
            let of_value = self.schema(property.as_deref(), &format!("{path}.properties.{name}"), depth + 1)?;
            let (required, default) =
                (schema.required.contains(name), property.as_ref().and_then(|it| it.default.clone()));
            let always_present = required || default.is_some();
            Ok(Field { always_present, default, openapi: property.clone(), ..Field::new(name, of_value, required) })
        };
        schema.properties.iter().flatten().map(field).collect()
    }
}

fn required<'s>(schema: Option<&'s OpenApi>, path: &str) -> Result<&'s OpenApi, CrdError> {
    schema.filter(|schema| schema.is_object()).ok_or_else(|| CrdError::new(path, "a schema is required"))
}
