//! Works out which resources a policy reads with `resource.Get` and `resource.List`. A host must know them ahead of any
//! request, to watch them and to ask for the right to.

mod calls;

use std::collections::BTreeSet;

use celadmit::__private::regular_plural;
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Schemas, Version};

use self::calls::Calls;
use crate::check::checked::Expressions;
use crate::diagnostic::Diagnostics;
use crate::load::{LookedUp, Policy, kyverno_kinds};
use crate::parse::{self, ast::Expr};

/// Brings each lookup into the form of a row of the function table. An expression with a mistake becomes `None`.
pub(crate) fn resolve(
    policy: &Policy,
    parsed: &mut Expressions<Option<Expr>>,
    schemas: &Schemas,
    diagnostics: &mut Diagnostics,
) -> BTreeSet<LookedUp> {
    let Some(kyverno) = &policy.kyverno else { return BTreeSet::new() };
    let mut calls = Calls::new(&kyverno.namespace, schemas);
    for (variable, expr) in policy.variables.iter().zip(&parsed.variables) {
        calls.define(&variable.name, expr.as_ref());
    }
    for (expr, source) in parsed.iter_mut().zip(Expressions::sources(policy).iter_mut()) {
        if let Some(Err((mistake, code))) = expr.as_mut().map(|expr| calls.visit(expr)) {
            diagnostics.push(mistake.at(source, code));
            *expr = None;
        }
        calls.warnings.drain(..).for_each(|(warning, code)| diagnostics.push(warning.at(source, code)));
    }
    calls.found
}

/// Tells each policy what it looks up. Its mistakes are reported when it is checked.
pub(crate) fn note(policies: &mut [Policy], schemas: &Schemas, diagnostics: &Diagnostics) {
    for policy in policies.iter_mut().filter(|policy| policy.kyverno.is_some()) {
        if Expressions::sources(policy).iter_mut().any(|source| calls::may_be_in(&source.text)) {
            let unheard = &mut diagnostics.fork();
            let found = resolve(policy, &mut parse::parse(policy, unheard), schemas, unheard);
            policy.kyverno.iter_mut().for_each(|kyverno| kyverno.lookups.clone_from(&found));
        }
    }
}

/// What the policies among the inputs look up. It is read ahead of them, since it decides the role of other objects.
pub(crate) struct Sought(BTreeSet<LookedUp>);

impl Sought {
    pub(crate) fn by(documents: Vec<&Document>, kubernetes: Version, diagnostics: &Diagnostics) -> Self {
        let own = Vec::from_iter(documents.iter().copied().filter(|document| kyverno_kinds::is_known(document)));
        if !own.iter().any(|document| calls::may_be_in(&document.value["spec"].to_string())) {
            return Sought(BTreeSet::new());
        }
        let mut schemas = Schemas::new(kubernetes);
        for crd in documents.iter().filter(|document| document.kind() == "CustomResourceDefinition") {
            // `load` reports one that cannot be read.
            let _ = schemas.add_crd(&crd.as_definition().0.value);
        }
        let mut policies = super::read(own.into_iter().cloned().collect(), &mut diagnostics.fork());
        note(&mut policies, &schemas, diagnostics);
        Sought(policies.into_iter().filter_map(|policy| policy.kyverno).flat_map(|own| own.lookups).collect())
    }

    pub(crate) fn include(&self, document: &Document) -> bool {
        self.0.iter().any(|LookedUp { api_version, resource, kind }| {
            group_of(api_version) == group_of(document.api_version())
                && kind
                    .as_ref()
                    .map_or_else(|| regular_plural(document.kind()) == *resource, |own| own == document.kind())
        })
    }
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').unwrap_or_default().0
}
