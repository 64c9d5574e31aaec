//! The options that say how charts are rendered, and the environments that they give each chart.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::chart::{CHART_FILE, Chart};
use crate::check::sources::real;
use crate::failure::Failure;

/// What `helm template` takes if it is given none.
const DEFAULT_RELEASE: &str = "release-name";

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::check) struct Arguments {
    /// A values file for every chart, or for the chart in the folder CHART; later files win. A chart is rendered once
    /// for each ENV (repeatable)
    #[arg(long, value_name = "[[CHART][@ENV]=]FILE", value_parser = values)]
    pub(super) values: Vec<Values>,
    /// The release name of every chart, or of one [default: release-name] (repeatable)
    #[arg(long, value_name = "[CHART=]NAME", value_parser = release)]
    release_name: Vec<Release>,
    /// An API that charts find in .Capabilities.APIVersions, such as monitoring.coreos.com/v1 (repeatable)
    #[arg(long, value_name = "API")]
    pub(super) api_versions: Vec<String>,
    /// Leave out the hooks that only `helm test` creates
    #[arg(long)]
    pub(super) skip_helm_tests: bool,
}

#[derive(Clone)]
pub(super) struct Values {
    chart: Option<PathBuf>,
    environment: Option<String>,
    pub(super) file: PathBuf,
}

#[derive(Clone)]
struct Release {
    chart: Option<PathBuf>,
    name: String,
}

/// One rendering of a chart.
pub(super) struct Environment {
    pub(super) name: Option<String>,
    pub(super) values: Vec<PathBuf>,
}

fn values(text: &str) -> Result<Values, &'static str> {
    let (scope, file) = text.split_once('=').filter(|_| !Path::new(text).exists()).unwrap_or(("", text));
    let (chart, environment) = match scope.rsplit_once('@').filter(|_| !Path::new(scope).is_dir()) {
        Some((chart, environment)) => (chart, Some(environment)),
        None => (scope, None),
    };
    if file.is_empty() || environment == Some("") {
        return Err("write FILE, CHART=FILE, CHART@ENV=FILE or @ENV=FILE");
    }
    let chart = (!chart.is_empty()).then(|| chart.into());
    Ok(Values { chart, environment: environment.map(String::from), file: file.into() })
}

fn release(text: &str) -> Result<Release, &'static str> {
    let (chart, name) = text.rsplit_once('=').map_or((None, text), |(chart, name)| (Some(chart.into()), name));
    match name.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        true => Ok(Release { chart, name: name.into() }),
        false => Err("a release name starts with a letter or a digit"),
    }
}

impl Arguments {
    /// A misspelt path must not leave a chart with its defaults. A chart need not be among the checked paths, since a
    /// configuration file serves runs on parts of a repository too.
    pub(super) fn validate(&self) -> Result<(), Failure> {
        // helm would download a URL, and would find a pipe empty for the second chart.
        if let Some(Values { file, .. }) = self.values.iter().find(|values| !values.file.is_file()) {
            return Err(Failure(format!("--values: there is no file {file:?}")));
        }
        let releases = self.release_name.iter().map(|release| ("--release-name", &release.chart));
        for (flag, chart) in self.values.iter().map(|values| ("--values", &values.chart)).chain(releases) {
            if let Some(folder) = chart.as_ref().filter(|folder| !folder.join(CHART_FILE).is_file()) {
                return Err(Failure(format!("{flag}: {folder:?} is no folder with a {CHART_FILE}")));
            }
        }
        Ok(())
    }

    /// The charts that have values of their own.
    pub(super) fn charts(&self) -> impl Iterator<Item = &PathBuf> {
        self.values.iter().filter_map(|values| values.chart.as_ref())
    }

    pub(super) fn release(&self, chart: &Chart) -> &str {
        let own = self.release_name.iter().filter(|release| is_for(release.chart.as_deref(), chart));
        own.max_by_key(|release| release.chart.is_some()).map_or(DEFAULT_RELEASE, |release| &release.name)
    }

    pub(super) fn environments(&self, chart: &Chart) -> Vec<Environment> {
        let own = Vec::from_iter(self.values.iter().filter(|values| is_for(values.chart.as_deref(), chart)));
        let names = BTreeSet::from_iter(own.iter().filter_map(|values| values.environment.as_ref()));
        let environment = |name: Option<&String>| {
            let layers =
                own.iter().filter(|values| values.environment.is_none() || values.environment.as_ref() == name);
            Environment { name: name.cloned(), values: layers.map(|values| values.file.clone()).collect() }
        };
        if names.is_empty() { vec![environment(None)] } else { names.into_iter().map(Some).map(environment).collect() }
    }
}

fn is_for(folder: Option<&Path>, chart: &Chart) -> bool {
    folder.is_none_or(|folder| real(folder) == real(&chart.folder))
}
