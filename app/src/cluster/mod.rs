//! The cluster state that commands evaluate against: what is embedded, overridden by `--cluster` files.

pub(crate) mod admission_config;
pub(crate) mod state_files;

use std::path::PathBuf;

use celadmit::pod_security::{Configuration, Standard};
use celadmit::{MemoryCluster, PolicySet};
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::Origin;

use self::state_files::Deferred;
use crate::failure::Failure;
use crate::offline::definitions::CrdCompiler;
use crate::offline::{self, ClusterState, rego};
use crate::report::secrets::Censor;

#[derive(clap::Args)]
#[group(id = "cluster-state")]
pub(crate) struct Arguments {
    /// A file or folder of bindings, params, namespaces and other cluster state (repeatable)
    #[arg(id = "cluster", long = "cluster", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// An AdmissionConfiguration or PodSecurityConfiguration, with Pod Security's defaults and exemptions
    #[arg(long, value_name = "FILE")]
    pub(crate) admission_config: Option<PathBuf>,
    /// Only the `celadmit` command has one.
    #[arg(skip)]
    pub(crate) compiler: Option<CrdCompiler>,
}

impl Arguments {
    /// The policies behind Pod Security, as in a stock cluster. `floor` is enforced whatever namespaces' labels say.
    pub(crate) fn with_pod_security(
        &self,
        policies: &PolicySet,
        floor: Option<Standard>,
    ) -> Result<PolicySet, Failure> {
        let given = self.admission_config.as_ref().map(|path| admission_config::read(path, policies)).transpose()?;
        let configuration = given.map(|(own, _)| own).or_else(|| policies.pod_security().cloned()).unwrap_or_default();
        Ok(policies.with_pod_security(floor.into_iter().fold(configuration, Configuration::at_least)))
    }

    /// A path that can be read only once, if there is one.
    pub(crate) fn pipe(&self) -> Option<&PathBuf> {
        self.paths.iter().chain(&self.admission_config).find(|path| path.exists() && !path.is_file() && !path.is_dir())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub(crate) fn load(&self, policies: &PolicySet) -> Result<MemoryCluster, Failure> {
        self.state(policies).map(|state| state.cluster)
    }

    pub(crate) fn state(&self, policies: &PolicySet) -> Result<ClusterState, Failure> {
        let mut state = ClusterState::new(policies);
        state.definitions.compiler = self.compiler.clone();
        // A CRD says whether its instances have namespaces, and may come after them.
        let mut custom = Vec::new();
        state_files::read(&self.paths, |document, deferred| {
            match state.schemas.find(document.api_version(), document.kind()) {
                Some(kind) if kind.origin == Origin::BuiltIn => return add(policies, &mut state, document),
                _ if offline::is_crd(document) => return add(policies, &mut state, document),
                _ => custom.push(deferred),
            }
            Ok(())
        })?;
        custom.iter().filter_map(Deferred::document).try_for_each(|document| add(policies, &mut state, &document))?;
        Ok(state)
    }
}

fn add(policies: &PolicySet, state: &mut ClusterState, document: &Document) -> Result<(), Failure> {
    let (file, line) = (&document.file.name, document.line);
    let is_used = state.add(document).map_err(|cause| {
        Failure(format!("{file}:{line}: {}", Censor::of([&document.value]).mask(&cause.to_string())))
    })?;
    // A binding with a misspelt kind or policy name would otherwise enforce nothing, unseen.
    let uncompiled = offline::mutation::uncompiled(policies, document);
    if let Some(warning) = uncompiled.or_else(|| offline::kyverno::uncompiled_exception(policies, document)) {
        crate::tell(format_args!("warning: {file}:{line}: {warning}"));
    } else if !is_used {
        let (kind, name) = (document.kind(), document.name());
        crate::tell(format_args!("warning: {file}:{line}: no compiled policy uses {kind} {name:?}"));
    }
    for (field, warning) in [rego::unknown_parameters(policies, document), rego::slips(document)].concat() {
        let line = document.file.line(document.origin.key_range(&field).start);
        crate::tell(format_args!("warning: {file}:{line}: {warning}"));
    }
    Ok(())
}
