//! Weighs what each kind made of each node of an expression, and reports the nodes that suit none.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use celadmit_manifest::schema::Object;

use super::shape::{Form, Shape, short_name};
use super::suggest;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::load::Source;
use crate::parse::ast::{Expr, NodeId};

/// Why a node cannot work.
#[derive(Clone, Debug)]
pub(super) enum Fault {
    /// None of `objects` has the field.
    UnknownField {
        field: String,
        objects: Vec<Object>,
    },
    Mismatch {
        message: String,
        help: Option<&'static str>,
    },
}

impl Fault {
    pub(super) fn mismatch(message: String, help: Option<&'static str>) -> Fault {
        Fault::Mismatch { message, help }
    }

    /// One fault for both. An unknown field says more than a mismatch, and otherwise the first stands.
    fn merge(self, other: Fault) -> Fault {
        match (self, other) {
            (Fault::UnknownField { field, mut objects }, Fault::UnknownField { objects: more, .. }) => {
                for object in more {
                    if !objects.contains(&object) {
                        objects.push(object);
                    }
                }
                Fault::UnknownField { field, objects }
            }
            (Fault::Mismatch { .. }, fault @ Fault::UnknownField { .. }) | (fault, _) => fault,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) enum Verdict {
    /// No value arrived, because of a guard or of a fault further in.
    #[default]
    Unreached,
    Faulty(Fault),
    Sound,
}

impl Verdict {
    /// A node that works for one kind, or one form of a value, is taken to be meant for that one.
    fn or(self, other: Verdict) -> Verdict {
        match (self, other) {
            (Verdict::Sound, _) | (_, Verdict::Sound) => Verdict::Sound,
            (Verdict::Faulty(first), Verdict::Faulty(second)) => Verdict::Faulty(first.merge(second)),
            (Verdict::Unreached, verdict) | (verdict, Verdict::Unreached) => verdict,
        }
    }
}

/// What a rule makes of a node: its value, and whether it works.
pub(super) struct Outcome {
    pub shape: Shape,
    pub verdict: Verdict,
}

impl Outcome {
    pub(super) fn unreached() -> Outcome {
        Outcome { shape: Shape::never(), verdict: Verdict::Unreached }
    }

    /// A read that can only yield nothing, as one from `{}`, vouches for nothing.
    pub(super) fn sound(shape: Shape) -> Outcome {
        Outcome { verdict: if shape == Shape::never() { Verdict::Unreached } else { Verdict::Sound }, shape }
    }

    pub(super) fn faulty(fault: Fault) -> Outcome {
        Outcome { shape: Shape::never(), verdict: Verdict::Faulty(fault) }
    }

    pub(super) fn or(self, other: Outcome) -> Outcome {
        Outcome { shape: self.shape.or(other.shape), verdict: self.verdict.or(other.verdict) }
    }

    /// The same verdict, with another value.
    pub(super) fn giving(self, shape: Shape) -> Outcome {
        Outcome { shape, ..self }
    }

    /// The same, with the value in an optional unless it is in one already.
    pub(super) fn optional(self) -> Outcome {
        Outcome { shape: Form::Optional(self.shape.unwrapped()).into(), ..self }
    }
}

/// What is asked of a node. A condition, for one, must work and must also be a bool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Value,
    Condition,
    Range,
}

#[derive(Default)]
struct Finding<'a> {
    underline: Range<usize>,
    verdict: Verdict,
    /// Those for which it is faulty. `None` is any kind without a schema.
    kinds: BTreeSet<Option<&'a str>>,
}

/// The verdicts on one expression, over all kinds.
#[derive(Default)]
pub(super) struct Findings<'a> {
    nodes: BTreeMap<(NodeId, Role), Finding<'a>>,
}

impl<'a> Findings<'a> {
    pub(super) fn record(
        &mut self,
        node: &Expr,
        role: Role,
        underline: &Range<usize>,
        kind: Option<&'a str>,
        verdict: Verdict,
    ) {
        let finding: &mut Finding<'a> = self.nodes.entry((node.id, role)).or_default();
        if matches!(verdict, Verdict::Faulty(_)) {
            finding.underline = underline.clone();
            finding.kinds.insert(kind);
        }
        finding.verdict = std::mem::take(&mut finding.verdict).or(verdict);
    }

    pub(super) fn report(self, source: &Source, diagnostics: &mut Diagnostics) {
        for Finding { underline, verdict, kinds } in self.nodes.into_values() {
            let Verdict::Faulty(fault) = verdict else { continue };
            let (code, message, help): (Code, String, Option<String>) = match fault {
                Fault::UnknownField { field, objects } => {
                    (Code::UnknownField, unknown_field(&field, &objects), suggest::instead_of(&field, &objects))
                }
                Fault::Mismatch { message, help } => (Code::TypeMismatch, message, help.map(str::to_owned)),
            };
            // What fails even for a kind without a schema does not depend on the kind.
            let kinds: Vec<&str> = kinds.into_iter().collect::<Option<Vec<&str>>>().unwrap_or_default();
            let diagnostic: Diagnostic = source.site.diagnostic_at(code, underline, message).with_kinds(kinds);
            diagnostics.push(match help {
                Some(help) => diagnostic.with_help(help),
                None => diagnostic,
            });
        }
    }
}

fn unknown_field(field: &str, objects: &[Object]) -> String {
    let names: BTreeSet<&str> =
        objects.iter().map(|object: &Object| short_name(object).unwrap_or("the CRD's schema")).collect();
    match Vec::from_iter(names).as_slice() {
        [only] => format!("no field `{field}` in {only}"),
        [most @ .., last] if most.len() < 4 => format!("no field `{field}` in {} or {last}", most.join(", ")),
        _ => format!("no field `{field}` in any of the matched kinds"),
    }
}
