//! Gatekeeper's templates and constraints, and OPA's rules.

mod explain;
mod native;
mod review;

use super::{Engine, Evaluation, RouteKey};
use crate::decoding::{RequestReads, StateReads};
use crate::program::rego::{ADMISSION, Bundle};
use crate::state::rego::RegoData;
use crate::state::{Cluster, Retention};
use crate::values::{Error, ErrorKind};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gatekeeper(pub &'static Bundle);

impl Gatekeeper {
    /// The cluster's constraints and inventory, if they were made for these templates.
    #[inline]
    fn state<'c>(&self, cluster: &'c dyn Cluster) -> Option<&'c RegoData> {
        cluster.rego().filter(|state| std::ptr::eq(state.bundle, self.0))
    }
}

impl Engine for Gatekeeper {
    type Route = ();
    type Details<'a> = ();

    fn names(&self) -> Vec<&'static str> {
        let rules = self.0.admission.as_ref().and(Some(ADMISSION));
        let packages = self.0.conftest.iter().flat_map(|conftest| conftest.packages).map(|package| package.name);
        self.0.templates.iter().map(|template| template.name).chain(rules).chain(packages).collect()
    }

    /// A template can match any kind. Only its constraints say which, so all its reads depend on the state.
    fn route(&self, _: RouteKey, _: &mut RequestReads) {}

    fn retain(&self, retention: &mut Retention) {
        retention.rego = Some(RegoData::new(self.0, retention.program, retention.keep_everything));
    }

    #[inline]
    fn state_reads<'c>(&self, cluster: &'c dyn Cluster, kind: &str) -> Option<&'c StateReads> {
        Some(&self.state(cluster)?.for_kind(kind).reads)
    }

    fn admit<'a>(&self, (): &(), evaluation: &mut Evaluation<'a>) -> Result<Option<&'a ()>, Error> {
        const NO_STATE: &str = "the Cluster has no constraints for this policy set: implement Cluster::rego";
        if evaluation.skip_reason.is_some() {
            return Ok(None);
        }
        let state = self.state(evaluation.cluster).ok_or_else(|| Error::new(ErrorKind::Cluster, NO_STATE))?;
        if !evaluation.answers_for(evaluation.admission.request_resource) {
            return Ok(None);
        } else if evaluation.admission.kind.name.is_empty() {
            return Err(Error::invalid("request.kind is required, since constraints match by kind"));
        }
        review::Review::new(evaluation, state).judge().map(|()| None)
    }
}
