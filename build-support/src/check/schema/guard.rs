//! Words the fix for a read that needs a guard.

use std::ops::Range;

use super::reads::{Key, Read};

/// The test that makes one read safe.
#[derive(Clone, Debug)]
pub(super) struct Guard {
    /// The whole read, from its root.
    pub span: Range<usize>,
    /// As written: `object.spec.replicas`.
    pub read: String,
    /// `has(object.spec.replicas)`.
    pub test: String,
    /// `object.spec.?replicas`.
    optional: String,
    /// Where its operand ends.
    operand_end: usize,
}

impl Guard {
    pub(super) fn new(read: &Read<'_>, text: &str) -> Guard {
        let operand = written(text, &read.operand.span);
        let (whole, test, optional) = match read.key {
            Key::Field(field) => {
                (format!("{operand}.{field}"), format!("has({operand}.{field})"), format!("{operand}.?{field}"))
            }
            Key::Index(key) => {
                let key = written(text, &key.span);
                (format!("{operand}[{key}]"), format!("{key} in {operand}"), format!("{operand}[?{key}]"))
            }
        };
        Guard { span: read.node.span.clone(), read: whole, test, optional, operand_end: read.operand.span.end }
    }

    /// Whether `self` reads on from where `inner` ends.
    pub(super) fn continues(&self, inner: &Guard) -> bool {
        self.span.start == inner.span.start && self.operand_end >= inner.span.end
    }
}

/// A part of an expression, on one line.
pub(super) fn written(text: &str, span: &Range<usize>) -> String {
    Vec::from_iter(text.get(span.clone()).unwrap_or_default().split_whitespace()).join(" ").replace(" .", ".")
}

/// The help for the reads of one chain, innermost first. `fails_on_null` tells those that need a second test.
pub(super) fn help(chain: &[&Guard], fails_on_null: impl Fn(&Guard) -> bool) -> Option<String> {
    let (first, last) = chain.first().zip(chain.last())?;
    let tests: Vec<_> = chain.iter().map(|guard| guard.test.as_str()).collect();
    if fails_on_null(last) {
        return Some(format!("test `{} && {} != null` first", tests.join(" && "), last.read));
    }
    let rest = last.read.strip_prefix(&first.read).unwrap_or_default();
    Some(format!("test `{}` first, or give a default: `{}{rest}.orValue(…)`", tests.join(" && "), first.optional))
}
