//! What the rules of types make of one node.

use celadmit_manifest::schema::Object;

use super::shape::{Form, Shape};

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
    pub(super) fn merge(self, other: Fault) -> Fault {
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
