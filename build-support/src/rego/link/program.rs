//! Linked Rego, as plain data. The fields are those of the runtime's types of these names.

use celadmit::__private::Operation;
use celadmit::__private::rego::{Leaf, Schema};

use crate::link::{FieldId, PatternId, Reads};
use crate::rego::ast::Shape;
use crate::rego::builtins::Builtin;
use crate::rego::conftest::Conftest;
use crate::rego::ir::{Atom, Env, Scan, Target, Var};

/// Gatekeeper's templates and OPA's rules.
pub(crate) struct Bundle<'a> {
    /// Sorted by kind.
    pub(in crate::rego) templates: Vec<Template<'a>>,
    pub(in crate::rego) rules: Option<Rules<'a>>,
}

pub(in crate::rego) struct Template<'a> {
    pub name: &'a str,
    pub kind: &'a str,
    pub digest: u64,
    pub schema: Schema<'a>,
    pub operations: Vec<Operation>,
    pub declares_operations: bool,
    pub allows_refusals: bool,
    pub engine: Engine<'a>,
}

pub(in crate::rego) enum Engine<'a> {
    /// Its functions, and its rule `violation` among them.
    Rego(Vec<Function<'a>>, Entry),
    /// Its position among the policies.
    Cel(usize),
}

/// The `.rego` files.
pub(in crate::rego) struct Rules<'a> {
    pub functions: Vec<Function<'a>>,
    /// The rule `deny`, and the operations that it is for.
    pub deny: Option<(Entry, Vec<Operation>)>,
    /// The digest and the tests of each file.
    pub modules: Vec<(u64, Vec<Test>)>,
    /// Only the direct back end takes them.
    #[cfg_attr(not(feature = "direct"), allow(dead_code))]
    pub conftest: Option<Conftest<'a, FunctionId>>,
    /// How many values a test, or one of conftest's rules, can remember.
    pub test_slots: usize,
}

/// A rule that the runtime evaluates.
pub(in crate::rego) struct Entry {
    pub function: FunctionId,
    pub slots: usize,
    pub input: Reads,
    pub data: Reads,
    pub joins: Vec<Join>,
}

/// A scan of the inventory that an index narrows.
pub(in crate::rego) struct Join {
    pub path: Vec<Option<String>>,
    pub keys: FunctionId,
}

pub(in crate::rego) struct Test {
    pub name: String,
    pub line: usize,
    /// `None` for a test that is still to do.
    pub function: Option<FunctionId>,
    pub cases: Option<FunctionId>,
}

/// A function's position among those of its template, or of the `.rego` files.
#[derive(Clone, Copy)]
pub(in crate::rego) struct FunctionId(pub usize);

/// A rule, or a function whose arguments are its first variables.
pub(in crate::rego) struct Function<'a> {
    /// The last name in its path.
    pub name: String,
    pub arity: usize,
    /// Whether a call counts toward the limits, as a round of a scan does. Calls alone can take exponential time.
    pub is_metered: bool,
    pub body: Body<'a>,
}

pub(in crate::rego) enum Body<'a> {
    /// The first block that returns gives the value.
    First(Vec<Block<'a>>),
    /// All definitions must agree. A later block of one runs only if the earlier ones give nothing.
    Agreed {
        definitions: Vec<Vec<Block<'a>>>,
        default: Vec<Block<'a>>,
    },
    Collection(Collection<'a>),
}

/// What some blocks add up to.
pub(in crate::rego) struct Collection<'a> {
    pub shape: Shape,
    pub blocks: Vec<Block<'a>>,
    /// The error for an object with two values under one key.
    pub conflict: String,
}

/// A step that does not hold ends the present round of the innermost scan around it, or else the block.
pub(in crate::rego) type Block<'a> = Vec<Step<'a>>;

pub(in crate::rego) enum Step<'a> {
    /// It holds if the value is defined.
    Let(Var, Op<'a>),
    /// The block runs once for each member. No step follows.
    Scan(Scan<'a>, Block<'a>),
    /// It holds unless the value is `false`.
    Truthy(Atom<'a>),
    Equal(Atom<'a>, Atom<'a>),
    /// It holds for an array or an object of this size.
    Has(Atom<'a>, Shape, usize),
    /// It holds if the block never reaches its end.
    Not(Block<'a>),
    /// It holds for a collection, if the block reaches its end for each member.
    Every(Scan<'a>, Block<'a>),
    /// A new environment, the one that it is made from, and what differs. A rule is given by its slot.
    With(Env, Env, Vec<(Target, Atom<'a>)>),
    /// Ends the function with this value.
    Return(Atom<'a>),
    /// Holds a value against the rule's others, with the error if it differs.
    Agree(Atom<'a>, String),
    /// Adds a member to the innermost collection.
    Add(Atom<'a>),
    /// The same for an object, under a path.
    Put(Vec<Atom<'a>>, Atom<'a>, Leaf),
}

pub(in crate::rego) enum Op<'a> {
    Input(Env),
    /// The base documents.
    Data(Env),
    /// The same, with only the objects that the entry's join at this position finds for the keys that a call gives.
    Narrowed(usize, FunctionId, Vec<Atom<'a>>),
    /// `time.now_ns()`.
    Now(Env),
    /// The value of a rule, which is remembered in this slot.
    Rule(Env, usize, FunctionId),
    Call(Env, FunctionId, Vec<Atom<'a>>),
    Builtin(&'static Builtin, Vec<Atom<'a>>),
    /// `regex.match` with a constant pattern.
    Matches(PatternId, Atom<'a>),
    Field(Atom<'a>, FieldId),
    /// A collection and a key.
    Get(Atom<'a>, Atom<'a>),
    /// The same within a reference into the base documents, with the keys that led to the collection.
    Stored {
        env: Env,
        path: Vec<Atom<'a>>,
        collection: Atom<'a>,
        key: Atom<'a>,
    },
    /// A literal. An object's keys and values come in turn.
    Build(Shape, Vec<Atom<'a>>),
    /// An array literal that is only compared, and so need not be in the arena.
    Compared(Vec<Atom<'a>>),
    Collect(Collection<'a>),
}
