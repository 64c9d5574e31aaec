//! The type that a rule sees for a schema, as the API server declares it.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use celadmit_manifest::schema::OpenApi;
use serde_json::json;

use super::escape::{escape, is_keyword, unescape};
use crate::diagnostic::did_you_mean;
use crate::functions::Type;
use crate::parse::ExprError;

/// The first Kubernetes 1.N in which a new rule may name a field such as `namespace` without its escape.
const KEYWORDS_SINCE: u8 = 32;
/// Help lists no more fields.
const FIELDS_SHOWN: usize = 12;

/// An object with `properties`. Two are one type only at the same place, however alike their schemas are.
#[derive(Clone)]
pub(crate) struct CustomObject {
    /// The way to it, such as `self.ports[*]`.
    pub path: Arc<str>,
    schema: Arc<OpenApi>,
}

/// The type of the values at `path`. `None` if the schema gives them none, which hides them from rules.
pub(crate) fn type_of(schema: &Arc<OpenApi>, is_resource: bool, path: &str) -> Option<Type> {
    if schema.int_or_string {
        return Some(Type::Dyn);
    }
    let element = |element: &Arc<OpenApi>| type_of(element, element.embedded_resource, &format!("{path}[*]"));
    Some(match (schema.type_name.as_str(), schema.format.as_str()) {
        ("array", _) => Type::list(element(schema.items.as_ref()?)?),
        ("object", _) => match schema.additional_properties.as_ref().filter(|values| values.is_object()) {
            Some(values) => Type::map(Type::String, element(values)?),
            None => {
                let schema = if is_resource { with_metadata(schema) } else { Arc::clone(schema) };
                Type::Custom(CustomObject { path: path.into(), schema })
            }
        },
        ("string", "byte") => Type::Bytes,
        ("string", "duration") => Type::Duration,
        ("string", "date" | "date-time") => Type::Timestamp,
        ("string", _) => Type::String,
        ("boolean", _) => Type::Bool,
        ("number", _) => Type::Double,
        ("integer", _) => Type::Int,
        _ => return None,
    })
}

/// Whether a whole object's schema declares all of `apiVersion`, `kind`, `metadata.name` and `metadata.generateName`.
pub(super) fn declares_metadata(schema: &OpenApi) -> bool {
    let has_strings = |object: &OpenApi, names: [&str; 2]| {
        names.iter().all(|name| object.property(name).is_some_and(|it| it.type_name == "string"))
    };
    let metadata = schema.property("metadata").filter(|metadata| metadata.type_name == "object");
    has_strings(schema, ["apiVersion", "kind"]) && metadata.is_some_and(|it| has_strings(it, ["name", "generateName"]))
}

/// A whole object's schema as rules see it. Unless it declares all that they can always read, plain strings take the
/// place of those fields, and the rest of `metadata` is hidden.
pub(crate) fn with_metadata(schema: &Arc<OpenApi>) -> Arc<OpenApi> {
    if declares_metadata(schema) {
        return Arc::clone(schema);
    }
    let string = OpenApi::read(&json!({"type": "string"}));
    let added = [("apiVersion", string.clone()), ("kind", string), ("metadata", names_only())];
    let mut whole = OpenApi::clone(schema);
    whole.properties.get_or_insert_default().extend(added.map(|(name, schema)| (name.to_owned(), schema)));
    Arc::new(whole)
}

/// The `metadata` that takes the place of an object's own.
pub(super) fn names_only() -> Option<Arc<OpenApi>> {
    let string = json!({"type": "string"});
    OpenApi::read(&json!({"type": "object", "properties": {"name": string, "generateName": string}}))
}

/// The schema of the property that a rule selects by this name, which must be escaped in just the API server's way.
pub(crate) fn property<'s>(object: &'s OpenApi, written: &str) -> Option<&'s Arc<OpenApi>> {
    let name = unescape(written).filter(|name| escape(name).is_some_and(|escaped| escaped == written))?;
    object.properties.as_ref()?.get(&name)?.as_ref()
}

impl CustomObject {
    /// The type of a field in Kubernetes 1.`minor`.
    pub fn field(&self, written: &str, minor: u8, span: &Range<usize>) -> Result<Type, ExprError> {
        let escaped =
            if is_keyword(written) && minor >= KEYWORDS_SINCE { format!("__{written}__") } else { written.to_owned() };
        let Some(schema) = property(&self.schema, &escaped) else {
            let message = format!("`{}` has no field `{written}`", self.path);
            return Err(ExprError::new(span, message).help(self.advice(written, minor)));
        };
        type_of(schema, schema.embedded_resource, &format!("{}.{escaped}", self.path)).ok_or_else(|| {
            ExprError::new(span, format!("a rule cannot read `{written}`, since its schema gives it no type"))
                .help("give a `type` to the field, and to its items or values")
        })
    }

    fn advice(&self, written: &str, minor: u8) -> String {
        let properties = || self.schema.properties.iter().flatten().map(|(name, _)| name.as_str());
        // `self.max-age` reads as a subtraction.
        let is_cut_short =
            |name: &&str| name.strip_prefix(written).is_some_and(|rest| rest.starts_with(['-', '.', '/']));
        let meant = properties().find(|name| *name == written).or_else(|| properties().find(is_cut_short));
        if let Some((name, escaped)) = meant.and_then(|name| Some((name, escape(name)?))) {
            return format!("a rule writes the field `{name}` as `{escaped}`");
        }
        // Its escape is too far from a misspelling of this keyword, which is the only one in common use.
        let spelt =
            |name: &str| if name == "namespace" && minor >= KEYWORDS_SINCE { Some(name.into()) } else { escape(name) };
        let names: Vec<_> = properties().filter_map(spelt).collect();
        did_you_mean(written, names.iter().map(String::as_str)).unwrap_or_else(|| {
            if self.path.ends_with(".metadata") && names == ["generateName", "name"] {
                "of `metadata`, a rule can read only `name` and `generateName`".into()
            } else if self.schema.preserves_unknown_fields || names.is_empty() {
                "a rule can read only the fields that `properties` declares".into()
            } else {
                let more = if names.len() > FIELDS_SHOWN { " and more" } else { "" };
                format!("its fields are `{}`{more}", names[..names.len().min(FIELDS_SHOWN)].join("`, `"))
            }
        })
    }
}

impl PartialEq for CustomObject {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Eq for CustomObject {}

impl Hash for CustomObject {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}

impl std::fmt::Debug for CustomObject {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.path)
    }
}
