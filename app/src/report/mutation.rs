//! Takes down what the mutating policies did in the form that reports print from, with Secrets' data left out.

use celadmit::Action;
use celadmit::host::Policy;
use serde_json::{Value, json};

use super::explain::{Explained, Validated};
use super::record::{Cause, Finding, Violated};
use super::secrets::Censor;
use crate::offline::diff::{Change, Edit};
use crate::offline::mutation::{Denial, Effect, Failure, Mutations, Outcome, Revision, Turn};

/// Stands for a policy where the API server itself refuses a mutated object.
pub(crate) const REFUSED: &str = "celadmit/refused";

/// What one mutation changed.
pub(crate) struct Changed {
    /// `None` for the stock admission plugins.
    pub(crate) policy: Option<&'static str>,
    pub(crate) binding: Option<String>,
    pub(crate) pass: u8,
    pub(crate) mutation: Option<usize>,
    pub(crate) changes: Vec<Shown>,
}

/// A change as it may be printed.
pub(crate) struct Shown {
    /// `add`, `remove`, `replace` or `move`.
    pub(crate) op: &'static str,
    pub(crate) field: String,
    pub(crate) pointer: String,
    /// For a move, the item's earlier path.
    pub(crate) before: Option<Value>,
    pub(crate) after: Option<Value>,
}

impl Shown {
    /// `is_opaque` hides the values whole.
    pub(crate) fn of(Change { path, edit }: &Change, censor: &Censor, is_opaque: bool) -> Self {
        let field = path.to_string();
        let shown = |value| Some(censor.value_at(&field, value, is_opaque));
        let (op, before, after) = match edit {
            Edit::Add(value) => ("add", None, shown(value)),
            Edit::Remove(value) => ("remove", shown(value), None),
            Edit::Replace { before, after } => ("replace", shown(before), shown(after)),
            Edit::Move { from } => ("move", Some(censor.mask_part(&from.to_string()).into()), None),
        };
        Shown { op, field: censor.mask_part(&field), pointer: censor.mask_part(&path.pointer()), before, after }
    }

    pub(crate) fn line(&self) -> String {
        let field = &self.field;
        match (&self.before, &self.after) {
            (Some(Value::String(from)), _) if self.op == "move" => format!("> {field}: moved from {from}"),
            (Some(before), Some(after)) => format!("~ {field}: {before} -> {after}"),
            (Some(before), None) => format!("- {field}: {before}"),
            (None, after) => format!("+ {field}: {}", after.as_ref().unwrap_or(&Value::Null)),
        }
    }
}

/// Each mutation that changed the object, in order.
pub(crate) fn changes(mutations: &Mutations, censor: &Censor) -> Vec<Changed> {
    // Once a policy may have written something computed from a Secret, any later one may copy or replace it.
    let mut is_opaque = false;
    let changed = |Revision { author, diff }: &Revision| {
        let author = author.as_ref();
        is_opaque |= author.is_some_and(|author| censor.is_read_by(author.policy));
        Changed {
            policy: author.map(|author| author.policy.name),
            binding: author.and_then(|author| author.binding.clone()),
            pass: author.map_or(2, |author| author.pass),
            mutation: author.map(|author| author.mutation),
            changes: diff.changes.iter().map(|change| Shown::of(change, censor, is_opaque)).collect(),
        }
    };
    mutations.revisions.iter().map(changed).collect()
}

/// The denial, the other errors that would deny, and those that `failurePolicy: Ignore` passed over.
pub(crate) fn findings(mutations: &Mutations, censor: &Censor, line: Option<usize>) -> Vec<Finding> {
    let violated = |policy: Option<&Policy>, binding: &Option<String>, expression: Option<&str>, reason| Violated {
        policy: policy.map_or(REFUSED, |policy| policy.name).into(),
        binding: binding.clone(),
        binder: "binding",
        expression: expression.map(String::from),
        action: Action::Deny,
        fails: true,
        reason,
        is_error: policy.is_some(),
        fields: Vec::new(),
    };
    let denial = mutations.denial.iter().map(|denial| Finding {
        line,
        message: cause(denial, censor),
        cause: Cause::Violation(violated(denial.policy, &denial.binding, None, denial.reason)),
    });
    let failure = |Failure { turn: Turn { policy, binding, .. }, expression, message }| {
        let (message, violated) =
            (censor.of_policy(policy, message), violated(Some(policy), binding, expression, "Invalid"));
        match policy.fails_closed {
            true => Finding { line, message, cause: Cause::Violation(violated) },
            false => Finding { line, message: ignored(&message), cause: Cause::Ignored(violated) },
        }
    };
    denial.chain(mutations.failures().into_iter().map(failure)).collect()
}

fn ignored(error: &str) -> String {
    format!("a mutation was left out under failurePolicy: Ignore: {error}")
}

/// Why the request was denied, as it may be printed.
fn cause(denial: &Denial, censor: &Censor) -> String {
    denial.policy.map_or_else(|| censor.mask(&denial.cause), |policy| censor.of_policy(policy, &denial.cause))
}

/// The API server's answer, as an AdmissionResponse.
pub(crate) fn response(denial: &Denial, censor: &Censor) -> Value {
    let (before, after) = denial.message.rsplit_once(&denial.cause).unwrap_or_default();
    let message = [before, &cause(denial, censor), after].concat();
    let status = json!({"status": "Failure", "message": message, "reason": denial.reason, "code": denial.code});
    json!({"uid": "", "allowed": false, "status": status})
}

/// What became of a mutating policy, for `--explain`.
pub(super) fn explained(policy: &'static Policy, mutations: &Mutations, censor: &Censor) -> Vec<Explained> {
    let validated = |policy: &Policy, (expression, effect): &(&'static str, Effect)| {
        let (result, message) = match effect {
            Effect::Changed => ("changed", None),
            Effect::Unchanged => ("unchanged", None),
            Effect::Failed(error) => ("error", Some(censor.of_policy(policy, error))),
        };
        Validated { expression, result, message, evidence: None }
    };
    let explained = |policy: &'static Policy, binding: Option<&str>, pass, outcome: &Outcome| {
        let (outcome, reason, validations) = match outcome {
            Outcome::Skipped(why) => ("skipped", Some(why.clone()), Vec::new()),
            Outcome::Stopped(error) => ("stopped", Some(censor.of_policy(policy, error)), Vec::new()),
            Outcome::Ran(steps) => ("ran", None, steps.iter().map(|step| validated(policy, step)).collect()),
        };
        let binding = binding.map(String::from);
        Explained { policy: policy.name, binding, binder: "binding", pass: Some(pass), outcome, reason, validations }
    };
    // That the second pass leaves a policy out is the rule, and no news.
    let is_news = |turn: &&Turn| turn.pass == 1 || !matches!(turn.outcome, Outcome::Skipped(_));
    let turns = mutations.turns.iter().filter(|turn| turn.policy.name == policy.name).filter(is_news);
    let mut own =
        Vec::from_iter(turns.map(|turn| explained(turn.policy, turn.binding.as_deref(), turn.pass, &turn.outcome)));
    if own.is_empty() {
        own.push(explained(policy, None, 1, &Outcome::Skipped("no rule matches the request".into())));
    }
    own
}
