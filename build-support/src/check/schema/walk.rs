//! Follows values through a policy's expressions for one target, and marks each place that can go wrong with the
//! condition under which that matters.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::facts::{Facts, Symbol};
use super::findings::{Findings, Mark, NodeUse, Problem, Usage};
use super::inputs::Inputs;
use super::logic::Cond;
use super::outcome::{Fault, Outcome, Verdict};
use super::reads::Read;
use super::shape::{Constant, Form, Shape};
use super::value::{self, Case, Null, Provenance, Term, Truth, Value, shape_of};
use super::{Unit, calls};
use crate::functions::Type;
use crate::parse::ast::{Expr, ExprKind, Item, Literal};

pub(super) struct Walk<'w, 'a> {
    pub inputs: &'w Inputs<'w, 'a>,
    pub findings: &'w mut Findings<'a>,
    pub facts: Facts,
    pub marks: Vec<Mark>,
    /// What the match conditions let through.
    pub gate: Cond,
    /// Where the node at hand is not cut off by what comes before it.
    pub reach: Cond,
    pub frame: Frame<'w>,
    /// What each node yields, where that is asked for.
    #[cfg(feature = "mutation")]
    pub observed: Option<super::Observed>,
    /// The variables evaluated so far, with the marks that come with each use.
    evaluated: HashMap<&'w str, (Value, Vec<Mark>)>,
}

/// The expression being walked.
pub(super) struct Frame<'w> {
    pub unit: Unit<'w>,
    /// The variables of the enclosing macros, innermost last.
    pub locals: Vec<(&'w str, Value)>,
    /// For each `cel.bind`, the position of its local, and the marks that come with each use of that.
    deferred: Vec<(usize, Vec<Mark>)>,
    /// The inputs that the enclosing loops go over.
    pub ranges: Vec<Symbol>,
    /// How many times the enclosing loops have the node walked.
    pub rounds: usize,
}

impl<'w> Frame<'w> {
    pub(super) fn new(unit: Unit<'w>) -> Self {
        Frame { unit, locals: Vec::new(), deferred: Vec::new(), ranges: Vec::new(), rounds: 1 }
    }

    fn local(&self, name: &str) -> Option<&Value> {
        self.locals.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value)
    }
}

impl<'w, 'a> Walk<'w, 'a> {
    pub(super) fn new(inputs: &'w Inputs<'w, 'a>, findings: &'w mut Findings<'a>, unit: Unit<'w>) -> Self {
        Walk {
            inputs,
            findings,
            facts: Facts::default(),
            marks: Vec::new(),
            gate: Cond::ALWAYS,
            reach: Cond::ALWAYS,
            frame: Frame::new(unit),
            #[cfg(feature = "mutation")]
            observed: None,
            evaluated: HashMap::new(),
        }
    }

    /// Goes on to another policy's expressions, for the same request.
    #[cfg(feature = "mutation")]
    pub(super) fn enter_policy(&mut self, inputs: &'w Inputs<'w, 'a>) {
        self.inputs = inputs;
        self.evaluated.clear();
    }

    /// The value of a whole expression.
    pub(super) fn run(&mut self, unit: Unit<'w>) -> Value {
        let outer = std::mem::replace(&mut self.frame, Frame::new(unit));
        let reach = std::mem::replace(&mut self.reach, self.gate);
        let value = self.value(&unit.checked.expr);
        (self.frame, self.reach) = (outer, reach);
        value
    }

    /// The cases of a node that can be reached.
    pub(super) fn value(&mut self, expr: &'w Expr) -> Value {
        if !self.reach.is_possible() {
            return Vec::new();
        }
        let cases = self.cases(expr);
        let mut value = self.facts.merged(cases);
        value.retain(|case| self.facts.logic.and(case.when, self.reach).is_possible());
        #[cfg(feature = "mutation")]
        self.observe(expr, &value);
        value
    }

