//! What makes a finding the same as one of another run, for a baseline and for `impact`.
//!
//! Nothing here depends on a file, a line, an `apiVersion` or a position in a list.

mod fields;
mod wording;

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use celadmit::{Action, PolicySet, pod_security};

use self::fields::Fields;
pub(super) use self::wording::says_no_more;
use self::wording::{Generated, without_hashes, without_positions};
use crate::report::record::{Cause, Finding, Record, Seen, Subject, Violated};

/// An object, however it is written.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Object {
    pub(super) namespace: String,
    /// With its group, as in `Deployment.apps`.
    pub(super) kind: String,
    /// A `*` stands for what the API server or kustomize appends.
    pub(super) name: String,
    /// For what `--pods` made of a workload, its kind. The other fields are then the workload's.
    pub(super) creates: String,
}

/// What is wrong with an object. An empty text is one that does not apply.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fault {
    pub(super) policy: String,
    /// Empty also if it has the policy's name.
    pub(super) binding: String,
    pub(super) message: String,
    /// Only if another validation of the policy has the same message.
    pub(super) expression: String,
    /// Sorted. Items without a name can make one stand twice.
    pub(super) fields: Vec<String>,
}

/// A fault, and how it was reported.
pub(super) struct Occurrence {
    pub(super) fault: Fault,
    /// Its positions in the record's findings: one for each of the binding's actions, the gravest first.
    pub(super) positions: Vec<usize>,
    pub(super) fails: bool,
    /// Whether a policy made the message from the object, so that it may list what is at fault.
    pub(super) is_computed: bool,
    /// Whether it is a violation that names no field.
    pub(super) is_vague: bool,
}

pub(super) struct Identified {
    pub(super) record: Record,
    /// Absent if no verdict was reached.
    pub(super) object: Option<Object>,
    /// Those that fail come first.
    pub(super) occurrences: Vec<Occurrence>,
    /// Whether mutating admission refused the object, so that nothing else judged it.
    pub(super) is_stopped: bool,
    /// A hash of the object, if the mutating policies changed it.
    pub(super) mutated: Option<u64>,
}

/// The records of one batch.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) all: Vec<Identified>,
    /// The last object that is written in a file, and the names that were generated for it and for what it creates.
    workload: (Object, Generated),
}

impl Batch {
    pub(super) fn add(&mut self, mut record: Record, policies: &PolicySet) {
        let (Some(seen), Some(subject), Some(verdict)) = (record.seen.take(), &record.subject, &record.verdict) else {
            let occurrences = Vec::new();
            return self.all.push(Identified { record, object: None, occurrences, is_stopped: false, mutated: None });
        };
        let (workload, generated) = &mut self.workload;
        let object = if subject.workload.is_some() {
            generated.learn(&seen.object);
            Object { creates: subject.kind.clone(), ..workload.clone() }
        } else {
            *generated = Generated::default();
            generated.learn(&seen.object);
            *workload = Object::of(subject, generated);
            workload.clone()
        };
        let occurrences = occurrences(&record.findings, &seen, generated, policies);
        let mutated = verdict.is_mutated.then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(&seen.object));
        self.all.push(Identified { record, object: Some(object), occurrences, is_stopped: seen.is_stopped, mutated });
    }
}

impl Object {
    fn of(subject: &Subject, generated: &Generated) -> Self {
        let name = generated.replaced(&subject.name);
        let (kind, name) = match subject.api_version.split_once('/') {
            Some((group, _)) => (format!("{}.{group}", subject.kind), name),
            None if matches!(&*subject.kind, "ConfigMap" | "Secret") => (subject.kind.clone(), without_hashes(&name)),
            None => (subject.kind.clone(), name),
        };
        Object { namespace: subject.namespace.clone(), kind, name, creates: String::new() }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.creates.is_empty() {
            write!(out, "{} of ", self.creates)?;
        }
        let (kind, slash) = (self.kind.split('.').next(), if self.namespace.is_empty() { "" } else { "/" });
        write!(out, "{} {}{slash}{}", kind.unwrap_or_default(), self.namespace, self.name)
    }
}

impl Fault {
    /// Whether `other` is at no field that this one is not at.
    pub(super) fn has_fields_of(&self, other: &Fault) -> bool {
        let mut own = self.fields.iter();
        other.fields.iter().all(|field| own.any(|it| it == field))
    }

    /// Whether `later` is this fault, or what is left of it when a part has been mended.
    pub(super) fn covers(&self, later: &Occurrence) -> bool {
        let Fault { policy, binding, message, expression, .. } = &later.fault;
        (&self.policy, &self.binding, &self.expression) == (policy, binding, expression)
            && self.has_fields_of(&later.fault)
            && (self.message == *message || later.is_computed && says_no_more(policy, message, &self.message))
    }
}

fn occurrences(findings: &[Finding], seen: &Seen, generated: &Generated, policies: &PolicySet) -> Vec<Occurrence> {
    let fields = Fields::of(seen);
    let steady = |message: &str| without_positions(&without_hashes(&generated.replaced(message.trim_end())));
    let mut all = Vec::<Occurrence>::new();
    for (position, finding) in findings.iter().enumerate() {
        let at = |field: &str, message: &str| Fault {
            policy: finding.rule().into(),
            binding: String::new(),
            message: steady(message),
            expression: String::new(),
            fields: vec![fields.named(field)],
        };
        let (fault, is_computed) = match &finding.cause {
            Cause::Violation(violated) => {
                let Violated { policy, binding, expression, .. } = violated;
                let own = policies.program().named(policy).iter().filter(|own| !own.is_generated());
                let sharing = own.flat_map(|own| own.validations).filter(|own| own.message == finding.message).count();
                let expression = expression.iter().filter(|_| sharing > 1).flat_map(|text| text.split_whitespace());
                let fault = Fault {
                    policy: policy.clone(),
                    binding: binding.clone().filter(|binding| binding != policy).unwrap_or_default(),
                    message: steady(&finding.message),
                    expression: Vec::from_iter(expression).join(" "),
                    fields: fields.at_fault(&violated.fields, policy == pod_security::NAME),
                };
                (fault, sharing == 0 && !violated.is_error)
            }
            Cause::Invalid { field, detail, .. } => (at(field, detail), false),
            Cause::UnknownField { field, .. } => (at(field, "unknown field"), false),
            Cause::DuplicateField { field, .. } => (at(field, "duplicate field"), false),
            _ => continue,
        };
        // A binding with several actions reports one failure once for each.
        let is_other_action = |earlier: &usize| action(&findings[*earlier]) != action(finding);
        match all.last_mut().filter(|last| last.fault == fault && last.positions.iter().all(is_other_action)) {
            Some(last) => {
                last.positions.push(position);
                last.positions.sort_by_key(|position| findings[*position].level() as u8);
                last.fails |= finding.fails();
            }
            None => {
                let is_vague = matches!(&finding.cause, Cause::Violation(violated) if violated.fields.is_empty());
                all.push(Occurrence {
                    fault,
                    positions: vec![position],
                    fails: finding.fails(),
                    is_computed,
                    is_vague,
                });
            }
        }
    }
    all.sort_by_key(|occurrence| !occurrence.fails);
    all
}

fn action(finding: &Finding) -> Option<Action> {
    if let Cause::Violation(violated) = &finding.cause { Some(violated.action) } else { None }
}
