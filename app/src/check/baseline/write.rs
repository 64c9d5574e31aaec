//! Writes a baseline with a line for each fact, so that a diff shows just what changed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use celadmit_manifest::document;
use celadmit_manifest::escape::visible;

use super::entries::{Entries, Key};
use super::{API_VERSION, KIND};
use crate::check::identity::Fault;
use crate::failure::Failure;

const INTRODUCTION: &str =
    "# Known violations, which `celadmit check --baseline` lets pass. Written by --write-baseline.\n";
/// A further document begins after this many bytes, since the reader limits the size of one.
const DOCUMENT_BYTES: usize = 2 << 20;
/// How much of an existing file is searched for a baseline's header.
const OPENING_BYTES: u64 = 64 << 10;
/// What YAML 1.1 does not read as a string, among the texts that begin with a letter.
const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// The file that a path leads to. It may be a broken baseline, but not something else, such as the manifest that a
/// forgotten FILE leaves after the flag.
pub(super) fn target(path: &Path) -> Result<PathBuf, Failure> {
    let refusal =
        |why: &dyn std::fmt::Display| Failure::cannot(format_args!("write the baseline {}", path.display()), why);
    let Ok(existing) = fs::metadata(path) else {
        return match folder(path).is_dir() {
            _ if path == Path::new("-") => Err(refusal(&"it must be a file")),
            true => Ok(path.into()),
            false => Err(refusal(&"its folder does not exist")),
        };
    };
    if !existing.is_file() {
        return Err(refusal(&"it must be a file"));
    }
    let mut opening = Vec::new();
    File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut opening)).map_err(|it| refusal(&it))?;
    let text = document::read_to_string(&opening[..]).unwrap_or_else(|_| String::from_utf8_lossy(&opening).into());
    if text.trim().is_empty() || (text.contains("celadmit.dev/") && text.contains(KIND)) {
        fs::canonicalize(path).map_err(|cause| refusal(&cause))
    } else {
        Err(refusal(&"the file exists and is no baseline"))
    }
}

/// Replaces the file in one step, so that no reader sees a part of it.
pub(super) fn write(path: &Path, entries: &Entries) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    // A temporary file is for its owner alone. A baseline is for whomever the umask allows.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder(path))?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(text(entries).as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failed| failed.error)
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn text(entries: &Entries) -> String {
    let header = format!("apiVersion: {API_VERSION}\nkind: {KIND}\nobjects:");
    let mut out = [INTRODUCTION, &header, if entries.0.is_empty() { " []\n" } else { "\n" }].concat();
    let mut start = 0;
    for (key, faults) in &entries.0 {
        for (position, (fault, count)) in faults.iter().enumerate() {
            let is_full = out.len() - start > DOCUMENT_BYTES;
            if is_full {
                start = out.len();
                out.extend(["---\n", &header, "\n"]);
            }
            if position == 0 || is_full {
                object(key, &mut out);
            }
            entry(fault, *count, &mut out);
        }
    }
    out
}

fn object((object, overlay): &Key, out: &mut String) {
    member("  - kind: ", &object.kind, out);
    optional("    namespace: ", &object.namespace, out);
    member("    name: ", &object.name, out);
    optional("    creates: ", &object.creates, out);
    optional("    overlay: ", overlay, out);
    out.push_str("    violations:\n");
}

fn entry(Fault { policy, binding, message, expression, fields }: &Fault, count: usize, out: &mut String) {
    member("      - policy: ", policy, out);
    optional("        binding: ", binding, out);
    member("        message: ", message, out);
    optional("        expression: ", expression, out);
    if count > 1 {
        out.push_str(&format!("        count: {count}\n"));
    }
    if !fields.is_empty() {
        out.push_str("        fields:\n");
        fields.iter().for_each(|field| member("          - ", field, out));
    }
}

fn optional(opening: &str, text: &str, out: &mut String) {
    if !text.is_empty() {
        member(opening, text, out);
    }
}

/// Writes the text on one line, with the fewest quotes and escapes that keep it as it is.
fn member(opening: &str, text: &str, out: &mut String) {
    out.push_str(opening);
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    if text.chars().any(needs_escape) {
        out.push('"');
        for letter in text.chars() {
            match letter {
                '"' | '\\' => out.extend(['\\', letter]),
                '\n' => out.push_str("\\n"),
                '\t' => out.push_str("\\t"),
                ..='\u{ffff}' if needs_escape(letter) => out.push_str(&format!("\\u{:04x}", u32::from(letter))),
                _ if needs_escape(letter) => out.push_str(&format!("\\U{:08x}", u32::from(letter))),
                _ => out.push(letter),
            }
        }
        out.push('"');
    } else if is_plain {
        out.push_str(text);
    } else {
        out.extend(["'", &text.replace('\'', "''"), "'"]);
    }
    out.push('\n');
}

/// Whether YAML, an editor or a terminal could take it for something else.
fn needs_escape(letter: char) -> bool {
    match letter {
        ' '..='~' => false,
        '\u{feff}' | '\u{fffd}'..='\u{ffff}' => true,
        _ => letter.is_control() || letter.is_whitespace() || !visible(&letter.to_string()).starts_with(letter),
    }
}
