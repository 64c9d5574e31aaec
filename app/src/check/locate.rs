//! Finds where a field of the judged object is written in its manifest.

use std::collections::HashSet;

use celadmit_manifest::document::Document;
use serde_json::Value;

use crate::offline::group;
use crate::offline::validation::NO_FIELD;
use crate::report::record::{Cause, Record};

/// A field's path in the document, and the mutating policy that wrote its value.
pub(super) type Source = (String, Option<&'static str>);

/// Moves each finding that names fields to the line of the first. `admitted` is what became of the document.
pub(super) fn findings(record: &mut Record, document: &Document, admitted: &Value, source: impl Fn(&str) -> Source) {
    for (position, finding) in record.findings.iter_mut().enumerate() {
        let (field, writer) = match &finding.cause {
            Cause::Violation(violated) if let Some(field) = violated.fields.first() => source(field),
            Cause::Invalid { field, detail, .. } => source(&of_cause(document, admitted, field, detail)),
            Cause::Tolerated => {
                source(&of_cause(document, admitted, finding.message.split(": ").next().unwrap_or_default(), ""))
            }
            _ => continue,
        };
        finding.line = line(document, &field);
        record.writers.extend(writer.map(|policy| (position, policy)));
    }
}

/// The field of the object that a cause means. The API server's paths are not always the object's.
fn of_cause(document: &Document, admitted: &Value, field: &str, detail: &str) -> String {
    /// What a path of a built-in kind holds, and what stands there in the object.
    const SPELLINGS: [(&str, &str); 5] = [
        ("template.labels", "template.metadata.labels"),
        ("template.annotations", "template.metadata.annotations"),
        ("spec.LoadBalancerSourceRanges", "spec.loadBalancerSourceRanges"),
        ("spec.resources[storage]", "spec.resources.requests.storage"),
        ("annotations.kubernetes.io/ingress.class", "metadata.annotations[kubernetes.io/ingress.class]"),
    ];
    if field == NO_FIELD {
        // The summary of an `allOf`, `anyOf`, `oneOf` or `not` quotes its field.
        let quoted = detail.strip_prefix(r#"Invalid value: "": ""#).and_then(|rest| rest.split_once("\" must "));
        return quoted.unwrap_or_default().0.into();
    }
    if document.kind() == "Service" && field == "spec.clusterIPs[0]" && document.value["spec"]["clusterIPs"].is_null() {
        return "spec.clusterIP".into();
    }
    if document.kind() == "StatefulSet"
        && let Some(written) = of_stateful_volume(&admitted["spec"], field)
    {
        return written;
    }
    let group = group(document);
    let spelling = SPELLINGS.iter().find(|(odd, _)| field.contains(odd));
    match spelling.filter(|_| !group.contains('.') || group == "networking.k8s.io") {
        Some((odd, plain)) => field.replacen(odd, plain, 1),
        None => field.trim_start_matches('.').into(),
    }
}

/// The API server counts a StatefulSet's claim templates as the first volumes, in place of any of the same name.
fn of_stateful_volume(spec: &Value, field: &str) -> Option<String> {
    let (index, rest) = field.strip_prefix("spec.template.spec.volumes[")?.split_once(']')?;
    let index: usize = index.parse().ok()?;
    let claims = spec["volumeClaimTemplates"].as_array()?;
    let claims: HashSet<_> = claims.iter().map(|claim| claim["metadata"]["name"].as_str()).collect();
    let Some(own) = index.checked_sub(claims.len()) else { return Some(format!("spec.volumeClaimTemplates[{index}]")) };
    let volumes = spec["template"]["spec"]["volumes"].as_array()?.iter().enumerate();
    let (written, _) = volumes.filter(|(_, volume)| !claims.contains(&volume["name"].as_str())).nth(own)?;
    Some(format!("spec.template.spec.volumes[{written}]{rest}"))
}

/// The line of a field, or of its nearest ancestor that is written.
pub(super) fn line(document: &Document, field: &str) -> Option<usize> {
    Some(if field.is_empty() { document.line } else { document.file.line(document.origin.key_range(field).start) })
}

/// The API server moves a Secret's `stringData` into its `data`.
pub(super) fn in_object(document: &Document, field: &str) -> String {
    if document.kind() == "Secret"
        && let (Some(rest), Some(texts)) = (field.strip_prefix("data"), document.value["stringData"].as_object())
        && (texts.contains_key(rest.trim_start_matches(['.', '[']).trim_end_matches(']'))
            || document.value["data"].is_null())
    {
        return format!("stringData{rest}");
    }
    field.into()
}

/// The field of an owner from which its controller takes a field of the object that it makes.
pub(super) fn in_owner(owner: &Value, made: &Value, field: &str) -> String {
    match made["kind"].as_str() {
        Some("Pod") => in_workload(owner, &made["spec"]["volumes"], field),
        _ if ["metadata.name", "metadata.namespace"].contains(&field) => field.into(),
        Some("Job") => format!("spec.jobTemplate.{field}"),
        _ if field.starts_with("metadata.labels") => format!("spec.template.{field}"),
        _ => field.into(),
    }
}

/// A field of the Pod that a workload would create is written in the template, other than the volumes that a
/// StatefulSet puts first.
fn in_workload(workload: &Value, volumes: &Value, field: &str) -> String {
    if workload["kind"] == "StatefulSet"
        && let Some((index, rest)) = field.strip_prefix("spec.volumes[").and_then(|rest| rest.split_once(']'))
        && let Some(volume) = index.parse().ok().and_then(|index: usize| volumes.get(index))
    {
        let position = |list: &str, name: &str| {
            workload.pointer(list)?.as_array()?.iter().position(|own| own.pointer(name) == volume.get("name"))
        };
        if let Some(index) = position("/spec/volumeClaimTemplates", "/metadata/name") {
            return format!("spec.volumeClaimTemplates[{index}]");
        }
        if let Some(index) = position("/spec/template/spec/volumes", "/name") {
            return format!("spec.template.spec.volumes[{index}]{rest}");
        }
        return "spec.template.spec.volumes".into();
    }
    format!("spec.template.{field}")
}
