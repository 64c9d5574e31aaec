//! Tells from an object's `apiVersion` and `kind` what it is to the compiler.

use std::ffi::OsStr;
use std::path::Path;

use celadmit::__private::gatekeeper::{self, CONFIG_NAME, CONFIG_NAMESPACE};
use celadmit_manifest::document::{Document, gator};
use serde_json::Value;

use super::{ParamKind, kyverno_kinds};
use crate::diagnostic::{Code, Diagnostic, Site, did_you_mean};

const NOT_ENFORCED: &str = "celadmit would not enforce this; move it out of the inputs";
pub(super) const NEEDS_FEATURE: &str =
    "turn on the feature `rego` of celadmit, and of celadmit-build or celadmit-macros";

const NEEDS_MUTATION: &str = "turn on the feature `mutation` of celadmit, and of celadmit-build or celadmit-macros";

const MUTATING_VERSIONS: &[&str] = &[
    "admissionregistration.k8s.io/v1",
    "admissionregistration.k8s.io/v1beta1",
    "admissionregistration.k8s.io/v1alpha1",
];
const ADMISSION_VERSIONS: &[&str] = &["admissionregistration.k8s.io/v1", "admissionregistration.k8s.io/v1beta1"];

/// The kinds that the compiler reads, each with the `apiVersion`s that it may have.
const OWN_KINDS: [(&str, &[&str], Role); 5] = [
    ("MutatingAdmissionPolicy", MUTATING_VERSIONS, Role::Policy),
    ("MutatingAdmissionPolicyBinding", MUTATING_VERSIONS, Role::Binding),
    ("ValidatingAdmissionPolicy", ADMISSION_VERSIONS, Role::Policy),
    ("ValidatingAdmissionPolicyBinding", ADMISSION_VERSIONS, Role::Binding),
    ("CustomResourceDefinition", &["apiextensions.k8s.io/v1"], Role::Crd),
];

