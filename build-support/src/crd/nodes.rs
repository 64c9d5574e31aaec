//! Walks the schemas of a CRD, keeping each node's place.

use std::sync::Arc;

use celadmit_manifest::document::Document;
use celadmit_manifest::schema::OpenApi;

use crate::diagnostic::Site;

/// The schema of one value, and where it stands in its CRD.
#[derive(Clone)]
pub(crate) struct Node {
    pub schema: Arc<OpenApi>,
    /// Its JSON pointer.
    pub pointer: String,
    pub site: Site,
    /// Whether the value is a whole object: the root, or an embedded resource.
    pub is_resource: bool,
}

impl Node {
    /// The `openAPIV3Schema` of each version that has one.
    pub fn roots(crd: &Document) -> Vec<Node> {
        let versions = crd.value["spec"]["versions"].as_array().into_iter().flatten();
        let roots = versions.enumerate().filter_map(|(index, version)| {
            Some(Node {
                schema: OpenApi::read(&version["schema"]["openAPIV3Schema"])?,
                pointer: format!("/spec/versions/{index}/schema/openAPIV3Schema"),
                site: Site::new(crd, format!("spec.versions[{index}].schema.openAPIV3Schema")),
                is_resource: true,
            })
        });
        roots.collect()
    }

    /// The schemas of its properties, its items and its map's values. `allOf` and its like declare no values.
    pub fn children(&self) -> Vec<Node> {
        let OpenApi { properties, items, additional_properties, .. } = &*self.schema;
        let properties = properties.iter().flatten();
        (properties.filter_map(|(name, schema)| Some(self.child(&["properties", name], schema.as_ref()?))))
            .chain(items.iter().map(|schema| self.child(&["items"], schema)))
            .chain(additional_properties.iter().map(|schema| self.child(&["additionalProperties"], schema)))
            .collect()
    }

    /// The node of a schema that stands under these keys.
    pub fn child(&self, keys: &[&str], schema: &Arc<OpenApi>) -> Node {
        let steps: Vec<_> = keys.iter().map(|key| key.replace('~', "~0").replace('/', "~1")).collect();
        Node {
            schema: Arc::clone(schema),
            pointer: format!("{}/{}", self.pointer, steps.join("/")),
            site: self.site.child(&keys.join(".")),
            is_resource: schema.embedded_resource,
        }
    }
}
