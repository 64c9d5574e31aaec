//! Which policies `check` runs: `--policy`, `--skip-policy` and `--bind-unbound`. Whatever does not run is named.

mod names;
mod unbound;

use std::collections::BTreeMap;
use std::sync::Arc;

use celadmit::host::PolicyName;
use celadmit::{Cluster, Lookup, MemoryCluster, PolicySet, pod_security};
use globset::GlobMatcher;

use self::names::is_named;
use crate::failure::Failure;
use crate::offline::template::Template;
use crate::offline::{ClusterState, rego};
use crate::report::Rendered;

#[derive(Clone, clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Run only this policy, template or constraint; `*` and `?` are wildcards (repeatable)
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = names::pattern)]
    policy: Vec<GlobMatcher>,
    /// Do not run this policy, template or constraint; `*` and `?` are wildcards (repeatable)
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = names::pattern)]
    skip_policy: Vec<GlobMatcher>,
    /// Try each policy that has no binding, and each template that has no constraint, as if it denied all that it matches
    #[arg(long)]
    bind_unbound: bool,
}

/// Something that can run or be left out.
struct Candidate {
    name: &'static str,
    role: Role,
    is_bound: bool,
    constraints: Vec<String>,
}

#[derive(Clone, Copy)]
enum Role {
    Policy(celadmit::PolicyId),
    Template(Template),
    /// Pod Security, OPA's rules or a package of conftest's, which need no binding.
    Standalone,
}

impl Candidate {
    fn is_mutating(&self) -> bool {
        matches!(self.role, Role::Policy(id) if id.is_mutating())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name).chain(self.constraints.iter().map(String::as_str))
    }
}

#[derive(Clone)]
pub(super) struct Choice {
    arguments: Arguments,
    /// A validating policy must see the object that a full run would show it, so choosing one keeps every mutation.
    keeps_mutations: bool,
}

impl Choice {
    fn runs(&self, policy: &str, constraint: Option<&str>, is_mutating: bool) -> bool {
        match is_mutating && self.keeps_mutations {
            true => !is_named(policy, &self.arguments.skip_policy),
            false => !self.arguments.leaves_out(policy, constraint),
        }
    }

    fn runs_any(&self, candidate: &Candidate) -> bool {
        match &candidate.constraints[..] {
            [] => self.runs(candidate.name, None, candidate.is_mutating()),
            all => all.iter().any(|constraint| self.runs(candidate.name, Some(constraint), false)),
        }
    }

    /// Makes the state run what was asked for. Each overlay or chart has a state of its own.
    pub(super) fn enforce(
        &self,
        policies: &PolicySet,
        params: &unbound::GivenParams,
        state: &mut ClusterState,
        notes: &mut Rendered,
    ) -> Result<(), Failure> {
        if self.arguments.bind_unbound {
            let all = candidates(policies, &state.cluster);
            let unbound = Vec::from_iter(all.iter().filter(|own| !own.is_bound && self.runs_any(own)));
            unbound::bind(&unbound, params, &mut state.cluster, notes)?;
        }
        if self.arguments.is_narrowed() {
            let choice = self.clone();
            state.chosen =
                Some(Arc::new(move |own: PolicyName<'_>| choice.runs(own.policy, own.constraint, own.is_mutating)));
        }
        Ok(())
    }
}

impl Arguments {
    pub(super) fn is_narrowed(&self) -> bool {
        !self.policy.is_empty() || !self.skip_policy.is_empty()
    }

    /// Whether a validating policy, or one constraint of a template, does not run.
    pub(super) fn leaves_out(&self, policy: &str, constraint: Option<&str>) -> bool {
        let named_by = |patterns| std::iter::once(policy).chain(constraint).any(|name| is_named(name, patterns));
        (!self.policy.is_empty() && !named_by(&self.policy)) || named_by(&self.skip_policy)
    }

    /// After a run that gave these notes, tells by a policy and its binding or constraint whether it did not run.
    pub(super) fn left_out<'a>(
        &'a self,
        policies: &PolicySet,
        notes: &Rendered,
    ) -> impl Fn(&str, &str) -> bool + use<'a> {
        // A binding's name chooses nothing, and a mutating policy may run for the sake of others.
        let mut by_name = BTreeMap::new();
        for id in policies.cluster().policies() {
            *by_name.entry(id.name()).or_insert(true) &= notes.has_left_out(id.name(), id.is_mutating());
        }
        move |policy: &str, binding: &str| {
            let constraint = Some(binding).filter(|name| !name.is_empty());
            by_name.get(policy).copied().unwrap_or_else(|| self.leaves_out(policy, constraint))
        }
    }

