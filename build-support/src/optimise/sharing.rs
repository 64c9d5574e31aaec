//! Finds subexpressions that depend on the objects alone and stand more than once, or in a loop. Each is evaluated once
//! for a request, whichever policies use it, and every use is charged what that evaluation cost.
//! A mutating policy takes no part in this, since its `object` changes from one expression to the next.
//!
//! Likewise, what depends on one loop's variable alone is evaluated once in each round of that loop.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::functions::{NOW, Type, table};
use crate::lower::ir::{Input, Key, Node, Policy, Step};

/// Looking a result up costs about as much as one operation, so sharing pays from two on.
const MIN_WEIGHT: usize = 2;

/// A subexpression that `Node::Shared` refers to.
pub(crate) struct Shared<'a> {
    /// Of its content, so that its name in generated code outlasts edits to other policies.
    pub hash: u64,
    /// Whether it reads nothing but `object.kind`.
    pub of_kind: bool,
    pub node: Node<'a>,
}

pub(super) fn share<'a>(policies: &mut [Policy<'a>]) -> Vec<Shared<'a>> {
    let mut sharing = Sharing::default();
    for validation in policies.iter_mut().flat_map(|policy| &mut policy.code.validations) {
        sharing.count_kind_guard(validation);
    }
    let (mutating, validating): (Vec<_>, Vec<_>) = policies.iter_mut().partition(|policy| policy.source.is_mutating());
    mutating.into_iter().flat_map(|policy| policy.code.iter_mut()).for_each(share_within_rounds);
    let mut roots: Vec<_> = validating.into_iter().flat_map(|policy| policy.code.iter_mut()).collect();
    let outlines: Vec<_> = roots.iter_mut().map(|root| sharing.outline(root)).collect();
    outlines.iter().for_each(|outline| sharing.count(outline, 1, &Outline::is_shareable));
    for (root, outline) in roots.iter_mut().zip(&outlines) {
        sharing.replace(root, outline, &Node::Shared);
    }
    let moved = sharing.shared.iter_mut().map(|shared| &mut shared.node);
    moved.chain(roots).for_each(share_within_rounds);
    sharing.shared
}

/// What is known of a node, in a tree of the same shape.
struct Outline {
    /// Equal for nodes that are equal.
    class: usize,
    hash: u64,
    /// Whether it reads anything but `object`, `oldObject` and locals.
    impure: bool,
    /// Whether it reads the cluster's state, or anything of the objects but `object.kind`.
    beyond_kind: bool,
    free_locals: BTreeSet<String>,
    /// Whether its value may hold a quantity, which its users can change in place.
    mutable: bool,
    weight: usize,
    /// Whether its children but the first run once for each element.
    repeats: bool,
    children: Vec<Outline>,
}

impl Outline {
    fn is_shareable(&self) -> bool {
        !self.impure && !self.mutable && self.free_locals.is_empty() && self.weight >= MIN_WEIGHT
    }
}

#[derive(Default)]
struct Sharing<'a> {
    classes: HashMap<(String, Vec<usize>), usize>,
    uses: HashMap<usize, usize>,
    guards: BTreeSet<usize>,
    /// The position in `shared` of each class that has been moved there.
    moved: HashMap<usize, usize>,
    shared: Vec<Shared<'a>>,
}

impl<'a> Sharing<'a> {
    fn outline(&mut self, node: &mut Node<'a>) -> Outline {
        let children: Vec<_> = node.children_mut().into_iter().map(|child| self.outline(child)).collect();
        let (label, fresh) = (label(node), self.classes.len());
        let hashes: Vec<_> = children.iter().map(|child| child.hash).collect();
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((&label, hashes));
        let class = *self.classes.entry((label, children.iter().map(|child| child.class).collect())).or_insert(fresh);

        let bound = bound_by(node);
        let mut free_locals = BTreeSet::new();
        for (position, child) in children.iter().enumerate() {
            free_locals.extend(child.free_locals.iter().filter(|name| position == 0 || !bound.contains(name)).cloned());
        }
        let (impure, makes_opaque, weight) = match &*node {
            Node::Local(local) => {
                free_locals.insert(local.clone());
                (false, false, 0)
            }
            Node::Constant(_) | Node::Charged(..) | Node::Not(_) | Node::Input(Input::Object | Input::OldObject) => {
                (false, false, 0)
            }
            Node::Input(_) | Node::Variable(_) | Node::NamedVariable(_) | Node::Refunded(_) | Node::Invariant(..) => {
                (true, false, 0)
            }
            Node::Path(path) => (false, false, path.steps.len().max(1)),
            Node::Call(call) if call.function == NOW => (true, false, 0),
            Node::Call(call) => (false, call.overloads.iter().any(|it| matches!(it.result, Type::Opaque { .. })), 1),
            _ => (false, false, 1),
        };
        Outline {
            class,
            hash,
            impure: impure || children.iter().any(|child| child.impure),
            beyond_kind: matches!(node, Node::Input(_))
                || is_lookup(node)
                || (!is_kind(node) && children.iter().any(|it| it.beyond_kind)),
            free_locals,
            mutable: !node.is_test() && (makes_opaque || children.iter().any(|child| child.mutable)),
            weight: weight + children.iter().map(|child| child.weight).sum::<usize>(),
            repeats: matches!(node, Node::Loop(_)),
            children,
        }
    }

    /// A test of the kind with which a validation begins is shared even if it stands once, so that the runtime can
    /// evaluate it before any request.
    fn count_kind_guard(&mut self, mut node: &mut Node<'a>) {
        let whole = self.outline(node);
        let mut outline = &whole;
        while !outline.is_shareable() || outline.beyond_kind {
            let Node::Or(operands) = node else { return };
            (node, outline) = (&mut operands[0], &outline.children[0]);
        }
        self.guards.insert(outline.class);
    }

