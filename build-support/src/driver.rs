//! The six stages in a row. The macro, the build script and the command all come through here.

use std::path::PathBuf;

use celadmit::__private::Context;
use celadmit::Scratch;
use celadmit_manifest::schema::Version;
use proc_macro2::Ident;

use crate::check::lints::Subject;
use crate::check::{self};
use crate::diagnostic::{self, Diagnostic, Diagnostics, Levels};
pub use crate::diagnostic::{Level, advice};
pub use crate::emit::Runtime;
use crate::emit::names::Names;
use crate::load::{self};
pub use crate::load::{GatekeeperEngine, Input};
use crate::lower::{self, ir};
use crate::{emit, optimise, parse};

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
    on_large_stack(|| run(inputs, options, false)).0
}

/// Checks policies and, if there is no error, compiles them to one Rust expression of type `celadmit::PolicySet`.
pub fn compile(inputs: &[Input], options: &Options) -> (Report, Option<String>) {
    on_large_stack(|| run(inputs, options, true))
}

fn run(inputs: &[Input], options: &Options, generate: bool) -> (Report, Option<String>) {
    let mut diagnostics = Diagnostics::new(Levels { allow: options.allow.clone(), deny: options.deny.clone() });
    // Constants live in an arena of the runtime, whose own functions fold them.
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);

    let loaded = load::load(inputs, options.kubernetes, options.gatekeeper_engine, &mut diagnostics);
    let policies = loaded.policies.iter().filter(|policy| !policy.is_template).map(|policy| &policy.document);
    #[cfg(feature = "rego")]
    let policies = policies.chain(loaded.templates.iter().map(|template| &template.document));
    for document in
        policies.chain(&loaded.bindings).chain(&loaded.params).chain(&loaded.definitions).chain(&loaded.gatekeeper)
    {
        diagnostic::check_annotations(document, &mut diagnostics);
    }
    let objects = check::objects::check(&loaded, cx.arena(), &mut diagnostics);
    let checked: Vec<_> = (loaded.policies.iter())
        .map(|policy| {
            let parsed = parse::parse(policy, &mut diagnostics);
            check::check(policy, parsed, &loaded.schemas, options.kubernetes, &mut diagnostics)
        })
        .collect();
    check::lints::check(Subject { loaded: &loaded, objects: &objects, checked: &checked }, &mut diagnostics);

    #[cfg(feature = "rego")]
    let rego = crate::rego::check(&cx, &loaded, &mut diagnostics);
    #[cfg(feature = "rego")]
    let (needs_rego, add) = (rego.is_some(), |modules: &[Ident], names: &mut Names| {
        Some(crate::rego::emit(rego.as_ref()?, modules, names))
    });
    #[cfg(not(feature = "rego"))]
    let (needs_rego, add) = (false, |_: &[Ident], _: &mut Names| None);

    let code: Option<String> = (generate && !diagnostics.has_errors())
        .then(|| lower::lower(&cx, &loaded, objects, checked))
        .flatten()
        .map(|program: ir::Program<'_>| emit::emit(&optimise::optimise(program), &options.runtime, add));
    (
        Report {
            diagnostics: diagnostics.finish(),
            files: loaded.files.clone(),
            folders: loaded.folders.clone(),
            needs_rego,
        },
        code,
    )
}

fn on_large_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}
