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
use crate::{check, emit, link, load, lower, optimise, parse, rego};

/// Every stage recurses over expressions, which may be nested 250 deep. Untouched stack costs nothing.
const STACK_BYTES: usize = 256 << 20;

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
}

/// Checks policies.
pub fn lint(inputs: &[Input], options: &Options) -> Report {
    on_large_stack(|| run(inputs, options, false, None::<fn(&link::Program<'_>)>)).0
}

/// Checks policies and, if there is no error, compiles them to one Rust expression of type `celadmit::PolicySet`.
pub fn compile(inputs: &[Input], options: &Options) -> (Report, Option<String>) {
    linked(inputs, options, |program| emit::emit(program, &options.runtime))
}

/// Checks policies and, if there is no error, makes them ready to run in this process. Their memory is never freed.
#[cfg(feature = "direct")]
pub fn load(inputs: &[Input], options: &Options) -> (Report, Option<celadmit::PolicySet>) {
    on_large_stack(|| run(inputs, options, true, Some(crate::direct::load)))
}

/// Checks policies and, if there is no error, hands the linked program to a back end.
pub(crate) fn linked<T: Send>(
    inputs: &[Input],
    options: &Options,
    back_end: impl Fn(&link::Program<'_>) -> T + Sync,
) -> (Report, Option<T>) {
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

    let loaded = load::load(inputs, options.kubernetes, options.gatekeeper_engine, &mut diagnostics);
    let policies = loaded.policies.iter().filter(|policy| !policy.is_template).map(|policy| &policy.document);
    let data = [&loaded.bindings, &loaded.params, &loaded.definitions, &loaded.gatekeeper];
    for document in policies.chain(rego::templates(&loaded)).chain(data.into_iter().flatten()) {
        diagnostic::check_annotations(document, &mut diagnostics);
    }
    let objects = check::objects::check(&loaded, cx.arena(), &mut diagnostics);
    let checked = loaded.policies.iter().map(|policy| {
        let parsed = parse::parse(policy, &mut diagnostics);
        check::check(policy, parsed, &loaded.schemas, options.kubernetes, &mut diagnostics)
    });
    let checked: Vec<_> = checked.collect();
    check::lints::check(LintInput { loaded: &loaded, objects: &objects, checked: &checked }, &mut diagnostics);
    let rego = rego::check(&cx, &loaded, &mut diagnostics);

    let needs_rego = rego.is_some();
    let output = back_end.filter(|_| !diagnostics.has_errors()).and_then(|back_end| {
        let lowered = lower::lower(&cx, &loaded, objects, checked, probes)?;
        Some(back_end(&link::link(optimise::optimise(lowered), rego)))
    });
    let (files, folders) = (loaded.files.clone(), loaded.folders.clone());
    (Report { diagnostics: diagnostics.finish(), files, folders, needs_rego }, output)
}

pub(crate) fn on_large_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}
