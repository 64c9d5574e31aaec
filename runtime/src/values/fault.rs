//! Evaluation errors. They are cheap to make, since `||` and `&&` absorb most; text is made only for a reported one.

use std::fmt;

use super::{GoValue, Value};

/// Why an expression has no value.
#[derive(Clone, Copy, Debug)]
pub struct Fault<'a>(pub &'a Cause<'a>);

/// The parts of an error's text.
#[derive(Clone, Copy, Debug)]
pub enum Cause<'a> {
    /// The whole text.
    Text(&'a str),
    /// A key that a map does not have.
    NoSuchKey(Value<'a>),
    /// Arguments that fit no signature of the named function.
    NoOverload(&'static str, &'a [&'static str]),
    /// Why Gatekeeper cannot compile an expression of a template, which it tells only when the template runs.
    Uncompiled(&'a str),
    /// The error of the named variable.
    Variable(&'static str, Fault<'a>),
}

impl Fault<'_> {
    /// The bare spelling of an overload error.
    pub const NO_SUCH_OVERLOAD: Fault<'static> = Fault(&Cause::Text("no such overload"));
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut cause = self.0;
        loop {
            match cause {
                Cause::Text(text) | Cause::Uncompiled(text) => return out.write_str(text),
                Cause::NoSuchKey(key) => return write!(out, "no such key: {}", GoValue(key)),
                Cause::NoOverload(name, types) => return write!(out, "no such overload: {name}({})", types.join(", ")),
                Cause::Variable(name, inner) => {
                    let stage = if matches!(inner.0, Cause::Uncompiled(_)) { "compile" } else { "evaluate" };
                    write!(out, "composited variable \"{name}\" fails to {stage}: ")?;
                    cause = inner.0;
                }
            }
        }
    }
}
