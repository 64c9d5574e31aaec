//! Collects violations and audit annotations while a request is evaluated.

use std::fmt::Write;

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};

use super::violation::Introduction;
use super::{Outcome, Trace, Violation, Wording};
use crate::program::Policy;
use crate::program::binding::Binding;
use crate::state::Object;
use crate::values::{Action, Admission, Evidence, GoJson, Reason, Scratch, has_control};

const FAILURE_KEY: &str = "validation.policy.admission.k8s.io/validation_failure";
const MAX_ANNOTATION_BYTES: usize = 10 * 1024;

/// A validation that did not pass, before the binding's actions apply.
#[derive(Clone, Copy)]
pub(crate) struct Failure<'a> {
    pub index: usize,
    /// Whether a validation failed. The audit log gives any other failure the index 0.
    pub is_validation: bool,
    pub expression: Option<&'static str>,
    pub message: &'a str,
    /// Whether the message is known to need no escaping.
    pub plain: bool,
    pub reason: Reason,
    pub is_error: bool,
    pub evidence: Option<&'a Evidence<'a>>,
}

impl Failure<'_> {
    /// The index of its validation, and that one's fields.
    #[inline]
    pub fn validation(&self, policy: &Policy) -> (Option<usize>, &'static str) {
        match policy.validations.get(self.index).filter(|_| self.is_validation) {
            Some(validation) => (Some(self.index), validation.fields),
            None => (None, ""),
        }
    }
}

/// All that the engines found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recorded<'a> {
    pub api_version: &'a str,
    pub uid: &'a str,
    pub cost: u64,
    pub trace: &'a [Trace<'a>],
    pub admission: Option<&'a Admission<'a>>,
    pub violations: &'a [Violation<'a>],
    /// By the position of its violation.
    pub evidence: &'a [(usize, &'a Evidence<'a>)],
    pub annotations: &'a [(&'a str, &'a str)],
}

/// A key, the position at which a value for it came, and that value.
type Annotation<'a> = (&'a str, usize, &'a str);

pub(crate) struct Recorder<'a> {
    scratch: &'a Scratch,
    arena: &'a Bump,
    violations: Vec<'a, Violation<'a>>,
    evidence: Vec<'a, (usize, &'a Evidence<'a>)>,
    annotations: Vec<'a, Annotation<'a>>,
    audited: bool,
    pub tracing: bool,
    trace: Vec<'a, Trace<'a>>,
}

impl<'a> Recorder<'a> {
    #[inline(always)]
    pub fn new(scratch: &'a Scratch, tracing: bool) -> Self {
        let arena = &scratch.arena;
        Recorder {
            scratch,
            arena,
            violations: Vec::with_capacity_in(32, arena),
            evidence: Vec::new_in(arena),
            annotations: Vec::new_in(arena),
            audited: false,
            tracing,
            trace: Vec::new_in(arena),
        }
    }

    #[inline]
    pub fn note(&mut self, policy: &'static Policy, binding: Option<&'a Object>, outcome: Outcome<'a>) {
        if self.tracing {
            self.note_named(policy.name, binding.map(Object::name), outcome);
        }
    }

    #[inline]
    pub fn note_named(&mut self, policy: &'static str, binding: Option<&'a str>, outcome: Outcome<'a>) {
        self.note_trace(Trace::new(policy, binding, outcome));
    }

    #[inline]
    pub fn note_trace(&mut self, trace: Trace<'a>) {
        if self.tracing {
            self.trace.push(trace);
        }
    }

    #[inline(always)]
    fn push(&mut self, violation: Violation<'a>) {
        self.scratch.push(&mut self.violations, violation);
    }

    /// Gives the evidence for the violation that was added last.
    #[inline]
    pub fn explain_last(&mut self, evidence: Option<&'a Evidence<'a>>) {
        if let (Some(evidence), Some(position)) = (evidence, self.violations.len().checked_sub(1)) {
            self.scratch.push(&mut self.evidence, (position, evidence));
        }
    }