    fn cases(&mut self, expr: &'w Expr) -> Value {
        match &expr.kind {
            ExprKind::Literal(Literal::Bool(value)) => Truth::of(*value).value(),
            ExprKind::Literal(Literal::String(text)) => vec![Case::text(text).taken_from(self.literal(expr))],
            ExprKind::Literal(Literal::Int(number)) => {
                vec![Case::constant(Constant::Int(*number)).taken_from(self.literal(expr))]
            }
            ExprKind::Literal(Literal::Null) => vec![Case::null(Null::Literal)],
            ExprKind::Literal(_) => vec![self.unknown(self.declared(expr))],
            ExprKind::Ident(name) => self.ident(expr, name),
            ExprKind::Select { operand, field, optional } => match self.variable(operand, field) {
                Some(value) if *optional => value.into_iter().map(Case::some).collect(),
                Some(value) => value,
                None => self.read(&Read::field(expr, operand, field, expr.token.clone()), *optional),
            },
            ExprKind::Has { operand, field } => {
                // The node's own token is `has`.
                let rest = self.frame.unit.source.text.get(operand.span.end..).unwrap_or_default();
                let start = operand.span.end + rest.find(field.as_str()).unwrap_or_default();
                self.has(&Read::field(expr, operand, field, start..start + field.len()))
            }
            ExprKind::Index { operand, key, optional } => self.read(&Read::index(expr, operand, key), *optional),
            ExprKind::And(left, right) => self.connective(left, right, false).value(),
            ExprKind::Or(left, right) => self.connective(left, right, true).value(),
            ExprKind::Conditional { condition, then, otherwise } => {
                let truth = self.condition(condition);
                [self.branch(truth, then), self.branch(truth.signed(false), otherwise)].concat()
            }
            ExprKind::Call { function, target, args } => self.call(expr, function, target.as_deref(), args),
            ExprKind::List(items) => self.list(items),
            ExprKind::Map(entries) => self.map(entries),
            ExprKind::Object { fields, .. } => {
                fields.iter().for_each(|field| drop(self.item(&field.item)));
                vec![self.unknown(Shape::any())]
            }
            ExprKind::Loop(comprehension) => self.comprehension(comprehension),
            ExprKind::OptMap { target, variable, body, flat } => {
                let optional = self.value(target);
                let (held, empty) = self.facts.opened(&optional);
                let truth = Truth { yes: self.facts.defined(&held), no: empty };
                self.frame.locals.push((variable, held));
                let results = self.branch(truth, body);
                self.frame.locals.pop();
                let wrapped = results.into_iter().map(|case| if *flat { case } else { case.some() });
                wrapped.chain([Case::none(Shape::never()).only(empty)]).collect()
            }
            ExprKind::Bind { target, variable, body } => {
                let start = self.marks.len();
                let value = self.value(target);
                let own = self.marks.split_off(start);
                let own = self.distinct(own);
                self.frame.deferred.push((self.frame.locals.len(), own));
                self.frame.locals.push((variable, value));
                let result = self.value(body);
                self.frame.locals.pop();
                self.frame.deferred.pop();
                result
            }
        }
    }

    /// The value of `expr`, which is evaluated only where `truth` holds.
    pub(super) fn branch(&mut self, truth: Truth, expr: &'w Expr) -> Value {
        // A condition with a mistake is neither true nor false, and should not hide the mistakes behind it.
        let reach = self.facts.logic.unless(self.reach, truth.no);
        let start = self.marks.len();
        #[cfg(feature = "mutation")]
        let outer = self.choose(truth.yes);
        let value = self.reaching(reach, |walk| walk.value(expr));
        #[cfg(feature = "mutation")]
        self.leave_choice(outer);
        self.narrow(start..self.marks.len(), truth.yes, false);
        self.facts.within(&value, truth.yes)
    }

