//! Takes down a decision in the form that reports print from, with Secrets' data left out.

use celadmit::host::{Outcome, Trace};
use celadmit::pod_security;
use celadmit::{Action, Decision, PolicySet, Violation};
use serde_json::Value;

use super::explain::{Explain, binder};
use super::record::{Cause, Finding, Record, Subject, Verdict, Violated};
use super::secrets::Censor;
use super::{Format, evidence};

pub(crate) const EXCEPTED: &str = "policies from which an exception took some object (--explain names it)";
const AUDITED_FAILURE: &str = "validation.policy.admission.k8s.io/validation_failure";

/// How much of a decision will be printed.
#[derive(Clone)]
pub(crate) struct Detail {
    pub(crate) format: Format,
    pub(crate) explain: Explain,
}

impl Detail {
    /// Adds the violations of a traced decision to the record's findings.
    pub(crate) fn verdict(
        &self,
        policies: &PolicySet,
        decision: &Decision<'_>,
        operation: &'static str,
        censor: &Censor,
        record: &mut Record,
    ) -> Verdict {
        for (position, violation) in decision.violations().iter().enumerate() {
            let finding = |message, fields| Finding {
                line: record.line,
                message: censor.message(policies, violation.policy, message),
                cause: Cause::Violation(Violated {
                    policy: violation.policy.into(),
                    binding: violation.binding.map(String::from),
                    binder: binder(policies, violation.policy),
                    expression: violation.expression.map(String::from),
                    action: violation.action,
                    fails: violation.action == Action::Deny,
                    reason: violation.reason.as_str(),
                    is_error: violation.is_error,
                    fields,
                }),
            };
            // Each check of Pod Security has a place of its own.
            let parts: Vec<_> = (decision.pod_security().findings.iter())
                .filter(|breach| violation.policy == pod_security::NAME && breach.action == violation.action)
                .map(|breach| finding(breach.message, breach.fields.iter().copied().map(String::from).collect()))
                .collect();
            let fields = evidence::fields(decision.evidence(position), &censor.for_policy(policies, violation.policy));
            record.findings.extend(if parts.is_empty() { vec![finding(violation.message, fields)] } else { parts });
        }
        let excepted = decision.trace().iter().filter(|traced| traced.is_excepted());
        record.notes.extend(excepted.map(|traced| (EXCEPTED, traced.policy.into())));
        let applied = |traced: &&Trace<'_>| traced.is_excepted() || !matches!(traced.outcome, Outcome::Skipped(_));
        Verdict {
            operation,
            response: if self.format == Format::Json { response(policies, decision, censor) } else { Value::Null },
            has_schema: true,

            matched: decision.trace().iter().filter(applied).map(|traced| traced.policy).collect(),
            explanation: self.explain.of(policies, decision, censor),
            ..Verdict::default()
        }
    }
}

pub(crate) fn subject(object: &Value) -> Option<Subject> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let metadata = &object["metadata"];
    Some(Subject {
        api_version: text(&object["apiVersion"]),
        kind: object["kind"].as_str()?.into(),
        namespace: text(&metadata["namespace"]),
        name: text(metadata.get("name").unwrap_or(&metadata["generateName"])),
        workload: None,
    })
}

fn response(policies: &PolicySet, decision: &Decision<'_>, censor: &Censor) -> Value {
    let mut review = Vec::new();
    decision.write_review(&mut review);
    let mut response = (serde_json::from_slice(&review).ok())
        .and_then(|mut review: Value| review.get_mut("response").map(Value::take))
        .unwrap_or_default();
    let denials = decision.violations().iter().filter(|violation| violation.action == Action::Deny);
    reword(response.pointer_mut("/status/message"), denials, policies, censor);
    for (at, warning) in decision.warnings().enumerate() {
        reword(response.pointer_mut(&format!("/warnings/{at}")), [warning].into_iter(), policies, censor);
    }
    // That annotation holds a message in escaped form, so it is hidden whole if the message is hidden at all.
    let hidden = (decision.violations().iter())
        .filter(|violation| violation.action == Action::Audit)
        .map(|violation| (violation.message, censor.message(policies, violation.policy, violation.message)))
        .find_map(|(message, shown)| (message != shown).then_some(shown));
    for (key, value) in decision.audit_annotations() {
        response["auditAnnotations"][key] = match (key, &hidden) {
            (AUDITED_FAILURE, Some(shown)) => shown.as_str().into(),
            (AUDITED_FAILURE, None) => continue,
            _ => censor.message(policies, key.split('/').next().unwrap_or_default(), value).into(),
        };
    }
    response
}

/// Censors a text that gives the first of the violations, or all of them in turn.
fn reword<'v>(
    text: Option<&mut Value>,
    violations: impl Iterator<Item = &'v Violation<'v>>,
    policies: &PolicySet,
    censor: &Censor,
) {
    let Some(Value::String(text)) = text else { return };
    let (mut shown, mut rest): (String, &str) = (String::new(), text);
    for violation in violations {
        let sentence = violation.to_string();
        let Some((before, after)) = rest.split_once(&sentence).filter(|_| !rest.is_empty()) else { break };
        shown.extend([before, sentence.strip_suffix(violation.message).unwrap_or_default()]);
        shown.push_str(&censor.message(policies, violation.policy, violation.message));
        rest = after;
    }
    *text = shown + &censor.mask(rest);
}
