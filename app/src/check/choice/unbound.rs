//! `--bind-unbound`: makes the binding or constraint that a policy lacks.

use std::collections::{BTreeMap, BTreeSet};

use celadmit::host::gatekeeper::CONSTRAINTS;
use celadmit::{Cluster, Lookup, MemoryCluster, PolicyId, PolicySet};
use serde_json::{Value, json};

use super::{Candidate, Role};
use crate::failure::Failure;
use crate::offline::mutation::BINDING_KIND;
use crate::report::Rendered;
use crate::report::evidence::listed;

/// The most policies that an error names for one kind of params.
const MAX_NAMED: usize = 3;

/// The `apiVersion` and `kind` of a policy's params.
type ParamKind = (&'static str, &'static str);

/// The namespace and name of the objects that a made binding can take as params.
#[derive(Default)]
pub(in crate::check) struct GivenParams(BTreeMap<ParamKind, Vec<(String, String)>>);

impl GivenParams {
    /// Those beside the policies come first, since `--cluster` may hold every ConfigMap of a cluster.
    pub(super) fn new(policies: &PolicySet, cluster: &MemoryCluster) -> Self {
        let mut given = BTreeMap::new();
        for cluster in [&policies.cluster(), cluster] {
            for id in cluster.policies() {
                if let (Some(kind), Lookup::Found(params)) = (id.param_kind(), cluster.params(id))
                    && !params.is_empty()
                {
                    let names = params.names().map(|(namespace, name)| (namespace.to_owned(), name.to_owned()));
                    given.entry(kind).or_insert_with(|| names.collect());
                }
            }
        }
        GivenParams(given)
    }

    /// With no params a policy would fail on every object, or check nothing.
    fn require(&self, unbound: &[&Candidate]) -> Result<(), Failure> {
        let mut lacking: BTreeMap<ParamKind, Vec<String>> = BTreeMap::new();
        for own in unbound {
            if let Role::Policy(id) = own.role
                && let Some(kind) = id.param_kind().filter(|kind| !self.0.contains_key(kind))
            {
                lacking.entry(kind).or_default().push(own.name.into());
            }
        }
        let sentence = |((api_version, kind), names): (&ParamKind, &Vec<String>)| {
            format!("no {kind} of {api_version} was given as the params of {}", listed(names, MAX_NAMED))
        };
        if lacking.is_empty() {
            return Ok(());
        }
        Err(Failure(format!(
            "--bind-unbound: {}; put one beside the policies or in --cluster, or leave a policy out with --skip-policy",
            Vec::from_iter(lacking.iter().map(sentence)).join("; ")
        )))
    }
}

pub(super) fn bind(
    unbound: &[&Candidate],
    params: &GivenParams,
    cluster: &mut MemoryCluster,
    notes: &mut Rendered,
) -> Result<(), Failure> {
    params.require(unbound)?;
    let mut taken = BTreeSet::new();
    for id in cluster.policies() {
        if let Lookup::Found(bindings) = cluster.bindings(id) {
            taken.extend(bindings.iter().map(|binding| (id.is_mutating(), binding.name().to_owned())));
        }
    }
    for Candidate { name, role, .. } in unbound {
        match *role {
            Role::Policy(id) => {
                for binding in bindings(id, params, &mut taken) {
                    let refused = |cause| Failure(format!("--bind-unbound: cannot bind {name}: {cause}"));
                    cluster.apply(&binding).map_err(refused)?;
                }
            }
            Role::Template(template) => {
                let (api_version, kind) = (format!("{CONSTRAINTS}/v1beta1"), template.kind);
                // With `parameters` present, the schema's defaults are filled in and its required fields are missed.
                let spec = if template.has_parameters { json!({"parameters": {}}) } else { json!({}) };
                let constraint =
                    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec});
                cluster.apply(&constraint).map_err(|cause| {
                    Failure(format!(
                        "--bind-unbound: the template {name} needs parameters ({cause}); write a {kind} that gives \
                         them, or leave it out with --skip-policy"
                    ))
                })?;
                if template.has_parameters {
                    let what = "templates that were tried with no parameters, and so may check nothing (a constraint gives them)";
                    notes.name(what, (*name).into());
                }
            }
            Role::Standalone => {}
        }
        notes.name("policies that have no binding or constraint, and were tried with --bind-unbound", (*name).into());
    }
    Ok(())
}

/// One for each param. A binding with the name of another would replace it, so each gets one that is not `taken`.
fn bindings(id: PolicyId, params: &GivenParams, taken: &mut BTreeSet<(bool, String)>) -> Vec<Value> {
    let mut binding = |mut name: String| {
        while !taken.insert((id.is_mutating(), name.clone())) {
            name.push_str(".unbound");
        }
        let (kind, spec) = match id.is_mutating() {
            true => (BINDING_KIND, json!({"policyName": id.name()})),
            false => {
                ("ValidatingAdmissionPolicyBinding", json!({"policyName": id.name(), "validationActions": ["Deny"]}))
            }
        };
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
    };
    let Some(given) = id.param_kind().and_then(|kind| params.0.get(&kind)) else {
        return vec![binding(id.name().into())];
    };
    let with_param = |(namespace, name): &(String, String)| {
        let parts = [id.name(), namespace.as_str(), name.as_str()].into_iter().filter(|part| !part.is_empty());
        let mut binding = binding(if given.len() == 1 { id.name().into() } else { Vec::from_iter(parts).join(".") });
        binding["spec"]["paramRef"] = json!({"namespace": namespace, "name": name, "parameterNotFoundAction": "Deny"});
        binding
    };
    given.iter().map(with_param).collect()
}
