//! Runs kustomize on one root, in a way that makes it tell where each object comes from.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use celadmit_manifest::document::{self, Document};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Names;
use super::file::{Reason, items};
use super::graph::Tree;
use super::written::{Source, Written};
use crate::check::locate;
use crate::check::render::{Arguments, Outcome, Rendering, tool};
use crate::report::secrets::Censor;

const ORIGIN: &str = "config.kubernetes.io/origin";
const ORIGIN_OPTION: &str = "originAnnotations";

#[derive(Clone)]
pub(super) struct Builder {
    /// The program and its subcommand.
    tool: [&'static str; 2],
    load_restrictor: Option<String>,
}

impl Builder {
    pub(super) fn find(arguments: &Arguments) -> Option<Self> {
        let tools = [["kustomize", "build"], ["kubectl", "kustomize"]];
        let tool = tools.into_iter().find(|[program, _]| tool::is_installed(program))?;
        Some(Builder { tool, load_restrictor: arguments.load_restrictor.clone() })
    }

    pub(super) fn render(&self, tree: Tree, names: Names) -> Outcome {
        if let Some((own, Reason { line, text })) =
            tree.members.iter().find_map(|own| Some((own, own.download.clone()?)))
        {
            let text = format!(
                "the kustomization {text}; celadmit lets nothing be downloaded into the repository, so put it there, as \
                 `{} --enable-helm {}` does",
                self.tool.join(" "),
                names.of(&tree.folder)
            );
            return Err(Box::new(names.error(own, Reason { line, text })));
        }
        // One that asks for the annotations itself is deployed with them.
        let keeps_origins = items(tree.root.get("buildMetadata")).any(|option| option == ORIGIN_OPTION);
        let wrapped = (!keeps_origins).then(|| wrapper(&tree)).flatten().and_then(|wrapper| {
            let folder = fs::canonicalize(wrapper.path()).ok()?;
            let text = self.run(&folder, &tree).ok()?;
            let (sources, marks) = read_origins(&text, &folder);
            Some((without_lines(&text, &marks), sources))
        });
        // If the wrapper fails, the root's own build has the last word, and a message that does not speak of a wrapper.
        let (text, sources) = match wrapped {
            Some(built) => built,
            None => {
                let text = self.run(&tree.folder, &tree).map_err(|cause| {
                    let text = self.complaint(&cause.to_string(), &tree);
                    Box::new(names.error(&tree.root, Reason { line: None, text }))
                })?;
                let (sources, _) = read_origins(&text, &tree.folder);
                (text, sources)
            }
        };
        let (root, file) = (names.of(&tree.folder), names.of(&tree.root.file));
        Ok(Rendering { root, file, text, origins: Box::new(Written::new(sources, tree, names)) })
    }

    /// `folder` is absolute, and so cannot pass for an option or a URL. Plugins stay off, as they are by default.
    fn run(&self, folder: &Path, tree: &Tree) -> Result<Vec<u8>, tool::Error> {
        let mut command = Command::new(self.tool[0]);
        command.arg(self.tool[1]).arg(folder);
        if let Some(rule) = &self.load_restrictor {
            command.args(["--load-restrictor", rule]);
        }
        // A folder of generators could name a chart to download, and that is not looked into.
        let has_plugin_folders =
            tree.members.iter().any(|own| !own.plugins.is_empty() && !own.get("generators").is_null());
        if tree.members.iter().any(|own| !own.charts.is_empty()) && !has_plugin_folders {
            command.arg("--enable-helm");
        }
        tool::run(&mut command)
    }

