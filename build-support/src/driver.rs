//! The stages in a row. The macro, the build script and the command all come through here.

use std::path::PathBuf;

use celadmit::__private::Context;
use celadmit::Scratch;
use celadmit_manifest::schema::Version;

use crate::check::lints::LintInput;
use crate::diagnostic::{self, Diagnostic, Diagnostics, Levels};
pub use crate::diagnostic::{Level, advice};
#[cfg(feature = "direct")]
pub use crate::direct::eval::{Query, expression};
pub use crate::emit::Runtime;
pub use crate::load::{GatekeeperEngine, Input};
use crate::threads::{on_each_core, on_large_stack};
use crate::{check, crd, emit, link, load, lower, optimise, parse, rego};

/// What `--kubernetes`, `--allow`, `--deny` and `--gatekeeper-engine` set.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The version of the schemas and of the CEL environment.
    pub kubernetes: Version,
    /// The names of codes to turn off, or `all`.
    pub allow: Vec<String>,
    /// The names of codes to make errors, or `warnings`.
    pub deny: Vec<String>,
    /// What runs a template that has both CEL and Rego.
    pub gatekeeper_engine: GatekeeperEngine,
    /// What generated code calls the crate `celadmit`.
    pub runtime: Runtime,
    /// Whether the rules of CRDs become code, so that the set can validate custom resources. They are checked anyway.
    pub validates_crds: bool,
    /// The inputs whose CRDs come from the crate's own Rust values, by path or name. Drift from those is an error.
    pub generated: Vec<PathBuf>,
    /// Whether a loaded policy's evidence has the fields of each false operand of `&&`, and not only of the first.
    pub blames_every_clause: bool,
    /// The packages whose rules are enforced as by conftest, or `all`. Only `lint` and `load` take them.
    pub conftest: Vec<String>,
    /// The data files and folders for those rules.
    pub data: Vec<PathBuf>,
}

/// What a run found and read.
#[derive(Debug, Default)]
pub struct Report {
    /// In file order.
    pub diagnostics: Vec<Diagnostic>,
    /// The files read.
    pub files: Vec<PathBuf>,
    /// The folders searched.
    pub folders: Vec<PathBuf>,
    /// Whether the generated code needs the runtime's feature `rego`.
    pub needs_rego: bool,
    /// Whether it needs the runtime's feature `crd`.
    pub needs_crd: bool,
    /// Whether it needs the runtime's feature `mutation`.
    pub needs_mutation: bool,
    /// Whether it needs the runtime's feature `kyverno`.
    pub needs_kyverno: bool,
}

