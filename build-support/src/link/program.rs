//! A whole program as plain data. It holds all that a back end needs, and leaves nothing to decide.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use celadmit::__private::{MatchResources, Value};
use celadmit_manifest::schema::Version;

use super::expression::{Expr, Function};
use crate::diagnostic::Site;
use crate::load::{Kyverno, ParamKind, PatchType, Reason};
pub(crate) use crate::lower::ir::Rule;
use crate::parse::ast;
use crate::rego;

/// Everything that was compiled together.
pub(crate) struct Program<'a> {
    pub kubernetes: Version,
    /// The validating ones by name, the mutating ones by name, and then the CEL of Gatekeeper's templates.
    pub policies: Vec<Policy<'a>>,
    /// The subexpressions that are evaluated once for a request. One refers only to earlier ones.
    pub shared: Vec<Shared<'a>>,
    pub rego: Option<rego::Bundle<'a>>,
    /// As JSON, sorted by name.
    pub bindings: Vec<String>,
    /// Likewise.
    pub mutating_bindings: Vec<String>,
    /// Params, and Gatekeeper's constraints and configuration, as JSON. They are sorted by kind, namespace and name.
    pub objects: Vec<String>,
    /// The group and kind of each object that is not embedded, since nothing here reads it.
    pub left_out: BTreeSet<(String, String)>,
    /// Those of the CRDs. The runtime has the built-in ones.
    pub kinds: Vec<Kind<'a>>,
    /// The CRDs, as JSON.
    pub definitions: Vec<String>,
    /// The same CRDs with their rules, if the program validates custom resources. Otherwise there are none.
    pub crds: Vec<Crd<'a>>,
    pub texts: Texts,
}

impl Program<'_> {
    /// Whether it needs the runtime's feature `mutation`.
    pub fn has_mutations(&self) -> bool {
        self.policies.iter().any(|policy| policy.mutating.is_some())
    }
}

/// What code refers to by position.
pub(crate) struct Texts {
    /// The name of each [`FieldId`]. The runtime finds a field fastest if its name has one address in the program.
    pub fields: Vec<String>,
    /// For some of those positions, the escaped name that a CRD's rule writes.
    pub escaped: BTreeMap<usize, String>,
    /// The text of each [`PatternId`].
    pub patterns: Vec<String>,
}

/// A CRD and the code of its rules.
pub(crate) struct Crd<'a> {
    pub name: &'a str,
    pub json: String,
    pub expressions: Vec<Expression<'a>>,
    /// Sorted by pointer.
    pub rules: Vec<Rule<'a>>,
}

/// A field's position in [`Texts::fields`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FieldId(pub usize);

/// A constant regular expression's position in [`Texts::patterns`].
#[derive(Clone, Copy)]
pub(crate) struct PatternId(pub usize);

/// A validating or mutating policy. The fields are those of the runtime's `Policy`.
pub(crate) struct Policy<'a> {
    pub name: &'a str,
    /// Whether it is the CEL of a template, which constraints bind.
    pub is_template: bool,
    pub is_static: bool,
    pub is_plain: bool,
    pub fails_closed: bool,
    pub param_kind: Option<&'a ParamKind>,
    pub constraints: MatchResources<'a>,
    /// Its own, and then those of its exceptions.
    pub conditions: Vec<Expression<'a>>,
    /// Each with the place of its conditions among those.
    pub exceptions: Vec<(&'a crate::load::Exception, std::ops::Range<usize>)>,
    pub variables: Vec<Variable<'a>>,
    pub validations: Vec<Validation<'a>>,
    pub message_cost: Option<u64>,
    /// Each with its whole key.
    pub annotations: Vec<(String, Expression<'a>)>,
    pub object: Reads,
    pub old_object: Reads,
    pub params: Reads,
    pub namespace_object: Reads,
    pub reads_authorizer: bool,
    pub recodes: bool,
    pub reads_request: bool,
    pub reads_namespace: bool,
    pub mutating: Option<Mutating<'a>>,
    pub kyverno: Option<&'a Kyverno>,
}

impl Policy<'_> {
    /// Whether it is a ValidatingAdmissionPolicy.
    pub fn is_validating(&self) -> bool {
        !self.is_template && self.mutating.is_none()
    }
}

/// What only a mutating policy has.
pub(crate) struct Mutating<'a> {
    pub reinvokes: bool,
    pub mutations: Vec<(PatchType, Expression<'a>)>,
}

/// An expression as it was written, and its code.
pub(crate) struct Expression<'a> {
    pub source: &'a str,
    pub function: Function<'a>,
    /// For a test or a variable, if the back end explains failures.
    #[cfg_attr(not(feature = "direct"), expect(dead_code, reason = "compiled code explains nothing"))]
    pub probed: Option<Probed<'a>>,
}

/// An expression's syntax, and code in which each of its nodes is marked.
#[cfg_attr(not(feature = "direct"), expect(dead_code, reason = "compiled code explains nothing"))]
pub(crate) struct Probed<'a> {
    pub site: &'a Site,
    pub syntax: Rc<ast::Expr>,
    /// The nodes that are constants, which are not marked.
    pub constants: Vec<(ast::NodeId, Value<'a>)>,
    pub function: Function<'a>,
}

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    /// `None` if nothing reads it.
    pub expression: Option<Expression<'a>>,
}

impl Variable<'_> {
    /// The shared subexpression that is all of its code, if one is.
    pub fn shared(&self) -> Option<usize> {
        if let Expr::Shared(position) = self.expression.as_ref()?.function.body { Some(position) } else { None }
    }
}

pub(crate) struct Validation<'a> {
    /// The shared test that is evaluated first, and that makes the whole true if it is.
    pub guard: Option<usize>,
    /// The same for one that reads nothing but `object.kind`.
    pub kind_guard: Option<usize>,
    /// The fields that it is about, a line for each.
    pub fields: String,
    pub expression: Expression<'a>,
    pub computed_message: Option<Expression<'a>>,
    /// The message if none is computed.
    pub message: String,
    /// Whether JSON can hold `message` as it is.
    pub plain: bool,
    pub reason: Reason,
}

pub(crate) struct Shared<'a> {
    /// Of its content, so that a name made of it outlasts edits to other policies.
    pub hash: u64,
    /// `None` if only unused variables hold it.
    pub function: Option<Function<'a>>,
}

/// One served version of a kind.
pub(crate) struct Kind<'a> {
    /// Its group, version, kind and resource.
    pub names: [&'a str; 4],
    pub namespaced: bool,
    /// Whether converting it changes `apiVersion` alone.
    pub relabels: bool,
}

pub(crate) type Reads = crate::optimise::Reads<FieldId>;
