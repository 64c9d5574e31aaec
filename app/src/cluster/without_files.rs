//! Stands for `cluster` without the feature `files`: there is only the embedded state, and no flag.

use celadmit::pod_security::Standard;
use celadmit::{MemoryCluster, PolicySet};

use crate::failure::Failure;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Arguments {}

impl Arguments {
    pub(crate) fn with_pod_security(&self, policies: &PolicySet, _: Option<Standard>) -> Result<PolicySet, Failure> {
        Ok(policies.with_pod_security(policies.pod_security().cloned().unwrap_or_default()))
    }

    pub(crate) fn load(&self, policies: &PolicySet) -> Result<MemoryCluster, Failure> {
        Ok(policies.cluster())
    }
}
