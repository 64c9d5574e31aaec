//! A CRD's versions, but for their schemas: names, storage, deprecation, `scale`, columns and selectable fields.

use std::collections::BTreeSet;

use celadmit::__private::is_printable;
use serde_json::Value;

use super::field_path::{self, Brackets};
use super::findings::{Findings, items, text};
use super::names::check_label;
use crate::diagnostic::Site;

const COLUMN_TYPES: &[&str] = &["boolean", "date", "integer", "number", "string"];
const COLUMN_FORMATS: &[&str] = &["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];
const MAX_SELECTABLE_FIELDS: usize = 8;
const MAX_WARNING_BYTES: usize = 256;

pub(super) fn check(spec: &Value, site: &Site, findings: &mut Findings<'_>) {
    if spec["preserveUnknownFields"] == true {
        let help = "set `x-kubernetes-preserve-unknown-fields: true` in the schema instead";
        findings.refuse(&site.child("preserveUnknownFields"), "cannot be true", help);
    }
    let (mut names, mut stored) = (BTreeSet::new(), 0);
    for (version, site) in items(&spec["versions"], &site.child("versions")) {
        check_label(&version["name"], &site.child("name"), findings);
        if !names.insert(version["name"].as_str()) {
            findings.refuse(&site.child("name"), "is also the name of an earlier version", "rename or remove one");
        }
        stored += usize::from(version["storage"] == true);
        check_deprecation(version, &site.child("deprecationWarning"), findings);
        check_scale(&version["subresources"]["scale"], &site.child("subresources.scale"), findings);
        for (column, site) in items(&version["additionalPrinterColumns"], &site.child("additionalPrinterColumns")) {
            check_column(column, &site, findings);
        }
        check_selectable_fields(version, &site.child("selectableFields"), findings);
    }
    if stored != 1 {
        let rule = format!("must have one storage version, not {stored}");
        findings.warn(&site.child("versions"), &rule, "set `storage: true` on exactly one");
    }
}

fn check_deprecation(version: &Value, site: &Site, findings: &mut Findings<'_>) {
    let Some(warning) = version["deprecationWarning"].as_str() else { return };
    if version["deprecated"] != true {
        findings.refuse(site, "is only for a deprecated version", "set `deprecated: true`, or remove the warning");
    } else if warning.is_empty() || warning.len() > MAX_WARNING_BYTES {
        findings.refuse(
            site,
            &format!("must have 1 to {MAX_WARNING_BYTES} bytes"),
            "leave it out for the usual warning",
        );
    } else if !warning.chars().all(is_printable) {
        findings.refuse(
            site,
            "must be one line of printable characters",
            "in YAML, `>-` joins lines and adds no line break",
        );
    }
}

fn check_scale(scale: &Value, site: &Site, findings: &mut Findings<'_>) {
    const PATHS: [(&str, &[&str], &str); 3] = [
        ("specReplicasPath", &[".spec."], ".spec.replicas"),
        ("statusReplicasPath", &[".status."], ".status.replicas"),
        ("labelSelectorPath", &[".spec.", ".status."], ".status.selector"),
    ];
    for (key, starts, example) in PATHS.into_iter().filter(|_| scale.is_object()) {
        let Some(path) = text(&scale[key]).filter(|path| !path.is_empty() || key != "labelSelectorPath") else {
            continue;
        };
        if !starts.iter().any(|start| path.starts_with(start)) {
            let rule = format!("must be a path that starts with `{}`", starts.join("` or `"));
            findings.refuse(&site.child(key), &rule, &format!("for example, `{example}`"));
        }
    }
}

fn check_column(column: &Value, site: &Site, findings: &mut Findings<'_>) {
    if text(&column["name"]) == Some("") {
        findings.refuse(&site.child("name"), "is required", "give the column's heading");
    }
    if column["type"].is_null() {
        findings.refuse(&site.child("type"), "is required", &format!("use one of `{}`", COLUMN_TYPES.join("`, `")));
    }
    findings.choice(&column["type"], &site.child("type"), COLUMN_TYPES);
    if column["format"] != "" {
        findings.choice(&column["format"], &site.child("format"), COLUMN_FORMATS);
    }
    if text(&column["jsonPath"]).is_some_and(|path| !path.starts_with('.')) {
        findings.refuse(
            &site.child("jsonPath"),
            "must be a path that starts with `.`",
            "for example, `.spec.replicas`",
        );
    }
}

fn check_selectable_fields(version: &Value, site: &Site, findings: &mut Findings<'_>) {
    let mut seen = BTreeSet::new();
    for (field, site) in items(&version["selectableFields"], site) {
        let (Some(path), site) = (text(&field["jsonPath"]), site.child("jsonPath")) else { continue };
        let (rule, help) = match field_path::follow(path, &version["schema"]["openAPIV3Schema"], Brackets::Refused) {
            _ if path.is_empty() => ("is required", "for example, `.spec.colour`".into()),
            Err(help) => ("leads to no field", help),
            Ok(_) if !seen.insert(path) => ("is listed twice", "remove one".into()),
            Ok(_) if path.split('.').nth(1) == Some("metadata") => {
                ("cannot lead into `metadata`", "the name and the namespace can always be selected".into())
            }
            Ok(schema) if !matches!(schema["type"].as_str(), Some("boolean" | "integer" | "string")) => {
                ("must lead to a string, an integer or a boolean", "select a field of one of those types".into())
            }
            Ok(_) => continue,
        };
        findings.refuse(&site, rule, &help);
    }
    if seen.len() > MAX_SELECTABLE_FIELDS {
        findings.refuse(site, &format!("can list at most {MAX_SELECTABLE_FIELDS} fields"), "use labels for the others");
    }
}
