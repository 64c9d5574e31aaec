//! The steps that evaluate a term. A key that is unbound makes a scan, and is bound by it.

use celadmit::__private::Value;
use celadmit::__private::rego;

use super::{Planned, Planner, Stuck, leaf_of};
use crate::diagnostic::Code;
use crate::rego::ast::{Callee, Kind, Literal, Shape, Term};
use crate::rego::builtins::CLOCK;
use crate::rego::ir::{Atom, Op, Scan, Step};
use crate::rego::source::ModuleError;

impl<'a> Planner<'_, 'a> {
    pub(super) fn value(&mut self, term: &Term) -> Planned<Atom<'a>> {
        let cx = self.setting.cx;
        let refuse = |message| Stuck::Refused(ModuleError::new(Code::Syntax, &term.span, message));
        Ok(match &term.kind {
            Kind::Null => Atom::Constant(Value::Null),
            Kind::Bool(truth) => Atom::Constant(Value::Bool(*truth)),
            Kind::Text(text) => self.text(text),
            Kind::Number(digits) => Atom::Constant(
                rego::number::literal(cx, cx.arena().alloc_str(digits))
                    .ok_or_else(|| refuse("the number is out of range"))?,
            ),
            Kind::Known(position) => self.known[*position],
            Kind::Local(local) => {
                self.bound[self.locals[*local].same_as].ok_or_else(|| Stuck::Unbound(*local, term.span.clone()))?
            }
            Kind::Array(items) => self.build(Shape::Array, items)?,
            Kind::Set(items) => self.build(Shape::Set, items)?,
            Kind::Object(entries) => self.build(Shape::Object, entries)?,
            Kind::Comprehension(shape, head, body) => self.comprehension(term, *shape, head, body)?,
            Kind::Ref(head, keys) if matches!(head.kind, Kind::Data) => self.document(term, keys)?,
            Kind::Ref(head, keys) => {
                let start = self.value(head)?;
                self.follow(start, keys, None)?
            }
            Kind::Input => self.compute(Op::Input(self.env)),
            Kind::Call(Callee::Function(rule), arguments) => {
                let arguments = self.values(arguments)?;
                self.compute(Op::Rule(self.env, *rule, arguments))
            }
            Kind::Call(Callee::Builtin(builtin), _) if builtin.name == CLOCK => self.compute(Op::Now(self.env)),
            Kind::Call(Callee::Builtin(builtin), arguments) => {
                let arguments = self.values(arguments)?;
                let result = self.compute(Op::Builtin(builtin, arguments));
                // `walk` is a relation: it holds for each of its results.
                if builtin.name == "walk" { Atom::Var(self.scan(result).value) } else { result }
            }
            Kind::Name(_) | Kind::Data | Kind::Call(..) => return Err(refuse("the name could not be resolved")),
        })
    }

    /// One term may bind what another needs. Those with calls go first, as in OPA, which shows in the order of rounds.
    pub(super) fn values(&mut self, terms: &[Term]) -> Planned<Vec<Atom<'a>>> {
        let mut atoms = vec![Atom::Constant(Value::Null); terms.len()];
        let mut order: Vec<_> = (0..terms.len()).collect();
        order.sort_by_cached_key(|at| !has_call(&terms[*at]));
        self.in_some_order(terms.len(), &mut |planner, at| {
            planner.value(&terms[order[at]]).map(|atom| atoms[order[at]] = atom)
        })?;
        Ok(atoms)
    }

    pub(super) fn scan(&mut self, source: Atom<'a>) -> Scan<'a> {
        let scan = self.scan_of(source);
        self.steps.push(Step::Scan(scan));
        scan
    }

    /// What the keys lead to. A reference into the base documents has a `stored` path, of the keys so far.
    pub(super) fn follow(
        &mut self,
        mut collection: Atom<'a>,
        keys: &[Term],
        mut stored: Option<Vec<Atom<'a>>>,
    ) -> Planned<Atom<'a>> {
        for term in keys {
            let key;
            if self.is_pattern(term) {
                let scan = self.scan(collection);
                (key, collection) = (Atom::Var(scan.key), Atom::Var(scan.value));
                self.fit(term, key)?;
            } else {
                key = self.value(term)?;
                let is_name = matches!(key, Atom::Constant(Value::Str(text, _)) if text.parse::<i64>().is_err());
                collection = self.compute(match &stored {
                    Some(path) if !is_name => Op::Stored { env: self.env, path: path.clone(), collection, key },
                    _ => Op::Get(collection, key, term.span.clone()),
                });
            }
            if let Some(path) = &mut stored {
                path.push(key);
            }
        }
        Ok(collection)
    }

    fn build(&mut self, shape: Shape, parts: &[Term]) -> Planned<Atom<'a>> {
        let atoms = self.values(parts)?;
        // A variable's collection is not copied in: `b := [a, a]`, repeated, would double the code each time.
        let constant = |(atom, part): (&Atom<'a>, &Term)| match (atom, &part.kind) {
            (Atom::Constant(value), Kind::Local(_)) if rego::is_collection(value) => None,
            (Atom::Constant(value), _) => Some(*value),
            (Atom::Var(_), _) => None,
        };
        let Some(values) = atoms.iter().zip(parts).map(constant).collect::<Option<Vec<Value<'a>>>>() else {
            return Ok(self.compute(Op::Build(shape, atoms)));
        };
        let cx = self.setting.cx;
        Ok(match shape {
            Shape::Array => Atom::Constant(rego::array(cx, &values)),
            Shape::Set => Atom::Constant(rego::set(cx, &values)),
            // A large map is sorted, and other keys by their addresses, which the compiled program does not share.
            Shape::Object if values.iter().step_by(2).any(rego::is_collection) => self.compute(Op::Build(shape, atoms)),
            Shape::Object => {
                let entries: Vec<_> = values.as_chunks::<2>().0.iter().map(|[key, value]| (*key, *value)).collect();
                Atom::Constant(rego::object(cx, &entries))
            }
        })
    }

    fn comprehension(&mut self, whole: &Term, shape: Shape, head: &[Term], body: &[Literal]) -> Planned<Atom<'a>> {
        let block = self.closure(&|visit| whole.walk(visit), shape == Shape::Array, |planner| {
            planner.body(body, head, leaf_of(shape))
        })?;
        Ok(self.compute(Op::Collect(shape, block)))
    }
}

fn has_call(term: &Term) -> bool {
    matches!(term.kind, Kind::Call(..)) || term.parts().any(has_call)
}
