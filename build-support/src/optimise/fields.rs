//! Which fields of `object` each validation is about, for `Violation::fields`. These are rules of thumb for a person's
//! benefit: unlike `reads.rs`, no verdict depends on them.

use std::rc::Rc;

use celadmit::__private::{Value, push_step};

use crate::check::checked::Expressions;
use crate::functions::SORT_BY_KEYS;
use crate::lower::ir::{Call, End, Input, Key, Loop, LoopKind, Node, Path};

// Each variable can double the paths of the one before it, or lengthen or nest them. What is past a limit is left out.
const MAX_PATHS: usize = 64;
const MAX_PATH_BYTES: usize = 512;
const MAX_NESTING: usize = 4;

/// For each validation, its fields, a line for each.
pub(super) fn analyse(code: &Expressions<Node<'_>>) -> Vec<String> {
    let mut analysis = Analysis { variables: Vec::new(), locals: Vec::new() };
    for variable in &code.variables {
        let flow = analysis.flow(variable);
        analysis.variables.push(flow);
    }
    code.validations.iter().map(|validation| analysis.flow(validation).fields().telling().join("\n")).collect()
}

/// Distinct paths, in the order in which they were met. That of `object` itself is empty.
#[derive(Clone, Default)]
struct Paths(Vec<Rc<str>>);

impl Paths {
    fn and(mut self, other: Paths) -> Self {
        for path in other.0 {
            if self.0.len() < MAX_PATHS && !self.0.contains(&path) {
                self.0.push(path);
            }
        }
        self
    }

    fn or(self, other: Paths) -> Self {
        if self.0.is_empty() { other } else { self }
    }

    /// The paths one step down: by this key, or by any.
    fn below(&self, key: Option<&Value<'_>>) -> Self {
        let step = |parent: &Rc<str>| {
            let mut path = parent.to_string();
            match key {
                Some(key) => push_step(&mut path, key),
                None => path.push_str("[*]"),
            }
            (path.len() <= MAX_PATH_BYTES && !path.contains('\n')).then(|| path.into())
        };
        Paths(self.0.iter().filter_map(step).collect())
    }

    /// Whether they only say which object it is.
    fn only_identify(&self) -> bool {
        self.0.iter().all(|path| is_kind(path) || matches!(&**path, "metadata.name" | "metadata.namespace"))
    }

    /// Without the kind beside other fields, and without a field that is the way to another, as in `has(a.b) && a.b.c`.
    fn telling(&self) -> Vec<&str> {
        let outweighs = |other: &str, path: &str| {
            other.strip_prefix(path).is_some_and(|rest| rest.starts_with(['.', '[']))
                || (is_kind(path) && !is_kind(other))
        };
        let paths = self.0.iter().map(|path| &**path).filter(|path| !path.is_empty());
        paths.clone().filter(|path| !paths.clone().any(|other| outweighs(other, path))).collect()
    }
}

fn is_kind(path: &str) -> bool {
    matches!(path, "kind" | "apiVersion")
}

/// How a value depends on the object.
#[derive(Clone, Default)]
struct Flow {
    /// The fields that it may be; then, for a collection that the expression built, those that its members may be, and so on.
    is: [Paths; MAX_NESTING],
    /// The fields that it is computed from.
    computed: Paths,
    /// The fields by which a `filter` chose its members.
    chosen: Paths,
}

impl Flow {
    fn computed(computed: Paths) -> Self {
        Flow { computed, ..Flow::default() }
    }

    fn or(mut self, other: Flow) -> Self {
        for (ours, theirs) in self.is.iter_mut().zip(other.is) {
            *ours = std::mem::take(ours).and(theirs);
        }
        Flow { is: self.is, computed: self.computed.and(other.computed), chosen: self.chosen.and(other.chosen) }
    }

    /// Its member with this key, or any.
    fn member(mut self, key: Option<&Value<'_>>) -> Self {
        let below = std::mem::take(&mut self.is[0]).below(key);
        self.is.rotate_left(1);
        self.is[0] = below.and(std::mem::take(&mut self.is[0]));
        Flow { chosen: Paths::default(), ..self }
    }

    /// A collection of such values.
    fn collected(mut self) -> Self {
        self.is.rotate_right(1);
        let too_deep = std::mem::take(&mut self.is[0]);
        Flow { computed: self.computed.and(too_deep), ..self }
    }

    fn fields(self) -> Paths {
        self.is.into_iter().fold(self.chosen, Paths::and).and(self.computed)
    }

    /// What decides its size. For `filter(c, bad(c)).map(c, c.name)` that is not the names.
    fn size(self) -> Paths {
        self.chosen.clone().or(self.fields())
    }
}

struct Analysis<'c> {
    variables: Vec<Flow>,
    locals: Vec<(&'c str, Flow)>,
}

