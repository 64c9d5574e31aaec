//! The values to show beside the clauses that decided.

use std::cmp::Reverse;
use std::ops::Range;

use celadmit::__private::{Context, Value, evidence};
use celadmit::host::{Excerpt, Part};

use super::finding::{Field, Finding, Link};
use super::json::json;
use super::loops::invariants;
use super::origins::Demand;
use super::tracer::{Local, Term, Tracer};
use crate::parse::ast::ExprKind;

const MAX_EXCERPTS: usize = 8;
const MAX_PARTS: usize = 32;

/// An excerpt that is being filled.
struct Draft<'a> {
    root: Term<'a>,
    parts: Vec<Shown<'a>>,
}

struct Shown<'a> {
    range: Range<usize>,
    value: &'a Value<'a>,
    decides: bool,
    field: Option<String>,
}

impl<'a> Tracer<'_, 'a> {
    /// The excerpts for these clauses of `root` and of its variables, in the arena of the request.
    pub fn excerpts<'r>(&self, request: &Context<'r>, root: Term<'a>, clauses: &[Term<'a>]) -> &'r [Excerpt<'r>] {
        let mut drafts = vec![Draft { root, parts: Vec::new() }];
        let clauses = if clauses.is_empty() { &[root] } else { clauses };
        // The clauses come first, so that a limit leaves out operands.
        for clause in clauses {
            let encloses = |inner: &Term<'a>| {
                let (outer, span) = (&clause.expr.span, &inner.expr.span);
                std::ptr::eq(inner.source, clause.source)
                    && outer != span
                    && outer.start <= span.start
                    && span.end <= outer.end
            };
            self.show(&mut drafts, *clause, !clauses.iter().any(encloses));
        }
        for clause in clauses {
            clause.locals().for_each(|local| self.show_local(&mut drafts, local));
            self.show_operands(&mut drafts, *clause);
        }
        let excerpts: Vec<_> = drafts.into_iter().map(|draft| draft.finish(request)).collect();
        request.arena().alloc_slice_copy(&excerpts)
    }

    /// Whether the term was added: there is room, and it is not shown yet.
    fn show(&self, drafts: &mut Vec<Draft<'a>>, term: Term<'a>, decides: bool) -> bool {
        let Some(parts) = room(drafts, term, &term.expr.span) else { return false };
        let Some(value) = term.value(self.cx) else { return false };
        let field = only_field(self.origins(term, Demand::VALUE));
        parts.push(Shown { range: term.expr.span.clone(), value, decides, field });
        true
    }

    /// A loop's variable is shown where it is declared.
    fn show_local(&self, drafts: &mut Vec<Draft<'a>>, local: &Local<'a>) {
        let (text, from) = (local.range.source.text, local.binder.token.end);
        let mut words = text.get(from..).unwrap_or_default().split(|it: char| !it.is_alphanumeric() && it != '_');
        let Some(word) = words.find(|word| *word == local.name) else { return };
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let range = start..start + word.len();
        if let Some(parts) = room(drafts, local.range, &range) {
            let field = only_field(self.local(local, Demand::VALUE));
            parts.push(Shown { range, value: local.value, decides: false, field });
        }
    }

    fn show_operands(&self, drafts: &mut Vec<Draft<'a>>, term: Term<'a>) {
        if let Some(definition) = self.variable(term) {
            // One that has clauses of its own is explained by those.
            if !drafts.iter().any(|draft| std::ptr::eq(draft.root.source, definition.source)) {
                self.show_operand(drafts, definition);
            }
            return;
        }
        let operands = match &term.expr.kind {
            // A chain of selections is shown as one.
            ExprKind::Select { .. } | ExprKind::Has { .. } => Vec::new(),
            ExprKind::Index { key, .. } => vec![term.at(key)],
            ExprKind::Conditional { .. } => vec![self.taken(term)],
            ExprKind::OptMap { target, .. } | ExprKind::Bind { target, .. } => vec![term.at(target)],
            ExprKind::Loop(each) => [term.at(&each.range)].into_iter().chain(invariants(term)).collect(),
            // Only some of their operands ran, and an optional says no more than its result.
            ExprKind::And(..) | ExprKind::Or(..) => Vec::new(),
            _ if matches!(term.function(), Some("orValue" | "or")) => Vec::new(),
            _ => term.children().collect(),
        };
        operands.into_iter().for_each(|operand| self.show_operand(drafts, operand));
    }

    /// The innermost branch of `?:` that was taken. For a constant, or an error, it is the condition that chose it.
    fn taken(&self, mut term: Term<'a>) -> Term<'a> {
        while let ExprKind::Conditional { condition, then, otherwise } = &term.expr.kind {
            let branch = match term.at(condition).value(self.cx) {
                Some(Value::Bool(truth)) => Some(term.at(if *truth { then } else { otherwise })),
                _ => None,
            };
            term = branch.filter(|it| it.constant().is_none()).unwrap_or(term.at(condition));
        }
        term
    }

    fn show_operand(&self, drafts: &mut Vec<Draft<'a>>, term: Term<'a>) {
        let is_local = matches!(&term.expr.kind, ExprKind::Ident(name) if term.local(name).is_some());
        if term.constant().is_none() && !is_local && self.show(drafts, term, false) {
            self.show_operands(drafts, term);
        }
    }
}

/// The parts of the excerpt that holds a term, if one for this range can be added.
fn room<'d, 'a>(
    drafts: &'d mut Vec<Draft<'a>>,
    term: Term<'a>,
    range: &Range<usize>,
) -> Option<&'d mut Vec<Shown<'a>>> {
    let known = drafts.iter().position(|draft| std::ptr::eq(draft.root.source, term.source));
    let position = known.unwrap_or(drafts.len());
    if known.is_none() && drafts.len() < MAX_EXCERPTS {
        drafts.push(Draft { root: Term::root(term.source), parts: Vec::new() });
    }
    let parts = &mut drafts.get_mut(position)?.parts;
    (parts.len() < MAX_PARTS && parts.iter().all(|part| part.range != *range)).then_some(parts)
}

fn only_field(finding: Finding<'_>) -> Option<String> {
    let [Field { path, link: Link::Same, .. }] = <[Field; 1]>::try_from(finding.fields).ok()? else { return None };
    Some(path)
}

impl Draft<'_> {
    fn finish<'r>(mut self, request: &Context<'r>) -> Excerpt<'r> {
        let (arena, source) = (request.arena(), self.root.source);
        self.parts.sort_by_key(|part| (part.range.start, Reverse(part.range.end)));
        let part = |shown: Shown<'_>| {
            let text = json(shown.value);
            let text = request.can_spare(text.len()).then(|| &*arena.alloc_str(&text))?;
            let field = shown.field.map(|path| &*arena.alloc_str(&path));
            Some(evidence::part(
                shown.range,
                if shown.value.is_ok() { Ok(text) } else { Err(text) },
                shown.decides,
                field,
            ))
        };
        let parts: Vec<Part<'r>> = self.parts.into_iter().filter_map(part).collect();
        evidence::excerpt(source.variable, source.text, source.site.start(), arena.alloc_slice_fill_iter(parts))
    }
}
