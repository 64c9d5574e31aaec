//! The variables of one rule body and of the bodies inside it.
//!
//! A declared variable is known from its declaration on. An undeclared one belongs to the outermost body that uses its name
//! anywhere outside of inner bodies, which can only be told once that body has ended.

use std::collections::BTreeMap;

#[derive(Clone)]
pub(in crate::rego) struct Local {
    pub name: String,
    /// How many bodies lie around its own.
    pub depth: usize,
    /// The variable that it turned out to be, or its own position.
    pub same_as: usize,
}

#[derive(Default)]
struct Scope {
    declared: BTreeMap<String, usize>,
    undeclared: BTreeMap<String, usize>,
    /// The undeclared variables of inner bodies.
    inner: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Scopes {
    open: Vec<Scope>,
    locals: Vec<Local>,
}

impl Scopes {
    pub fn open(&mut self) {
        self.open.push(Scope::default());
    }

    pub fn close(&mut self) {
        let Some(Scope { undeclared, mut inner, .. }) = self.open.pop() else { return };
        inner.retain(|local| {
            let outer = undeclared.get(&self.locals[*local].name);
            self.locals[*local].same_as = *outer.unwrap_or(local);
            outer.is_none()
        });
        if let Some(parent) = self.open.last_mut() {
            parent.inner.extend(inner.into_iter().chain(undeclared.into_values()));
        }
    }

    pub fn fresh(&mut self, name: &str) -> usize {
        self.locals.push(Local {
            name: name.into(),
            depth: self.open.len().saturating_sub(1),
            same_as: self.locals.len(),
        });
        self.locals.len() - 1
    }

    /// The error says what came before in this body.
    pub fn declare(&mut self, name: &str) -> Result<usize, &'static str> {
        let local = self.fresh(name);
        match self.open.last_mut().filter(|_| name != "_") {
            Some(scope) if scope.undeclared.contains_key(name) => Err("referenced"),
            Some(scope) => scope.declared.insert(name.into(), local).map_or(Ok(local), |_| Err("assigned")),
            None => Ok(local),
        }
    }

    pub fn declared(&self, name: &str) -> Option<usize> {
        self.open.iter().rev().find_map(|scope| scope.declared.get(name).copied())
    }

    pub fn undeclared(&mut self, name: &str) -> usize {
        let known = self.open.last().and_then(|scope| scope.undeclared.get(name).copied());
        let local = known.unwrap_or_else(|| self.fresh(name));
        if let Some(scope) = self.open.last_mut().filter(|_| name != "_") {
            scope.undeclared.insert(name.into(), local);
        }
        local
    }

    /// Each variable, with `same_as` followed to its end.
    pub fn finish(mut self) -> Vec<Local> {
        for local in 0..self.locals.len() {
            while self.locals[self.locals[local].same_as].same_as != self.locals[local].same_as {
                self.locals[local].same_as = self.locals[self.locals[local].same_as].same_as;
            }
        }
        self.locals
    }
}
