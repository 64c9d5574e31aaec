//! Linked CEL. Each node is one operation of the runtime, and refers to fields, locals and functions by position.

use celadmit::__private::Value;

use super::{FieldId, PatternId};
use crate::functions::{Cost, EntryFn, PatternFn, Symbol, Type};
pub(crate) use crate::lower::ir::{Input, LoopKind};
use crate::parse::ast::NodeId;

/// The code of one expression.
pub(crate) struct Function<'a> {
    /// One for each [`Slot`].
    pub locals: Vec<Local>,
    pub body: Expr<'a>,
    /// For a condition or a validation: what a result counts as that is no `bool`. `None` if it gives any value.
    pub otherwise: Option<bool>,
}

/// A local's position in [`Function::locals`].
#[derive(Clone, Copy)]
pub(crate) struct Slot(pub usize);

pub(crate) struct Local {
    /// As the expression has it.
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// An element, a key or a map's value.
    Member,
    /// The first variable of two.
    Position,
    /// The variable of `OptMap`. The API server evaluates the target again at its first use, and charges for that.
    Deferred,
}

pub(crate) enum Expr<'a> {
    Constant(Value<'a>),
    Input(Input),
    Local(Slot),
    /// A variable of the policy, by position.
    Variable(usize),
    /// The one of these variables that a string names.
    NamedVariable(Box<Expr<'a>>, Vec<usize>),
    /// A shared subexpression, by position.
    Shared(usize),
    /// One of the `invariants` of a loop around it.
    Invariant(Slot),
    /// The code of a node of the syntax tree, and the locals in scope there. Only a [`Probed`](super::Probed) has these.
    Probe(NodeId, Vec<Slot>, Box<Expr<'a>>),
    /// True, unless the operand fails.
    Succeeds(Box<Expr<'a>>),
    /// The operand, then so many units.
    Charged(Box<Expr<'a>>, u64),
    /// The operand, then one unit back.
    Refunded(Box<Expr<'a>>),
    /// A variable's value as the middle of a chain, where an optional has no members.
    Within(Box<Expr<'a>>),
    /// The operand in an optional, unless it fails.
    Optional(Box<Expr<'a>>),
    /// A chain of plain fields.
    Select(Box<Expr<'a>>, Vec<FieldId>),
    /// Whether such a chain ends at a map with this field.
    Has(Box<Expr<'a>>, Vec<FieldId>, FieldId),
    HasEach(Presence<'a>),
    /// A chain with an optional or a computed step.
    Cursor(Box<Expr<'a>>, Vec<Step<'a>>, End),
    Not(Box<Expr<'a>>),
    /// A chain of `&&`.
    All(Vec<Expr<'a>>),
    /// A chain of `||`.
    Any(Vec<Expr<'a>>),
    /// A condition and two branches.
    Conditional(Box<[Expr<'a>; 3]>),
    Equal(Box<[Expr<'a>; 2]>),
    Unequal(Box<[Expr<'a>; 2]>),
    /// `==` with a constant of at most ten characters, and their number.
    EqualWord(Box<Expr<'a>>, &'a str, u32),
    /// `+` of strings with a constant on its right, and the number of its characters.
    Append(Box<Expr<'a>>, &'a str, u32),
    /// Membership among scalar constants.
    Among(Box<Expr<'a>>, &'a [Value<'a>]),
    /// The same among distinct strings.
    AmongTexts(Box<Expr<'a>>, Vec<&'a str>),
    /// `or` of optionals, which is lazy in its second operand.
    Or(Box<[Expr<'a>; 2]>),
    /// `orValue`, likewise.
    OrValue(Box<[Expr<'a>; 2]>),
    Call(Call<'a>),
    List(Vec<Item<'a>>),
    Map(Vec<(Expr<'a>, Item<'a>)>),
    /// An initializer of the type with this name.
    Object(&'static str, Vec<(Expr<'a>, Item<'a>)>),
    Loop(Box<Loop<'a>>),
    /// A value, and a body that runs with the slot bound to it, even to an error.
    Bind(Slot, Box<[Expr<'a>; 2]>),
    OptMap(Box<OptMap<'a>>),
}

/// `has(base.a) && has(base.a.b) && …`, in which each test goes one field further.
pub(crate) struct Presence<'a> {
    pub base: Box<Expr<'a>>,
    /// That of the last test.
    pub path: Vec<FieldId>,
    /// The position in it of the field that the first one tests.
    pub first: usize,
    /// What each costs besides its steps.
    pub units: u64,
}

pub(crate) enum Step<'a> {
    /// This step and all later ones are optional.
    Optional,
    Field(FieldId),
    /// `decoded` if the key comes straight from an object, which shows in one error text.
    Index {
        key: Expr<'a>,
        decoded: bool,
    },
}

pub(crate) type End = crate::lower::ir::End<FieldId>;

pub(crate) struct Call<'a> {
    /// For the error when no arm fits.
    pub function: &'static str,
    pub args: Vec<Argument<'a>>,
    /// Tried in order.
    pub arms: Vec<Arm>,
    /// Whether each arm gives a `bool`.
    pub is_test: bool,
    pub cost: Cost,
}

pub(crate) struct Argument<'a> {
    pub value: Expr<'a>,
    /// Whether its failure ends the call at once, free of charge.
    pub ends_call: bool,
}

pub(crate) struct Arm {
    /// The types that the arguments must have. With `None`, any will do that are no errors.
    pub params: Option<&'static [Type]>,
    pub entry: Symbol<EntryFn>,
    /// If the second argument is a constant regular expression: it, and the function that takes it compiled.
    pub pattern: Option<(PatternId, Symbol<PatternFn>)>,
}

pub(crate) type Item<'a> = crate::parse::ast::Item<Expr<'a>>;

pub(crate) struct Loop<'a> {
    pub kind: LoopKind,
    /// Whether it gives a `bool`.
    pub is_test: bool,
    pub range: Expr<'a>,
    pub position: Option<Slot>,
    pub member: Slot,
    /// What is evaluated at most once in a round.
    pub invariants: Vec<(Slot, Expr<'a>)>,
    pub filter: Option<Expr<'a>>,
    /// The predicate, or what is collected.
    pub body: Expr<'a>,
}

/// `optMap`, or `optFlatMap` if `flat`.
pub(crate) struct OptMap<'a> {
    pub target: Expr<'a>,
    /// Its first use costs what the target did.
    pub variable: Slot,
    /// Those of the `OptMap`s around it. Their first use is paid once, however often the target is evaluated.
    pub outer: Vec<Slot>,
    pub body: Expr<'a>,
    pub flat: bool,
}
