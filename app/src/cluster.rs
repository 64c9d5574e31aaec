//! The cluster state that commands evaluate against: what is embedded, overridden by `--cluster` files.

#[cfg(feature = "files")]
use std::path::PathBuf;

use celadmit::pod_security::{Configuration, Standard};
use celadmit::{MemoryCluster, PolicySet};
#[cfg(feature = "files")]
use celadmit_manifest::document::Document;
#[cfg(feature = "files")]
use celadmit_manifest::schema::Origin;

use crate::failure::Failure;
#[cfg(feature = "files")]
use crate::{
    check::secrets::Censor,
    check::state_files::{self, Held},
    offline::{self, State},
};

#[derive(clap::Args)]
#[group(id = "cluster-state")]
pub(crate) struct Arguments {
    /// A file or folder of bindings, params, namespaces and other cluster state (repeatable)
    #[cfg(feature = "files")]
    #[arg(id = "cluster", long = "cluster", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// An AdmissionConfiguration or PodSecurityConfiguration, with Pod Security's defaults and exemptions
    #[cfg(feature = "files")]
    #[arg(long, value_name = "FILE")]
    pub(crate) admission_config: Option<PathBuf>,
}

impl Arguments {
    /// The policies behind Pod Security, as in a stock cluster. `floor` is enforced whatever namespaces' labels say.
    pub(crate) fn with_pod_security(
        &self,
        policies: &PolicySet,
        floor: Option<Standard>,
    ) -> Result<PolicySet, Failure> {
        #[cfg(feature = "files")]
        let given = match &self.admission_config {
            Some(path) => Some(crate::admission_config::read(path, policies)?.configuration),
            None => None,
        };
        #[cfg(not(feature = "files"))]
        let given = None;
        let configuration = given.or_else(|| policies.pod_security().cloned()).unwrap_or_default();
        Ok(policies.with_pod_security(floor.into_iter().fold(configuration, Configuration::at_least)))
    }

    #[cfg(feature = "files")]
    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    #[cfg(not(feature = "files"))]
    pub(crate) fn load(&self, policies: &PolicySet) -> Result<MemoryCluster, Failure> {
        Ok(policies.cluster())
    }

    #[cfg(feature = "files")]
    pub(crate) fn load(&self, policies: &PolicySet) -> Result<MemoryCluster, Failure> {
        self.state(policies).map(|state| state.cluster)
    }

    #[cfg(feature = "files")]
    pub(crate) fn state(&self, policies: &PolicySet) -> Result<State, Failure> {
        let mut state = State::new(policies);
        // A CRD says whether its instances have namespaces, and may come after them.
        let mut custom = Vec::new();
        state_files::read(&self.paths, |document, held| {
            match state.schemas.find(document.api_version(), document.kind()) {
                Some(kind) if kind.origin == Origin::BuiltIn => return add(policies, &mut state, document),
                _ if offline::is_crd(document) => return add(policies, &mut state, document),
                _ => custom.push(held),
            }
            Ok(())
        })?;
        custom.iter().filter_map(Held::document).try_for_each(|document| add(policies, &mut state, &document))?;
        Ok(state)
    }
}

#[cfg(feature = "files")]
fn add(policies: &PolicySet, state: &mut State, document: &Document) -> Result<(), Failure> {
    let (file, line) = (&document.file.name, document.line);
    let is_used = state.add(document).map_err(|cause| {
        let cause = Censor::of([&document.value]).mask(&cause.to_string()).into();
        Failure::ClusterObject { file: file.clone(), line, cause }
    })?;
    // A binding with a misspelt kind or policy name would otherwise enforce nothing, unseen.
    if !is_used {
        let (kind, name) = (document.kind(), document.name());
        crate::tell(format_args!("warning: {file}:{line}: no compiled policy uses {kind} {name:?}"));
    }
    let warnings = offline::unknown_parameters(policies, document);
    #[cfg(feature = "rego")]
    let warnings = [warnings, offline::slips(document)].concat();
    for (field, warning) in warnings {
        let line = document.file.line(document.origin.key_range(&field).start);
        crate::tell(format_args!("warning: {file}:{line}: {warning}"));
    }
    Ok(())
}
