//! Metadata and label selectors.

use super::{Node, Reader};
use crate::program::binding::{Operator, Requirement, Selector};
use crate::values::{is_label_value, is_qualified_name};

const LABEL_FORM: &str = "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
const MAX_ANNOTATION_BYTES: usize = 256 << 10;
#[rustfmt::skip]
const METADATA_FIELDS: [&str; 15] = [
    "name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "uid", "selfLink",
    "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields",
];

impl<'a> Reader<'a> {
    /// Checks an object's metadata, and returns its name.
    pub fn metadata(&mut self, node: &Node<'a>) -> &'a str {
        self.object(node, &METADATA_FIELDS);
        self.labels(&node.at("labels"));
        let annotations = node.at("annotations");
        let mut bytes = 0;
        for (key, annotation) in self.members(&annotations) {
            self.label_key(&annotation, &key.to_lowercase());
            bytes += key.len() + self.text(&annotation).len();
        }
        if bytes > MAX_ANNOTATION_BYTES {
            self.refuse(&annotations, "cannot hold more than 256 KiB");
        }
        self.list(&node.at("finalizers"), |reader, finalizer| {
            let name = reader.text(finalizer);
            reader.label_key(finalizer, name);
        });
        self.name(&node.at("name"))
    }

    /// The entries of a map. A problem with one is reported at the map, as the API server does.
    fn members(&mut self, node: &Node<'a>) -> Vec<(&'a str, Node<'a>)> {
        self.object(node, &[]);
        (node.value.entries().iter())
            .filter_map(|(key, value)| Some((key.as_str()?, Node { value, ..node.clone() })))
            .collect()
    }

    fn labels(&mut self, node: &Node<'a>) -> Vec<Requirement<'a>> {
        (self.members(node).into_iter())
            .map(|(key, label)| {
                self.label_key(&label, key);
                Requirement(key, Operator::In, self.arena.alloc([self.label_value(&label)]))
            })
            .collect()
    }

    pub fn selector(&mut self, node: &Node<'a>) -> Selector<'a> {
        self.object(node, &["matchLabels", "matchExpressions"]);
        let mut requirements = self.labels(&node.at("matchLabels"));
        requirements.extend(self.list(&node.at("matchExpressions"), Self::requirement));
        Selector(self.arena.alloc_slice_copy(&requirements))
    }

    fn requirement(&mut self, node: &Node<'a>) -> Requirement<'a> {
        self.object(node, &["key", "operator", "values"]);
        let key = self.text(&node.at("key"));
        self.label_key(&node.at("key"), key);
        let values = self.list(&node.at("values"), Self::label_value);
        let choices = [
            ("In", Operator::In),
            ("NotIn", Operator::NotIn),
            ("Exists", Operator::Exists),
            ("DoesNotExist", Operator::DoesNotExist),
        ];
        let fitting = if values.is_empty() { Operator::Exists } else { Operator::In };
        let operator = self.choice(&node.at("operator"), &choices, fitting);
        match (matches!(operator, Operator::In | Operator::NotIn), values.is_empty()) {
            (true, true) => self.refuse(&node.at("values"), "is required with In and NotIn"),
            (false, false) => self.refuse(&node.at("values"), "cannot be given with Exists and DoesNotExist"),
            _ => {}
        }
        Requirement(key, operator, values)
    }

    fn label_key(&mut self, node: &Node<'a>, key: &str) {
        if !is_qualified_name(key) {
            self.refuse(
                node,
                format_args!("has the invalid key {key:?}: after an optional DNS prefix and '/', {LABEL_FORM}"),
            );
        }
    }

    fn label_value(&mut self, node: &Node<'a>) -> &'a str {
        let value = self.text(node);
        if !is_label_value(value) {
            self.refuse(node, format_args!("has the invalid label value {value:?}: {LABEL_FORM}"));
        }
        value
    }
}
