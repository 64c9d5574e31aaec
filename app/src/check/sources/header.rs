//! Tells a Kubernetes object from the other YAML and JSON of a repository. In doubt a document is an object, since a
//! broken manifest must not pass for something else.

use std::path::Path;

use celadmit_manifest::document::{self, Error, ErrorKind, Piece};
use serde_json::Value;

use crate::check::unresolved::sops;

/// The API groups of what a tool reads from a file, and no cluster serves.
const TOOL_GROUPS: [&str; 24] = [
    "apiserver.config.k8s.io",
    "apiserver.k8s.io",
    "audit.k8s.io",
    "backstage.io",
    "builtin",
    "cli.kyverno.io",
    "config.kubernetes.io",
    "ctlptl.dev",
    "eksctl.io",
    "k0sctl.k0sproject.io",
    "k3d.io",
    "kapp.k14s.io",
    "kbld.k14s.io",
    "kind.sigs.k8s.io",
    "kind.x-k8s.io",
    "kpt.dev",
    "kubeadm.k8s.io",
    "kubelet.config.k8s.io",
    "kubeproxy.config.k8s.io",
    "kubescheduler.config.k8s.io",
    "kustomize.config.k8s.io",
    "skaffold",
    "vendir.k14s.io",
    "viaduct.ai",
];
const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";
/// What follows the `metadata` of an object.
const BODIES: [&str; 7] = ["spec", "data", "stringData", "rules", "roleRef", "subjects", "webhooks"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// An object, or what may be a broken one.
    Object,
    /// It has a header, and is never sent to a cluster.
    ToolConfiguration,
    /// SOPS has left no header to be read.
    Encrypted,
    Other,
    /// Only comments.
    Blank,
}

/// Whether a document is an object at a glance, as nearly all are. This spares parsing it twice.
pub(super) fn is_plainly_object(text: &str) -> bool {
    // What follows a key that starts a line, or a JSON object.
    let after = |key: &str| {
        let is_at_top = |at: &usize| {
            let before = &text[..*at];
            before.is_empty() || before.ends_with('\n') || before.trim_matches([' ', '\t', '\r', '\n', '"']) == "{"
        };
        let places = text.match_indices(key).map(|(at, _)| at).take(8).filter(is_at_top);
        places.map(|at| &text[at + key.len()..]).find(|rest| rest.starts_with([':', '"']))
    };
    let version = match (after("apiVersion"), after("kind")) {
        (Some(version), kind) if kind.is_some() || text.contains("\"kind\"") => version,
        (None, Some(_)) if let Some((_, version)) = text.split_once("\"apiVersion") => version,
        _ => return false,
    };
    let version = version.trim_start_matches(['"', '\'', ':', ' ']);
    let group = version.split(['/', '"', '\'', ' ', ',', '\r', '\n']).next().unwrap_or_default();
    text.contains("metadata") && !TOOL_GROUPS.contains(&group) && !text.contains(LOCAL_CONFIG)
}