impl<'c> Analysis<'c> {
    /// An optional flows as what it holds.
    fn flow(&mut self, node: &'c Node<'_>) -> Flow {
        match node {
            Node::Input(Input::Object) => {
                let mut object = Flow::default();
                object.is[0].0.push("".into());
                object
            }
            // Sharing comes later.
            Node::Constant(_) | Node::Input(_) | Node::NamedVariable(_) | Node::Shared(_) | Node::Invariant(..) => {
                Flow::default()
            }
            Node::Local(name) => self.locals.iter().rfind(|it| it.0 == name).map(|it| it.1.clone()).unwrap_or_default(),
            Node::Variable(position) => self.variables.get(*position).cloned().unwrap_or_default(),
            Node::Charged(inner, _) | Node::Refunded(inner) | Node::Probe(_, inner) => self.flow(inner),
            Node::Path(path) => self.path(path),
            Node::Succeeds(inner) | Node::Not(inner) | Node::Among(inner, _) => {
                Flow::computed(self.flow(inner).fields())
            }
            Node::Or(operands) => {
                let (left, right) = (self.flow(&operands[0]).fields(), self.flow(&operands[1]).fields());
                // As in `object.metadata.namespace == 'kube-system' || …`.
                let exempts = left.only_identify() && !right.only_identify();
                Flow::computed(if exempts { right } else { left.and(right) })
            }
            Node::Equal { operands, .. } if matches!(bare(&operands[1]), Node::Constant(Value::List([]))) => {
                Flow::computed(self.flow(&operands[0]).size())
            }
            Node::And(operands) | Node::Equal { operands, .. } => self.computed_from(&operands[..]),
            Node::Conditional(parts) => self.conditional(parts),
            Node::OrElse { operands, .. } => self.any_of(&operands[..]),
            Node::Call(call) => self.call(call),
            Node::List(items) => self.any_of(items.iter().map(|item| &item.value)).collected(),
            Node::Map(entries) | Node::Object(_, entries) => {
                let keys = self.computed_from(entries.iter().map(|entry| &entry.0));
                self.any_of(entries.iter().map(|entry| &entry.1.value)).collected().or(keys)
            }
            Node::Loop(comprehension) => self.comprehension(comprehension),
            Node::OptMap { operands, local, .. } | Node::Bind { operands, local } => {
                let target = self.flow(&operands[0]);
                self.locals.push((local, target));
                let result = self.flow(&operands[1]);
                self.locals.pop();
                result
            }
        }
    }

    fn any_of<'a: 'c>(&mut self, nodes: impl IntoIterator<Item = &'c Node<'a>>) -> Flow {
        nodes.into_iter().fold(Flow::default(), |all, node| all.or(self.flow(node)))
    }

    fn computed_from<'a: 'c>(&mut self, nodes: impl IntoIterator<Item = &'c Node<'a>>) -> Flow {
        Flow::computed(nodes.into_iter().fold(Paths::default(), |all, node| all.and(self.flow(node).fields())))
    }

    /// The condition is a guard, unless it refuses by itself or nothing else reads the object.
    fn conditional(&mut self, parts: &'c [Node<'_>; 3]) -> Flow {
        let branches = self.any_of(&parts[1..]);
        let refuses = parts[1..].iter().any(|branch| matches!(bare(branch), Node::Constant(Value::Bool(false))));
        if refuses || branches.clone().fields().0.is_empty() {
            return self.computed_from(&parts[..1]).or(branches);
        }
        branches
    }

    fn path(&mut self, path: &'c Path<'_>) -> Flow {
        let mut flow = self.flow(&path.base);
        for step in &path.steps {
            flow = match &step.key {
                Key::Field(name) => flow.member(Some(&name.as_str().into())),
                Key::Computed { key, .. } => match bare(key) {
                    Node::Constant(key) => flow.member(Some(key)),
                    key => flow.member(None).or(self.computed_from([key])),
                },
            };
        }
        match &path.end {
            End::Value => flow,
            End::Has(name) | End::HasUnconverted(name) => {
                Flow::computed(flow.member(Some(&name.as_str().into())).fields())
            }
        }
    }

    fn call(&mut self, call: &'c Call<'_>) -> Flow {
        match (call.function, &call.args[..]) {
            ("dyn" | "optional.of" | "value" | "distinct" | "reverse" | "sort" | "slice" | SORT_BY_KEYS, [arg, ..]) => {
                self.flow(arg)
            }
            ("_+_", args) => self.any_of(args),
            ("first" | "last", [list]) => self.flow(list).member(None),
            ("flatten", [lists]) => {
                let lists = self.flow(lists);
                Flow { chosen: lists.chosen.clone(), ..lists.member(None) }
            }
            ("size", [arg]) => Flow::computed(self.flow(arg).size()),
            ("@in", [member, collection]) => {
                let mut collection = self.flow(collection);
                // A list and a map look alike here, but these two are maps in every kind.
                let is_map =
                    |path: &Rc<str>| ["metadata.labels", "metadata.annotations"].iter().any(|it| path.ends_with(it));
                if let Node::Constant(key) = bare(member)
                    && collection.is[0].0.iter().all(is_map)
                {
                    collection.is[0] = collection.is[0].below(Some(key));
                }
                Flow::computed(self.flow(member).fields().and(collection.fields()))
            }
            (_, args) => self.computed_from(args),
        }
    }

    fn comprehension(&mut self, comprehension: &'c Loop<'_>) -> Flow {
        let range = self.flow(&comprehension.range);
        let outer = self.locals.len();
        self.locals.extend(comprehension.position.as_deref().map(|name| (name, Flow::default())));
        self.locals.push((&comprehension.member, range.clone().member(None)));
        let filter = self.computed_from(&comprehension.filter).fields();
        let body = self.flow(&comprehension.body);
        self.locals.truncate(outer);
        if comprehension.is_test() {
            // Beside a body that reads the object, a filter only says to which members it applies.
            return Flow::computed(body.fields().or(range.size()));
        }
        let body = if body.clone().fields().0.is_empty() { Flow::computed(range.clone().size()) } else { body };
        let all = if matches!(comprehension.kind, LoopKind::TransformMapEntry) { body } else { body.collected() };
        Flow { chosen: range.chosen.and(filter).and(all.chosen), ..all }
    }
}

/// A node without its charges.
fn bare<'c, 'a>(node: &'c Node<'a>) -> &'c Node<'a> {
    match node {
        Node::Charged(inner, _) | Node::Refunded(inner) => bare(inner),
        _ => node,
    }
}
