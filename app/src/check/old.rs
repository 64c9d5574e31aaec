//! The objects that exist already, for updates and deletes.

use std::collections::HashMap;
use std::path::PathBuf;

use celadmit_manifest::document::Document;
use celadmit_manifest::schema::Schemas;

use crate::cluster::state_files::{self, Deferred};
use crate::failure::Failure;

/// An object of `--old`.
pub(super) struct OldObject {
    api_version: String,
    pub(super) kind: String,
    namespace: String,
    name: String,
    pub(super) deferred: Deferred,
}

/// Those without a name can replace nothing, and are left out.
pub(super) fn read(paths: &[PathBuf]) -> Result<Vec<OldObject>, Failure> {
    let mut all = Vec::new();
    state_files::read(paths, |document, deferred| {
        let [api_version, kind, namespace, name] = identity(document).map(String::from);
        all.extend((!name.is_empty()).then_some(OldObject { api_version, kind, namespace, name, deferred }));
        Ok(())
    })?;
    Ok(all)
}

fn identity(document: &Document) -> [&str; 4] {
    [document.api_version(), document.kind(), document.namespace(), document.name()]
}

pub(super) struct OldObjects<'a> {
    /// By group, kind, namespace and name.
    objects: HashMap<[String; 4], &'a Deferred>,
    schemas: &'a Schemas,
    namespace: &'a str,
}

impl<'a> OldObjects<'a> {
    pub(super) fn new(all: &'a [OldObject], schemas: &'a Schemas, namespace: Option<&'a str>) -> Self {
        let mut known = OldObjects { objects: HashMap::new(), schemas, namespace: namespace.unwrap_or("default") };
        for old in all {
            known.objects.insert(known.key([&old.api_version, &old.kind, &old.namespace, &old.name]), &old.deferred);
        }
        known
    }

    /// The old object that a manifest would replace.
    pub(super) fn of(&self, document: &Document) -> Option<Document> {
        if self.objects.is_empty() { None } else { self.objects.get(&self.key(identity(document)))?.document() }
    }

    fn key(&self, [api_version, kind, namespace, name]: [&str; 4]) -> [String; 4] {
        let namespace = match namespace {
            _ if self.schemas.find(api_version, kind).is_some_and(|kind| !kind.namespaced) => "",
            "" => self.namespace,
            named => named,
        };
        [api_version.split_once('/').unwrap_or_default().0, kind, namespace, name].map(String::from)
    }
}