pub(super) fn of_piece(piece: &Piece, file: &Path) -> Content {
    let contents = piece.read();
    let is_of_list = |line: &str| line.trim_end() == "kind: List" || line.trim().starts_with(r#""kind": "List""#);
    match (&contents.documents[..], &contents.errors[..]) {
        ([], []) => Content::Blank,
        ([_], []) if piece.text().lines().any(is_of_list) => Content::Object,
        ([document], []) => of_map(&document.value, file),
        ([], [Error { kind: ErrorKind::NotAnObject, .. }]) if let Some(items) = list(piece.text()) => {
            if items.iter().any(has_header) { Content::Object } else { Content::Other }
        }
        ([], [_]) => of_text(piece.text()),
        // Only a `List` gives several.
        _ => Content::Object,
    }
}

/// For a document that could not even be cut out of its file.
pub(super) fn of_error(error: &Error) -> Content {
    match (&error.kind, &error.position) {
        (ErrorKind::Yaml(_), Some((file, _))) => of_text(&file.text),
        _ => Content::Object,
    }
}

fn of_map(map: &Value, file: &Path) -> Content {
    let (version, kind) = (&map["apiVersion"], map["kind"].as_str().unwrap_or_default());
    let group = version.as_str().and_then(|version| version.split('/').next()).unwrap_or_default();
    let keys = || map.as_object().into_iter().flat_map(|fields| fields.keys().map(|key| key.to_ascii_lowercase()));
    let has = |wanted: &str| keys().any(|key| key == wanted);
    let is_marked = map["metadata"]["annotations"][LOCAL_CONFIG] == "true";
    // `kubectl apply -f` sends a marked object like any other, so the mark must not hide a workload or a role.
    let is_local = is_marked && (kind == "ConfigMap" || (group.contains('.') && !group.ends_with(".k8s.io")));
    let is_kustomization = file.file_stem().is_some_and(|stem| stem == "kustomization")
        && version.is_null()
        && matches!(kind, "Kustomization" | "Component");
    let is_kubeconfig = (group, kind) == ("v1", "Config") && has("clusters");
    if (TOOL_GROUPS.contains(&group) && !kind.is_empty())
        || is_local
        || is_kustomization
        || is_kubeconfig
        || document::kyverno::is_suite_file(file)
    {
        return Content::ToolConfiguration;
    }
    // A chart, the index of a chart repository, and Grafana's provisioning have an `apiVersion` of their own.
    let is_helms = matches!(group, "v1" | "v2" | "v3") && ((has("name") && has("version")) || has("entries"));
    if (is_helms || version.is_number()) && !has("kind") && !has("metadata") && !has("spec") {
        return Content::Other;
    }
    let has_name = ["name", "generateName"].iter().any(|key| map["metadata"].get(key).is_some());
    let is_misspelt = |key: String| key.len() < 16 && strsim::osa_distance(&key, "apiversion") <= 2;
    let has_lost_header =
        has_name && (BODIES.iter().any(|key| map.get(key).is_some()) || keys().count() == 1 || keys().any(is_misspelt));
    let has_items = map["items"].as_array().is_some_and(|items| items.iter().any(has_header));
    match has("apiversion") || has("kind") || has_lost_header || has_items {
        true => Content::Object,
        false if sops::is_encrypted(map) => Content::Encrypted,
        false => Content::Other,
    }
}

fn has_header(item: &Value) -> bool {
    item.get("kind").is_some() && (item.get("apiVersion").is_some() || item.get("metadata").is_some())
}

/// The reader gives only maps, so a list is read as the value of a key.
fn list(text: &str) -> Option<Vec<Value>> {
    let mut contents = document::read_text("", &format!("list:\n {}", text.replace('\n', "\n ")));
    match contents.documents.pop()?.value.get_mut("list")?.take() {
        Value::Array(items) => Some(items),
        _ => None,
    }
}

/// Looks for the signs of an object in text that cannot be parsed.
fn of_text(text: &str) -> Content {
    const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];
    // Encrypted or badly encoded bytes, and what stands in for a file that was not fetched or decrypted.
    if text.contains('\0') || text.starts_with("version https://git-lfs") || text.starts_with("$ANSIBLE_VAULT") {
        return Content::Object;
    }
    let (mut seen, mut top) = ([false; HEADER.len()], None);
    for line in text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with('#')) {
        if may_expand_to_object(line) {
            return Content::Object;
        }
        let start = line.find(char::is_alphabetic).unwrap_or_default();
        if line.contains(':') && !line.trim_start().starts_with(['/', '*']) && !line.starts_with("{{") {
            top.get_or_insert(start);
        }
        for (position, part) in line[start..].split(['{', '}', ',']).enumerate() {
            let part = part.trim_start_matches(|letter: char| !letter.is_alphanumeric() && letter != '.');
            let word = part.split(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter)).next();
            let Some(key) = HEADER.iter().position(|key| word.is_some_and(|word| word.eq_ignore_ascii_case(key)))
            else {
                continue;
            };
            seen[key] = true;
            let is_at_top = position == 0 && top.is_none_or(|top| start <= top);
            if (is_at_top && HEADER[key] != "metadata") || seen.iter().filter(|seen| **seen).count() > 1 {
                return Content::Object;
            }
        }
    }
    Content::Other
}

/// A variable, or a template's call, that stands where a document's keys would.
fn may_expand_to_object(line: &str) -> bool {
    let calls = ["include", "template", "tpl", "toYaml", "to_yaml", "to_nice_yaml", "lookup", "Files"];
    let is_call =
        || line.split(|letter: char| !letter.is_alphabetic() && letter != '_').any(|word| calls.contains(&word));
    line.starts_with("${") || ((line.starts_with("{{") || line.starts_with("{%")) && is_call())
}
