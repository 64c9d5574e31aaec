//! Reads a bare `y` or `n` in a CRD's schema as text, where the schema can mean nothing else.
//!
//! Clients disagree on these letters: they are text to PyYAML and serde_yaml, which so write them bare, and booleans to
//! kubectl. `yes`, `no`, `on` and `off` stay booleans.

use std::borrow::Cow;

use serde_json::Value;

use super::tree::{Node, Shape};
use super::{Document, span};

impl Document {
    /// A CRD as it defines its kind: a bare `y`, `n`, `Y` or `N` is text where it names a property, or is a string's
    /// `default` or in its `enum`. It also gives the fields that were so read, which kubectl would take for booleans.
    ///
    /// ```
    /// let text = "spec: {versions: [{schema: {openAPIV3Schema: {required: [x, y]}}}]}";
    /// let contents = celadmit_manifest::document::read_text("crd.yaml", &format!("kind: Crd\n{text}"));
    /// let (_, fields) = contents.documents[0].as_definition();
    /// assert_eq!(fields, ["spec.versions[0].schema.openAPIV3Schema.required[1]"]);
    /// ```
    pub fn as_definition(&self) -> (Cow<'_, Document>, Vec<String>) {
        let mut letters = Letters { text: &self.file.text, fields: Vec::new() };
        let reread = may_have_letters(&self.value["spec"]["versions"]).then(|| letters.reread(self)).flatten();
        (reread.map_or(Cow::Borrowed(self), Cow::Owned), letters.fields)
    }
}

/// Spares nearly every CRD a second parse.
fn may_have_letters(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| item.is_boolean() || may_have_letters(item)),
        Value::Object(fields) => {
            (value["type"] == "string" && value["default"].is_boolean())
                || fields.iter().any(|(key, value)| key == "true" || key == "false" || may_have_letters(value))
        }
        _ => false,
    }
}

struct Letters<'t> {
    text: &'t str,
    /// The paths of those found.
    fields: Vec<String>,
}

impl Letters<'_> {
    /// `None` if nothing changes.
    fn reread(&mut self, crd: &Document) -> Option<Document> {
        let mut root = crd.origin.root()?.clone();
        let versions = field(field(&mut root, "spec")?, "versions")?;
        for (index, version) in items(versions).iter_mut().enumerate() {
            if let Some(schema) = field(version, "schema").and_then(|schema| field(schema, "openAPIV3Schema")) {
                let outer = &crd.value["spec"]["versions"][index]["schema"]["openAPIV3Schema"];
                self.schema(schema, &format!("spec.versions[{index}].schema.openAPIV3Schema"), outer);
            }
        }
        self.fields.first()?;
        let mut value = crd.value.clone();
        *value.pointer_mut("/spec/versions")? = versions.clone().into_value(&mut String::new(), &mut Vec::new());
        Some(Document { value, origin: crd.origin.with_root(root), ..crd.clone() })
    }

    /// A schema inside a junctor has no `type`: that is in the `outer` one, which describes the same value.
    fn schema(&mut self, schema: &mut Node, path: &str, outer: &Value) {
        let Shape::Map(keywords) = &mut schema.shape else { return };
        for (keyword, entry) in &mut keywords.entries {
            let (node, path) = (&mut entry.node, format!("{path}.{keyword}"));
            match keyword.as_str() {
                "properties" => self.properties(node, &path, &outer[keyword]),
                "items" | "additionalProperties" => self.schema(node, &path, &outer[keyword]),
                "not" => self.schema(node, &path, outer),
                "allOf" | "anyOf" | "oneOf" => each(node, &path, |branch, path| self.schema(branch, &path, outer)),
                "required" | "x-kubernetes-list-map-keys" => each(node, &path, |name, path| self.scalar(name, path)),
                "enum" if outer["type"] == "string" => each(node, &path, |item, path| self.scalar(item, path)),
                "default" if outer["type"] == "string" => self.scalar(node, path),
                _ => {}
            }
        }
    }

    fn properties(&mut self, properties: &mut Node, path: &str, outer: &Value) {
        let Shape::Map(fields) = &mut properties.shape else { return };
        for (key, mut entry) in std::mem::take(&mut fields.entries) {
            let letter = self.letter(entry.key_at).filter(|_| key == "true" || key == "false");
            self.fields.extend(letter.iter().map(|letter| format!("{path}.{letter}")));
            let name = letter.unwrap_or_else(|| key.clone());
            self.schema(&mut entry.node, &format!("{path}.{name}"), &outer[&key]);
            fields.entries.insert(name, entry);
        }
    }

    fn scalar(&mut self, node: &mut Node, path: String) {
        if let (Shape::Scalar(Value::Bool(_)), Some(letter)) = (&node.shape, self.letter(node.at)) {
            node.shape = Shape::Scalar(letter.into());
            self.fields.push(path);
        }
    }

    /// The bare letter that is written at an offset.
    fn letter(&self, at: Option<usize>) -> Option<String> {
        self.text
            .get(span::token(self.text, at?))
            .filter(|word| matches!(*word, "y" | "n" | "Y" | "N"))
            .map(String::from)
    }
}

fn field<'n>(node: &'n mut Node, key: &str) -> Option<&'n mut Node> {
    let Shape::Map(fields) = &mut node.shape else { return None };
    fields.entries.get_mut(key).map(|entry| &mut entry.node)
}

fn items(node: &mut Node) -> &mut [Node] {
    if let Shape::List(items) = &mut node.shape { items } else { &mut [] }
}

fn each(list: &mut Node, path: &str, mut visit: impl FnMut(&mut Node, String)) {
    items(list).iter_mut().enumerate().for_each(|(index, item)| visit(item, format!("{path}[{index}]")));
}
