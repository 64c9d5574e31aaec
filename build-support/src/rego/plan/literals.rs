//! The steps of one expression of a body.

use super::{Planned, Planner, Stuck};
use crate::rego::ast::{Callee, Iteration, Kind, Literal, Statement, Term};
use crate::rego::ir::{Atom, Scan, Step};

impl<'a> Planner<'_, 'a> {
    pub(super) fn literal(&mut self, literal: &Literal) -> Planned<()> {
        let outer = self.env;
        if !literal.with.is_empty() {
            let mut changes = Vec::new();
            for (target, value) in &literal.with {
                let value = self.value(value)?;
                changes.extend(self.targets(target)?.into_iter().map(|target| (target, value)));
            }
            self.env = self.fresh();
            self.steps.push(Step::With(self.env, outer, changes));
        }
        if literal.is_negated { self.negation(literal.statement.clone()) } else { self.statement(&literal.statement) }?;
        self.env = outer;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Planned<()> {
        match statement {
            Statement::Holds(Term { kind: Kind::Call(Callee::Builtin(builtin), sides), .. })
                if builtin.name == "equal" =>
            {
                if let [left, right] = self.values(sides)?[..] {
                    self.steps.push(Step::Equal(left, right));
                }
            }
            Statement::Holds(term) => {
                let value = self.value(term)?;
                self.steps.push(Step::Truthy(value));
            }
            Statement::Unify(left, right) | Statement::Assign(left, right) | Statement::Yields(left, right) => {
                self.unify(left, right)?
            }
            Statement::Declare(_) => {}
            Statement::SomeIn(iteration) => {
                let domain = self.value(&iteration.domain)?;
                let scan = self.scan_of(domain);
                self.steps.push(Step::Scan(scan));
                self.bind_member(iteration, scan)?;
            }
            Statement::Every(iteration, body) => {
                let domain = self.value(&iteration.domain)?;
                let scan = Scan { is_ordered: false, ..self.scan_of(domain) };
                let whole = |visit: &mut dyn FnMut(&Term)| body.iter().for_each(|literal| literal.walk(visit));
                let block = self.closure(&whole, false, |planner| {
                    planner.bind_member(iteration, scan)?;
                    planner.body(body, &[], None)
                })?;
                self.steps.push(Step::Every(scan, block));
            }
        }
        Ok(())
    }

    fn bind_member(&mut self, iteration: &Iteration, scan: Scan<'a>) -> Planned<()> {
        iteration.key.iter().try_for_each(|key| self.fit(key, Atom::Var(scan.key)))?;
        self.fit(&iteration.value, Atom::Var(scan.value))
    }

    /// OPA evaluates inner calls, arguments and keys before the negation. So `not f(input.absent)` does not hold, though
    /// `not input.absent == 1` does. Only inner calls can bind variables.
    fn negation(&mut self, mut statement: Statement) -> Planned<()> {
        let (mut operands, is_call) = match &mut statement {
            Statement::Holds(Term { kind: Kind::Call(callee, arguments), .. }) => {
                let compares = matches!(callee, Callee::Builtin(builtin) if builtin.name == "equal");
                (arguments.iter_mut().collect(), !compares)
            }
            Statement::Yields(call, output) => (call.parts_mut().chain([output]).collect(), true),
            Statement::Holds(term) => (vec![term], false),
            Statement::Unify(left, right) => (vec![left, right], false),
            _ => (Vec::new(), false),
        };
        operands.iter_mut().try_for_each(|operand| self.hoist_calls(operand))?;
        operands.iter().try_for_each(|operand| self.require_bound(operand))?;
        for operand in operands {
            match operand.kind {
                Kind::Ref(..) if !is_call => operand
                    .parts_mut()
                    .filter(|part| !matches!(part.kind, Kind::Text(_) | Kind::Input | Kind::Data))
                    .try_for_each(|part| self.hoist(part))?,
                _ => self.hoist(operand)?,
            }
        }
        let block = self.block(|planner| planner.statement(&statement))?;
        self.steps.push(Step::Not(block));
        Ok(())
    }

    fn hoist(&mut self, term: &mut Term) -> Planned<()> {
        let value = self.value(term)?;
        *term = self.term_for(value, &term.span);
        Ok(())
    }

    fn hoist_calls(&mut self, term: &mut Term) -> Planned<()> {
        match term.kind {
            Kind::Call(..) | Kind::Comprehension(..) => self.hoist(term),
            _ => term.parts_mut().try_for_each(|part| self.hoist_calls(part)),
        }
    }

    fn require_bound(&self, term: &Term) -> Planned<()> {
        match self.unbound_local(term) {
            Some(local) => Err(Stuck::Unbound(local, term.span.clone())),
            None => term.parts().try_for_each(|part| self.require_bound(part)),
        }
    }
}
