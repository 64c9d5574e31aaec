//! Renders charts with the user's own `helm template`.

mod chart;
mod complaint;
mod lines;
mod options;
mod outline;
mod select;
mod templates;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use celadmit_manifest::document::Document;

use self::chart::{CHART_FILE, Chart};
pub(super) use self::options::Arguments;
use self::options::Environment;
pub(in crate::check) use self::templates::Templates;
use super::origins::{Origins, Place};
use super::{Job, Rendering, tool};
use crate::check::locate;
use crate::check::sources::{Found, real};
use crate::failure::Failure;
use crate::offline::path::Path as Field;
use crate::report::evidence::listed;
use crate::report::record::Record;

const HELM: &str = "helm";
const NO_FILE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// The cluster that charts are rendered for.
#[derive(Clone, Copy)]
pub(in crate::check) struct Target<'a> {
    pub(in crate::check) namespace: Option<&'a str>,
    /// Kubernetes' minor version.
    pub(in crate::check) minor: u8,
}

/// Takes the charts out of `found`. Gives a job for each environment of each.
pub(super) fn jobs(
    found: &mut Found,
    named: &[PathBuf],
    inflated: &HashSet<PathBuf>,
    all: &super::Arguments,
    target: Target<'_>,
) -> Result<Vec<Job>, Failure> {
    let arguments = &all.helm;
    arguments.validate()?;
    let charts = select::charts(found, named, inflated, arguments, all.render).into_iter();
    let (charts, unfinished): (Vec<_>, Vec<_>) = charts.partition(|chart| chart.folder.join(CHART_FILE).exists());
    let message = "this file is missing, so the Helm chart cannot be rendered; make it of Chart.template.yaml and give \
                   --render, or leave the chart out with --exclude";
    let mut jobs = Vec::from_iter(unfinished.iter().map(|chart| refusal(chart, message.into())));
    let Some(first) = charts.first() else { return Ok(jobs) };
    if !all.render {
        let message = "this is a Helm chart, whose templates are no manifests yet; give --render to check what `helm \
                       template` makes of it, or leave it out with --exclude";
        jobs.extend(charts.iter().map(|chart| refusal(chart, message.into())));
        return Ok(jobs);
    }
    if !tool::is_installed(HELM) {
        let names = listed(&Vec::from_iter(charts.iter().map(Chart::shown)), 3);
        jobs.push(refusal(first, format!("--render needs helm for {names}, and it is not in PATH")));
        return Ok(jobs);
    }
    if arguments.skip_helm_tests {
        found.said.note("the charts' tests were not checked (--skip-helm-tests)".into());
    }
    for chart in charts.into_iter().map(Arc::new) {
        for environment in arguments.environments(&chart) {
            let (command, chart) = (command(&chart, &environment, arguments, target), Arc::clone(&chart));
            jobs.push(Box::new(move || render(command, chart, &environment)));
        }
    }
    Ok(jobs)
}

fn refusal(chart: &Chart, message: String) -> Job {
    let record = Box::new(Record::error(&chart.file(), None, message));
    Box::new(move || Err(record))
}

/// Paths are absolute, so that helm takes none for a flag, a URL or a chart in one of its repositories.
fn command(chart: &Chart, environment: &Environment, arguments: &Arguments, target: Target<'_>) -> Command {
    let mut command = Command::new(HELM);
    command.args(["template", arguments.release(chart)]).arg(real(&chart.folder)).arg("--include-crds");
    command.arg(format!("--namespace={}", target.namespace.unwrap_or("default")));
    command.arg(format!("--kube-version=1.{}.0", target.minor));
    command.args(arguments.api_versions.iter().map(|api| format!("--api-versions={api}")));
    command.args(arguments.skip_helm_tests.then_some("--skip-tests"));
    command.args(environment.values.iter().map(|file| values_flag(file)));
    // `helm template` asks no cluster unless a flag tells it to. It is given none to ask, all the same.
    command.env("KUBECONFIG", NO_FILE).env_remove("HELM_KUBEAPISERVER").env_remove("HELM_KUBECONTEXT");
    command.env_remove("HELM_DEBUG");
    command
}

/// helm reads the flag as a line of CSV.
fn values_flag(file: &Path) -> String {
    format!("--values=\"{}\"", real(file).to_string_lossy().replace('"', "\"\""))
}

fn render(mut command: Command, chart: Arc<Chart>, environment: &Environment) -> super::Outcome {
    let root = chart.shown() + &environment.name.as_ref().map(|name| format!("@{name}")).unwrap_or_default();
    match tool::run(&mut command) {
        Ok(text) => Ok(Rendering { root, file: chart.file(), text, origins: Box::new(Templates::of(chart)) }),
        Err(error) => {
            let message = complaint::message(&error.to_string(), &chart, &environment.values);
            let rendered_from = environment.name.is_some().then_some(root);
            Err(Box::new(Record { rendered_from, ..Record::error(&chart.file(), None, message) }))
        }
    }
}

impl Origins for Templates {
    fn place(&self, rendered: &Document, field: &Field) -> Option<Place> {
        let file = self.file(&rendered.file.template()?.path)?;
        let line = locate::line(rendered, &field.to_string()).and_then(|line| file.line(&rendered.file, line));
        Some(Place { file: file.name.clone(), line })
    }
}
