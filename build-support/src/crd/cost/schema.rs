//! How large the API server takes each value of a schema to be, and how many of them one object can hold.
//!
//! A list, map or string with no limit of its own is as large as fits in a request.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use celadmit_manifest::schema::OpenApi;

use super::paths::Step;
use crate::crd::Node;
use crate::crd::escape::escape;
use crate::crd::types::{type_of, with_metadata};
use crate::functions::Type;

pub(super) const REQUEST_BYTES: u64 = 3 << 20;
/// What is left of a request inside a pair of brackets or quotes.
const ROOM: u64 = REQUEST_BYTES - 2;

/// A position in [`SizedSchema`]. Parents come before their children.
pub(super) type Id = usize;

/// The nodes of one version's schema.
pub(super) struct SizedSchema {
    nodes: Vec<SizedNode>,
    by_pointer: HashMap<String, Id>,
}

pub(super) struct SizedNode {
    pub node: Node,
    /// The way to its values in an object, such as `spec.hosts[*]`.
    pub path: String,
    /// The keyword that limits its size, if any can.
    pub keyword: Option<&'static str>,
    /// That keyword's value.
    pub limit: Option<u64>,
    /// Whether the API server put it in place of a whole object's `apiVersion`, `kind` or `metadata`.
    pub is_implicit: bool,
    parent: Option<Id>,
    /// The size for each unit of the limit: a character counts as four bytes.
    unit: u64,
    size_without_limit: u64,
    /// The length of its shortest JSON. `None` if rules cannot see it.
    least_bytes: Option<u64>,
    /// By their escaped names.
    fields: HashMap<String, Id>,
    element: Option<Id>,
}

/// A change to the schema that is tried out: each of these nodes has at most this limit.
#[derive(Default)]
pub(super) struct Trial {
    pub nodes: BTreeSet<Id>,
    pub limit: u64,
}

/// What a path leads to.
pub(super) enum Found {
    Node(Id),
    MapKey,
}

/// What a node inherits from those above it.
#[derive(Clone, Copy, Default)]
struct Scope {
    parent: Option<Id>,
    has_rules: bool,
    is_implicit: bool,
}

impl SizedSchema {
    pub fn new(root: &Node) -> Self {
        let mut schema = SizedSchema { nodes: Vec::new(), by_pointer: HashMap::new() };
        schema.add(root.clone(), String::new(), Scope::default());
        schema
    }

    pub fn id(&self, node: &Node) -> Option<Id> {
        self.by_pointer.get(&node.pointer).copied()
    }

    pub fn node(&self, id: Id) -> &SizedNode {
        &self.nodes[id]
    }