/// The API groups of other engines' policies, with their subgroups.
const FOREIGN_GROUPS: [(&str, &str); 4] = [
    ("kyverno.io", "Kyverno"),
    ("gatekeeper.sh", "Gatekeeper"),
    ("policies.kubewarden.io", "Kubewarden"),
    ("policy.jspolicy.com", "jsPolicy"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Policy,
    Binding,
    Crd,
    Param,
    Template,
    /// One of Kyverno's CEL kinds.
    Kyverno,
    /// A constraint of Gatekeeper's, or its configuration.
    Gatekeeper,
    /// A suite for the `test` command: ours, gator's or Kyverno's. That command checks its version and fields.
    Suite,
    /// A kind of policy that cannot be compiled.
    ForeignPolicy,
    /// One of the compiler's kinds, under an `apiVersion` that it does not read.
    WrongApiVersion,
    /// `apiVersion` or `kind` is missing.
    Untyped,
    Unused,
}

impl Role {
    pub(super) fn of(document: &Document, param_kinds: &[ParamKind]) -> Role {
        if kyverno_kinds::is_for_tests(document) {
            return Role::Suite;
        }
        if document.api_version().is_empty() || document.kind().is_empty() {
            return if is_packaging(document) { Role::Unused } else { Role::Untyped };
        }
        match own_kind(document) {
            _ if is_mutating(document) && !cfg!(feature = "mutation") && own_kind(document).is_some() => {
                if is_param(document, param_kinds) { Role::Param } else { Role::ForeignPolicy }
            }
            Some((versions, role)) if versions.contains(&document.api_version()) => role,
            None if let Some(role) = gatekeeper_role(document).filter(|_| cfg!(feature = "rego")) => role,
            // Gatekeeper makes policies whose params are its constraints.
            _ if is_param(document, param_kinds) => Role::Param,
            Some(_) => Role::WrongApiVersion,
            None if gator::is_suite(document) || (group(document), document.kind()) == ("celadmit.dev", "Suite") => {
                Role::Suite
            }
            None if engine(document).is_some() => Role::ForeignPolicy,
            None => Role::Unused,
        }
    }

    /// Whether an object in this role is an error.
    pub(super) fn is_refused(self) -> bool {
        matches!(self, Role::ForeignPolicy | Role::WrongApiVersion | Role::Untyped)
    }

    /// Why an object in this role is left out, if it is.
    pub(super) fn skip_reason(self, document: &Document, param_kinds: &[ParamKind]) -> Option<Diagnostic> {
        let (api_version, kind) = (document.api_version(), document.kind());
        let at = |field, code, message| Site::new(document, field).diagnostic(code, message);
        Some(match self {
            Role::Policy
            | Role::Binding
            | Role::Crd
            | Role::Param
            | Role::Template
            | Role::Kyverno
            | Role::Gatekeeper
            | Role::Suite => return None,
            Role::Untyped => {
                let field = if kind.is_empty() { "kind" } else { "apiVersion" };
                at(field, Code::InvalidDocument, format!("an object needs `{field}`, which is a string"))
                    .with_help("if this is no Kubernetes object, move it out of the inputs")
            }
            Role::WrongApiVersion => {
                let versions: &[&str] = own_kind(document).map_or(&[], |(versions, _)| versions);
                at("apiVersion", Code::InvalidField, format!("cannot read a {kind} of `{api_version}`"))
                    .with_help(format!("use `{}`", versions.join("` or `")))
            }
            Role::ForeignPolicy if is_mutating(document) => {
                at("kind", Code::UnsupportedPolicy, format!("cannot compile a Kubernetes {kind}"))
                    .with_help(NEEDS_MUTATION)
            }
            Role::ForeignPolicy => {
                let message = format!("cannot compile a {} {kind}", engine(document).unwrap_or(api_version));
                let help = if gatekeeper_role(document).is_some() { NEEDS_FEATURE } else { NOT_ENFORCED };
                let help = kyverno_kinds::way_forward(document).unwrap_or_else(|| help.into());
                at("kind", Code::UnsupportedPolicy, message).with_help(help)
            }
            Role::Unused if api_version.is_empty() || kind.is_empty() => {
                at("", Code::UnusedObject, "this file of a packaging tool is ignored".into())
                    .with_help("if it changes the policies, compile that tool's output instead")
            }
            Role::Unused => {
                let message = format!("this `{api_version}` `{kind}` is ignored: no policy has it as its `paramKind`");
                at("kind", Code::UnusedObject, message).with_help(unused_help(kind, param_kinds))
            }
        })
    }
}

/// The `paramKind` of a policy. It is read ahead of the policy, since it decides the role of other objects.
pub(super) fn declared_param_kind(document: &Document) -> Option<ParamKind> {
    if !matches!(own_kind(document), Some((_, Role::Policy))) {
        return None;
    }
    let declared = document.value.pointer("/spec/paramKind")?;
    let text = |key| declared.get(key).and_then(Value::as_str).map(str::to_owned);
    Some(ParamKind { api_version: text("apiVersion")?, kind: text("kind")? })
}

/// Whether a policy or a binding is a mutating one.
pub(crate) fn is_mutating(document: &Document) -> bool {
    matches!(document.kind(), "MutatingAdmissionPolicy" | "MutatingAdmissionPolicyBinding")
}

pub(super) fn is_param(document: &Document, param_kinds: &[ParamKind]) -> bool {
    param_kinds.iter().any(|declared| declared.covers(document))
}

impl ParamKind {
    /// Whether the object is of this kind, in any version.
    pub(crate) fn covers(&self, document: &Document) -> bool {
        self.kind == document.kind() && group_of(&self.api_version) == group(document)
    }
}

pub(super) fn group(document: &Document) -> &str {
    group_of(document.api_version())
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

fn own_kind(document: &Document) -> Option<(&'static [&'static str], Role)> {
    if kyverno_kinds::is_known(document) && kyverno_kinds::missing_features(document).is_none() {
        return Some((kyverno_kinds::VERSIONS, Role::Kyverno));
    }
    let kind = document.kind();
    OWN_KINDS.into_iter().find_map(|(own, versions, role)| (own == kind).then_some((versions, role)))
}

fn gatekeeper_role(document: &Document) -> Option<Role> {
    match (group(document), document.kind()) {
        ("templates.gatekeeper.sh", "ConstraintTemplate") => Some(Role::Template),
        ("constraints.gatekeeper.sh", _) => Some(Role::Gatekeeper),
        (group, kind) if gatekeeper::is_config_or_sync_set(group, kind) => Some(Role::Gatekeeper),
        _ => None,
    }
}

pub(super) fn is_config(document: &Document) -> bool {
    gatekeeper::is_config(group(document), document.kind())
}

/// Why Gatekeeper would not obey a Config, whose exclusions must then not count.
pub(super) fn misplaced_config(document: &Document) -> Option<Diagnostic> {
    let (field, message) = match document.name() {
        _ if !is_config(document) => return None,
        CONFIG_NAME if gatekeeper::is_home(document.namespace()) => return None,
        CONFIG_NAME => {
            ("metadata.namespace", format!("Gatekeeper's Config must be in `{CONFIG_NAMESPACE}`, or name no namespace"))
        }
        _ => ("metadata.name", format!("Gatekeeper's Config must be named `{CONFIG_NAME}`")),
    };
    Some(Site::new(document, field).diagnostic(Code::InvalidField, message))
}

/// Tools find these by their names, so they need no `kind`.
fn is_packaging(document: &Document) -> bool {
    let stem = Path::new(&document.file.name).file_stem().and_then(OsStr::to_str);
    matches!(stem, Some("kustomization" | "artifacthub-pkg" | "artifacthub-repo"))
        && document.value.get("spec").is_none()
}

/// Whose policy this is, if it is one that cannot be compiled.
fn engine(document: &Document) -> Option<&'static str> {
    let group = group(document);
    FOREIGN_GROUPS.into_iter().find_map(|(domain, engine)| {
        group.strip_suffix(domain).is_some_and(|before| before.is_empty() || before.ends_with('.')).then_some(engine)
    })
}

fn unused_help(kind: &str, param_kinds: &[ParamKind]) -> String {
    if let Some(declared) = param_kinds.iter().find(|declared| declared.kind == kind) {
        return format!("did you mean `apiVersion: {}`?", declared.api_version);
    }
    let own = OWN_KINDS.map(|(own, ..)| own);
    did_you_mean(kind, param_kinds.iter().map(|declared| declared.kind.as_str()).chain(own)).unwrap_or_else(|| {
        "only policies, bindings, params and CRDs are compiled; move it out of the inputs".to_owned()
    })
}
