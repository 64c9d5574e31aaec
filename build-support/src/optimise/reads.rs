//! Which parts of its inputs a policy can read. Dropping a part that is read would be a policy bypass, so
//! a value is kept whole unless its use is one of the few known to need less. What is kept must leave cost unchanged too.

use super::places::{Origin, Places, Reads};
use crate::check::checked::Expressions;
use crate::functions::{SORT_BY_KEYS, recodes};
use crate::lower::ir::{Call, End, Input, Item, Key, Loop, LoopKind, Node, Path};

/// What a policy needs in order to run.
pub(crate) struct Needs {
    pub object: Reads,
    pub old_object: Reads,
    pub params: Reads,
    /// `None` if it never reads `namespaceObject`.
    pub namespace: Option<Reads>,
    pub request: bool,
    pub authorizer: bool,
    /// Whether it calls a function that hides what its argument was.
    pub recodes: bool,
    /// Whether each variable can be reached.
    pub variables: Vec<bool>,
}

pub(super) fn analyse(code: &Expressions<Node<'_>>) -> Needs {
    let mut analysis = Analysis {
        places: Places::new(NAMESPACE + 1),
        definitions: &code.variables,
        variables: vec![None; code.variables.len()],
        locals: Vec::new(),
        request: false,
        namespace: false,
        authorizer: false,
        recodes: false,
    };
    // A result is looked at only for its type and, if it is a scalar, its value.
    let tests = code.match_conditions.iter().chain(&code.exceptions).chain(&code.validations);
    for node in tests.chain(code.messages.iter().flatten()).chain(&code.audit_annotations) {
        analysis.origin(node);
    }
    // All of a patch ends up in the object.
    code.mutations.iter().for_each(|node| analysis.consume(node));
    Needs {
        object: analysis.places.reads(OBJECT),
        old_object: analysis.places.reads(OLD_OBJECT),
        request: analysis.request,
        authorizer: analysis.authorizer,
        recodes: analysis.recodes,
        params: analysis.places.reads(PARAMS),
        namespace: analysis.namespace.then(|| analysis.places.reads(NAMESPACE)),
        variables: analysis.variables.iter().map(Option::is_some).collect(),
    }
}

const OBJECT: usize = 0;
const OLD_OBJECT: usize = 1;
const PARAMS: usize = 2;
const NAMESPACE: usize = 3;

struct Analysis<'c, 'a> {
    places: Places,
    definitions: &'c [Node<'a>],
    variables: Vec<Option<Origin>>,
    locals: Vec<(&'c str, Origin)>,
    request: bool,
    namespace: bool,
    authorizer: bool,
    recodes: bool,
}

impl<'c, 'a> Analysis<'c, 'a> {
    /// Notes what evaluating a node reads, and returns where its value comes from. An optional comes from what it holds.
    fn origin(&mut self, node: &'c Node<'a>) -> Origin {
        match node {
            Node::Constant(_) => {}
            // Sharing comes later. Were that to change, this keeps the answer right.
            Node::Shared(_) | Node::Invariant(..) => {
                self.places.keep_whole(&Origin { places: (OBJECT..=NAMESPACE).collect(), members: None })
            }
            Node::Input(Input::Object) => return Origin::of(OBJECT),
            Node::Input(Input::OldObject) => return Origin::of(OLD_OBJECT),
            Node::Input(Input::Params) => return Origin::of(PARAMS),
            Node::Input(Input::Request) => self.request = true,
            Node::Input(Input::Authorizer | Input::RequestResource) => (self.request, self.authorizer) = (true, true),
            Node::Input(Input::Namespace) => {
                self.namespace = true;
                return Origin::of(NAMESPACE);
            }
            Node::Local(local) => {
                let bound = self.locals.iter().rfind(|bound| bound.0 == *local);
                return bound.map(|bound| bound.1.clone()).unwrap_or_default();
            }
            Node::Variable(position) => return self.variable(*position),
            Node::NamedVariable(name) => {
                self.consume(name);
                return (0..self.definitions.len()).fold(Origin::default(), |all, at| all.or(self.variable(at)));
            }
            Node::Charged(inner, _) | Node::Refunded(inner) | Node::Probe(_, inner) => return self.origin(inner),
            Node::Path(path) => return self.path(path),
            Node::Succeeds(inner) | Node::Not(inner) | Node::Among(inner, _) => _ = self.origin(inner),
            Node::And(operands) | Node::Or(operands) => _ = self.any_of(&operands[..]),
            Node::Conditional(parts) => {
                self.origin(&parts[0]);
                return self.any_of(&parts[1..]);
            }
            Node::Equal { operands, .. } => self.compare(operands),
            Node::OrElse { operands, .. } => return self.any_of(&operands[..]),
            Node::Call(call) => return self.call(call),
            Node::List(items) => return self.collection(items.iter()),
            Node::Map(entries) => {
                entries.iter().for_each(|entry| self.consume(&entry.0));
                return self.collection(entries.iter().map(|entry| &entry.1));
            }
            Node::Object(_, fields) => fields.iter().for_each(|field| self.consume(&field.1.value)),
            Node::Loop(comprehension) => return self.comprehension(comprehension),
            Node::OptMap { operands, local, .. } | Node::Bind { operands, local } => {
                let target = self.origin(&operands[0]);
                self.locals.push((local, target));
                let result = self.origin(&operands[1]);
                self.locals.pop();
                return result;
            }
        }
        Origin::default()
    }

