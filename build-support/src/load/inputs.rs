//! Reads each file of the inputs once, and refuses an input that holds nothing to compile.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use celadmit_manifest::document::{self, Contents, Document, Error, ErrorKind, Listing, MAX_FILE_BYTES, SourceFile};

use super::role::Role;
use super::{Input, RegoFile, suites};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};

/// What the inputs hold, and which input reaches what.
#[derive(Default)]
pub(super) struct Gathered {
    pub(super) files: Vec<PathBuf>,
    pub(super) folders: Vec<PathBuf>,
    pub(super) modules: Vec<RegoFile>,
    /// The names of the templates that only tests brought in.
    pub(super) tested: Vec<String>,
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
    is_rego: bool,
}

pub(super) fn gather(inputs: &[Input], diagnostics: &mut Diagnostics) -> Gathered {
    let mut gathered = Gathered::default();
    // It comes first, to stand in for a file that a folder holds too.
    if let Some(Input::StandardInput(path)) = inputs.iter().find(|input| matches!(input, Input::StandardInput(_))) {
        gathered.add_standard_input(path, diagnostics);
    }
    for input in inputs {
        let reached = match input {
            Input::Tests(_) | Input::StandardInput(_) => continue,
            Input::Inline { name, text } if is_rego(Path::new(name)) => {
                (name.clone(), vec![gathered.add_module(name, document::read_to_string(text.as_bytes()), diagnostics)])
            }
            Input::Inline { name, text } => {
                (name.clone(), vec![gathered.add(document::read_text(name, &unindented(text)), diagnostics)])
            }
            Input::Path(path) => (path.display().to_string(), gathered.add_listing(document::list(path), diagnostics)),
            Input::Library(path) => {
                let mut listing = document::list(path);
                listing.files.retain(|file| file == path || holds_policy_data(file));
                (path.display().to_string(), gathered.add_listing(listing, diagnostics))
            }
        };
        gathered.inputs.push(reached);
    }
    for input in inputs {
        if let Input::Tests(path) = input {
            gathered.add_tests(document::list(path), diagnostics);
        }
    }
    gathered
}

