//! A CRD's names, and what each of its versions asks of an object.

use bumpalo::Bump;

use super::read::Reader;
use super::{CompiledRule, Schema};
use crate::values::{Error, Value};

/// A CRD, read.
#[derive(Debug)]
pub(crate) struct Crd<'s> {
    pub group: &'s str,
    pub kind: &'s str,
    pub is_namespaced: bool,
    /// Whether a webhook converts between its versions.
    pub has_webhook: bool,
    pub versions: Vec<Version<'s>>,
}

/// One entry of `spec.versions`.
#[derive(Debug)]
pub(crate) struct Version<'s> {
    pub name: &'s str,
    pub is_served: bool,
    pub is_storage: bool,
    pub schema: Schema<'s>,
    /// Whether it has the subresource `status`.
    pub has_status: bool,
    /// The paths of the subresource `scale`, each with its leading dot: of the replicas in the spec, of those in the
    /// status, and of the selector. One that is not given is empty.
    pub scale: [&'s str; 3],
}

impl<'s> Crd<'s> {
    /// The group and the kind that a CRD defines.
    pub fn names(crd: &Value<'s>) -> (&'s str, &'s str) {
        (crd.at("spec").str_at("group"), crd.at("spec").at("names").str_at("kind"))
    }

    pub fn read(arena: &'s Bump, crd: &Value<'s>, code: &'static [CompiledRule], minor: u8) -> Result<Self, Error> {
        let ((group, kind), spec) = (Self::names(crd), crd.at("spec"));
        Reader::new(arena, code, minor).below("spec", |reader| {
            let versions = reader.list(spec, "versions")?;
            let missing = [("group", group.len()), ("names/kind", kind.len()), ("versions", versions.len())];
            if let Some((key, _)) = missing.into_iter().find(|(_, size)| *size == 0) {
                return Err(reader.malformed(key, "is required"));
            }
            let versions = (versions.iter().enumerate())
                .map(|(at, version)| reader.below(format!("versions/{at}"), |reader| Version::read(reader, version)))
                .collect::<Result<_, _>>()?;
            let has_webhook = spec.at("conversion").str_at("strategy") == "Webhook";
            Ok(Crd { group, kind, is_namespaced: spec.str_at("scope") != "Cluster", has_webhook, versions })
        })
    }

    /// The schema at a JSON pointer in the CRD, outside junctors.
    pub fn schema_at(&self, pointer: &str) -> Option<&Schema<'s>> {
        let (position, rest) = pointer.strip_prefix("/spec/versions/")?.split_once("/schema/openAPIV3Schema")?;
        let (mut schema, mut steps) =
            (&self.versions.get(position.parse::<usize>().ok()?)?.schema, rest.split('/').skip(1));
        while let Some(step) = steps.next() {
            schema = match step {
                "properties" => schema.property(&steps.next()?.replace("~1", "/").replace("~0", "~"))?,
                "items" => schema.items.as_deref()?,
                "additionalProperties" => schema.values()?,
                _ => return None,
            };
        }
        Some(schema)
    }
}

impl<'s> Version<'s> {
    fn read(reader: &mut Reader<'s>, version: &Value<'s>) -> Result<Self, Error> {
        const SCHEMA: &str = "schema/openAPIV3Schema";
        let (schema, subresources) = (version.at("schema").at("openAPIV3Schema"), version.at("subresources"));
        if schema.is_null() {
            return Err(reader.malformed(SCHEMA, "is required"));
        }
        Ok(Version {
            name: reader.text(version, "name")?,
            is_served: !matches!(version.at("served"), Value::Bool(false)),
            is_storage: version.is_true_at("storage"),
            schema: reader.below(SCHEMA, |reader| reader.schema(schema, 0))?,
            has_status: !subresources.at("status").is_null(),
            scale: ["specReplicasPath", "statusReplicasPath", "labelSelectorPath"]
                .map(|key| subresources.at("scale").str_at(key)),
        })
    }
}
