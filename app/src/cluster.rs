//! The cluster state that commands evaluate against: what is embedded, overridden by `--cluster` files.

#[cfg(feature = "files")]
use std::path::PathBuf;

use celadmit::{MemoryCluster, PolicySet};
#[cfg(feature = "files")]
use celadmit_manifest::document::{self, Contents, Document};

#[cfg(feature = "files")]
use celadmit_manifest::schema::{CrdError, Schemas};

use crate::failure::Failure;

#[derive(clap::Args)]
#[group(id = "cluster-state")]
pub(crate) struct Arguments {
    /// A file or folder of bindings, params, namespaces and other cluster state (repeatable)
    #[cfg(feature = "files")]
    #[arg(long = "cluster", value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Arguments {
    #[cfg(not(feature = "files"))]
    pub(crate) fn load(&self, policies: &PolicySet) -> Result<MemoryCluster, Failure> {
        Ok(policies.cluster())
    }

    #[cfg(feature = "files")]
    pub(crate) fn load(&self, policies: &PolicySet) -> Result<MemoryCluster, Failure> {
        let mut documents: Vec<Document> = Vec::new();
        for path in &self.paths {
            let contents: Contents = document::read_path(path);
            if let Some(error) = contents.errors.into_iter().next() {
                return Err(Failure::ClusterFile(error));
            }
            documents.extend(contents.documents);
        }
        // A CRD says whether its instances have namespaces. The sort is stable, so later files still override earlier.
        documents.sort_by_key(|document: &Document| document.kind() != "CustomResourceDefinition");
        let schemas: Schemas = schemas(policies, &documents)?;
        let mut cluster: MemoryCluster = policies.cluster();
        for document in documents {
            match cluster.apply(&celadmit_manifest::stored(&document, &schemas)) {
                Ok(true) => {}
                // A binding with a misspelt kind or policy name would otherwise enforce nothing, unseen.
                Ok(false) => crate::tell(format_args!(
                    "warning: {}:{}: no compiled policy uses {} {:?}",
                    document.file.name,
                    document.line,
                    document.kind(),
                    document.name()
                )),
                Err(cause) => {
                    return Err(Failure::ClusterObject {
                        file: document.file.name.clone(),
                        line: document.line,
                        cause: cause.into(),
                    });
                }
            }
        }
        Ok(cluster)
    }
}

/// The built-in kinds, the CRDs that were compiled in, and those among the documents.
#[cfg(feature = "files")]
fn schemas(policies: &PolicySet, documents: &[Document]) -> Result<Schemas, Failure> {
    let mut schemas: Schemas = Schemas::embedded(policies.program().kubernetes, policies.program().definitions);
    for crd in documents.iter().filter(|document: &&Document| document.kind() == "CustomResourceDefinition") {
        schemas.add_crd(&crd.value).map_err(|cause: CrdError| Failure::ClusterObject {
            file: crd.file.name.clone(),
            line: crd.line,
            cause: cause.into(),
        })?;
    }
    Ok(schemas)
}
