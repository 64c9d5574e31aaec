//! What a suite says of the cluster and of who asks: its values, its user, its context and its cluster resources.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::read::{self, OPERATIONS};
use crate::offline::ClusterState;
use crate::suite::field::Field;
use crate::suite::model::Fixture;
use crate::suite::results::Results;

const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];
/// `policies` holds the variables of a ClusterPolicy, which no CEL policy sees.
const VALUES_FIELDS: &[&str] = &["globalValues", "policies", "namespaceSelector", "namespaces", "subresources"];
/// Only a ClusterPolicy sees the roles.
const USER_FIELDS: &[&str] = &["userInfo", "roles", "clusterRoles"];

#[derive(Default)]
pub(super) struct Setting {
    /// That of the values, for a result that names none.
    pub(super) operation: Option<&'static str>,
    /// A request's `userInfo`.
    pub(super) user: Map<String, Value>,
    /// The items of the values' `subresources`.
    pub(super) subresources: Vec<Value>,
    pub(super) crd_paths: Vec<PathBuf>,
    pub(super) crds: Vec<Fixture>,
    /// Params, what lookups find, and Namespaces. A later one wins.
    stored: Vec<Fixture>,
}

impl Setting {
    pub(super) fn read(root: &Field<'_>, results: &mut Results) -> Result<Self, String> {
        let mut setting = Setting { stored: read::objects(root, "paramResources")?, ..Setting::default() };
        let mut with_file =
            |field: &Field<'_>, known: &[&str], take: &mut dyn FnMut(&Field<'_>) -> Result<(), String>| {
                let known = [&HEADER[..], known].concat();
                let Some(mut shell) = read::documents(field)?.into_iter().next() else { return Ok(()) };
                let mut value = shell.value.take();
                read::normalise(&mut value, &known);
                // Paths start at the suite, whichever file holds them.
                let file = Field::root(&shell, root.folder, &value);
                results.warnings.extend(file.only(&known).err());
                take(&file)
            };
        let clusters = root.items_at("clusterResources")?;
        for cluster in &clusters {
            with_file(cluster, &["spec"], &mut |file| setting.add_spec(file))?;
        }
        // With cluster resources, Kyverno looks objects up in a mock cluster, which holds the resources under test too.
        if !clusters.is_empty() {
            setting.stored.splice(0..0, read::objects(root, "resources")?);
        } else if let Some(context) = root.get("context") {
            with_file(&context, &["spec"], &mut |file| setting.add_spec(file))?;
        }
        if let Some(user) = root.get("userinfo") {
            with_file(&user, USER_FIELDS, &mut |file| {
                for (key, field) in file.get("userInfo").map_or(Ok(Vec::new()), |user| user.entries())? {
                    setting.user.insert(key.to_ascii_lowercase(), field.value.clone());
                }
                Ok(())
            })?;
        }
        match (root.get("values"), root.get("variables")) {
            (Some(values), _) => values.only(VALUES_FIELDS).and_then(|()| setting.add_values(&values))?,
            (None, Some(file)) => with_file(&file, VALUES_FIELDS, &mut |file| setting.add_values(file))?,
            (None, None) => {}
        }
        if !clusters.is_empty() {
            setting.subresources.clear();
            let ignored =
                root.get("context").map(|own| own.error("beside `clusterResources`, Kyverno ignores `context`"));
            results.warnings.extend(ignored);
        }
        Ok(setting)
    }

    /// Takes a Context or a ClusterResource. No policy that compiles can read a Context's `images`.
    fn add_spec(&mut self, file: &Field<'_>) -> Result<(), String> {
        let Some(spec) = file.get("spec") else { return Ok(()) };
        for crd in items(&spec, "crds")? {
            self.crd_paths.push(read::path(&crd)?);
            self.crds.extend(read::objects_of(&crd)?);
        }
        for resource in items(&spec, "resources")? {
            resource.entries()?;
            self.stored.extend(resource.fixtures()?);
        }
        Ok(())
    }

    fn add_values(&mut self, values: &Field<'_>) -> Result<(), String> {
        if let Some(field) = values.get("globalValues").and_then(|all| all.get("request.operation")) {
            self.operation = OPERATIONS.into_iter().find(|name| field.value == name);
            // Kyverno takes CONNECT for CREATE.
            if self.operation.is_none() && field.value.as_str().is_some_and(|name| !["", "CONNECT"].contains(&name)) {
                return Err(field.must_be("`CREATE`, `UPDATE`, `DELETE` or `CONNECT`"));
            }
        }
        // The first of a name wins, and `namespaces` wins over `namespaceSelector`.
        for item in items(values, "namespaceSelector")?.iter().rev() {
            self.add_namespace(item, json!({"metadata": item.value}))?;
        }
        for item in items(values, "namespaces")?.iter().rev() {
            self.add_namespace(item, item.value.clone())?;
        }
        self.subresources = items(values, "subresources")?.iter().map(|item| item.value.clone()).collect();
        Ok(())
    }

    fn add_namespace(&mut self, item: &Field<'_>, mut namespace: Value) -> Result<(), String> {
        item.entries()?;
        (namespace["apiVersion"], namespace["kind"]) = ("v1".into(), "Namespace".into());
        for pointer in ["/metadata/labels", "/metadata/annotations"] {
            for (_, value) in namespace.pointer_mut(pointer).and_then(Value::as_object_mut).into_iter().flatten() {
                *value = read::text(value).into();
            }
        }
        // One with no name is no resource's.
        if namespace["metadata"]["name"].is_string() {
            self.stored.push(item.fixture_of(namespace));
        }
        Ok(())
    }

    /// Puts the objects into a state that has the CRDs already. They get no defaults.
    pub(super) fn store(&self, state: &mut ClusterState) -> Result<(), String> {
        for fixture in &self.stored {
            let object = super::resource::as_loaded(&fixture.document, state);
            state.cluster.apply(&object).map_err(|cause| fixture.location("").says(cause))?;
            state.secrets.extend((fixture.document.kind() == "Secret").then_some(object));
        }
        Ok(())
    }
}

/// As `Field::items_at`, where null is an empty list.
fn items<'s>(parent: &Field<'s>, key: &str) -> Result<Vec<Field<'s>>, String> {
    if parent.value[key].is_null() { Ok(Vec::new()) } else { parent.items_at(key) }
}
