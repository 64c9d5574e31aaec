//! The schema check of the conditions of Kyverno's exceptions. They guard nothing in their policy, so they are checked
//! apart from it.

use celadmit_manifest::schema::Schemas;

use super::checked::{Checked, Expressions};
use super::{schema, unknown_value};
use crate::diagnostic::Diagnostics;
use crate::load::policy::blank;
use crate::load::{Policy, Validation};

/// Each exception is checked once, as the conditions of a policy for every kind that it can meet.
pub(super) fn check(policy: &Policy, code: &Expressions<Checked>, schemas: &Schemas, diagnostics: &mut Diagnostics) {
    let mut checked = code.exceptions.iter();
    for exception in policy.kyverno.iter().flat_map(|kyverno| &kyverno.exceptions) {
        let match_conditions = Vec::from_iter(checked.by_ref().take(exception.conditions.len()).cloned());
        let (Some(constraints), Some(first)) = (&exception.checked_for, exception.conditions.first()) else { continue };
        // The walk starts at a validation, so there is one of which nothing is known.
        let validation =
            Validation { expression: first.clone(), message: None, message_expression: None, reason: None };
        let stand_in = Policy {
            match_constraints: constraints.clone(),
            match_conditions: exception.conditions.clone(),
            validations: vec![validation],
            failure_policy: policy.failure_policy,
            kyverno: policy.kyverno.clone().map(|own| crate::load::Kyverno { exceptions: Vec::new(), ..own }),
            mutating: policy.is_mutating().then(Default::default),
            ..blank(policy.document.clone())
        };
        let expressions = Expressions {
            match_conditions,
            exceptions: Vec::new(),
            variables: Vec::new(),
            validations: vec![unknown_value()],
            messages: vec![None],
            audit_annotations: Vec::new(),
            mutations: Vec::new(),
        };
        schema::check(&stand_in, &expressions, schemas, diagnostics);
    }
}
