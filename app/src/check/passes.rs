//! Takes the input through both passes with one set of policies, and hands the records to whoever wants them.

use std::sync::OnceLock;

use celadmit::PolicySet;

use super::assumptions::cluster::Given;
use super::gather::{self, Refusals};
use super::input::Input;
use super::judge::Judge;
use super::old::OldObjects;
use super::{Arguments, parallel};
use crate::failure::Failure;
use crate::offline::ClusterState;
use crate::offline::lookups::Lookups;
use crate::offline::pipeline::Pipeline;
use crate::offline::submission::user_info;
use crate::report::decision::Detail;
use crate::report::record::Record;
use crate::report::{Rendered, secrets};

pub(super) struct Passes<'a> {
    /// With Pod Security before them.
    pub(super) policies: &'a PolicySet,
    /// The policies on the other side of a comparison, which `--policy` and `--skip-policy` may name too.
    pub(super) compared: Option<&'a PolicySet>,
    pub(super) arguments: &'a Arguments,
    pub(super) detail: Detail,
    /// What is known of the cluster before the input is read.
    pub(super) state: ClusterState,
}

impl Passes<'_> {
    /// Workers `add` the records of a batch to a `B`, and this thread will `take` each `B` in the order of the input.
    /// The result says which policies did not run.
    pub(super) fn run<B: Default + Send>(
        self,
        Input { sources, old, .. }: &Input,
        add: impl Fn(&mut B, Record) + Sync,
        take: impl FnMut(B) -> Result<(), Failure>,
    ) -> Result<Rendered, Failure> {
        let Passes { policies, compared, arguments, detail, mut state } = self;
        let params = arguments.choice.given_params(policies, &state);
        let namespace = arguments.namespace.as_deref();
        let mut given = Given { kinds: state.kinds.clone(), ..Given::default() };
        let mut refusals = Refusals::default();
        if arguments.isolated {
            given.set_aside = gather::namespaces(old, sources)?;
        } else {
            given.kinds.extend(old.iter().map(|old| old.kind.clone()));
            refusals = gather::gather(policies, old, sources, namespace, &mut state)?;
        }
        let choice = arguments.choice.apply(policies, compared, &params, &mut state)?;
        let user = user_info(arguments.user.as_deref(), &arguments.groups);
        let judge = Judge {
            policies,
            arguments,
            detail,
            state: &state,
            pipeline: Pipeline::new(&state, user, arguments.validates()),
            ordinary: OnceLock::new(),
            old_objects: OldObjects::new(old, &state.schemas, namespace),
            refusals,
            given,
            lookups: Lookups::by_policy(policies),
            stored_secrets: secrets::values(state.secrets.iter()).into(),
        };
        parallel::in_order(
            sources.batches(),
            |batch, scratch| {
                let mut results = B::default();
                for item in batch {
                    judge.item(item, scratch, &mut |mut record| {
                        arguments.fail_on.mark(&mut record);
                        add(&mut results, record);
                    });
                }
                results
            },
            take,
        )?;
        Ok(choice)
    }
}
