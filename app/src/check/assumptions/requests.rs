//! Finds what a verdict rests on in the request, by judging the other requests that the same manifest can become.

use std::collections::HashMap;

use celadmit::{Action, Scratch};
use celadmit_manifest::admit::Admitted;
use celadmit_manifest::document::Document;
use serde_json::Value;

use crate::check::judge::{Judge, Request};
use crate::check::locate::line;
use crate::offline::pipeline::{Manifest, Pipeline, Prepared};
use crate::offline::submission::user_info;
use crate::report::assumptions::{Assumption, Topic};
use crate::report::record::{Cause, Finding, Record};

/// The most nulls of one object that are tried one by one, to tell which of them matter.
const MAX_TRIED_NULLS: usize = 64;

impl Judge<'_> {
    /// `kubectl apply` drops each null member of a map before it sends the manifest. Other clients send the null,
    /// which a built-in map turns into `""` or `0`, and which a CRD may keep.
    pub(in crate::check) fn assumed_nulls(
        &self,
        document: &Document,
        request: &Request<'_>,
        scratch: &mut Scratch,
    ) -> Vec<Assumption> {
        if self.arguments.delete || !has_null(&document.value) {
            return Vec::new();
        }
        let Request { prepared, old, censor, .. } = *request;
        let (user, cluster) = (&self.pipeline.user, &self.state.cluster);
        let without = |is_dropped: &mut dyn FnMut(&str) -> bool, scratch: &mut Scratch| {
            let mut manifest = document.clone();
            drop_nulls(&mut manifest.value, &mut String::new(), is_dropped);
            let other = self.pipeline.send(Manifest::Written(&manifest), &self.context(old), cluster, scratch);
            other.ok().filter(|own| own.admitted.object != prepared.admitted.object)
        };
        let mut fields = Vec::new();
        let mut drops_all = |field: &str| {
            fields.extend((fields.len() < MAX_TRIED_NULLS).then(|| field.to_owned()));
            true
        };
        let Some(applied) = without(&mut drops_all, scratch) else { return Vec::new() };
        let violations = |prepared: &Prepared, scratch: &mut Scratch| {
            let mut findings = self.violations(prepared, old, user, censor, scratch);
            let mut next = self.made_by(prepared);
            while let Some(made) = next.take()
                && let Ok(made) = self.pipeline.send(Manifest::Made(&made), &self.context(None), cluster, scratch)
            {
                findings.extend(self.violations(&made, None, user, censor, scratch));
                next = self.made_by(&made);
            }
            (prepared.mutations.denial.is_some() || self.is_valid(&prepared.admitted, old), findings)
        };
        let (is_valid, kept) = violations(prepared, scratch);
        let change = |other: &Prepared, scratch: &mut Scratch| match (is_valid, violations(other, scratch)) {
            (true, (false, _)) => Some("is invalid".to_owned()),
            (false, (true, _)) if other.mutations.denial.is_none() => Some("is valid".to_owned()),
            (_, (_, findings)) => difference(&kept, &findings),
        };
        let Some(cause) = change(&applied, scratch) else { return Vec::new() };
        let (mut changing, mut deciding) = (Vec::new(), Vec::new());
        for field in &fields {
            if let Some(other) = without(&mut |dropped| dropped == field, scratch) {
                changing.push(field);
                deciding.extend(change(&other, scratch).map(|_| field));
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
    fn records_user(&self, admitted: &Admitted, old: Option<&Value>) -> bool {
        (&*admitted.group, &*admitted.kind) == ("certificates.k8s.io", "CertificateSigningRequest")
            && old.is_none()
            && !self.arguments.delete
    }

    /// Without `--as` the user is an administrator, whom policies often let through. `is_validated_by_user` says that
    /// a validating policy read the request.
    pub(in crate::check) fn assumed_user(
        &self,
        request: &Request<'_>,
        is_validated_by_user: bool,
        record: &Record,
        scratch: &mut Scratch,
    ) -> Option<Assumption> {
        let Request { manifest, prepared, old, censor, .. } = *request;
        let shapes_object = self.records_user(&prepared.admitted, old)
            || prepared.mutations.turns.iter().any(|turn| turn.policy.reads_request);
        let is_given = self.arguments.user.is_some() || !self.arguments.groups.is_empty();
        if is_given || !(shapes_object || is_validated_by_user) {
            return None;
        }
        let user = user_info(Some("user"), &[]);
        let again = shapes_object.then(|| {
            let pipeline =
                self.ordinary.get_or_init(|| Pipeline::new(self.state, user.clone(), self.arguments.validates()));
            pipeline.send(manifest, &self.context(old), &self.state.cluster, scratch)
        });
        let again = again.and_then(Result::ok);
        let ordinary = self.violations(again.as_ref().unwrap_or(prepared), old, &user, censor, scratch);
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