    pub(super) fn reaching<T>(&mut self, reach: Cond, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.reach, reach);
        let result = walk(self);
        self.reach = outer;
        result
    }

    /// Has these marks of failures, and those of `faults` if so asked, matter only where `cond` holds.
    pub(super) fn narrow(&mut self, marks: Range<usize>, cond: Cond, faults: bool) {
        for mark in self.marks.get_mut(marks).into_iter().flatten() {
            if faults || !mark.is_fault() {
                mark.when = self.facts.logic.and(mark.when, cond);
            }
        }
    }

    /// `&&` or `||`. An operand that is `decisive` absorbs the other's failure, on whichever side it stands.
    fn connective(&mut self, left: &'w Expr, right: &'w Expr, decisive: bool) -> Truth {
        let start = self.marks.len();
        let first = self.condition(left).signed(decisive);
        let middle = self.marks.len();
        let reach = self.facts.logic.unless(self.reach, first.yes);
        let second = self.reaching(reach, |walk| walk.condition(right)).signed(decisive);
        let undecided = self.facts.logic.not(second.yes);
        self.narrow(start..middle, undecided, true);
        // Where a null input has made the left fail, the right would wrongly seem to meet only that null.
        for mark in self.marks.iter_mut().skip(middle).filter(|mark| matches!(*mark.problem, Problem::Null(_))) {
            mark.when = self.facts.logic.and(mark.when, first.no);
        }
        self.facts.either(first, second).signed(decisive)
    }

    pub(super) fn condition(&mut self, expr: &'w Expr) -> Truth {
        let mut value = self.value(expr);
        self.refuse_null(expr, &mut value, "the condition");
        let shape = shape_of(&value);
        if !shape.is_absent() {
            let outcome = if shape.may_be(&Type::Bool) {
                Outcome::sound(shape)
            } else {
                Outcome::faulty(Fault::mismatch(format!("a condition must be a bool, not {shape}"), None))
            };
            self.judge(self.node_use(expr, Usage::Condition), &expr.span, outcome.verdict);
        }
        self.facts.truth(&value)
    }

    fn literal(&self, node: &Expr) -> Provenance {
        Provenance::Literal(value::Literal { unit: self.frame.unit.index, start: node.span.start, end: node.span.end })
    }

    pub(super) fn node_use(&self, node: &Expr, usage: Usage) -> NodeUse {
        NodeUse { unit: self.frame.unit.index, node: node.id, usage }
    }

    pub(super) fn judge(&mut self, node_use: NodeUse, underline: &Range<usize>, verdict: Verdict) {
        match verdict {
            Verdict::Unreached => {}
            Verdict::Sound => self.findings.vouch(node_use),
            Verdict::Faulty(fault) => self.mark(node_use, underline, Cond::ALWAYS, Problem::Fault(fault)),
        }
    }

    pub(super) fn mark(&mut self, node_use: NodeUse, underline: &Range<usize>, when: Cond, problem: Problem) {
        let when = self.facts.logic.and(when, self.reach);
        if when.is_possible() {
            self.marks.push(Mark { node_use, underline: underline.clone(), when, problem: Rc::new(problem) });
        }
    }

    /// What the API server's checker knows of a node.
    pub(super) fn declared(&self, expr: &Expr) -> Shape {
        Shape::of_static(self.frame.unit.checked.type_of(expr), &|_| Shape::any())
    }

    pub(super) fn unknown(&mut self, shape: Shape) -> Case {
        Case::new(shape, Term::Symbol(self.facts.unique(false)))
    }

    fn ident(&mut self, expr: &Expr, name: &str) -> Value {
        if let Some(position) = self.frame.locals.iter().rposition(|(own, _)| *own == name) {
            let start = self.marks.len();
            self.marks.extend(self.frame.deferred.iter().filter(|it| it.0 == position).flat_map(|it| it.1.clone()));
            self.narrow(start..self.marks.len(), self.reach, true);
            return self.frame.locals[position].1.clone();
        }
        self.input(expr, name).unwrap_or_else(|| match self.frame.unit.checked.type_of(expr) {
            Type::Of(named) => vec![self.unknown(calls::type_value(calls::type_name(named)))],
            _ => vec![self.unknown(self.declared(expr))],
        })
    }

    /// `variables.name`. A variable is evaluated when it is used, so what goes wrong in it matters only then.
    fn variable(&mut self, operand: &Expr, name: &'w str) -> Option<Value> {
        if !matches!(&operand.kind, ExprKind::Ident(root) if root == "variables" && self.frame.local(root).is_none()) {
            return None;
        }
        if !self.evaluated.contains_key(name) {
            let unit = *self.inputs.variables.get(name)?;
            let outer = std::mem::take(&mut self.marks);
            let value = self.run(unit);
            let own = std::mem::replace(&mut self.marks, outer);
            let own = self.distinct(own);
            self.evaluated.insert(name, (value, own));
        }
        let (value, marks) = self.evaluated.get(name)?.clone();
        let start = self.marks.len();
        self.marks.extend(marks);
        self.narrow(start..self.marks.len(), self.reach, true);
        Some(value)
    }

    /// Joins the copies of a mark that several uses of a variable have made.
    pub(super) fn distinct(&mut self, marks: Vec<Mark>) -> Vec<Mark> {
        let mut positions = HashMap::new();
        let mut kept: Vec<Mark> = Vec::new();
        for mark in marks.into_iter().filter(|mark| mark.when.is_possible()) {
            let position = *positions.entry(Rc::as_ptr(&mark.problem)).or_insert(kept.len());
            match kept.get_mut(position) {
                Some(own) => own.when = self.facts.logic.or(own.when, mark.when),
                None => kept.push(mark),
            }
        }
        kept
    }

    fn item(&mut self, item: &'w Item) -> Value {
        let value = self.value(&item.value);
        if item.optional { self.facts.opened(&value).0 } else { value }
    }

    fn list(&mut self, items: &'w [Item]) -> Value {
        let values: Vec<_> = items.iter().map(|item| self.item(item)).collect();
        let shapes: Vec<_> = values.iter().map(|value| shape_of(value)).collect();
        let shape = calls::list(&shapes);
        let is_fixed = items.iter().all(|item| !item.optional);
        vec![Case::new(if is_fixed { shape } else { shape.widened() }, Term::List(values.concat().into()))]
    }

    fn map(&mut self, entries: &'w [(Expr, Item)]) -> Value {
        let keys: Vec<_> = entries.iter().map(|(key, _)| shape_of(&self.value(key))).collect();
        let values: Vec<_> = entries.iter().map(|(_, value)| self.item(value)).collect();
        let shape = Form::Map(keys.iter().map(Shape::widened).collect(), shape_of(&values.concat()).widened()).into();
        match keys.iter().map(|key| key.text().cloned()).collect::<Option<Vec<Rc<str>>>>() {
            Some(names) => vec![Case::new(shape, Term::Map(names.into_iter().zip(values).collect()))],
            None => vec![self.unknown(shape)],
        }
    }
}
