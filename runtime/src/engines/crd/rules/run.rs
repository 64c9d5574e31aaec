//! Runs the rules of one value within the object's budget, and words what they find.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::ControlFlow::{self, Break, Continue};

use super::convert::{convert, optional_old_self};
use super::origins::Origins;
use super::{Pair, Subject, field_path};
use crate::engines::bad_value::BadValue;
use crate::engines::field_path::Path;
use crate::languages::context::{Context, ValueCode};
use crate::program::crd::{CompiledRule, Rule, Schema, Type};
use crate::values::go_quote::Quoted;
use crate::values::validation::{Cause, CauseReason, Report};
use crate::values::{self, Fault, Value};

/// The most that the rules and messages of one object may cost.
const BUDGET: u64 = 10_000_000;
/// The most bytes of what a `messageExpression` gives.
const MESSAGE_LIMIT: usize = 5 * 1024;

const OUT_OF_BUDGET: &str = "failed due to running out of cost budget, no further validation rules will be run";
const OVER_LIMIT: &str = "no further validation rules will be run due to call cost exceeds limit for";
const CANCELLED: &str = "operation cancelled: actual cost limit exceeded";

static NO_OLD_SELF: Value<'static> = Value::Error(Fault(&values::Cause::Text("no such attribute(s): oldSelf")));

/// The state of the walk over one object.
pub(super) struct Runner<'r, 'a> {
    pub cx: &'r Context<'a>,
    report: &'r mut Report,
    origins: &'a Origins<'a>,
    /// Whether every value is known to have its schema's type, which is not so where faults are ratcheted.
    has_valid_types: bool,
    /// The pointers of the rules that were reported as not evaluated.
    skipped: BTreeSet<&'a str>,
}

/// A value whose rules are running.
struct Node<'n, 'a> {
    schema: &'a Schema<'a>,
    path: &'n Path<'n>,
    stored: &'a Value<'a>,
    new: &'a Value<'a>,
    /// It is there only if a rule of this node uses it.
    old: Option<&'a Value<'a>>,
    pair: Option<&'n Pair<'a>>,
}

impl Node<'_, '_> {
    /// A cause shows the schema's type where others show the value.
    fn cause(&self, path: &Path<'_>, reason: CauseReason, detail: impl Display) -> Cause {
        Cause::worded(path, reason, Quoted(self.schema.kind.as_str()), detail)
    }

    /// The cause of a rule that is false. From 1.35 it shows a scalar's value, and nothing for an object or a list.
    fn failure(&self, path: &Path<'_>, reason: CauseReason, detail: impl Display) -> Cause {
        match (self.schema.kind, reason) {
            _ if self.schema.minor < 35 => self.cause(path, reason, detail),
            (Type::Object | Type::Array, CauseReason::Invalid) => Cause::worded(path, reason, detail, ""),
            (Type::Object | Type::Array, CauseReason::Duplicate) => {
                Cause { field: path.to_string(), reason, message: "Duplicate value".into() }
            }
            _ => Cause::worded(path, reason, BadValue(self.stored), detail),
        }
    }
}

impl<'r, 'a> Runner<'r, 'a> {
    pub fn new(cx: &'r Context<'a>, report: &'r mut Report, has_valid_types: bool) -> Self {
        let origins = &*cx.arena().alloc(Origins::default());
        cx.typed.set(Some(origins));
        Runner { cx, report, origins, has_valid_types, skipped: BTreeSet::new() }
    }

    /// Runs the rules of a schema on a value, in their order.
    pub fn run_node(
        &mut self,
        schema: &'a Schema<'a>,
        path: &Path<'_>,
        new: &mut Subject<'a>,
        old: Option<&mut Subject<'a>>,
        pair: Option<&Pair<'a>>,
    ) -> ControlFlow<()> {
        let old = old.filter(|_| schema.rules.iter().any(|rule| rule.uses_old_self));
        let old = old.map(|old| (old.stored, self.typed(schema, old)));
        let node = Node {
            schema,
            path,
            stored: new.stored,
            new: self.typed(schema, new),
            old: old.map(|(_, typed)| typed),
            pair,
        };
        if self.cx.meter.spent() >= BUDGET {
            self.refuse(&node, format_args!("validation {OUT_OF_BUDGET}"));
            return Break(());
        }
        self.origins.expect(schema, [Some((new.stored, node.new)), old]);
        let mut optional = None;
        for rule in &schema.rules {
            if rule.uses_old_self && node.old.is_none() && !rule.optional_old_self {
                continue;
            }
            let old_self = match rule.optional_old_self {
                true => *optional.get_or_insert_with(|| optional_old_self(self.cx, schema, old)),
                false => node.old.unwrap_or(&NO_OLD_SELF),
            };
            self.cx.set_self(node.new, old_self);
            match rule.code {
                Some(code) => self.run(&node, rule, code)?,
                None => self.skip(rule),
            }
        }
        Continue(())
    }