    /// To be called before the manifests join the state, so that none of them is taken for a param.
    pub(super) fn given_params(&self, policies: &PolicySet, state: &ClusterState) -> unbound::GivenParams {
        if self.bind_unbound { unbound::GivenParams::new(policies, &state.cluster) } else { Default::default() }
    }

    /// Checks the names against a state that holds every binding and constraint, and notes what will not run.
    pub(super) fn resolve(
        &self,
        policies: &PolicySet,
        compared: Option<&PolicySet>,
        state: &ClusterState,
        notes: &mut Rendered,
    ) -> Result<Choice, Failure> {
        let all = candidates(policies, &state.cluster);
        let others = compared.map(|other| candidates(other, &other.cluster())).unwrap_or_default();
        let mut names = Vec::from_iter(all.iter().chain(&others).flat_map(Candidate::names));
        // Kyverno's generated rules follow their policy, under its name.
        names.dedup();
        names::require("--policy", &self.policy, &names)?;
        names::require("--skip-policy", &self.skip_policy, &names)?;
        let mut validating = all.iter().chain(&others).filter(|own| !own.is_mutating()).flat_map(Candidate::names);
        let choice =
            Choice { keeps_mutations: validating.any(|name| is_named(name, &self.policy)), arguments: self.clone() };
        let (chosen, left_out): (Vec<_>, Vec<_>) = all.iter().partition(|own| choice.runs_any(own));
        // Mutating policies that run only for the sake of others are no choice.
        let counts = |own: &&Candidate| !(own.is_mutating() && choice.keeps_mutations);
        if !all.iter().chain(&others).filter(counts).any(|own| choice.runs_any(own)) {
            return Err(Failure::of("--skip-policy leaves no policy to run"));
        }
        left_out.iter().for_each(|own| notes.left_out(own.name, own.is_mutating()));
        for own in &chosen {
            for constraint in own.constraints.iter().filter(|name| !choice.runs(own.name, Some(name), false)) {
                notes.name("constraints that were left out", format!("{}/{constraint}", own.name));
                notes.count(["constraint left out", "constraints left out"], 1);
            }
        }
        for own in chosen.iter().filter(|own| !own.is_bound && !self.bind_unbound) {
            notes.unbound(own.name, own.is_mutating());
        }
        Ok(choice)
    }
}

fn candidates(policies: &PolicySet, cluster: &MemoryCluster) -> Vec<Candidate> {
    let of_policy = |id: celadmit::PolicyId| Candidate {
        name: id.name(),
        role: Role::Policy(id),
        is_bound: matches!(cluster.bindings(id), Lookup::Found([_, ..])),
        constraints: Vec::new(),
    };
    let of_template = |(template, constraints): (Template, Vec<String>)| Candidate {
        name: template.name,
        role: Role::Template(template),
        is_bound: !constraints.is_empty(),
        constraints,
    };
    let standalone = |name| Candidate { name, role: Role::Standalone, is_bound: true, constraints: Vec::new() };
    (cluster.policies().map(of_policy))
        .chain(rego::templates(policies, cluster).into_iter().map(of_template))
        .chain(
            rego::rules(policies)
                .into_iter()
                .chain(rego::packages(policies).0)
                .chain([pod_security::NAME])
                .map(standalone),
        )
        .collect()
}
