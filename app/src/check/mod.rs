//! The `check` command: the verdict that a cluster would give on manifests.
//!
//! The input is read twice, piece by piece: once for the objects that count as cluster state, and once to judge.

mod apply;
mod assumptions;
mod baseline;
mod choice;
mod conftest;
mod decide;
mod gather;
mod identity;
pub(crate) mod impact;
mod input;
mod judge;
mod locate;
mod old;
mod parallel;
mod passes;
mod pod_policies;
mod prepare;
mod render;
mod sources;
mod unresolved;
mod validation;
mod workloads;

use std::path::PathBuf;
use std::process::ExitCode;

use celadmit::PolicySet;
use celadmit::pod_security::Standard;

use self::input::Input;
use self::passes::Passes;
use crate::cluster;
use crate::failure::Failure;
use crate::offline::mutation;
use crate::report::decision::Detail;
use crate::report::explain::{self, Explain};
use crate::report::fail_on::FailOn;
use crate::report::{Format, Rendered, Report, Style};

const NO_OBJECT: &str = "the input holds no object (a folder is searched for .yaml, .yml and .json files)";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Files and folders of manifests; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    sources: sources::Arguments,
    #[command(flatten)]
    render: render::Arguments,
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    pub(crate) cluster: cluster::Arguments,
    /// Do not count the checked objects as cluster state
    #[arg(long)]
    isolated: bool,
    /// Show what each mutating policy changed (text and json)
    #[arg(long, conflicts_with = "delete")]
    diff: bool,
    /// Print each object as validation saw it, after defaults and mutations, a Secret's data included (text and json)
    #[arg(long)]
    with_object: bool,
    /// Fail on unknown and repeated fields
    #[arg(long)]
    strict: bool,
    /// Skip the API server's own validation: a CRD's schema and rules, and the field rules of built-in kinds
    #[arg(long)]
    no_validate: bool,
    /// The namespace of objects that name none [default: default]
    #[arg(long, short, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    /// The user who makes the requests [default: admin, of system:masters]
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// A group of that user (repeatable)
    #[arg(long = "as-group", value_name = "GROUP")]
    groups: Vec<String>,
    /// A file or folder of objects that exist already; a manifest for one of them is an update (repeatable)
    #[arg(long, value_name = "PATH")]
    old: Vec<PathBuf>,
    #[command(flatten)]
    apply: apply::Arguments,
    /// Check deleting the objects
    #[arg(long)]
    delete: bool,
    /// Also check the Pod that each workload would create, and any ReplicaSet or Job between them
    #[arg(long, conflicts_with = "delete")]
    pods: bool,
    /// Also enforce this Pod Security level in every namespace, on workloads as on Pods
    #[arg(long, value_name = "LEVEL[:VERSION]")]
    pod_security: Option<Standard>,
    /// The mildest action of a binding that fails the run
    #[arg(long, value_enum, value_name = "ACTION", default_value = "deny")]
    fail_on: FailOn,
    #[command(flatten)]
    choice: choice::Arguments,
    /// Name all that the closing notes count, and give the counts for each policy even after a small run
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    explain: explain::Arguments,
    #[command(flatten)]
    baseline: baseline::Arguments,
    /// Whether the command is `impact`.
    #[arg(skip)]
    compares: bool,
}

impl Arguments {
    /// A delete sends no object to validate.
    fn validates(&self) -> bool {
        !self.no_validate && !self.delete
    }

    /// Whether findings will be compared with those of another run.
    fn identifies(&self) -> bool {
        self.compares || self.baseline.is_given()
    }
}

pub(crate) fn run(policies: &PolicySet, arguments: &Arguments) -> Result<ExitCode, Failure> {
    let policies = &arguments.cluster.with_pod_security(policies, arguments.pod_security)?;
    let explain = arguments.explain.resolve(policies)?;
    let is_policy = |name: &&str| arguments.paths.iter().any(|path| path.as_os_str() == *name && !path.exists());
    if let (Explain::All, Some(name)) = (&explain, mutation::and_others(policies).find(is_policy)) {
        return Err(Failure(format!("there is no file {name:?}; to explain that policy, write --explain={name}")));
    }
    let state = arguments.cluster.state(policies)?;
    let baseline = arguments.baseline.open(&arguments.choice)?;
    let (input, said) = Input::open(arguments, policies)?;
    let style = Style::new(arguments.format).verbose(arguments.verbose);
    let mut report = Report::begin(style, policies)?.showing_mutations();
    report.add(said)?;
    let detail = Detail { format: arguments.format, explain };
    let passes = Passes { policies, compared: None, arguments, detail, state };
    let choice = match baseline {
        Some(baseline) => baseline.check(passes, &input, &mut report, style)?,
        None => {
            let render = |rendered: &mut Rendered, record| rendered.add(&record, style);
            passes.run(&input, render, |batch| report.add(batch))?
        }
    };
    report.add(choice)?;
    report.finish(policies, NO_OBJECT)
}
