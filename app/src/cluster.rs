//! The cluster state that commands evaluate against: what is embedded, overridden by `--cluster` files.

#[cfg(feature = "files")]
use std::path::PathBuf;

use celadmit::pod_security::{Configuration, Standard};
use celadmit::{MemoryCluster, PolicySet};
#[cfg(feature = "files")]
use celadmit_manifest::document::{self, Contents, Document};

use crate::failure::Failure;
#[cfg(feature = "files")]
use crate::offline::{self, State};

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
        let given: Option<Configuration> = match &self.admission_config {
            Some(path) => Some(crate::admission_config::read(path, policies)?.configuration),
            None => None,
        };
        #[cfg(not(feature = "files"))]
        let given: Option<Configuration> = None;
        let configuration: Configuration = given.or_else(|| policies.pod_security().cloned()).unwrap_or_default();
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
        self.state(policies).map(|state: State| state.cluster)
    }

    #[cfg(feature = "files")]
    pub(crate) fn state(&self, policies: &PolicySet) -> Result<State, Failure> {
        let mut state: State = State::new(policies);
        let documents: Vec<Document> = read(&self.paths)?;
        // A binding with a misspelt kind or policy name would otherwise enforce nothing, unseen.
        for document in state.add_all(&documents)? {
            crate::tell(format_args!(
                "warning: {}:{}: no compiled policy uses {} {:?}",
                document.file.name,
                document.line,
                document.kind(),
                document.name()
            ));
        }
        for document in &documents {
            for (field, warning) in offline::unknown_parameters(policies, document) {
                let line: usize = document.file.line(document.origin.key_range(&field).start);
                crate::tell(format_args!("warning: {}:{line}: {warning}", document.file.name));
            }
        }
        Ok(state)
    }
}

/// The objects of files and folders, all of which must be readable.
#[cfg(feature = "files")]
pub(crate) fn read(paths: &[PathBuf]) -> Result<Vec<Document>, Failure> {
    let mut documents: Vec<Document> = Vec::new();
    for path in paths {
        let contents: Contents = document::read_path(path);
        if let Some(error) = contents.errors.into_iter().next() {
            return Err(Failure::ClusterFile(error));
        }
        documents.extend(contents.documents);
    }
    Ok(documents)
}
