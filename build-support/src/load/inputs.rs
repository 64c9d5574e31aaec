//! Reads each file of the inputs once, and refuses an input that holds nothing to compile.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use celadmit_manifest::document::{self, Contents, Document, Error, ErrorKind, Listing};

use super::role::Role;
use super::{Input, ParamKind};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};

/// What the inputs hold, and which input reaches what.
#[derive(Default)]
pub(super) struct Gathered {
    pub(super) files: Vec<PathBuf>,
    pub(super) folders: Vec<PathBuf>,
    texts: Vec<Text>,
    /// Each input's name, and the indices of its texts.
    inputs: Vec<(String, Vec<usize>)>,
    by_real_path: HashMap<PathBuf, usize>,
}

/// One file or inline text.
struct Text {
    documents: Vec<Document>,
    /// Whether an error has been reported for some of it.
    is_broken: bool,
}

pub(super) fn gather(inputs: &[Input], diagnostics: &mut Diagnostics) -> Gathered {
    let mut gathered: Gathered = Gathered::default();
    for input in inputs {
        let reached: (String, Vec<usize>) = match input {
            Input::Inline { name, text } => {
                (name.clone(), vec![gathered.add(document::read_text(name, text), diagnostics)])
            }
            Input::Path(path) => (path.display().to_string(), gathered.add_listing(document::list(path), diagnostics)),
        };
        gathered.inputs.push(reached);
    }
    gathered
}

impl Gathered {
    fn add_listing(&mut self, listing: Listing, diagnostics: &mut Diagnostics) -> Vec<usize> {
        let mut reached: Vec<usize> = Vec::new();
        for error in listing.errors {
            reached.push(self.add(error.into(), diagnostics));
        }
        for folder in listing.folders {
            if !self.folders.contains(&folder) {
                self.folders.push(folder);
            }
        }
        for file in
            listing.files.into_iter().chain(listing.other_files.into_iter().filter(|file: &PathBuf| is_rego(file)))
        {
            let real_path: PathBuf = fs::canonicalize(&file).unwrap_or_else(|_| file.clone());
            let index: usize = match self.by_real_path.get(&real_path) {
                Some(index) => *index,
                None => self.add_file(file, diagnostics),
            };
            self.by_real_path.insert(real_path, index);
            reached.push(index);
        }
        reached
    }

    fn add_file(&mut self, file: PathBuf, diagnostics: &mut Diagnostics) -> usize {
        let index: usize = if is_rego(&file) {
            diagnostics.push(
                Diagnostic::new(Code::UnsupportedPolicy, "cannot compile a Rego policy")
                    .in_file(file.display().to_string())
                    .with_help(super::role::ONLY_VALIDATING),
            );
            self.texts.push(Text { documents: Vec::new(), is_broken: true });
            self.texts.len() - 1
        } else {
            self.add(document::read_file(&file), diagnostics)
        };
        self.files.push(file);
        index
    }

    fn add(&mut self, contents: Contents, diagnostics: &mut Diagnostics) -> usize {
        for error in &contents.errors {
            diagnostics.push(unreadable(error));
        }
        self.texts.push(Text { is_broken: !contents.errors.is_empty(), documents: contents.documents });
        self.texts.len() - 1
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = &Document> {
        self.texts.iter().flat_map(|text: &Text| &text.documents)
    }

    pub(super) fn into_documents(self) -> impl Iterator<Item = Document> {
        self.texts.into_iter().flat_map(|text: Text| text.documents)
    }

    /// Whether every document could be read.
    pub(super) fn is_complete(&self) -> bool {
        !self.texts.iter().any(|text: &Text| text.is_broken)
    }

    /// An input may hold only bindings, params, CRDs or suites, so long as another holds a policy. One that already
    /// has an error gets no second.
    pub(super) fn report_empty_inputs(&self, param_kinds: &[ParamKind], diagnostics: &mut Diagnostics) {
        const HELP: &str =
            "name a file that holds a ValidatingAdmissionPolicy, or a folder of .yaml, .yml or .json files";
        let holds = |text: &Text, wanted: fn(Role) -> bool| {
            text.is_broken || text.documents.iter().any(|document: &Document| wanted(Role::of(document, param_kinds)))
        };
        let any_policy: bool =
            self.texts.iter().any(|text: &Text| holds(text, |role: Role| role == Role::Policy || role.is_refused()));
        for (name, reached) in &self.inputs {
            let mut texts = reached.iter().filter_map(|index: &usize| self.texts.get(*index));
            if !any_policy || !texts.any(|text: &Text| holds(text, |role: Role| role != Role::Unused)) {
                let message: String = format!("`{name}` holds no policy");
                diagnostics.push(Diagnostic::new(Code::NoPolicy, message).in_file(name).with_help(HELP));
            }
        }
    }
}

fn is_rego(file: &std::path::Path) -> bool {
    file.extension().is_some_and(|extension: &OsStr| extension.eq_ignore_ascii_case("rego"))
}

fn unreadable(error: &Error) -> Diagnostic {
    let diagnostic: Diagnostic = match &error.kind {
        ErrorKind::Io(cause) => Diagnostic::new(Code::Unreadable, format!("cannot read `{}`: {cause}", error.file)),
        kind => Diagnostic::new(Code::InvalidDocument, kind.to_string()),
    };
    match &error.position {
        Some((source, offset)) => diagnostic.underlining(source, *offset..*offset),
        None => diagnostic.in_file(&error.file),
    }
}
