//! Weighs what each kind made of a mutation. As in the schema check, a part is reported if it suits no kind that reaches it,
//! or if a kind that it does not suit is sure to.

use std::collections::{BTreeMap, HashMap, HashSet};

use celadmit_manifest::schema::Object;

use super::built::Position;
use crate::check::schema::{instead_of, unknown_field};
use crate::diagnostic::{Code, Diagnostic};

/// Tells positions apart: the address of the expression's text, and the bytes in it.
type Identity = (usize, usize, usize);

#[derive(Clone, PartialEq)]
pub(super) enum Fault {
    /// `hint` goes before any guess at the name.
    UnknownField {
        field: String,
        objects: Vec<Object>,
        hint: Option<String>,
    },
    Other {
        code: Code,
        message: String,
        help: Option<String>,
    },
}

impl Fault {
    pub(super) fn new(code: Code, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault::Other { code, message: message.into(), help: Some(help.into()) }
    }

    fn code(&self) -> Code {
        match self {
            Fault::UnknownField { .. } => Code::UnknownField,
            Fault::Other { code, .. } => *code,
        }
    }
}

struct Finding<'a> {
    at: Position<'a>,
    fault: Fault,
    kind: Option<&'a str>,
    is_sure: bool,
}

/// The findings on one mutation.
#[derive(Default)]
pub(super) struct Findings<'a> {
    /// The kind at hand, which is `None` if it has no schema, and whether the policy is sure to match it.
    kind: Option<&'a str>,
    is_certain: bool,
    visited: HashSet<Identity>,
    faulty: HashMap<Identity, Code>,
    /// What suits one of the earlier kinds.
    sound: HashSet<Identity>,
    found: Vec<Finding<'a>>,
}

impl<'a> Findings<'a> {
    /// Goes on to another kind.
    pub(super) fn start(&mut self, kind: Option<&'a str>, is_certain: bool) {
        self.sound.extend(self.visited.drain().filter(|part| !self.faulty.contains_key(part)));
        self.faulty.clear();
        (self.kind, self.is_certain) = (kind, is_certain);
    }

    /// Takes it that the rest may never run for this kind.
    pub(super) fn doubt(&mut self) {
        self.is_certain = false;
    }

    /// Notes that a part was held against the kind's schema.
    pub(super) fn visit(&mut self, at: &Position<'_>) {
        self.visited.insert(identity(at));
    }

    /// Whether this is a field that the kind lacks.
    pub(super) fn is_unknown(&self, at: &Position<'_>) -> bool {
        self.faulty.get(&identity(at)) == Some(&Code::UnknownField)
    }

    pub(super) fn add(&mut self, at: &Position<'a>, is_sure: bool, fault: Fault) {
        self.faulty.insert(identity(at), fault.code());
        self.found.push(Finding { at: at.clone(), fault, kind: self.kind, is_sure: is_sure && self.is_certain });
    }

    /// Adds what is wrong whatever the kind.
    pub(super) fn add_for_all(&mut self, at: &Position<'a>, fault: Fault) {
        self.found.push(Finding { at: at.clone(), fault, kind: None, is_sure: true });
    }

    pub(super) fn finish(mut self) -> Vec<Diagnostic> {
        self.start(None, false);
        let mut groups: BTreeMap<_, Vec<&Finding<'_>>> = BTreeMap::new();
        for finding in self.found.iter().filter(|it| it.is_sure || !self.sound.contains(&identity(&it.at))) {
            groups.entry((identity(&finding.at), finding.fault.code())).or_default().push(finding);
        }
        groups.iter().filter_map(|((part, _), group)| diagnostic(group, self.sound.contains(part))).collect()
    }
}

/// One diagnostic for the findings of one code at one position.
fn diagnostic(group: &[&Finding<'_>], suits_another_kind: bool) -> Option<Diagnostic> {
    let first = group.first()?;
    let mut alike = group.to_vec();
    let (message, help) = match &first.fault {
        Fault::UnknownField { field, hint, .. } => {
            alike.retain(|other| matches!(&other.fault, Fault::UnknownField { field: own, .. } if own == field));
            let objects = Vec::from_iter(alike.iter().flat_map(|other| match &other.fault {
                Fault::UnknownField { objects, .. } => objects.clone(),
                Fault::Other { .. } => Vec::new(),
            }));
            let help = match suits_another_kind {
                true => Some("another matched kind has it: test `object.kind` first, or match fewer kinds".to_owned()),
                false => hint.clone().or_else(|| instead_of(field, &objects)),
            };
            (unknown_field(field, &objects), help)
        }
        Fault::Other { message, help, .. } => {
            alike.retain(|other| other.fault == first.fault);
            (message.clone(), help.clone())
        }
    };
    let kinds = alike.iter().map(|finding| finding.kind).collect::<Option<Vec<_>>>().unwrap_or_default();
    Some(first.at.diagnostic(first.fault.code(), message).maybe_help(help).with_kinds(kinds))
}

impl Position<'_> {
    pub(super) fn diagnostic(&self, code: Code, message: String) -> Diagnostic {
        self.source.site.diagnostic_at(code, self.span.clone(), message)
    }
}

fn identity(at: &Position<'_>) -> Identity {
    (std::ptr::from_ref(at.source).addr(), at.span.start, at.span.end)
}
