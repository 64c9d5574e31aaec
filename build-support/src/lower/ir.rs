//! The intermediate form: what to evaluate, in which order, at what cost. It knows nothing of Rust or of CEL's syntax.

use std::rc::Rc;

use celadmit::__private::{MatchResources, Value};
use celadmit_manifest::document::Document;

use crate::check::checked::Expressions;
use crate::functions::{Cost, Overload, Type};
use crate::load;
pub(crate) use crate::parse::ast::LoopKind;
use crate::parse::ast::{Expr, NodeId};

pub(crate) struct Program<'a> {
    pub policies: Vec<Policy<'a>>,
    pub bindings: Vec<&'a Value<'a>>,
    pub params: Vec<&'a Value<'a>>,
    pub loaded: &'a load::Loaded,
}

pub(crate) struct Policy<'a> {
    pub source: &'a load::Policy,
    pub constraints: MatchResources<'a>,
    pub code: Expressions<Node<'a>>,
    /// Only for a back end that explains failures.
    pub probed: Option<Expressions<Probed<'a>>>,
}

/// The rules of one CRD.
pub(crate) struct Rules<'a> {
    pub document: &'a Document,
    pub expressions: Vec<RuleExpression<'a>>,
    pub rules: Vec<Rule<'a>>,
}

/// A `rule` or a `messageExpression`.
pub(crate) struct RuleExpression<'a> {
    pub source: &'a str,
    pub node: Node<'a>,
}

/// The fields are those of the runtime's `CompiledRule`, with the position of an expression in place of its code.
pub(crate) struct Rule<'a> {
    pub pointer: &'a str,
    pub test: usize,
    pub message: Option<usize>,
    pub uses_old_self: bool,
}

/// An expression lowered a second time, so that each subexpression can be run alone. `optimise` leaves it as it is.
pub(crate) struct Probed<'a> {
    pub syntax: Rc<Expr>,
    /// The subexpressions that were folded. They stay bare in `node`, since calls look at constant arguments.
    pub constants: Vec<(NodeId, Value<'a>)>,
    pub node: Node<'a>,
}

