//! A mutating handler: a Pod's annotation holds variables as JSON, and each container gets those that it lacks.

use std::collections::BTreeMap;

use celadmit_app::{Mutation, Request, Verdict};
use k8s_openapi::api::core::v1::{EnvVar, Pod};

const ANNOTATION: &str = "example.com/default-env";

pub async fn edit(request: Request<Pod>) -> Mutation<Pod> {
    let Some(mut pod) = request.object().cloned() else { return Verdict::allow().into() };
    let defaults = match defaults(&pod) {
        Ok(defaults) => defaults,
        Err(error) => return Verdict::deny(format!("{ANNOTATION} must be a JSON object of strings: {error}")).into(),
    };
    let mut verdict = Verdict::allow();
    for container in pod.spec.iter_mut().flat_map(|spec| &mut spec.containers) {
        for (name, value) in defaults.iter().rev() {
            let env = container.env.get_or_insert_default();
            if env.iter().any(|own| own.name == *name) {
                continue;
            }
            // It goes first, so that the container's own variables can refer to it.
            env.insert(0, EnvVar { name: name.clone(), value: Some(value.clone()), ..EnvVar::default() });
            if request.is_dry_run() {
                verdict = verdict.warn(format!("the container {} would get {name}", container.name));
            }
        }
    }
    verdict.with_object(pod)
}

fn defaults(pod: &Pod) -> serde_json::Result<BTreeMap<String, String>> {
    match pod.metadata.annotations.as_ref().and_then(|all| all.get(ANNOTATION)) {
        Some(text) => serde_json::from_str(text),
        None => Ok(BTreeMap::new()),
    }
}
