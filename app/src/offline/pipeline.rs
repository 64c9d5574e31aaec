//! Takes a manifest to the object that validation sees: the API server receives it, the mutating policies change it,
//! and the API server prepares it for storage.

use celadmit::{Cluster, Scratch};
use celadmit_manifest::admit::{Admitted, Admitter, Context, Problem, Refusal};
use celadmit_manifest::document::Document;
use serde_json::Value;

use super::mutation::{self, Denial, Mutations};
use super::submission::Submission;
use super::{ClusterState, normalize};

/// The requests of one user to one cluster.
pub(crate) struct Pipeline<'s> {
    state: &'s ClusterState,
    pub(crate) admitter: Admitter,
    /// See [`user_info`](super::submission::user_info).
    pub(crate) user: Value,
}

#[derive(Clone, Copy)]
pub(crate) enum Manifest<'m> {
    Written(&'m Document),
    /// As a controller would make it.
    Made(&'m Value),
}

/// A request that has been through mutating admission.
pub(crate) struct Prepared {
    /// If `mutations` has a denial, this is the object without them, which nothing further may judge.
    pub(crate) admitted: Admitted,
    pub(crate) mutations: Mutations,
    /// The name of the request, if a mutation gave the object another.
    sent_name: Option<String>,
}

impl<'s> Pipeline<'s> {
    /// Where objects are then validated, a custom resource's types are left to that.
    pub(crate) fn new(state: &'s ClusterState, user: Value, validates: bool) -> Self {
        let mut admitter = state.admitter(&user);
        if validates {
            admitter.keep_mistyped_fields();
        }
        Pipeline { state, admitter, user }
    }

    /// Creates the object, or replaces `context.old`. `cluster` is the state's own, or a wrapper around it.
    pub(crate) fn send(
        &self,
        manifest: Manifest<'_>,
        context: &Context<'_>,
        cluster: &dyn Cluster,
        scratch: &mut Scratch,
    ) -> Result<Prepared, Vec<Problem>> {
        if !self.state.policies.has_mutations() {
            return self.without_mutations(manifest, context).map(Prepared::from);
        }
        let mut received = match manifest {
            Manifest::Written(document) => self.admitter.receive(document, context)?,
            Manifest::Made(value) => self.admitter.receive_value(value, context)?,
        };
        let sent = Submission::write(&received, context.old, &self.user);
        let (review, name) = (sent.review(), sent.name.to_owned());
        let evaluator = (self.state.evaluator_through(cluster, true), self.admitter.plugins());
        let mut mutations = mutation::run(evaluator, &review, &mut received, scratch)
            .map_err(|error| vec![Problem::new("", error.to_string())])?;
        if mutations.denial.is_none() {
            match self.admitter.prepare(received, context).map(normalize) {
                Ok(admitted) => {
                    let is_renamed = !name.is_empty() && admitted.object["metadata"]["name"] != name;
                    return Ok(Prepared { admitted, mutations, sent_name: is_renamed.then_some(name) });
                }
                Err(Refusal { code, reason, message, .. }) => {
                    let cause = message.clone();
                    mutations.denial = Some(Denial { policy: None, binding: None, code, reason, message, cause });
                }
            }
        }
        Ok(Prepared { admitted: self.without_mutations(manifest, context)?, mutations, sent_name: None })
    }

    /// What validation would see in a cluster with no mutating policy.
    pub(crate) fn without_mutations(
        &self,
        manifest: Manifest<'_>,
        context: &Context<'_>,
    ) -> Result<Admitted, Vec<Problem>> {
        match manifest {
            Manifest::Written(document) => super::admit(&self.admitter, document, context),
            Manifest::Made(value) => self.admitter.admit_value(value, context),
        }
    }
}

impl From<Admitted> for Prepared {
    fn from(admitted: Admitted) -> Self {
        Prepared { admitted, mutations: Mutations::default(), sent_name: None }
    }
}

impl Prepared {
    /// The request that validating admission gets.
    pub(crate) fn submission<'a>(&'a self, old: Option<&'a Value>, user: &'a Value) -> Submission<'a> {
        let submission = Submission::write(&self.admitted, old, user);
        Submission { name: self.sent_name.as_deref().unwrap_or(submission.name), ..submission }
    }
}