    #[inline]
    fn typed(&self, schema: &'a Schema<'a>, subject: &mut Subject<'a>) -> &'a Value<'a> {
        let stored = subject.stored;
        let converted = || convert(self.cx, schema, stored, self.has_valid_types).map_or(stored, |it| self.cx.keep(it));
        subject.typed.get_or_insert_with(converted)
    }

    #[inline]
    fn run(&mut self, node: &Node<'_, 'a>, rule: &Rule<'a>, code: &CompiledRule) -> ControlFlow<()> {
        let cx = self.cx;
        match cx.metered(|cx| code.test.run(cx)) {
            _ if cx.halt.get().is_some() => Break(()),
            _ if cx.meter.spent() > BUDGET => {
                self.refuse(node, format_args!("validation {OUT_OF_BUDGET}"));
                Break(())
            }
            Ok(Ok(true)) => Continue(()),
            Ok(Ok(false)) => self.fail(node, rule, code),
            Ok(Err(fault)) | Err(fault) => self.fail_to_evaluate(node, rule, fault),
        }
    }

    /// Adds a cause that is never ratcheted, and that ignores the rule's `reason` and `fieldPath`.
    #[cold]
    fn refuse(&mut self, node: &Node<'_, 'a>, detail: impl Display) {
        self.report.causes.push(node.cause(node.path, CauseReason::Invalid, detail));
    }

    #[cold]
    fn fail_to_evaluate(&mut self, node: &Node<'_, 'a>, rule: &Rule<'a>, fault: Fault<'a>) -> ControlFlow<()> {
        const MISMATCH: &str = "call arguments did not match a supported operator, function or macro signature for";
        let (error, name) = (fault.to_string(), if rule.message.is_empty() { rule.rule } else { rule.message }.trim());
        if error.starts_with(CANCELLED) {
            self.refuse(node, format_args!("'{error}': {OVER_LIMIT} rule: {name}"));
            return Break(());
        }
        if error.starts_with("no such overload") {
            self.refuse(node, format_args!("'{error}': {MISMATCH} rule: {name}"));
        } else {
            self.refuse(node, format_args!("{error} evaluating rule: {name}"));
        }
        Continue(())
    }

    #[cold]
    fn fail(&mut self, node: &Node<'_, 'a>, rule: &Rule<'a>, code: &CompiledRule) -> ControlFlow<()> {
        let below = field_path::normalise(node.schema, rule.field_path);
        let path = below.as_deref().map_or(*node.path, |below| node.path.field(below));
        let message = code.message.map_or(Ok(None), |message| self.message(node, rule, &message));
        let cause = match &message {
            Err(why) => node.cause(&path, CauseReason::Invalid, why),
            Ok(_) if rule.reason == CauseReason::Duplicate => node.failure(&path, rule.reason, ""),
            Ok(Some(text)) => node.failure(&path, rule.reason, text),
            Ok(None) if !rule.message.is_empty() => node.failure(&path, rule.reason, rule.message.trim()),
            Ok(None) => node.failure(&path, rule.reason, format_args!("failed rule: {}", rule.rule.trim())),
        };
        if !rule.uses_old_self && node.pair.is_some_and(|pair| pair.is_unchanged(self.cx)) {
            self.report.warnings.push(cause.to_string());
        } else {
            self.report.causes.push(cause);
        }
        if message.is_ok() && self.cx.halt.get().is_none() { Continue(()) } else { Break(()) }
    }

    /// What a `messageExpression` gives, if that is fit to show. The error says why no further rule may run.
    fn message(&self, node: &Node<'_, 'a>, rule: &Rule<'a>, code: &ValueCode) -> Result<Option<&'a str>, String> {
        // Even under `optionalOldSelf`, the API server gives it no optional.
        self.cx.set_self(node.new, node.old.unwrap_or(&NO_OLD_SELF));
        let outcome = self.cx.metered(|cx| code.run(cx));
        if self.cx.meter.spent() > BUDGET {
            return Err(format!("messageExpression evaluation {OUT_OF_BUDGET}"));
        }
        if outcome.is_err_and(|fault| fault.to_string().starts_with(CANCELLED)) {
            return Err(format!("{OVER_LIMIT} messageExpression: {}", Quoted(rule.message_expression)));
        }
        let text = outcome.ok().and_then(Value::as_str).map(str::trim);
        Ok(text.filter(|text| (1..=MESSAGE_LIMIT).contains(&text.len()) && !text.contains('\n')))
    }

    #[cold]
    fn skip(&mut self, rule: &Rule<'a>) {
        if self.skipped.insert(rule.pointer) && !rule.rule.trim().is_empty() {
            let what = format!("the rule `{}`", rule.rule.split_whitespace().collect::<Vec<_>>().join(" "));
            self.report.skip(what, "it was not compiled: its CRD was read at run time, or the rule has an error");
        }
    }
}