    fn any_of(&mut self, nodes: &'c [Node<'a>]) -> Origin {
        nodes.iter().fold(Origin::default(), |all, node| all.or(self.origin(node)))
    }

    fn variable(&mut self, position: usize) -> Origin {
        if let Some(known) = &self.variables[position] {
            return known.clone();
        }
        let outer = std::mem::take(&mut self.locals);
        let origin = self.origin(&self.definitions[position]);
        self.locals = outer;
        self.variables[position].insert(origin).clone()
    }

    fn path(&mut self, path: &'c Path<'a>) -> Origin {
        let mut origin = self.origin(&path.base);
        for step in &path.steps {
            origin = match &step.key {
                Key::Field(name) => self.places.descend(origin, Some(name)),
                Key::Computed { key, .. } => {
                    self.consume(key);
                    self.places.descend(origin, None)
                }
            };
        }
        match &path.end {
            End::Value => origin,
            End::Has(name) | End::HasUnconverted(name) => self.places.descend(origin, Some(name)),
        }
    }

    fn consume(&mut self, node: &'c Node<'a>) {
        let origin = self.origin(node);
        self.places.keep_whole(&origin);
    }

    /// Notes that a value's size is read, and returns its origin.
    fn measure(&mut self, node: &'c Node<'a>) -> Origin {
        let origin = self.origin(node);
        self.places.descend(origin.clone(), None);
        origin
    }

    fn compare(&mut self, operands: &'c [Node<'a>; 2]) {
        let is_flat = |node: &Node<'_>| matches!(node, Node::Constant(constant) if constant.items().is_empty() && constant.entries().is_empty());
        // Against a constant with nothing inside, only the size can matter: to the answer, and to the cost.
        let by_size = operands.iter().any(is_flat);
        operands.iter().for_each(|node| if by_size { _ = self.measure(node) } else { self.consume(node) });
    }

    fn call(&mut self, call: &'c Call<'a>) -> Origin {
        self.recodes |= recodes(call.function);
        match (call.function, &call.args[..]) {
            ("dyn" | "optional.of" | "value", [arg]) => return self.origin(arg),
            ("_+_", [left, right]) => return self.measure(left).or(self.measure(right)),
            (SORT_BY_KEYS, [list, keys]) => {
                self.consume(keys);
                return self.measure(list);
            }
            ("type" | "hasValue", [arg]) => _ = self.origin(arg),
            ("size", [arg]) => _ = self.measure(arg),
            // A result that is part of an argument kept whole needs no more keeping.
            (_, args) => args.iter().for_each(|arg| self.consume(arg)),
        }
        Origin::default()
    }

    fn collection(&mut self, items: impl Iterator<Item = &'c Item<'a>>) -> Origin {
        let mut members = Origin::default();
        for item in items {
            // An error text shows a `?` item that is no optional.
            if item.optional { self.consume(&item.value) } else { members = members.or(self.origin(&item.value)) }
        }
        Origin::holding(members)
    }

    fn comprehension(&mut self, comprehension: &'c Loop<'a>) -> Origin {
        let range = self.origin(&comprehension.range);
        let member = self.places.descend(range, None);
        let outer = self.locals.len();
        self.locals.extend(comprehension.position.as_deref().map(|name| (name, Origin::default())));
        self.locals.push((&comprehension.member, member));
        comprehension.filter.iter().for_each(|filter| _ = self.origin(filter));
        let body = self.origin(&comprehension.body);
        self.locals.truncate(outer);
        match comprehension.kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => Origin::default(),
            LoopKind::Filter | LoopKind::Map | LoopKind::SortBy | LoopKind::TransformMap => Origin::holding(body),
            LoopKind::TransformMapEntry => Origin::holding(self.places.descend(body, None)),
        }
    }
}
