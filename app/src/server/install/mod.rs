//! The `manifests` command: prints the objects that install this binary as a webhook, in the order to apply them.

mod access;
mod arguments;
mod certificates;
mod configuration;
mod entries;
mod exclusions;
mod pod_security;
#[cfg_attr(not(feature = "rego"), path = "without_rego.rs")]
mod rego;
mod rules;
#[cfg(test)]
mod tests;
mod wanted;
mod workload;
mod yaml;

use std::io::{self, Write};
use std::process::ExitCode;

use celadmit::PolicySet;
use celadmit::pod_security::Configuration;
use celadmit_kube::host::{Access, DEFAULT_NAME, Stage};
use serde_json::{Value, json};

pub(crate) use self::arguments::Arguments;
use self::certificates::Certificates;
use self::entries::Webhook;
use self::pod_security::PodSecuritySetup;
use self::wanted::Wanted;
use crate::Handler;
use crate::failure::Failure;

const MUTATES_TWICE: &str = "do not apply the MutatingAdmissionPolicies themselves: \
                             if the API server runs them too, each object is mutated twice";
const KYVERNO_MUTATES_TOO: &str = "take the MutatingPolicies out of the cluster: \
                                   if Kyverno runs them too, each object is mutated twice";

pub(crate) fn run(policies: &PolicySet, handlers: &[Handler], arguments: &Arguments) -> Result<ExitCode, Failure> {
    let setup = PodSecuritySetup::of(arguments, policies)?;
    let pod_security = setup.applies(policies);
    // What is registered and granted is the same under any configuration.
    let policies = &if pod_security { policies.with_pod_security(Configuration::default()) } else { policies.clone() };
    let program = policies.program();
    let (access, certificates) = (Access::of(policies)?, Certificates::of(arguments)?);
    let mut wanted = Wanted::by_policies(Stage::Validating, policies);
    wanted.extend(pod_security.then(Wanted::by_pod_security));
    let upkeep = rego::register(policies, &mut wanted);
    let kinds = Vec::from_iter(program.kinds().copied());
    let mut entries = entries::for_policies(Stage::Validating, &wanted, &kinds);
    let mut notes = Vec::new();
    if let Some((entry, note)) = upkeep {
        entries.push(entry);
        notes.push(note);
    }
    // Before the handlers, as the API server runs its own mutating policies before any webhook.
    let mutating = Wanted::by_policies(Stage::Mutating, policies);
    entries.extend(entries::for_policies(Stage::Mutating, &mutating, &kinds));
    for (is_kyvernos, note) in [(false, MUTATES_TWICE), (true, KYVERNO_MUTATES_TOO)] {
        let has_some = Stage::Mutating.policies(policies).iter().any(|own| own.kyverno.is_some() == is_kyvernos);
        notes.extend(has_some.then(|| note.into()));
    }
    wanted.extend(mutating);
    for handler in handlers {
        entries.push(Webhook::for_handler(&handler.registration));
        wanted.push(Wanted::by_handler(&handler.registration));
    }
    entries.iter_mut().for_each(|entry| exclusions::narrow(entry, arguments));

    let mut objects = Vec::new();
    // Applying the object would relabel a namespace that others use, and deleting it would take their work along.
    if arguments.namespace.starts_with(DEFAULT_NAME) {
        objects.push(namespace(arguments));
    } else {
        notes.push(format!("the namespace {} must exist: it may be shared, so it is not printed", arguments.namespace));
    }
    objects.extend(rego::definitions(policies, &arguments.rego, &arguments.labels()));
    objects.extend(access::objects(&access, arguments));
    objects.extend(certificates.objects(arguments));
    if arguments.url.is_none() {
        objects.extend(setup.config_map(arguments));
        objects.extend(workload::objects(&setup, arguments));
        notes.extend(workload::note(arguments));
    }
    objects.extend(configuration::objects(&entries, &certificates, arguments));

    if entries.is_empty() {
        notes.push("there is no policy, no handler and no --pod-security, so no webhook is registered".into());
    }
    notes.extend(setup.note(arguments));
    notes.extend(certificates.note(arguments));
    notes.extend(access::notes(&access));
    notes.extend(exclusions::notes(&wanted, &kinds, arguments));
    for note in &notes {
        crate::tell(format_args!("note: {note}"));
    }
    io::stdout().lock().write_all(yaml::stream(&notes, &objects).as_bytes()).map_err(Failure::output)?;
    Ok(ExitCode::SUCCESS)
}

fn namespace(arguments: &Arguments) -> Value {
    let labels =
        json!({ "pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted" });
    json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": arguments.namespace, "labels": labels } })
}