/// A computation. Operators, calls, steps of a path and loops charge for themselves; `Charged` adds the rest.
#[derive(Clone, Debug)]
pub(crate) enum Node<'a> {
    Constant(Value<'a>),
    Input(Input),
    /// A variable of a comprehension.
    Local(String),
    /// A variable of the policy, by position.
    Variable(usize),
    /// The variable that a string names.
    NamedVariable(Box<Node<'a>>),
    /// A subexpression that `optimise` has taken out, by position.
    Shared(usize),
    /// One of the `invariants` of the loop whose member has this name, by position.
    Invariant(String, usize),
    /// The node for this one of the syntax tree.
    Probe(NodeId, Box<Node<'a>>),
    /// True, unless the node fails.
    Succeeds(Box<Node<'a>>),
    /// A node, then so many units.
    Charged(Box<Node<'a>>, u64),
    /// A node, then one unit back.
    Refunded(Box<Node<'a>>),
    Path(Box<Path<'a>>),
    Not(Box<Node<'a>>),
    And(Box<[Node<'a>; 2]>),
    Or(Box<[Node<'a>; 2]>),
    /// A condition and two branches.
    Conditional(Box<[Node<'a>; 3]>),
    Equal {
        operands: Box<[Node<'a>; 2]>,
        negated: bool,
    },
    /// Membership among scalar constants, which is free.
    Among(Box<Node<'a>>, &'a [Value<'a>]),
    /// `or`, or `orValue` if `unwrap`. Free, and lazy in its second operand.
    OrElse {
        operands: Box<[Node<'a>; 2]>,
        unwrap: bool,
    },
    Call(Box<Call<'a>>),
    List(Vec<Item<'a>>),
    Map(Vec<(Node<'a>, Item<'a>)>),
    /// An initializer of the type with this name. Each key is a constant string.
    Object(&'static str, Vec<(Node<'a>, Item<'a>)>),
    Loop(Box<Loop<'a>>),
    /// A value and a body, which runs with `local` bound to the value, even to an error.
    Bind {
        operands: Box<[Node<'a>; 2]>,
        local: String,
    },
    /// A target and a body, which runs with `local` bound if the target holds a value.
    OptMap {
        operands: Box<[Node<'a>; 2]>,
        local: String,
        flat: bool,
    },
}

impl<'a> Node<'a> {
    /// In the order of evaluation.
    pub fn children_mut(&mut self) -> Vec<&mut Node<'a>> {
        match self {
            Node::Constant(_)
            | Node::Input(_)
            | Node::Local(_)
            | Node::Variable(_)
            | Node::Shared(_)
            | Node::Invariant(..) => Vec::new(),
            Node::NamedVariable(inner)
            | Node::Probe(_, inner)
            | Node::Succeeds(inner)
            | Node::Charged(inner, _)
            | Node::Refunded(inner)
            | Node::Not(inner)
            | Node::Among(inner, _) => vec![inner],
            Node::And(operands)
            | Node::Or(operands)
            | Node::Equal { operands, .. }
            | Node::OrElse { operands, .. }
            | Node::Bind { operands, .. }
            | Node::OptMap { operands, .. } => operands.iter_mut().collect(),
            Node::Conditional(parts) => parts.iter_mut().collect(),
            Node::Call(call) => call.args.iter_mut().collect(),
            Node::List(items) => items.iter_mut().map(|item| &mut item.value).collect(),
            Node::Map(entries) | Node::Object(_, entries) => {
                entries.iter_mut().flat_map(|(key, item)| [key, &mut item.value]).collect()
            }
            Node::Loop(it) => [&mut it.range].into_iter().chain(&mut it.filter).chain([&mut it.body]).collect(),
            Node::Path(path) => {
                let keys = path.steps.iter_mut().filter_map(|step| match &mut step.key {
                    Key::Computed { key, .. } => Some(key),
                    Key::Field(_) => None,
                });
                [&mut path.base].into_iter().chain(keys).collect()
            }
        }
    }

    /// Whether it is sure to give a `bool` or an error.
    pub fn is_test(&self) -> bool {
        match self {
            Node::Not(_) | Node::And(_) | Node::Or(_) | Node::Equal { .. } | Node::Among(..) | Node::Succeeds(_) => {
                true
            }
            Node::Call(call) => call.is_test(),
            Node::Loop(it) => it.is_test(),
            _ => false,
        }
    }
}

impl Call<'_> {
    pub fn is_test(&self) -> bool {
        self.overloads.iter().all(|overload| overload.result == Type::Bool)
    }
}

impl Loop<'_> {
    pub fn is_test(&self) -> bool {
        matches!(self.kind, LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Object,
    OldObject,
    Params,
    Request,
    Namespace,
    Authorizer,
    RequestResource,
}

/// A chain of selections.
#[derive(Clone, Debug)]
pub(crate) struct Path<'a> {
    pub base: Node<'a>,
    /// Whether the chain began before `base`, which is so when that is a variable: `variables` is its real start.
    pub within: bool,
    /// Whether that earlier step was optional.
    pub optional: bool,
    pub steps: Vec<Step<'a>>,
    pub end: End,
}

#[derive(Clone, Debug)]
pub(crate) struct Step<'a> {
    pub key: Key<'a>,
    /// How a CRD's rule writes the field, if with an escape. An error quotes that.
    pub escaped: Option<String>,
    pub optional: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Key<'a> {
    Field(String),
    /// `decoded` if the key comes straight from an object, which shows in one error text.
    Computed {
        key: Node<'a>,
        decoded: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum End<Name = String> {
    Value,
    Has(Name),
    /// `Has` where the API server leaves an optional chain's result an optional.
    HasUnconverted(Name),
}

#[derive(Clone, Debug)]
pub(crate) struct Call<'a> {
    pub function: &'static str,
    /// Tried in order against the arguments' types.
    pub overloads: Vec<&'static Overload>,
    pub args: Vec<Node<'a>>,
    /// The second argument, if it is a constant regular expression.
    pub pattern: Option<&'a str>,
    pub cost: Cost,
    /// Whether a failing argument other than the last ends the call at once, free of charge.
    pub stops_early: bool,
}

pub(crate) type Item<'a> = crate::parse::ast::Item<Node<'a>>;

#[derive(Clone, Debug)]
pub(crate) struct Loop<'a> {
    pub kind: LoopKind,
    pub range: Node<'a>,
    pub position: Option<String>,
    pub member: String,
    pub filter: Option<Node<'a>>,
    /// What `optimise` has taken out of the body, to be evaluated at most once in a round.
    pub invariants: Vec<Node<'a>>,
    /// The predicate, or what is collected. `filter` is a `Map` of its own variable.
    pub body: Node<'a>,
}