/// Checks policies.
pub fn lint(inputs: &[Input], options: &Options) -> Report {
    on_large_stack(|| run(inputs, options, false, None::<fn(&link::Program<'_>)>)).0
}

/// Checks policies and, if there is no error, compiles them to one Rust expression of type `celadmit::PolicySet`.
pub fn compile(inputs: &[Input], options: &Options) -> (Report, Option<String>) {
    linked(inputs, options, |program| emit::emit(program, &options.runtime, emit::formatted))
}

/// As [`compile`], for code that only rustc reads.
pub fn compile_unformatted(inputs: &[Input], options: &Options) -> (Report, Option<String>) {
    linked(inputs, options, |program| emit::emit(program, &options.runtime, emit::unformatted))
}

/// Checks policies and, if there is no error, makes them ready to run in this process. Their memory is never freed.
#[cfg(feature = "direct")]
pub fn load(inputs: &[Input], options: &Options) -> (Report, Option<celadmit::PolicySet>) {
    let load = |program: &link::Program<'_>| crate::direct::load(program, options.blames_every_clause);
    on_large_stack(|| run(inputs, options, true, Some(load)))
}

/// Checks one CRD, and makes it ready to validate in this process if it can be read at all. In spite of errors: a rule
/// that does not compile has no code. Its memory is never freed.
#[cfg(feature = "direct")]
pub fn definition(
    document: &celadmit_manifest::document::Document,
    options: &Options,
) -> (Vec<Diagnostic>, Option<celadmit::validation::Definition>) {
    on_large_stack(|| {
        let mut diagnostics = Diagnostics::new(Levels { allow: options.allow.clone(), deny: options.deny.clone() });
        let mut loaded = load::Loaded::new(options.kubernetes);
        loaded.add_crd(document.clone(), &mut diagnostics);
        let crds = crd::check(&loaded.definitions, options.kubernetes, &mut diagnostics);
        let definition = crds.iter().map(crate::direct::crds::definition).find_map(|read| {
            let site = diagnostic::Site::new(document, "spec");
            let explain = |error: &celadmit::Error| {
                if !diagnostics.has_errors() {
                    diagnostics.push(site.diagnostic(crate::Code::InvalidField, error.to_string()));
                }
            };
            read.inspect_err(explain).ok()
        });
        (diagnostics.finish(), definition)
    })
}

/// Checks policies and, if there is no error, hands the linked program to a back end.
pub(crate) fn linked<T: Send>(
    inputs: &[Input],
    options: &Options,
    back_end: impl Fn(&link::Program<'_>) -> T + Sync,
) -> (Report, Option<T>) {
    // conftest's rules then draw the error that they would not be enforced.
    let options = &Options { conftest: Vec::new(), ..options.clone() };
    on_large_stack(|| run(inputs, options, false, Some(&back_end)))
}

/// With `probes`, the program holds what a back end needs to explain failures.
fn run<T>(
    inputs: &[Input],
    options: &Options,
    probes: bool,
    back_end: Option<impl Fn(&link::Program<'_>) -> T>,
) -> (Report, Option<T>) {
    let mut diagnostics = Diagnostics::new(Levels { allow: options.allow.clone(), deny: options.deny.clone() });
    // Constants live in an arena of the runtime, whose own functions fold them.
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);

    let mut loaded = load::load(inputs, options.kubernetes, options.gatekeeper_engine, &mut diagnostics);
    loaded.generated.clone_from(&options.generated);
    (loaded.conftest, loaded.data) = (options.conftest.clone(), options.data.clone());
    let policies = loaded.policies.iter().filter(|policy| !policy.is_template).map(|policy| &policy.document);
    let data = [&loaded.bindings, &loaded.params, &loaded.definitions, &loaded.gatekeeper];
    for document in policies.chain(rego::templates(&loaded)).chain(data.into_iter().flatten()) {
        diagnostic::check_annotations(document, &mut diagnostics);
    }
    let objects = check::objects::check(&loaded, cx.arena(), &mut diagnostics);
    let checked = on_each_core(&loaded.policies, |policy| {
        let mut found = diagnostics.fork();
        let parsed = parse::parse(policy, &mut found);
        (check::check(policy, parsed, &loaded.schemas, options.kubernetes, &mut found), found)
    });
    let (checked, mut found): (Vec<_>, Vec<_>) = checked.into_iter().unzip();
    crate::kyverno::sift(&loaded.policies, &checked, &mut found);
    found.into_iter().for_each(|fork| diagnostics.join(fork));
    check::lints::check(LintInput { loaded: &loaded, objects: &objects, checked: &checked }, &mut diagnostics);
    let rego = rego::check(&cx, &loaded, &mut diagnostics);

    let crds = crd::check(&loaded.definitions, options.kubernetes, &mut diagnostics);

    let (needs_rego, needs_crd) = (rego.is_some(), options.validates_crds && !crds.is_empty());
    let output = back_end.filter(|_| !diagnostics.has_errors()).and_then(|back_end| {
        let lowered = lower::lower(&cx, &loaded, objects, checked, probes)?;
        let rules = crds.iter().filter(|_| needs_crd).map(|crd| lower::rules(&cx, crd)).collect();
        Some(back_end(&link::link(optimise::optimise(lowered), rego, rules)))
    });
    let (files, folders) = (loaded.files.clone(), loaded.folders.clone());
    let needs_mutation = loaded.policies.iter().any(load::Policy::is_mutating);
    let needs_kyverno = loaded.policies.iter().any(|policy| policy.kyverno.is_some());
    let diagnostics = diagnostics.finish();
    (Report { diagnostics, files, folders, needs_rego, needs_crd, needs_mutation, needs_kyverno }, output)
}
