//! The objects that exist already, for updates and deletes.

use std::collections::HashMap;

use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Kind, Schemas};

pub(super) struct Earlier<'a> {
    /// By group, kind, namespace and name.
    objects: HashMap<[String; 4], Document>,
    schemas: &'a Schemas,
    namespace: &'a str,
}

impl<'a> Earlier<'a> {
    pub(super) fn new(documents: Vec<Document>, schemas: &'a Schemas, namespace: Option<&'a str>) -> Self {
        let mut earlier: Self = Earlier { objects: HashMap::new(), schemas, namespace: namespace.unwrap_or("default") };
        for document in documents.into_iter().filter(|document: &Document| !document.name().is_empty()) {
            earlier.objects.insert(earlier.key(&document), document);
        }
        earlier
    }

    /// The old object that a manifest would replace.
    pub(super) fn of(&self, document: &Document) -> Option<&Document> {
        if self.objects.is_empty() { None } else { self.objects.get(&self.key(document)) }
    }

    fn key(&self, document: &Document) -> [String; 4] {
        let kind: Option<&Kind> = self.schemas.find(document.api_version(), document.kind());
        let namespace: &str = match document.namespace() {
            _ if kind.is_some_and(|kind: &Kind| !kind.namespaced) => "",
            "" => self.namespace,
            named => named,
        };
        let group: &str = document.api_version().split_once('/').unwrap_or_default().0;
        [group, document.kind(), namespace, document.name()].map(String::from)
    }
}
