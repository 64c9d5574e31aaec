//! A CRD's own metadata, its group, and the names that it gives to its kind.

use celadmit::__private::{is_dns_subdomain, object_meta};
use serde_json::Value;

use super::conversion::parse_url;
use super::findings::{Findings, items};
use crate::diagnostic::Site;
use crate::load::names::is_label;

const APPROVAL: &str = "api-approved.kubernetes.io";

pub(super) fn check(crd: &Value, top: &Site, findings: &mut Findings<'_>) {
    let (spec, site) = (&crd["spec"], top.child("spec.names"));
    let (group, names) = (spec["group"].as_str().unwrap_or_default(), &spec["names"]);
    check_metadata(&crd["metadata"], top, findings);
    check_group(group, top, findings);
    check_approval(crd, group, top, findings);

    let name = format!("{}.{group}", names["plural"].as_str().unwrap_or_default());
    if crd["metadata"]["name"] != name {
        findings.warn(
            &top.child("metadata.name"),
            "must be the plural, a dot and the group",
            &format!("name it `{name}`"),
        );
    } else if name.len() > 253 {
        findings.refuse(
            &top.child("metadata.name"),
            "is longer than 253 characters",
            "shorten the group or the plural",
        );
    }
    for key in ["plural", "singular"].into_iter().filter(|key| names[key] != "") {
        check_label(&names[key], &site.child(key), findings);
    }
    for key in ["shortNames", "categories"] {
        items(&names[key], &site.child(key)).for_each(|(name, site)| check_label(name, &site, findings));
    }
    check_kinds(names, &site, findings);
}

/// Refuses a string that is no DNS label by RFC 1035.
pub(super) fn check_label(name: &Value, site: &Site, findings: &mut Findings<'_>) {
    if let Some(name) = name.as_str().filter(|name| !is_label(name)) {
        let help = "use at most 63 lower-case letters, digits and `-`; start with a letter, and do not end with `-`";
        findings.refuse(site, &format!("cannot be `{name}`"), help);
    }
}

fn check_metadata(metadata: &Value, top: &Site, findings: &mut Findings<'_>) {
    let pairs = |key: &str| {
        let entries = metadata[key].as_object().into_iter().flatten();
        entries.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?))).collect::<Vec<_>>()
    };
    let mut causes = Vec::new();
    object_meta::labels(&"metadata.labels", pairs("labels"), &mut causes);
    object_meta::annotations(&"metadata.annotations", pairs("annotations"), &mut causes);
    for cause in causes {
        findings.refuse(&top.child(&cause.field), "is not valid", &cause.message);
    }
}

fn check_group(group: &str, top: &Site, findings: &mut Findings<'_>) {
    let site = top.child("spec.group");
    if !is_dns_subdomain(group) {
        findings.refuse(
            &site,
            "must be a domain name",
            "use lower-case letters, digits, `-` and `.`, as in `example.com`",
        );
    } else if !group.contains('.') {
        findings.warn(&site, "must hold a dot", &format!("use a domain that you own, as in `{group}.example.com`"));
    }
}

fn check_approval(crd: &Value, group: &str, top: &Site, findings: &mut Findings<'_>) {
    let is_under = |domain| group.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let Some(domain) = ["k8s.io", "kubernetes.io"].into_iter().find(|domain| is_under(*domain)) else { return };
    let approval = crd["metadata"]["annotations"][APPROVAL].as_str().unwrap_or_default();
    if !approval.starts_with("unapproved") && parse_url(approval).is_none() {
        let rule = format!("is under `{domain}`, so the CRD needs the annotation `{APPROVAL}`");
        let help =
            "set it to the URL of the pull request that approved the API, or to a text that starts with `unapproved`";
        findings.warn(&top.child("spec.group"), &rule, help);
    }
}

fn check_kinds(names: &Value, site: &Site, findings: &mut Findings<'_>) {
    let help = "use at most 63 letters, digits and `-`; start with a letter, and do not end with `-`";
    let (kind, list_kind) =
        (names["kind"].as_str().unwrap_or_default(), names["listKind"].as_str().unwrap_or_default());
    if !is_label(&kind.to_lowercase()) {
        findings.refuse(&site.child("kind"), &format!("cannot be `{kind}`"), help);
    } else if list_kind.is_empty() && kind.len() + "List".len() > 63 {
        findings.refuse(&site.child("kind"), "leaves no room for `List` after it", "shorten it, or set `listKind`");
    }
    if list_kind == kind {
        findings.refuse(&site.child("listKind"), "must differ from `kind`", &format!("use `{kind}List`"));
    } else if !list_kind.is_empty() && !is_label(&list_kind.to_lowercase()) {
        findings.refuse(&site.child("listKind"), &format!("cannot be `{list_kind}`"), help);
    }
}
