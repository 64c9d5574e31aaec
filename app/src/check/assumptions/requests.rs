//! Finds what a verdict rests on in the request, by judging the other requests that the same manifest can become.

use std::collections::HashMap;

use celadmit::{Action, Scratch};
use celadmit_manifest::admit::{Admitted, pod_of};
use celadmit_manifest::document::Document;
use serde_json::Value;

use crate::check::judge::Judge;
use crate::check::locate::line;
use crate::offline::admit;
use crate::offline::submission::user_info;
use crate::report::assumptions::{Assumption, Topic};
use crate::report::record::{Cause, Finding, Record};
use crate::report::secrets::Censor;

/// The most nulls of one object that are tried one by one, to tell which of them matter.
const MAX_TRIED_NULLS: usize = 64;

impl Judge<'_> {
    /// `kubectl apply` drops each null member of a map before it sends the manifest. Other clients send the null,
    /// which a built-in map turns into `""` or `0`, and which a CRD may keep.
    pub(in crate::check) fn assumed_nulls(
        &self,
        document: &Document,
        admitted: &Admitted,
        old: Option<&Value>,
        censor: &Censor,
        scratch: &mut Scratch,
    ) -> Vec<Assumption> {
        if self.arguments.delete || !has_null(&document.value) {
            return Vec::new();
        }
        let without = |is_dropped: &mut dyn FnMut(&str) -> bool| {
            let mut manifest = document.clone();
            drop_nulls(&mut manifest.value, &mut String::new(), is_dropped);
            admit(&self.admitter, &manifest, &self.context(old)).ok().filter(|own| own.object != admitted.object)
        };
        let mut fields = Vec::new();
        let applied = without(&mut |field| {
            fields.extend((fields.len() < MAX_TRIED_NULLS).then(|| field.to_owned()));
            true
        });
        let Some(applied) = applied else { return Vec::new() };
        let mut violations = |admitted: &Admitted| {
            let pod = self.arguments.pods.then(|| pod_of(&admitted.object)).flatten();
            let pod = pod.and_then(|pod| self.admitter.admit_value(&pod, &self.context(None)).ok());
            let mut findings = self.violations(admitted, old, &self.user, censor, scratch);
            findings.extend(pod.iter().flat_map(|pod| self.violations(pod, None, &self.user, censor, scratch)));
            (self.is_valid(admitted, old), findings)
        };
        let (is_valid, kept) = violations(admitted);
        let mut change = |other: &Admitted| match (is_valid, violations(other)) {
            (true, (false, _)) => Some("is invalid".to_owned()),
            (false, (true, _)) => Some("is valid".to_owned()),
            (_, (_, findings)) => difference(&kept, &findings),
        };
        let Some(cause) = change(&applied) else { return Vec::new() };
        let (mut changing, mut deciding) = (Vec::new(), Vec::new());
        for field in &fields {
            if let Some(other) = without(&mut |dropped| dropped == field) {
                changing.push(field);
                deciding.extend(change(&other).map(|_| field));
            }
        }
        let named = [deciding, changing].into_iter().find(|some| !some.is_empty());
        (named.unwrap_or_else(|| fields.iter().collect()).into_iter())
            .map(|field| Assumption {
                topic: Topic::Null,
                name: field.clone(),
                cause: cause.clone(),
                line: line(document, field),
            })
            .collect()
    }

    /// Whether the API server writes the user into the object, where a policy finds it without reading the request.
    pub(in crate::check) fn records_user(&self, admitted: &Admitted, old: Option<&Value>) -> bool {
        (&*admitted.group, &*admitted.kind) == ("certificates.k8s.io", "CertificateSigningRequest")
            && old.is_none()
            && !self.arguments.delete
    }

    /// Without `--as` the user is an administrator, whom policies often let through.
    pub(in crate::check) fn assumed_user(
        &self,
        admitted: &Admitted,
        old: Option<&Value>,
        record: &Record,
        censor: &Censor,
        scratch: &mut Scratch,
    ) -> Option<Assumption> {
        if self.arguments.user.is_some() || !self.arguments.groups.is_empty() {
            return None;
        }
        let user = user_info(Some("user"), &[]);
        let again = self
            .records_user(admitted, old)
            .then(|| self.state.admitter(&user).admit_value(&admitted.object, &self.context(None)));
        let again = again.and_then(Result::ok);
        let ordinary = self.violations(again.as_ref().unwrap_or(admitted), old, &user, censor, scratch);
        let cause = difference(&record.findings, &ordinary)?;
        Some(Assumption { topic: Topic::User, name: "admin of system:masters".into(), cause, line: record.line })
    }
}

/// Generators write this null into most manifests, and the API server sets the field whatever is sent.
fn is_null_member(key: &str, value: &Value) -> bool {
    value.is_null() && key != "creationTimestamp"
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Object(members) => members.iter().any(|(key, value)| is_null_member(key, value) || has_null(value)),
        Value::Array(items) => items.iter().any(has_null),
        _ => false,
    }
}

fn drop_nulls(value: &mut Value, path: &mut String, is_dropped: &mut dyn FnMut(&str) -> bool) {
    let length = path.len();
    match value {
        Value::Object(members) => members.retain(|key, value| {
            path.extend([if length == 0 { "" } else { "." }, key]);
            drop_nulls(value, path, is_dropped);
            let stays = !(is_null_member(key, value) && is_dropped(path));
            path.truncate(length);
            stays
        }),
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                path.push_str(&format!("[{index}]"));
                drop_nulls(item, path, is_dropped);
                path.truncate(length);
            }
        }
        _ => {}
    }
}

/// What happens to the object under `other` that does not under `given`. A change of wording alone does not count.
fn difference(given: &[Finding], other: &[Finding]) -> Option<String> {
    let mut balance = HashMap::new();
    for (findings, weight) in [(given, -1), (other, 1)] {
        for finding in findings {
            if let Cause::Violation(violated) = &finding.cause {
                let key = (&violated.policy, &violated.binding, &violated.expression, violated.action.as_str());
                let entry = balance.entry(key).or_insert((0, violated, &finding.message));
                *entry = (entry.0 + weight, violated, &finding.message);
            }
        }
    }
    let (_, (count, violated, message)) = (balance.into_iter().filter(|(_, (count, ..))| *count != 0))
        .min_by_key(|(key, (count, violated, _))| (*count < 0, violated.action != Action::Deny, *key))?;
    Some(match violated.action {
        _ if count < 0 => format!("passes a validation of {} that it fails here", violated.policy),
        Action::Deny => format!("is denied by {} ({})", violated.policy, message.trim_end()),
        _ => format!("is reported by {} ({})", violated.policy, message.trim_end()),
    })
}