    /// Gives the validation and the fields, a line for each, of the violation that was added last.
    pub fn locate_last(&mut self, (validation, fields): (Option<usize>, &'a str)) {
        if let Some(last) = self.violations.last_mut() {
            (last.validation, last.fields) = (validation, fields);
        }
    }

    /// Gives the expression of the violation that was added last.
    #[cfg(feature = "kyverno")]
    pub fn blame_last(&mut self, expression: Option<&'a str>) {
        if let Some(last) = self.violations.last_mut() {
            last.expression = expression;
        }
    }

    /// An error that denies whatever the binding's actions are.
    #[cold]
    pub fn deny(
        &mut self,
        policy: &'static Policy,
        binding: Option<&'a str>,
        expression: Option<&'a str>,
        message: &'a str,
    ) {
        let denial =
            Violation::new(Wording::Policy, policy.name, binding, (Action::Deny, Reason::Invalid), message, true);
        self.push(Violation { expression, ..denial });
    }

    /// A violation of something other than a ValidatingAdmissionPolicy.
    pub fn add(
        &mut self,
        wording: Wording,
        policy: &'static str,
        binding: Option<&'a str>,
        outcome: (Action, Reason),
        message: &'a str,
        is_error: bool,
    ) {
        self.push(Violation::new(wording, policy, binding, outcome, message, is_error));
    }

    /// `introduction` is that of a warning.
    #[inline]
    pub fn fail(
        &mut self,
        policy: &'static Policy,
        binding: &Binding<'a>,
        failure: &Failure<'a>,
        introduction: Option<&'a str>,
    ) {
        let Failure { expression, message, plain, reason, is_error, .. } = *failure;
        let (validation, fields) = failure.validation(policy);
        for &action in binding.actions {
            let warns =
                action == Action::Warn && (plain || !has_control(message)) && !self.has_warned(binding, message);
            let (policy, name) = (policy.name, Some(binding.name));
            self.push(Violation {
                policy,
                binding: name,
                validation,
                fields,
                expression,
                message,
                action,
                reason,
                is_error,
                warns,
                plain,
                wording: Wording::Policy,
                introduction: Introduction(introduction.filter(|_| action != Action::Deny)),
            });
            self.explain_last(failure.evidence);
            if action == Action::Audit && !self.audited {
                self.audit(binding, failure);
            }
        }
    }

    /// A warning names its binding, so only that binding's own can equal it.
    fn has_warned(&self, binding: &Binding<'_>, message: &str) -> bool {
        (self.violations.iter().rev())
            .take_while(|earlier| earlier.binding.is_some_and(|name| std::ptr::eq(name, binding.name)))
            .any(|earlier| earlier.warns && earlier.message == message)
    }

    /// The key can be set once, so the audit log has only the first failure.
    #[inline(never)]
    fn audit(&mut self, binding: &Binding<'_>, failure: &Failure<'_>) {
        let mut json = String::new_in(self.arena);
        // Writing to a string cannot fail.
        let _ = write!(
            json,
            r#"[{{"message":"{}","policy":"{}","binding":"{}","expressionIndex":{},"validationActions":["#,
            GoJson(failure.message),
            binding.policy,
            binding.name,
            failure.index
        );
        for (position, action) in binding.actions.iter().enumerate() {
            json.extend([if position == 0 { "\"" } else { ",\"" }, action.as_str(), "\""]);
        }
        json.push_str("]}]");
        self.annotations.push((FAILURE_KEY, 0, json.into_bump_str()));
        self.audited = true;
    }

    pub fn annotate(&mut self, key: &'static str, value: &'a str) {
        let kept = value.floor_char_boundary(MAX_ANNOTATION_BYTES);
        let mut cut = &value[..kept];
        if kept < value.len().min(MAX_ANNOTATION_BYTES) {
            // The API server cuts inside a character, and its JSON then has a U+FFFD for each byte that is left.
            let mut text = String::from_str_in(cut, self.arena);
            text.extend((kept..MAX_ANNOTATION_BYTES).map(|_| char::REPLACEMENT_CHARACTER));
            cut = text.into_bump_str();
        }
        self.annotate_whole(key, cut);
    }

    pub fn annotate_whole(&mut self, key: &'static str, value: &'a str) {
        self.annotations.push((key, self.annotations.len(), value));
    }

    /// A key's distinct values are joined in the order in which they came.
    fn joined_annotations(&mut self) -> &'a [(&'a str, &'a str)] {
        self.annotations.sort_unstable_by_key(|&(key, position, value)| (key, value, position));
        self.annotations.dedup_by_key(|&mut (key, _, value)| (key, value));
        self.annotations.sort_unstable();
        let mut annotations = Vec::new_in(self.arena);
        for of_key in self.annotations.chunk_by(|a, b| a.0 == b.0) {
            if let [(key, _, value)] = *of_key {
                annotations.push((key, value));
                continue;
            }
            let mut joined = String::new_in(self.arena);
            for (_, _, value) in of_key {
                joined.extend([if joined.is_empty() { "" } else { ", " }, value]);
            }
            annotations.push((of_key[0].0, joined.into_bump_str()));
        }
        annotations.into_bump_slice()
    }

    #[inline(always)]
    pub fn finish(&mut self, admission: &'a Admission<'a>, cost: u64) -> Recorded<'a> {
        fn take<'a, T>(list: &mut Vec<'a, T>) -> &'a [T] {
            std::mem::replace(list, Vec::new_in(list.bump())).into_bump_slice()
        }
        Recorded {
            api_version: admission.api_version,
            uid: admission.uid,
            cost,
            admission: Some(admission),
            trace: take(&mut self.trace),
            violations: take(&mut self.violations),
            evidence: take(&mut self.evidence),
            annotations: if self.annotations.is_empty() { &[] } else { self.joined_annotations() },
        }
    }
}

impl Recorded<'_> {
    /// The violations and annotations alone, in another arena.
    pub fn copy_into<'b>(&self, arena: &'b Bump) -> Recorded<'b> {
        let text = |text: &str| -> &'b str { arena.alloc_str(text) };
        Recorded {
            api_version: text(self.api_version),
            uid: text(self.uid),
            cost: self.cost,
            trace: &[],
            evidence: &[],
            admission: None,
            violations: arena.alloc_slice_fill_iter(self.violations.iter().map(|violation| violation.copy_into(arena))),
            annotations: arena
                .alloc_slice_fill_iter(self.annotations.iter().map(|(key, value)| (text(key), text(value)))),
        }
    }
}