    /// kustomize quotes the patch, object or literal that it fails on.
    fn complaint(&self, message: &str, tree: &Tree) -> String {
        let failed = format!("`{}` failed", self.tool.join(" "));
        // The line of an env file follows, both as text and as numbers.
        if let Some((start, _)) = message.split_once(": line [").filter(|_| message.contains("invalid utf8")) {
            return format!("{failed}: {}: a line is not UTF-8", start.lines().last().unwrap_or_default());
        }
        let mut secrets = Vec::new();
        for own in &tree.members {
            let files =
                own.resources.iter().map(|listed| &listed.path).chain(&own.inputs).filter(|file| file.is_file());
            let inline =
                items(own.get("patches")).map(|patch| &patch["patch"]).chain(items(own.get("patchesStrategicMerge")));
            let inline = inline.filter_map(Value::as_str).map(|text| document::read_text("", text));
            for contents in files.map(|file| document::read_file(file)).chain(inline) {
                // The values of a broken Secret cannot be known, and so cannot be masked.
                let is_of_secret = |error: &&document::Error| {
                    error.position.as_ref().is_some_and(|(file, _)| file.text.contains("kind: Secret"))
                };
                if let Some(error) = contents.errors.iter().find(is_of_secret) {
                    return format!("{failed}, and a Secret cannot be read: {error}");
                }
                secrets
                    .extend(contents.documents.into_iter().filter(|own| own.kind() == "Secret").map(|own| own.value));
            }
            for literal in
                items(own.get("secretGenerator")).flat_map(|own| items(&own["literals"])).filter_map(Value::as_str)
            {
                let value = literal.split_once('=').map_or(literal, |(_, value)| value);
                secrets.push(json!({"kind": "Secret", "stringData": {"literal": value}}));
            }
        }
        // Deprecation warnings start with `#`.
        let lines = Vec::from_iter(message.lines().filter(|line| !line.starts_with("# Warning:")));
        let mut text = format!("{failed}: {}", Censor::of(&secrets).mask(&lines.join("\n")));
        if message.contains("is not in or below") {
            text.push_str("\nto build as Flux does, use --load-restrictor LoadRestrictionsNone");
        }
        text
    }
}

/// A temporary folder with a kustomization that lists the root and asks for origins, so that the root stays untouched.
fn wrapper(tree: &Tree) -> Option<TempDir> {
    let wrapper = tempfile::tempdir().ok()?;
    // kustomize takes no absolute path here.
    let root = pathdiff::diff_paths(&tree.folder, fs::canonicalize(wrapper.path()).ok()?)?;
    let list = if tree.root.is_component() { "components" } else { "resources" };
    // These count only in the outermost kustomization.
    let options = Vec::from_iter(items(tree.root.get("buildMetadata")).cloned().chain([ORIGIN_OPTION.into()]));
    let text = json!({list: [root.to_str()?], "buildMetadata": options});
    fs::write(wrapper.path().join("kustomization.yaml"), text.to_string()).ok()?;
    Some(wrapper)
}

/// Each object's source, by the object's first line. Also the line of each annotation, or of `annotations` if that
/// holds no other. Paths count from `folder`.
fn read_origins(text: &[u8], folder: &Path) -> (HashMap<usize, Source>, Vec<usize>) {
    let (mut sources, mut marks) = (HashMap::new(), Vec::new());
    for object in document::pieces("", text).flatten().flat_map(|piece| piece.read().documents) {
        let Some(annotations) = object.value["metadata"]["annotations"].as_object() else { continue };
        let Some(origin) = annotations.get(ORIGIN).and_then(Value::as_str) else { continue };
        let own = if annotations.len() == 1 { String::new() } else { format!("[{ORIGIN}]") };
        marks.extend(locate::line(&object, &format!("metadata.annotations{own}")));
        let origin = document::read_text("", origin).documents.pop();
        sources.extend(origin.and_then(|origin| source(&origin, folder)).map(|source| (object.line, source)));
    }
    (sources, marks)
}

/// `None` for an object of another repository.
fn source(origin: &Document, folder: &Path) -> Option<Source> {
    let real =
        |key: &str| fs::canonicalize(folder.join(origin.value[key].as_str()?)).ok().filter(|path| path.is_file());
    match origin.value.get("repo") {
        Some(_) => None,
        None => real("path").map(Source::File).or_else(|| real("configuredIn").map(Source::Generator)),
    }
}

/// Turns each of the marked lines, and those indented under it, into a comment. The other lines keep their numbers.
fn without_lines(text: &[u8], marks: &[usize]) -> Vec<u8> {
    let (mut kept, mut marks, mut depth) = (Vec::with_capacity(text.len()), marks.iter().peekable(), None);
    for (line, number) in text.split_inclusive(|byte| *byte == b'\n').zip(1..) {
        let indent = line.iter().take_while(|byte| **byte == b' ').count();
        depth = marks.next_if_eq(&&number).map(|_| indent).or(depth.filter(|depth| indent > *depth));
        kept.extend_from_slice(if depth.is_some() { b"#\n" } else { line });
    }
    kept
}
