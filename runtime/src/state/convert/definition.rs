//! What a CustomResourceDefinition says about the versions of its kind.

use std::sync::OnceLock;

use crate::program::Program;
use crate::state::Object;
use crate::values::Value;

/// The `spec` of a CustomResourceDefinition.
#[derive(Clone, Copy)]
pub(crate) struct Definition<'a>(&'a Value<'a>);

impl<'a> Definition<'a> {
    pub fn of(crd: &'a Object) -> Self {
        Definition(crd.value().at("spec"))
    }

    /// Its group, and its `kind` or its `plural`.
    pub fn name(self, which: &str) -> (&'a str, &'a str) {
        (self.0.str_at("group"), self.0.at("names").str_at(which))
    }

    /// Whether it has no conversion webhook.
    pub fn relabels(self) -> bool {
        matches!(self.0.at("conversion").str_at("strategy"), "" | "None")
    }

    /// The versions that have a subresource, or all for the empty one, in their order. The API server matches rules
    /// against those that it does not serve too.
    pub fn versions(self, subresource: &str) -> impl Iterator<Item = &'a str> {
        (self.0.at("versions").items().iter())
            .filter(move |version| subresource.is_empty() || !version.at("subresources").at(subresource).is_null())
            .map(|version| version.str_at("name"))
    }

    pub(super) fn schema(self, version: &str) -> Option<&'a Value<'a>> {
        let found = self.0.at("versions").items().iter().find(|listed| listed.str_at("name") == version)?;
        Some(found.at("schema").at("openAPIV3Schema")).filter(|schema| !schema.is_null())
    }

    /// The name and the schema of the version in which objects are stored.
    pub(super) fn storage(self) -> Option<(&'a str, &'a Value<'a>)> {
        let name = self.0.at("versions").items().iter().find(|version| version.is_true_at("storage"))?.str_at("name");
        Some((name, self.schema(name)?))
    }
}

/// The CRDs that were compiled in and have several versions. They are decoded when one is first needed.
#[derive(Debug)]
pub(crate) struct CompiledCrds {
    json: &'static [&'static str],
    decoded: OnceLock<Vec<Object>>,
}

impl CompiledCrds {
    pub fn new(program: &Program) -> Self {
        CompiledCrds { json: program.definitions, decoded: OnceLock::new() }
    }

    /// `name` is as [`Definition::name`] gives it for `which`.
    pub fn find(&self, which: &str, name: (&str, &str)) -> Option<&Object> {
        // Each version has a schema.
        let has_several = |json: &&str| json.matches("\"openAPIV3Schema\"").nth(1).is_some();
        let all = self
            .decoded
            .get_or_init(|| self.json.iter().copied().filter(has_several).filter_map(Object::of_json).collect());
        all.iter().rfind(|crd| Definition::of(crd).name(which) == name)
    }
}
