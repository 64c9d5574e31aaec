//! What decoding finds wrong, and where.

use std::fmt;

use crate::scheme::types::GoType;
use crate::values::Value;

/// One step of a path. They sort as Go meets them in JSON that it has written from maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step<'a> {
    /// A key of a struct, and the name of the struct.
    Field(&'a str, &'static str),
    Key(&'a str),
    Index(usize),
}

/// The way to a value. The walk keeps it on its stack, so nothing is allocated for a value that is right.
#[derive(Clone, Copy)]
pub(super) enum Trail<'t, 'a> {
    Root,
    Below(&'t Trail<'t, 'a>, Step<'a>),
}

impl<'a> Trail<'_, 'a> {
    #[cold]
    pub fn path(&self) -> Path<'a> {
        let (mut steps, mut rest) = (Vec::new(), self);
        while let Trail::Below(parent, step) = rest {
            steps.push(*step);
            rest = parent;
        }
        steps.reverse();
        Path(steps)
    }
}

/// Where a value is. It prints as `spec.containers[0].image`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path<'a>(pub(super) Vec<Step<'a>>);

impl fmt::Display for Path<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, step)| match step {
            Step::Field(key, _) | Step::Key(key) => write!(out, "{}{key}", if at == 0 { "" } else { "." }),
            Step::Index(index) => write!(out, "[{index}]"),
        })
    }
}

/// A value that its type cannot hold.
pub struct Mistyped<'a> {
    /// Where it is.
    pub path: Path<'a>,
    /// The type.
    pub expected: &'a GoType,
    /// The value.
    pub given: Value<'a>,
}
