//! Takes the input through both passes with one set of policies, and hands the records to whoever wants them.

use std::iter;
use std::sync::OnceLock;

use celadmit::PolicySet;

use super::assumptions::cluster::Given;
use super::gather::{self, Refusals};
use super::input::Input;
use super::judge::Judge;
use super::old::OldObjects;
use super::render::scopes::Scopes;
use super::{Arguments, conftest, parallel};
use crate::failure::Failure;
use crate::offline::lookups::Lookups;
use crate::offline::pipeline::Pipeline;
use crate::offline::submission::user_info;
use crate::offline::{ClusterState, rego};
use crate::report::decision::Detail;
use crate::report::record::{Finding, Record};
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
        Input { sources, renderings, unrendered, templates, old, .. }: &Input,
        add: impl Fn(&mut B, Record) + Sync,
        mut take: impl FnMut(B) -> Result<(), Failure>,
    ) -> Result<Rendered, Failure> {
        let Passes { policies, compared, arguments, detail, mut state } = self;
        let params = arguments.choice.given_params(policies, &state);
        let namespace = arguments.namespace.as_deref();
        let mut given = Given { kinds: state.kinds.clone(), ..Given::default() };
        let mut refusals = Refusals::default();
        let given_schemas = state.schemas.clone();
        let applied_over = OldObjects::new(if arguments.apply.apply { old } else { &[] }, &given_schemas, namespace);
        let arrival = gather::Arrival { namespace, apply: &arguments.apply, old_objects: &applied_over };
        let mut scopes = Scopes::empty(arrival);
        if arguments.isolated {
            given.set_aside = gather::namespaces(old, sources)?;
            for rendering in renderings {
                given.set_aside.extend(gather::namespaces(&[], &rendering.sources())?);
            }
        } else {
            given.kinds.extend(old.iter().map(|old| old.kind.clone()));
            scopes = Scopes::read(policies, renderings, arrival, &mut state)?;
            refusals = gather::gather(policies, old, sources, arrival, &mut state, |own| scopes.see_plain(own))?;
            scopes.share(&mut state, &mut refusals);
        }
        let user = user_info(arguments.user.as_deref(), &arguments.groups);
        let (schemas, lookups) = (state.schemas.clone(), Lookups::by_policy(policies));
        let old_objects = OldObjects::new(old, &schemas, namespace);
        let (mut chosen, mut notes) = (None, Rendered::default());
        let (mut packages, others) = rego::packages(policies);
        // The two sides of a comparison must give the same records.
        let is_paired = compared.is_some() && !packages.is_empty();
        packages.retain(|name| !arguments.delete && !arguments.choice.leaves_out(name, None));
        others.iter().for_each(|name| notes.name(conftest::NOT_CHOSEN, (*name).into()));
        let add_marked = |results: &mut B, mut record| {
            arguments.fail_on.mark(&mut record);
            add(results, record);
        };
        // The plain files come first, and then each overlay or chart, with cluster state of its own.
        let positions = iter::once(None).chain((0..renderings.len()).map(Some));
        for (position, (mut state, mut refusals)) in
            positions.zip(iter::repeat_n((state, refusals), 1 + renderings.len()))
        {
            let doubts = scopes.complete(position, &mut state, &mut refusals);
            // The state of the plain files holds the bindings and constraints of every overlay too.
            let choice = match chosen.take() {
                Some(choice) => choice,
                None => arguments.choice.resolve(policies, compared, &state, &mut notes)?,
            };
            chosen.insert(choice).enforce(policies, &params, &mut state, &mut notes)?;
            let rendering = position.map(|position| &renderings[position]);
            let rendered = rendering.map(|rendering| rendering.sources());
            let sources = rendered.as_ref().unwrap_or(sources);
            let judge = Judge {
                policies,
                arguments,
                detail: detail.clone(),
                state: &state,
                pipeline: Pipeline::new(&state, user.clone(), arguments.validates()),
                ordinary: OnceLock::new(),
                unreached: OnceLock::new(),
                old_objects: &old_objects,
                rendering,
                templates,
                refusals,
                given: &given,
                lookups: &lookups,
                packages: packages.clone(),
                stored_secrets: secrets::values(state.secrets.iter()).into(),
            };
            parallel::in_order(
                sources.batches(),
                |batch, scratch| {
                    let (mut results, mut doubts) = (B::default(), doubts.iter().cloned());
                    for item in batch {
                        judge.item(item, scratch, &mut |mut record| {
                            if let Some(rendering) = rendering {
                                rendering.relocate_unread(&mut record);
                            }
                            record.notes.extend(&mut doubts);
                            add_marked(&mut results, record);
                        });
                    }
                    results
                },
                &mut take,
            )?;
            if is_paired || !packages.is_empty() {
                let work = |(piece, was_judged), (): &mut ()| {
                    let mut results = B::default();
                    judge.other_documents(&piece, was_judged, &mut |record| add_marked(&mut results, record));
                    results
                };
                parallel::in_order(sources.unusual_pieces(), work, &mut take)?;
            }
        }
        let mut errors = B::default();
        for Record { file, line, findings, rendered_from, .. } in unrendered {
            let findings = findings.iter().map(|own| Finding::error(own.line, own.message.clone())).collect();
            let (file, rendered_from) = (file.clone(), rendered_from.clone());
            add(&mut errors, Record { file, line: *line, findings, rendered_from, ..Record::default() });
        }
        take(errors)?;
        Ok(notes)
    }
}