impl Gathered {
    fn add_standard_input(&mut self, path: &Path, diagnostics: &mut Diagnostics) {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let index = match io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes) {
            Err(cause) => return diagnostics.push(cannot_read(&name, &cause).in_file(&name)),
            Ok(..=MAX_FILE_BYTES) if is_rego(path) => {
                self.add_module(&name, document::read_to_string(&*bytes), diagnostics)
            }
            Ok(_) => self.add(document::read_bytes(&name, &bytes), diagnostics),
        };
        self.by_real_path.extend(fs::canonicalize(path).ok().map(|real_path| (real_path, index)));
        self.inputs.push((name, vec![index]));
    }

    fn add_listing(&mut self, listing: Listing, diagnostics: &mut Diagnostics) -> Vec<usize> {
        let mut reached = Vec::new();
        for error in listing.errors {
            reached.push(self.add(error.into(), diagnostics));
        }
        for folder in listing.folders {
            if !self.folders.contains(&folder) {
                self.folders.push(folder);
            }
        }
        for file in listing.files.into_iter().chain(listing.other_files.into_iter().filter(|file| is_rego(file))) {
            let real_path = fs::canonicalize(&file).unwrap_or_else(|_| file.clone());
            let index = match self.by_real_path.get(&real_path) {
                Some(index) => *index,
                None => self.add_file(file, diagnostics),
            };
            self.by_real_path.insert(real_path, index);
            reached.push(index);
        }
        reached
    }

    /// What cannot be read is left for the `test` command to report.
    fn add_tests(&mut self, mut listing: Listing, diagnostics: &mut Diagnostics) {
        // Reading a pipe would leave nothing for that command.
        listing.files.retain(|file| file.is_file());
        let is_template = |document: &&Document| Role::of(document, &[]) == Role::Template;
        let given: Vec<_> = self.documents().filter(is_template).map(|document| document.name().into()).collect();
        for file in listing.files.iter().filter(|file| !is_rego(file)).flat_map(|file| suites::templates_named_in(file))
        {
            let mut documents = Vec::from_iter(document::gator::read_first(&file).ok().flatten());
            documents.retain(|document| {
                is_template(&document) && !given.iter().any(|name: &String| name == document.name())
            });
            self.tested.extend(documents.iter().map(|document| document.name().into()));
            self.texts.push(Text { documents, is_broken: false, is_rego: false });
        }
        listing.files.retain(|file| is_rego(file));
        listing.errors.clear();
        let before = self.modules.len();
        self.add_listing(listing, diagnostics);
        self.modules.iter_mut().skip(before).for_each(|module| module.is_for_tests = true);
    }

    fn add_file(&mut self, file: PathBuf, diagnostics: &mut Diagnostics) -> usize {
        let name = file.display().to_string();
        let index = match is_rego(&file) {
            true => self.add_module(&name, fs::File::open(&file).and_then(document::read_to_string), diagnostics),
            false => self.add(document::read_file(&file), diagnostics),
        };
        self.files.push(file);
        index
    }

    fn add_module(&mut self, name: &str, text: io::Result<String>, diagnostics: &mut Diagnostics) -> usize {
        let refusal = match text {
            _ if !cfg!(feature = "rego") => Some(
                Diagnostic::new(Code::UnsupportedPolicy, "cannot compile a Rego policy")
                    .with_help(super::role::NEEDS_FEATURE),
            ),
            Err(cause) => Some(cannot_read(name, &cause)),
            Ok(text) => {
                let source = Arc::new(SourceFile::new(name, text));
                self.modules.push(RegoFile { source, is_for_tests: false });
                None
            }
        };
        self.texts.push(Text { documents: Vec::new(), is_broken: refusal.is_some(), is_rego: true });
        refusal.into_iter().for_each(|refusal| diagnostics.push(refusal.in_file(name)));
        self.texts.len() - 1
    }

    fn add(&mut self, mut contents: Contents, diagnostics: &mut Diagnostics) -> usize {
        contents.documents.retain(|document| !document.configures_celadmit());
        for error in &contents.errors {
            diagnostics.push(unreadable(error));
        }
        self.texts.push(Text { is_broken: !contents.errors.is_empty(), documents: contents.documents, is_rego: false });
        self.texts.len() - 1
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = &Document> {
        self.texts.iter().flat_map(|text| &text.documents)
    }

    pub(super) fn into_documents(self) -> impl Iterator<Item = Document> {
        self.texts.into_iter().flat_map(|text| text.documents)
    }

    /// Whether every document could be read.
    pub(super) fn is_complete(&self) -> bool {
        !self.texts.iter().any(|text| text.is_broken)
    }

    /// An input may hold only bindings, params or suites, so long as another holds a policy or a CRD. One that already
    /// has an error gets no second.
    pub(super) fn report_empty_inputs(&self, role_of: &dyn Fn(&Document) -> Role, diagnostics: &mut Diagnostics) {
        const HELP: &str = "name a file that holds a policy, or a folder of .yaml, .yml, .json or .rego files";
        let holds = |text: &Text, wanted: fn(Role) -> bool| {
            text.is_broken || text.is_rego || text.documents.iter().any(|document| wanted(role_of(document)))
        };
        let any_policy = self.texts.iter().any(|text| {
            holds(text, |role| {
                matches!(role, Role::Policy | Role::Kyverno | Role::Template | Role::Crd) || role.is_refused()
            })
        });
        for (name, reached) in &self.inputs {
            let mut texts = reached.iter().filter_map(|index| self.texts.get(*index));
            if !any_policy || !texts.any(|text| holds(text, |role| role != Role::Unused)) {
                let message = format!("`{name}` holds no policy");
                diagnostics.push(Diagnostic::new(Code::NoPolicy, message).in_file(name).with_help(HELP));
            }
        }
    }
}

/// Text in a Rust literal is indented with the code around it, and an indented `---` would not separate documents.
fn unindented(text: &str) -> String {
    // `unindent` drops an empty first line, which counts in diagnostics.
    let first_line = if text.trim_start_matches('\r').starts_with('\n') { "\n" } else { "" };
    format!("{first_line}{}", unindent::unindent(text))
}

/// Whether a file has an object that is no mere sample, or may have had one if it could be read.
fn holds_policy_data(file: &Path) -> bool {
    let Contents { documents, errors, .. } = document::read_file(file);
    documents.iter().any(|document| Role::of(document, &[]) != Role::Untyped)
        || errors.iter().any(|error| !matches!(error.kind, ErrorKind::NotAnObject))
}

fn is_rego(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rego"))
}

fn cannot_read(name: &str, cause: &io::Error) -> Diagnostic {
    Diagnostic::new(Code::Unreadable, format!("cannot read `{name}`: {cause}"))
}

fn unreadable(error: &Error) -> Diagnostic {
    let diagnostic = match &error.kind {
        ErrorKind::Io(cause) => cannot_read(&error.file, cause),
        kind => Diagnostic::new(Code::InvalidDocument, kind.to_string()),
    };
    match &error.position {
        Some((source, offset)) => diagnostic.underlining(source, *offset..*offset),
        None => diagnostic.in_file(&error.file),
    }
}