    pub fn follow<'e>(&self, from: Id, steps: impl IntoIterator<Item = Step<'e>>) -> Option<Found> {
        steps.into_iter().try_fold(Found::Node(from), |found, step| {
            let Found::Node(id) = found else { return None };
            let node = self.node(id);
            match step {
                Step::Name(name) => node.fields.get(name).copied().map(Found::Node),
                Step::Element => node.element.map(Found::Node),
                Step::Key => (node.element.is_some() && node.node.schema.items.is_none()).then_some(Found::MapKey),
                Step::Index => None,
            }
        })
    }

    /// The largest size of a node's values. It is 0 for objects, numbers and booleans.
    pub fn size(&self, id: Id, trial: &Trial) -> u64 {
        let node = self.node(id);
        self.limit(id, trial).map_or(node.size_without_limit, |limit| limit.saturating_mul(node.unit))
    }

    /// The lists and maps that hold a node's values.
    pub fn containers(&self, id: Id) -> impl Iterator<Item = Id> {
        let ancestors = std::iter::successors(self.node(id).parent, |id| self.node(*id).parent);
        ancestors.filter(|id| self.node(*id).keyword.is_some())
    }

    /// The most values of a node in one object. One container with no limit makes the others' limits count for nothing.
    pub fn cardinality(&self, id: Id, trial: &Trial) -> u64 {
        let product = self.containers(id).try_fold(1, |all: u64, id| Some(all.saturating_mul(self.limit(id, trial)?)));
        product.unwrap_or(REQUEST_BYTES / (self.node(id).least_bytes.unwrap_or(0) + 1))
    }

    fn limit(&self, id: Id, trial: &Trial) -> Option<u64> {
        self.node(id).limit.into_iter().chain(trial.nodes.contains(&id).then_some(trial.limit)).min()
    }

    fn add(&mut self, node: Node, path: String, scope: Scope) -> Id {
        let (id, schema) = (self.nodes.len(), Arc::clone(&node.schema));
        let ty = type_of(&schema, false, "");
        let (keyword, unit) = match ty {
            Some(Type::String | Type::Dyn) => (Some("maxLength"), 4),
            Some(Type::Bytes) => (Some("maxLength"), 1),
            _ if schema.type_name == "array" => (Some("maxItems"), 1),
            // Beside `properties`, `additionalProperties: true` multiplies their rules, but gives the object no size.
            _ => (
                schema.additional_properties.as_ref().map(|_| "maxProperties"),
                matches!(ty, Some(Type::Map(..))).into(),
            ),
        };
        self.by_pointer.insert(node.pointer.clone(), id);
        self.nodes.push(SizedNode {
            node,
            path,
            keyword,
            limit: schema.bounds.iter().find(|bound| Some(bound.keyword) == keyword).map(|bound| bound.limit as u64),
            is_implicit: scope.is_implicit,
            parent: scope.parent,
            unit,
            size_without_limit: 0,
            least_bytes: None,
            fields: HashMap::new(),
            element: None,
        });

        let scope = Scope { parent: Some(id), has_rules: scope.has_rules || !schema.rules.is_empty(), ..scope };
        let (properties, element) = (self.add_properties(id, scope), self.add_element(id, scope));
        let element_bytes = element.and_then(|element| self.node(element).least_bytes).unwrap_or(0);
        let (size_without_limit, least_bytes) = match (&ty, schema.format.as_str()) {
            (Some(Type::List(_)), _) => (ROOM / (element_bytes + 1), 2),
            // Each entry also takes a key of two characters, its quotes, a colon and a comma.
            (Some(Type::Map(..)), _) => (ROOM / (element_bytes + 6), 2),
            (Some(Type::Custom(_)), _) => (0, 2 + self.required_bytes(&schema, &properties)),
            (Some(Type::String), _) => (longest_of_enum(&schema).unwrap_or(ROOM), 2),
            (Some(Type::Bytes), _) => (ROOM, 2),
            (Some(Type::Dyn), _) => (ROOM, 1),
            (Some(Type::Duration), _) => (32, 3),
            (Some(Type::Timestamp), "date") => (12, 12),
            (Some(Type::Timestamp), _) => (32, 21),
            (Some(Type::Bool), _) => (0, 4),
            _ => (0, 1),
        };
        let node = &mut self.nodes[id];
        node.size_without_limit = size_without_limit;
        node.least_bytes = ty.is_some().then_some(least_bytes);
        node.element = element.filter(|_| matches!(ty, Some(Type::List(_) | Type::Map(..))));
        node.fields = properties.into_iter().filter_map(|(name, id)| Some((escape(&name)?, id))).collect();
        id
    }

    fn add_properties(&mut self, id: Id, scope: Scope) -> HashMap<String, Id> {
        let (node, path) = (self.node(id).node.clone(), self.node(id).path.clone());
        let mut add = |name: &String, schema: &Option<Arc<OpenApi>>, scope| {
            let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            Some((name.clone(), self.add(node.child(&["properties", name], schema.as_ref()?), path, scope)))
        };
        let declared = node.schema.properties.iter().flatten();
        let mut properties: HashMap<_, _> = declared.filter_map(|(name, schema)| add(name, schema, scope)).collect();
        // A rule takes its types from the outermost node that has rules, so even one on `metadata.name` may get these.
        if node.is_resource && scope.has_rules {
            let whole = with_metadata(&node.schema);
            let is_implicit =
                |name: &str| !Arc::ptr_eq(&whole, &node.schema) && matches!(name, "apiVersion" | "kind" | "metadata");
            let implicit = whole.properties.iter().flatten().filter(|(name, _)| is_implicit(name));
            let scope = Scope { is_implicit: true, ..scope };
            properties.extend(implicit.filter_map(|(name, schema)| add(name, schema, scope)));
        }
        properties
    }

    fn add_element(&mut self, id: Id, scope: Scope) -> Option<Id> {
        let SizedNode { node, path, .. } = self.node(id);
        let element = match &node.schema.items {
            Some(items) => node.child(&["items"], items),
            None => node.child(&["additionalProperties"], node.schema.additional_properties.as_ref()?),
        };
        Some(self.add(element, format!("{path}[*]"), scope))
    }

    /// The JSON of the fields that a client must send, each with its quotes, colon and comma.
    fn required_bytes(&self, schema: &OpenApi, properties: &HashMap<String, Id>) -> u64 {
        let bytes = |name: &String| {
            let field = Some(self.node(*properties.get(name)?)).filter(|field| field.node.schema.default.is_none())?;
            Some(name.len() as u64 + field.least_bytes? + 4)
        };
        BTreeSet::from_iter(&schema.required).into_iter().filter_map(bytes).sum()
    }
}

fn longest_of_enum(schema: &OpenApi) -> Option<u64> {
    schema.values.iter().flatten().map(|value| value.as_str().map_or(0, str::len) as u64).max()
}
