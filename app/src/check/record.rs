//! Takes down a decision in the form that reports print from, with Secrets' data left out.

use celadmit::__private::{Course, Step, Traced};
use celadmit::pod_security::{self, Breach};
use celadmit::{Action, Decision, PolicySet, Violation};
use serde_json::Value;

use super::outcome::{Broken, Cause, Explained, Finding, Outcome, Subject, Verdict};
use super::report::Format;
use super::secrets::Censor;

const AUDITED_FAILURE: &str = "validation.policy.admission.k8s.io/validation_failure";

/// How much of a decision will be printed.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    pub(crate) format: Format,
    pub(crate) explain: bool,
}

impl Detail {
    /// Adds the violations of a traced decision to the outcome's findings.
    pub(crate) fn record(
        self,
        policies: &PolicySet,
        decision: &Decision<'_>,
        operation: &'static str,
        censor: &Censor,
        outcome: &mut Outcome,
    ) -> Verdict {
        for violation in decision.violations() {
            let finding = |message: &str, fields: &[&str]| Finding {
                line: outcome.line,
                message: censor.message(violation.policy, message),
                cause: Cause::Violation(Broken {
                    policy: violation.policy.into(),
                    binding: violation.binding.map(String::from),
                    expression: violation.expression.map(String::from),
                    action: violation.action,
                    reason: violation.reason,
                    is_error: violation.is_error,
                    fields: fields.iter().copied().map(String::from).collect(),
                }),
            };
            // Each check of Pod Security has a place of its own.
            let parts: Vec<Finding> = (decision.pod_security().breaches.iter())
                .filter(|breach: &&Breach<'_>| {
                    violation.policy == pod_security::NAME && breach.action == violation.action
                })
                .map(|breach: &Breach<'_>| finding(breach.message, breach.fields))
                .collect();
            outcome.findings.extend(if parts.is_empty() { vec![finding(violation.message, &[])] } else { parts });
        }
        let applied = |traced: &&Traced<'_>| !matches!(traced.course, Course::Skipped(_));
        Verdict {
            operation,
            response: if self.format == Format::Json { response(decision, censor) } else { Value::Null },
            has_schema: true,
            matched: decision.trace().iter().filter(applied).map(|traced: &Traced<'_>| traced.policy).collect(),
            object: None,
            explanation: self.explain.then(|| explain(policies, decision.trace(), censor)),
        }
    }
}

pub(crate) fn subject(object: &Value) -> Option<Subject> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let metadata: &Value = &object["metadata"];
    Some(Subject {
        api_version: text(&object["apiVersion"]),
        kind: object["kind"].as_str()?.into(),
        namespace: text(&metadata["namespace"]),
        name: text(metadata.get("name").unwrap_or(&metadata["generateName"])),
        workload: None,
    })
}

fn response(decision: &Decision<'_>, censor: &Censor) -> Value {
    let mut review: Vec<u8> = Vec::new();
    decision.write_review(&mut review);
    let mut response: Value = (serde_json::from_slice(&review).ok())
        .and_then(|mut review: Value| review.get_mut("response").map(Value::take))
        .unwrap_or_default();
    let reword = |text: Option<&mut Value>, violation: &Violation<'_>| {
        if let Some(Value::String(text)) = text
            && let Some(opening) = text.strip_suffix(violation.message)
        {
            *text = format!("{opening}{}", censor.message(violation.policy, violation.message));
        }
    };
    decision
        .denial()
        .into_iter()
        .for_each(|denial: &Violation<'_>| reword(response.pointer_mut("/status/message"), denial));
    for (at, warning) in decision.warnings().enumerate() {
        reword(response.get_mut("warnings").and_then(|warnings: &mut Value| warnings.get_mut(at)), warning);
    }
    // That annotation holds a message in escaped form, so it is hidden whole if the message is hidden at all.
    let hidden: Option<String> = (decision.violations().iter())
        .filter(|violation: &&Violation<'_>| violation.action == Action::Audit)
        .map(|violation: &Violation<'_>| (violation.message, censor.message(violation.policy, violation.message)))
        .find_map(|(message, shown): (&str, String)| (message != shown).then_some(shown));
    for (key, value) in decision.audit_annotations() {
        response["auditAnnotations"][key] = match (key, &hidden) {
            (AUDITED_FAILURE, Some(shown)) => shown.as_str().into(),
            (AUDITED_FAILURE, None) => continue,
            _ => censor.message(key.split('/').next().unwrap_or_default(), value).into(),
        };
    }
    response
}

fn explain(policies: &PolicySet, trace: &[Traced<'_>], censor: &Censor) -> Vec<Explained> {
    let mut all: Vec<Explained> = Vec::new();
    for policy in policies.names() {
        let unrouted: Traced<'_> =
            Traced { policy, binding: None, course: Course::Skipped("no rule matches the request") };
        let own: Vec<&Traced<'_>> = trace.iter().filter(|traced: &&Traced<'_>| traced.policy == policy).collect();
        for traced in if own.is_empty() { vec![&unrouted] } else { own } {
            let (course, reason, steps): (&str, Option<String>, &[Step<'_>]) = match traced.course {
                Course::Skipped(why) => ("skipped", Some(why.into()), &[]),
                Course::Stopped(error) => ("stopped", Some(censor.message(policy, error)), &[]),
                Course::Ran(steps) => ("ran", None, steps),
            };
            let validation = |step: &Step<'_>| match step.failure.map(|text: &str| censor.message(policy, text)) {
                None => (step.expression, "pass", None),
                message => (step.expression, if step.is_error { "error" } else { "fail" }, message),
            };
            let binding: Option<String> = traced.binding.map(String::from);
            all.push(Explained {
                policy,
                binding,
                course,
                reason,
                validations: steps.iter().map(validation).collect(),
            });
        }
    }
    all
}