    /// `times` is 2 for a node that runs many times for one run of what is around it.
    fn count(&mut self, outline: &Outline, mut times: usize, fits: &dyn Fn(&Outline) -> bool) {
        if fits(outline) {
            let uses = self.uses.entry(outline.class).or_default();
            *uses += times;
            // Its parts run once, however often it is used.
            if *uses > times {
                return;
            }
            times = 1;
        }
        for (position, child) in outline.children.iter().enumerate() {
            self.count(child, if outline.repeats && position > 0 { 2 } else { times }, fits);
        }
    }

    fn replace(&mut self, node: &mut Node<'a>, outline: &Outline, refer: &dyn Fn(usize) -> Node<'a>) {
        if let Some(position) = self.moved.get(&outline.class) {
            *node = refer(*position);
            return;
        }
        for (child, of) in node.children_mut().into_iter().zip(&outline.children) {
            self.replace(child, of, refer);
        }
        if self.uses.get(&outline.class).is_some_and(|uses| *uses > 1) || self.guards.contains(&outline.class) {
            self.moved.insert(outline.class, self.shared.len());
            let node = std::mem::replace(node, refer(self.shared.len()));
            self.shared.push(Shared { hash: outline.hash, of_kind: !outline.beyond_kind, node });
        }
    }
}

/// Fills `Loop::invariants` of every loop in a node, outermost first.
pub(crate) fn share_within_rounds<'a>(node: &mut Node<'a>) {
    if let Node::Loop(it) = node {
        let name = it.member.clone();
        // Where the name is bound again, equal nodes may differ in what it means.
        if !binds(&mut it.body, &name) {
            let mut sharing = Sharing::default();
            let outline = sharing.outline(&mut it.body);
            let fits = |of: &Outline| {
                !of.impure && !of.mutable && of.weight >= MIN_WEIGHT && of.free_locals.iter().eq([&name])
            };
            sharing.count(&outline, 1, &fits);
            sharing.replace(&mut it.body, &outline, &|position| Node::Invariant(name.clone(), position));
            it.invariants = sharing.shared.into_iter().map(|shared| shared.node).collect();
        }
    }
    node.children_mut().into_iter().for_each(share_within_rounds);
}

fn is_kind(node: &Node<'_>) -> bool {
    let Node::Path(path) = node else { return false };
    let base = if let Node::Charged(inner, _) = &path.base { inner } else { &path.base };
    matches!((base, &path.steps[..]), (Node::Input(Input::Object), [Step { key: Key::Field(name), .. }]) if name == "kind")
}

/// The cluster's state stays the same during a request, but not from one to the next.
fn is_lookup(node: &Node<'_>) -> bool {
    matches!(node, Node::Call(call) if call.function.starts_with("resource."))
}

fn binds(node: &mut Node<'_>, name: &String) -> bool {
    bound_by(node).contains(&name) || node.children_mut().into_iter().any(|child| binds(child, name))
}

/// A node's own variables. They are bound in all its children but the first.
fn bound_by<'n>(node: &'n Node<'_>) -> Vec<&'n String> {
    match node {
        Node::Loop(it) => it.position.iter().chain([&it.member]).collect(),
        Node::Bind { local, .. } | Node::OptMap { local, .. } => vec![local],
        _ => Vec::new(),
    }
}

/// All that tells a node from another with the same children.
fn label(node: &Node<'_>) -> String {
    match node {
        Node::Constant(_)
        | Node::Input(_)
        | Node::Local(_)
        | Node::Variable(_)
        | Node::Shared(_)
        | Node::Invariant(..) => {
            format!("{node:?}")
        }
        Node::NamedVariable(_) => "named".into(),
        Node::Probe(id, _) => format!("probe {id}"),
        Node::Succeeds(_) => "succeeds".into(),
        Node::Refunded(_) => "refunded".into(),
        Node::Not(_) => "not".into(),
        Node::And(_) => "and".into(),
        Node::Or(_) => "or".into(),
        Node::Conditional(_) => "if".into(),
        Node::Charged(_, units) => format!("charged {units}"),
        Node::Equal { negated, .. } => format!("equal {negated}"),
        Node::Among(_, set) => format!("among {set:?}"),
        Node::OrElse { unwrap, .. } => format!("else {unwrap}"),
        Node::Bind { local, .. } => format!("bind {local}"),
        Node::OptMap { local, flat, .. } => format!("optMap {local} {flat}"),
        Node::List(items) => format!("list {:?}", Vec::from_iter(items.iter().map(|item| item.optional))),
        Node::Map(entries) => format!("map {:?}", Vec::from_iter(entries.iter().map(|entry| entry.1.optional))),
        Node::Object(name, fields) => format!("{name} {:?}", Vec::from_iter(fields.iter().map(|it| it.1.optional))),
        Node::Loop(it) => format!("loop {:?}", (it.kind, &it.position, &it.member)),
        Node::Call(call) => {
            let rows: Vec<_> = call.overloads.iter().map(|row| table().element_offset(row)).collect();
            format!("call {:?}", (rows, call.pattern, call.cost, call.stops_early))
        }
        Node::Path(path) => {
            let step = |step: &Step<'_>| match &step.key {
                Key::Field(name) => format!("{} {name:?}{}", step.optional, step.escaped.as_deref().unwrap_or("")),
                Key::Computed { decoded, .. } => format!("{} {decoded}", step.optional),
            };
            format!("path {:?}", (path.within, path.optional, &path.end, Vec::from_iter(path.steps.iter().map(step))))
        }
    }
}
