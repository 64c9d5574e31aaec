//! A suite's resources as Kyverno loads them, how a result names them, and the requests that are made of them.

use std::collections::{HashMap, HashSet};

use celadmit_manifest::admit::guess_plural;
use celadmit_manifest::document::Document;
use serde_json::Value;

use super::read;
use crate::offline::submission::Submission;
use crate::offline::{self, ClusterState};
use crate::suite::field::Field;
use crate::suite::model::Fixture;
use crate::suite::results::Results;

/// The fields that Kyverno makes an empty map of, wherever they are null.
const MAPS: [&str; 6] = ["annotations", "labels", "matchLabels", "nodeSelector", "data", "stringData"];

pub(super) struct Resources {
    /// Their documents hold the objects [as loaded](as_loaded).
    pub(super) all: Vec<Fixture>,
    by_name: HashMap<String, Vec<usize>>,
}

/// An item of a result's `resources` or `resourceSpecs`.
pub(super) struct Named<'s> {
    pub(super) field: Field<'s>,
    pub(super) name: String,
    /// The positions of the resources that it names.
    pub(super) found: Vec<usize>,
}

/// An object with no defaults but its namespace. A kind that is not known is taken to have one.
pub(super) fn as_loaded(document: &Document, state: &ClusterState) -> Value {
    let mut object = document.value.clone();
    let is_namespaced = state.schemas.find(document.api_version(), document.kind()).is_none_or(|kind| kind.namespaced);
    if is_namespaced
        && document.namespace().is_empty()
        && (object["metadata"].is_object() || object["metadata"].is_null())
    {
        object["metadata"]["namespace"] = "default".into();
    }
    fill_maps(&mut object);
    object
}

fn fill_maps(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(fill_maps),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| match member {
            Value::Null if MAPS.contains(&key.as_str()) => *member = Value::Object(Default::default()),
            _ => fill_maps(member),
        }),
        _ => {}
    }
}

impl Resources {
    pub(super) fn read(root: &Field<'_>, state: &ClusterState, results: &mut Results) -> Result<Self, String> {
        let (mut resources, mut seen) = (Resources { all: Vec::new(), by_name: HashMap::new() }, HashSet::new());
        for mut fixture in read::objects(root, "resources")? {
            fixture.document.value = as_loaded(&fixture.document, state);
            let document = &fixture.document;
            let (kind, name) = (document.kind(), document.name());
            if !seen.insert([offline::group(document), kind, document.namespace(), name].map(String::from)) {
                let message = format!("an earlier resource is also the {kind} {name:?}, so this one is not tested");
                results.warnings.push(fixture.location("").says(message));
                continue;
            }
            resources.by_name.entry(name.into()).or_default().push(resources.all.len());
            resources.all.push(fixture);
        }
        Ok(resources)
    }

    /// What a result names. As in Kyverno, its `kind` plays no part.
    pub(super) fn named_by<'s>(&self, result: &Field<'s>) -> Result<Vec<Named<'s>>, String> {
        let mut all = Vec::new();
        for field in result.items_at("resources")? {
            let written = read::text(field.value);
            let (namespace, name) = written.split_once('/').map_or((None, &*written), |(own, name)| (Some(own), name));
            let found = self.find(name, |own| namespace.is_none_or(|namespace| own.namespace() == namespace));
            all.push(Named { field, name: written, found });
        }
        for field in result.items_at("resourceSpecs")? {
            field.only(&["group", "version", "kind", "namespace", "subresource", "name"])?;
            let [group, version, namespace, name] =
                ["group", "version", "namespace", "name"].map(|key| read::text(&field.value[key]));
            let api_version = if group.is_empty() { version } else { format!("{group}/{version}") };
            let found = self.find(&name, |own| own.api_version() == api_version && own.namespace() == namespace);
            all.push(Named { field, name: qualified(&namespace, &name), found });
        }
        Ok(all)
    }

    fn find(&self, name: &str, fits: impl Fn(&Document) -> bool) -> Vec<usize> {
        self.by_name.get(name).into_iter().flatten().copied().filter(|at| fits(&self.all[*at].document)).collect()
    }
}

pub(super) fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.into() } else { format!("{namespace}/{name}") }
}

/// All of a request but its objects.
#[derive(Clone, Copy)]
pub(super) struct Request<'r> {
    pub(super) resource: &'r Document,
    pub(super) operation: &'static str,
    pub(super) user: &'r Value,
    /// See [`Setting::subresources`](super::setting::Setting::subresources).
    pub(super) subresources: &'r [Value],
}

impl Request<'_> {
    /// The AdmissionReview of the resource, which has become `object`. An update replaces `old`.
    pub(super) fn review(&self, object: &Value, old: &Value, state: &ClusterState) -> Vec<u8> {
        fn kind_of(resource: &Value) -> [&str; 3] {
            ["group", "version", "kind"].map(|key| resource[key].as_str().unwrap_or_default())
        }
        let Request { resource, operation, user, .. } = *self;
        let (group, version) = resource.api_version().split_once('/').unwrap_or(("", resource.api_version()));
        let own = [group, version, resource.kind()];
        let mapping = self.subresources.iter().find(|item| kind_of(&item["subresource"]) == own);
        let kind @ [group, version, name] = mapping.map_or(own, |item| kind_of(&item["parentResource"]));
        let subresource = mapping.and_then(|item| item["subresource"]["name"].as_str()?.split('/').nth(1));
        let known = state.schemas.kinds().find(|known| known.kind == name && known.group == group);
        let plural = known.map_or_else(|| guess_plural(name), |known| known.resource.clone());
        let (object, old) = match operation {
            "UPDATE" => (object, old),
            "DELETE" => (&Value::Null, object),
            _ => (object, &Value::Null),
        };
        let submission = Submission {
            operation,
            kind,
            resource: [group, version, &plural],
            name: resource.name(),
            namespace: resource.namespace(),
            object,
            old: Some(old),
            user,
        };
        submission.review_for(subresource.unwrap_or_default())
    }
}
