//! One line of JSON for each object.

use celadmit_manifest::escape::push_json;
use serde_json::{Map, Value, json};

use crate::check::assumptions::Assumption;
use crate::check::outcome::{Cause, Explained, Outcome};

pub(super) fn outcome(outcome: &Outcome, out: &mut String) {
    let mut opener = '{';
    let mut member = |key, value: &Value| {
        out.push(std::mem::replace(&mut opener, ','));
        out.extend(["\"", key, "\":"]);
        push_json(&serde_json::to_string(value).unwrap_or_default(), out);
    };
    member("file", &outcome.file.as_str().into());
    member("line", &outcome.line.into());
    if let Some(subject) = &outcome.subject {
        member("apiVersion", &subject.api_version.as_str().into());
        member("kind", &subject.kind.as_str().into());
        member("namespace", &subject.namespace.as_str().into());
        member("name", &subject.name.as_str().into());
        subject.workload.iter().for_each(|workload: &String| member("workload", &workload.as_str().into()));
    }
    let [mut violations, mut unknown, mut duplicate, mut errors]: [Vec<Value>; 4] = Default::default();
    for finding in &outcome.findings {
        match &finding.cause {
            Cause::Violation(broken) => violations.push(json!({
                "policy": broken.policy,
                "binding": broken.binding,
                "action": broken.action.as_str(),
                "reason": broken.reason.as_str(),
                "message": finding.message,
                "expression": broken.expression,
                "isError": broken.is_error,
                "fields": broken.fields,
                "line": finding.line,
            })),
            Cause::UnknownField { field, .. } => unknown.push(json!({"field": field, "line": finding.line})),
            Cause::DuplicateField { field, .. } => duplicate.push(json!({"field": field, "line": finding.line})),
            Cause::Assumption => {}
            Cause::Error => errors.push(json!({"message": finding.message, "line": finding.line})),
        }
    }
    member("passed", &(outcome.verdict.is_some() && !outcome.fails()).into());
    member("violations", &violations.into());
    let explains = outcome.verdict.as_ref().is_some_and(|verdict| verdict.explanation.is_some());
    let mut assumptions = Vec::new();
    for assumption in &outcome.assumptions {
        let Assumption { topic, name, line, .. } = assumption;
        let mut entry = json!({"topic": topic.as_str(), "name": name.trim_matches('"'), "line": line});
        if explains {
            entry["message"] = assumption.sentence().into();
        }
        if assumptions.last() != Some(&entry) {
            assumptions.push(entry);
        }
    }
    for (key, list) in
        [("unknownFields", unknown), ("duplicateFields", duplicate), ("assumptions", assumptions), ("errors", errors)]
    {
        if !list.is_empty() {
            member(key, &list.into());
        }
    }
    if let Some(verdict) = &outcome.verdict {
        member("operation", &verdict.operation.into());
        member("response", &verdict.response);
        if let Some(explanation) = &verdict.explanation {
            member("explanation", &explanation.iter().map(explained).collect());
        }
        verdict.object.iter().for_each(|object| member("object", object));
    }
    out.push_str("}\n");
}

fn explained(explained: &Explained) -> Value {
    let validation = |(expression, result, message): &(&str, &str, Option<String>)| json!({"expression": expression, "result": result, "message": message});
    Value::Object(Map::from_iter([
        ("policy".into(), explained.policy.into()),
        ("binding".into(), explained.binding.as_deref().into()),
        ("course".into(), explained.course.into()),
        ("reason".into(), explained.reason.as_deref().into()),
        ("validations".into(), explained.validations.iter().map(validation).collect()),
    ]))
}
