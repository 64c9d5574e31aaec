//! One line of JSON for each object.

use celadmit_manifest::escape::push_json;
use serde_json::{Value, json};

use super::assumptions::Assumption;
use super::evidence::{Excerpt, Part};
use super::explain::{Explained, Validated};
use super::mutation::{Changed, Shown};
use super::record::{Cause, Record};
use crate::offline::validation::Unevaluated;

pub(super) fn record(record: &Record, out: &mut String) {
    let mut opener = '{';
    let mut member = |key, value: &Value| {
        out.push(std::mem::replace(&mut opener, ','));
        out.extend(["\"", key, "\":"]);
        push_json(&serde_json::to_string(value).unwrap_or_default(), out);
    };
    member("file", &record.file.as_str().into());
    member("line", &record.line.into());
    record.rendered_from.iter().for_each(|root| member("renderedFrom", &root.as_str().into()));
    record.input.iter().for_each(|(file, line)| member("input", &json!({"file": file, "line": line})));
    if let Some(subject) = &record.subject {
        member("apiVersion", &subject.api_version.as_str().into());
        member("kind", &subject.kind.as_str().into());
        member("namespace", &subject.namespace.as_str().into());
        member("name", &subject.name.as_str().into());
        subject.workload.iter().for_each(|workload| member("workload", &workload.as_str().into()));
    }
    let [mut violations, mut unknown, mut duplicate, mut errors]: [Vec<Value>; 4] = Default::default();
    let [mut causes, mut warnings, mut ignored]: [Vec<Value>; 3] = Default::default();
    for finding in &record.findings {
        let marked = |mut entry: Value| {
            if record.file_of(finding) != record.file {
                entry["file"] = record.file_of(finding).into();
            }
            if finding.is_known() {
                entry["known"] = true.into();
            }
            entry
        };
        let with_writer = |mut entry: Value| {
            record.writer(finding).into_iter().for_each(|policy| entry["setBy"] = policy.into());
            marked(entry)
        };
        match finding.plain_cause() {
            Cause::Violation(violated) => violations.push(with_writer(json!({
                "policy": violated.policy,
                "binding": violated.binding,
                "action": violated.action.as_str(),
                "reason": violated.reason,
                "message": finding.message,
                "expression": violated.expression,
                "isError": violated.is_error,
                "fields": violated.fields,
                "line": finding.line,
            }))),
            Cause::Ignored(violated) => ignored.push(json!({
                "policy": violated.policy,
                "binding": violated.binding,
                "message": finding.message,
                "expression": violated.expression,
            })),
            Cause::UnknownField { field, .. } => unknown.push(marked(json!({"field": field, "line": finding.line}))),
            Cause::DuplicateField { field, .. } => {
                duplicate.push(marked(json!({"field": field, "line": finding.line})))
            }
            Cause::Invalid { field, reason, detail } => {
                let cause = json!({"field": field, "reason": reason, "message": detail, "line": finding.line});
                causes.push(with_writer(cause));
            }
            Cause::Tolerated => warnings.push(marked(json!({"message": finding.message, "line": finding.line}))),
            Cause::Assumption | Cause::NotEvaluated | Cause::Known(_) => {}
            Cause::Error => errors.push(marked(json!({"message": finding.message, "line": finding.line}))),
        }
    }
    member("passed", &(record.verdict.is_some() && !record.fails()).into());
    member("violations", &violations.into());
    let explains = record.verdict.as_ref().is_some_and(|verdict| verdict.explanation.is_some());
    let mut assumptions = Vec::new();
    for assumption in &record.assumptions {
        let Assumption { topic, name, line, .. } = assumption;
        let mut entry = json!({"topic": topic.as_str(), "name": name.trim_matches('"'), "line": line});
        if explains {
            entry["message"] = assumption.sentence().into();
        }
        if assumptions.last() != Some(&entry) {
            assumptions.push(entry);
        }
    }
    for (key, list) in [
        ("causes", causes),
        ("validationWarnings", warnings),
        ("ignoredMutations", ignored),
        ("unknownFields", unknown),
        ("duplicateFields", duplicate),
        ("assumptions", assumptions),
        (
            "exceptions",
            record.exceptions.iter().map(|(policy, rule)| json!({"policy": policy, "rule": rule})).collect(),
        ),
        ("errors", errors),
    ] {
        if !list.is_empty() {
            member(key, &list.into());
        }
    }
    if let Some(Unevaluated { crd, rules, message }) = &record.unevaluated {
        member("notEvaluated", &json!({"crd": crd, "rules": rules, "message": message}));
    }
    // What only conftest's rules judged was no request.
    if let Some(verdict) = record.verdict.as_ref().filter(|verdict| !verdict.operation.is_empty()) {
        member("operation", &verdict.operation.into());
        member("response", &verdict.response);
        if verdict.is_mutated {
            member("mutated", &true.into());
        }
        verdict.changes.iter().for_each(|all| member("mutations", &all.iter().map(changed).collect()));
        if let Some(explanation) = &verdict.explanation {
            member("explanation", &explanation.policies.iter().map(explained).collect());
        }
        verdict.object.iter().for_each(|object| member("object", object));
    }
    out.push_str("}\n");
}

fn changed(Changed { policy, binding, pass, mutation, changes }: &Changed) -> Value {
    let change = |Shown { op, field, pointer, before, after }: &Shown| {
        let mut entry = json!({"op": op, "field": field, "pointer": pointer});
        for (key, value) in [(if *op == "move" { "from" } else { "before" }, before), ("after", after)] {
            value.iter().for_each(|value| entry[key] = value.clone());
        }
        entry
    };
    let changes = Value::from_iter(changes.iter().map(change));
    json!({"policy": policy, "binding": binding, "pass": pass, "mutation": mutation, "changes": changes})
}

fn explained(explained: &Explained) -> Value {
    let mut entry = json!({
        "policy": explained.policy,
        "binding": explained.binding,
        "course": explained.outcome,
        "reason": explained.reason,
    });
    explained.pass.into_iter().for_each(|pass| entry["pass"] = pass.into());
    let key = if explained.pass.is_some() { "mutations" } else { "validations" };
    entry[key] = explained.validations.iter().map(validated).collect();
    entry
}

fn validated(Validated { expression, result, message, evidence }: &Validated) -> Value {
    let mut entry = json!({"expression": expression, "result": result, "message": message});
    if let Some(evidence) = evidence {
        entry["fields"] = evidence.fields.as_slice().into();
        entry["excerpts"] = evidence.excerpts.iter().map(excerpt).collect();
    }
    entry
}

fn excerpt(excerpt: &Excerpt) -> Value {
    let part = |part: &Part| {
        json!({
            "text": excerpt.source(part),
            "start": part.range.start,
            "end": part.range.end,
            "value": part.value,
            "isError": part.is_error,
            "decides": part.decides,
            "field": part.field,
        })
    };
    json!({
        "variable": excerpt.variable,
        "text": excerpt.text,
        "file": excerpt.file,
        "line": excerpt.line,
        "parts": Value::from_iter(excerpt.parts.iter().map(part)),
    })
}
