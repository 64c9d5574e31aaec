//! The syntax tree of a Rego module. `resolve` replaces its names in place.

use std::ops::Range;

use super::builtins::Builtin;

/// Bytes of a module's text.
pub(super) type Span = Range<usize>;

pub(super) struct Module {
    pub package: Vec<String>,
    pub package_span: Span,
    /// Of its `import rego.v1`.
    pub v1_import: Option<Span>,
    /// Of the first rule that lacks the `if` or the `contains` that v1 demands.
    pub v0_rule: Option<Span>,
    pub imports: Vec<Import>,
    pub rules: Vec<Definition>,
}

pub(super) struct Import {
    /// It starts with `data` or `input`.
    pub path: Vec<String>,
    pub alias: String,
    pub span: Span,
}

/// One definition of a rule.
#[derive(Clone)]
pub(super) struct Definition {
    /// Of its name.
    pub span: Span,
    pub is_default: bool,
    /// The name, and the constant keys after it.
    pub path: Vec<String>,
    /// The keys after those.
    pub keys: Vec<Term>,
    pub arguments: Vec<Term>,
    /// Whether its value is one member of a set.
    pub contains: bool,
    /// Its own, and then each `else`.
    pub branches: Vec<Branch>,
}

#[derive(Clone)]
pub(super) struct Branch {
    pub value: Term,
    pub body: Vec<Literal>,
}

#[derive(Clone)]
pub(super) struct Literal {
    pub is_negated: bool,
    pub statement: Statement,
    /// Each target and its value.
    pub with: Vec<(Term, Term)>,
}

#[derive(Clone)]
pub(super) enum Statement {
    Holds(Term),
    /// `=`.
    Unify(Term, Term),
    /// `:=`.
    Assign(Term, Term),
    /// `f(x, result)`: the call without its last argument, and that argument. Only after `resolve`.
    Yields(Term, Term),
    /// `some x, y`.
    Declare(Vec<Term>),
    /// `some key, value in domain`.
    SomeIn(Iteration),
    Every(Iteration, Vec<Literal>),
}

#[derive(Clone)]
pub(super) struct Iteration {
    pub key: Option<Term>,
    pub value: Term,
    pub domain: Term,
}

#[derive(Clone)]
pub(super) struct Term {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    Array(Vec<Term>),
    Set(Vec<Term>),
    /// Keys and values in turn.
    Object(Vec<Term>),
    /// Its head has a value, or for an object a key and a value.
    Comprehension(Shape, Vec<Term>, Vec<Literal>),
    /// A head and its keys.
    Ref(Box<Term>, Vec<Term>),
    Call(Callee, Vec<Term>),
    /// Only before `resolve`.
    Name(String),
    /// Only after it, as are the next two.
    Local(usize),
    Input,
    Data,
    /// What `plan` has evaluated already.
    Known(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Array,
    Set,
    Object,
}

#[derive(Clone)]
pub(super) enum Callee {
    /// As written, before `resolve`.
    Named(Vec<String>),
    /// The built-in behind an operator, before `resolve`.
    Operator(&'static str),
    Builtin(&'static Builtin),
    Function(usize),
}

impl Term {
    /// The terms directly inside it, but for those of a comprehension.
    pub fn parts(&self) -> impl Iterator<Item = &Term> {
        let (head, rest): (Option<&Term>, &[Term]) = match &self.kind {
            Kind::Array(items) | Kind::Set(items) | Kind::Object(items) | Kind::Call(_, items) => (None, items),
            Kind::Ref(head, keys) => (Some(head), keys),
            _ => (None, &[]),
        };
        head.into_iter().chain(rest)
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let (head, rest): (Option<&mut Term>, &mut [Term]) = match &mut self.kind {
            Kind::Array(items) | Kind::Set(items) | Kind::Object(items) | Kind::Call(_, items) => (None, items),
            Kind::Ref(head, keys) => (Some(head), keys),
            _ => (None, &mut []),
        };
        head.into_iter().chain(rest)
    }

    pub fn text(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    /// The names of `a.b["c"]`.
    pub fn dotted(&self) -> Option<Vec<String>> {
        match &self.kind {
            Kind::Name(name) => Some(vec![name.clone()]),
            Kind::Ref(head, keys) => {
                let keys = keys.iter().map(|key| key.text().map(String::from));
                head.dotted()?.into_iter().map(Some).chain(keys).collect()
            }
            _ => None,
        }
    }

    fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Term)) {
        self.parts_mut().for_each(|part| part.walk_mut(visit));
        if let Kind::Comprehension(_, head, body) = &mut self.kind {
            head.iter_mut().for_each(|part| part.walk_mut(visit));
            body.iter_mut().for_each(|literal| literal.walk_mut(visit));
        }
        visit(self);
    }

    /// Visits it and every term inside, also in comprehensions.
    pub fn walk(&self, visit: &mut dyn FnMut(&Term)) {
        visit(self);
        self.parts().for_each(|part| part.walk(visit));
        if let Kind::Comprehension(_, head, body) = &self.kind {
            head.iter().for_each(|part| part.walk(visit));
            body.iter().for_each(|literal| literal.walk(visit));
        }
    }
}

impl Definition {
    /// Visits every term in it, the inner ones first.
    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Term)) {
        self.keys.iter_mut().for_each(|key| key.walk_mut(visit));
        for Branch { value, body } in &mut self.branches {
            value.walk_mut(visit);
            body.iter_mut().for_each(|literal| literal.walk_mut(visit));
        }
    }
}

impl Iteration {
    fn terms(&self) -> Vec<&Term> {
        self.key.iter().chain([&self.value, &self.domain]).collect()
    }
}

impl Literal {
    pub fn new(statement: Statement) -> Self {
        Literal { is_negated: false, statement, with: Vec::new() }
    }

    fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Term)) {
        let terms = match &mut self.statement {
            Statement::Holds(term) | Statement::SomeIn(Iteration { domain: term, .. }) => vec![term],
            Statement::Unify(left, right) | Statement::Assign(left, right) | Statement::Yields(left, right) => {
                vec![left, right]
            }
            Statement::Declare(_) => Vec::new(),
            Statement::Every(iteration, body) => {
                body.iter_mut().for_each(|literal| literal.walk_mut(visit));
                vec![&mut iteration.domain]
            }
        };
        terms.into_iter().chain(self.with.iter_mut().map(|(_, value)| value)).for_each(|term| term.walk_mut(visit));
    }

    /// Visits every term inside, but for the targets of `with`.
    pub fn walk(&self, visit: &mut dyn FnMut(&Term)) {
        let terms = match &self.statement {
            Statement::Holds(term) => vec![term],
            Statement::Unify(left, right) | Statement::Assign(left, right) | Statement::Yields(left, right) => {
                vec![left, right]
            }
            Statement::Declare(_) => Vec::new(),
            Statement::SomeIn(iteration) => iteration.terms(),
            Statement::Every(iteration, body) => {
                body.iter().for_each(|literal| literal.walk(visit));
                iteration.terms()
            }
        };
        terms.into_iter().chain(self.with.iter().map(|(_, value)| value)).for_each(|term| term.walk(visit));
    }
}
