//! What a verdict rests on that the input does not settle. Each topic gives one warning for the whole run.

use std::collections::BTreeMap;

use super::record::{Cause, Finding, Record};

/// The most names, and the most causes, that one warning lists.
const MAX_LISTED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Null,
    Namespace,
    IsolatedNamespace,
    Params,
    User,
    Rbac,
    Inventory,
    Crd,
    NoManagedFields,
    LastApplied,
    FirstApply,
    SoleApplier,
    AppliedVersion,
    ListTypes,
    Encrypted,
}

/// One thing that one object's verdict rests on.
pub(crate) struct Assumption {
    pub(crate) topic: Topic,
    /// The field, namespace, kind, user or CRD.
    pub(crate) name: String,
    /// What went by it, or what would happen otherwise.
    pub(crate) cause: String,
    pub(crate) line: Option<usize>,
}

impl Topic {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Topic::Null => "null",
            Topic::Namespace | Topic::IsolatedNamespace => "namespace",
            Topic::Params => "params",
            Topic::User => "user",
            Topic::Rbac => "rbac",
            Topic::Inventory => "inventory",
            Topic::Crd => "crd",
            Topic::NoManagedFields
            | Topic::LastApplied
            | Topic::FirstApply
            | Topic::SoleApplier
            | Topic::AppliedVersion
            | Topic::ListTypes => "apply",
            Topic::Encrypted => "encrypted",
        }
    }

    fn sentence(self, names: &str, causes: &str) -> String {
        match self {
            Topic::Null => format!(
                "the null at {names} was kept, as by `kubectl create` and `kubectl apply --server-side`, but \
                 `kubectl apply` drops it, and then the object {causes}; give the field a value, or remove it"
            ),
            Topic::Namespace => format!(
                "namespace {names} was not given, so {causes} assumed that it has no labels but its name; \
                 give the Namespace with --cluster"
            ),
            Topic::IsolatedNamespace => format!(
                "namespace {names} was set aside by --isolated, so {causes} assumed that it has no labels but its \
                 name; give the Namespace with --cluster"
            ),
            Topic::Params => {
                format!("no {names} was given that {causes} takes as its params; give the params with --cluster")
            }
            Topic::User => format!(
                "the user was assumed to be {names}, and for an ordinary user the object {causes}; \
                 give the user with --as and --as-group"
            ),
            Topic::Rbac => format!(
                "no role binding was given, so {causes} assumed that {names} has only the rights of a new cluster; \
                 give the roles and their bindings with --cluster"
            ),
            Topic::Inventory => format!(
                "{causes} looks up objects of kind {names}, and the cluster was assumed to hold none yet; \
                 give those that it holds with --cluster"
            ),
            Topic::NoManagedFields => format!(
                "the old {names} came with no managedFields, so each field that the manifest leaves out was kept, though a \
                 cluster removes those that were applied before; use `kubectl get --show-managed-fields` for --old"
            ),
            Topic::LastApplied => format!(
                "the old {names} came with no managedFields, so the fields that the manifest leaves out were removed if \
                 kubectl's last-applied annotation has them, and else kept; use `kubectl get --show-managed-fields` for --old"
            ),
            Topic::FirstApply => format!(
                "the old {names} had not been applied by {causes}, so each field that the manifest leaves out was kept, \
                 as in a first apply; check --field-manager, or leave out --apply if the object is replaced"
            ),
            Topic::SoleApplier => format!(
                "the only field manager that has applied the old {names} was taken to apply the manifest too, so its \
                 other fields were removed; name the right one with --field-manager"
            ),
            Topic::AppliedVersion => format!(
                "the old {names} had been applied in another version, so a field that the manifest leaves out was \
                 removed only if it has the same path in both"
            ),
            Topic::ListTypes => format!(
                "no schema is known for {names}, so each list of the manifest replaced the old one as a whole; \
                 give the CRD with --cluster"
            ),
            Topic::Encrypted => format!(
                "the verdict of {names} on {causes} is not known where it rests on values that SOPS encrypted, and was \
                 assumed to be a pass; check the output of `sops --decrypt`"
            ),
            Topic::Crd => format!(
                "the CRD {names} was assumed to be installed, though it has errors ({causes}); `celadmit lint` lists them"
            ),
        }
    }
}

impl Assumption {
    pub(crate) fn sentence(&self) -> String {
        self.topic.sentence(&self.name, &self.cause)
    }
}

/// The assumptions of many objects.
#[derive(Default)]
pub(crate) struct Assumed(BTreeMap<Topic, Summary>);

struct Summary {
    /// Where it was first assumed.
    file: String,
    line: Option<usize>,
    objects: usize,
    names: Listed,
    causes: Listed,
}

/// Distinct texts in the order met, up to one more than are shown.
#[derive(Default)]
struct Listed(Vec<String>);

impl Assumed {
    pub(crate) fn count(&mut self, record: &Record) {
        let mut counted = Vec::new();
        for Assumption { topic, name, cause, line } in &record.assumptions {
            let summary = self.0.entry(*topic).or_insert_with(|| Summary::at(&record.file, *line));
            summary.names.add(name);
            summary.causes.add(cause);
            if !counted.contains(topic) {
                counted.push(*topic);
                summary.objects += 1;
            }
        }
    }

    pub(crate) fn merge(&mut self, later: Assumed) {
        for (topic, more) in later.0 {
            let summary = self.0.entry(topic).or_insert_with(|| Summary::at(&more.file, more.line));
            summary.objects += more.objects;
            more.names.0.iter().for_each(|name| summary.names.add(name));
            more.causes.0.iter().for_each(|cause| summary.causes.add(cause));
        }
    }

    /// A warning for each topic, at the first place that rests on it.
    pub(crate) fn warnings(&self) -> Vec<Record> {
        let warning = |(topic, summary): (&Topic, &Summary)| {
            let mut message = topic.sentence(&summary.names.joined(), &summary.causes.joined());
            if summary.objects > 1 {
                message.push_str(&format!(" (this concerns {} objects; --explain shows each)", summary.objects));
            }
            let finding = Finding { line: summary.line, message, cause: Cause::Assumption };
            Record { file: summary.file.clone(), line: summary.line, findings: vec![finding], ..Record::default() }
        };
        self.0.iter().map(warning).collect()
    }
}

impl Summary {
    fn at(file: &str, line: Option<usize>) -> Self {
        Summary { file: file.into(), line, objects: 0, names: Listed::default(), causes: Listed::default() }
    }
}

impl Listed {
    fn add(&mut self, text: &str) {
        if self.0.len() <= MAX_LISTED && !self.0.iter().any(|known| known == text) {
            self.0.push(text.into());
        }
    }

    fn joined(&self) -> String {
        match self.0.split_last() {
            Some((_, shown)) if shown.len() == MAX_LISTED => format!("{} and others", shown.join(", ")),
            Some((last, before)) if !before.is_empty() => format!("{} and {last}", before.join(", ")),
            _ => self.0.concat(),
        }
    }
}
