//! A Job, and the spec of a CronJob's job template.

use serde_json::Value;

use super::generated::{Comparison, JOB_LABELS, is_exported, is_only_new_exported};
use super::{Field, labels, pod_spec, workload};

const LIMITS: &[&str] = &[
    "parallelism",
    "completions",
    "activeDeadlineSeconds",
    "backoffLimit",
    "ttlSecondsAfterFinished",
    "backoffLimitPerIndex",
    "maxFailedIndexes",
];

pub(super) fn check(job: &Field<'_>, old: Option<&Value>) {
    let spec = job.get("spec");
    self::spec(&spec);
    let is_manual = spec.value["manualSelector"] == true;
    if is_manual && !spec.get("selector").is_set() {
        spec.get("selector").required("give one, or remove manualSelector");
    }
    // An update leaves out the selector and labels that were generated.
    if is_manual || old.is_none() {
        workload::selects_template(&spec);
    }
    match old {
        Some(old) if is_only_new_exported(job.value, old) => {}
        Some(old) => update(&spec, old),
        // An exported Job has those that were generated for its first uid.
        None if !is_manual && !is_exported(job.value) => generated_selector(job),
        None => {}
    }
}

pub(super) fn spec(spec: &Field<'_>) {
    workload::counts(spec, LIMITS);
    spec.get("completionMode").one_of(&["NonIndexed", "Indexed"]);
    if spec.text_of("completionMode") == "Indexed" && spec.get("parallelism").is_set() {
        spec.get("completions").require("an Indexed Job needs the number of its indexes");
    }
    pod_spec::template(&spec.get("template"));
    let policy = spec.get("template.spec.restartPolicy");
    match policy.text() {
        "Always" => policy.required("a Job's pods must end: give OnFailure or Never, as the default is Always"),
        "OnFailure" if spec.get("podFailurePolicy").is_set() => {
            policy.invalid("must be Never beside a podFailurePolicy")
        }
        _ => policy.one_of(&["OnFailure", "Never"]),
    }
}

fn generated_selector(job: &Field<'_>) {
    let (selector, labels) = (job.get("spec.selector"), job.get("spec.template.metadata.labels"));
    let generated = |key: &str| &job.value["metadata"][if key.ends_with("uid") { "uid" } else { "name" }];
    for key in JOB_LABELS {
        let label = labels.key(key);
        if generated(key).is_string() && label.is_set() && label.value != generated(key) {
            label.invalid("the API server sets this label: remove it");
        }
    }
    let label = |key: &str| JOB_LABELS.contains(&key).then(|| generated(key));
    if selector.passes(labels::selector) && !labels::selects(&selector, label) {
        selector.invalid("the API server generates a Job's selector: remove it, or set manualSelector: true");
    }
}

fn update(spec: &Field<'_>, old_job: &Value) {
    let old = &old_job["spec"];
    let has_any_additions = is_exported(old_job);
    let unchanged = |name: &str, mutable: &dyn Fn(&str) -> bool| {
        let field = spec.get(name);
        if let Some(inner) = (Comparison { has_any_additions, mutable }).changed_field(field.value, &old[name]) {
            field.invalid(format_args!(
                "field is immutable, but `{inner}` has changed: delete the Job and create it again"
            ));
        }
    };
    unchanged("selector", &|_| false);
    unchanged("podFailurePolicy", &|_| false);
    unchanged("successPolicy", &|_| false);
    // Where its pods will run may change while a Job waits, and after Kubernetes 1.34 their resources too.
    let is_waiting = old["suspend"] == true && (old_job["status"]["startTime"].is_null() || spec.since(35));
    unchanged("template", &|name| match name {
        "labels" | "annotations" | "nodeSelector" | "nodeAffinity" | "tolerations" | "schedulingGates" => is_waiting,
        "resources" => is_waiting && spec.since(35),
        _ => false,
    });
    for name in ["completionMode", "backoffLimitPerIndex"] {
        spec.get(name).immutable(&old[name]);
    }
    let completions = spec.get("completions");
    let is_elastic = spec.text_of("completionMode") == "Indexed" && *completions.value == spec.value["parallelism"];
    // A Job that gave neither has the default of 1, which `kubectl apply` keeps when `parallelism` is added.
    if !is_elastic && (completions.is_set() || !(has_any_additions || old["completions"] == 1)) {
        completions.immutable(&old["completions"]);
    }
}
