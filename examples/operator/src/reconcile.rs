//! Keeps a Deployment for each `WebApp`, or says in its status why there is none.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use k8s_openapi::api::apps::v1::Deployment;
use kube::api::{Patch, PatchParams};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::watcher::Config;
use kube::{Api, Client, Resource, ResourceExt};
use serde_json::json;

use crate::Error;
use crate::crd::{WebApp, WebAppStatus};

/// A param may change, so a refused Deployment is tried again.
const RETRY: Duration = Duration::from_secs(10);

pub struct Context {
    pub client: Client,
    pub live: celadmit_kube::Live,
}

pub async fn run(context: Context) {
    Controller::new(Api::<WebApp>::all(context.client.clone()), Config::default())
        .owns(Api::<Deployment>::all(context.client.clone()), Config::default())
        .shutdown_on_signal()
        .run(
            // The controller needs an `Error`, which a box of one is not, and an `Arc` is.
            async |app, context| {
                reconcile(&app, &context).await.map_err(Arc::<dyn std::error::Error + Send + Sync>::from)
            },
            |_, _, _| Action::requeue(RETRY),
            Arc::new(context),
        )
        .for_each(async |outcome| {
            if let Err(error) = outcome {
                tracing::warn!(?error, "cannot reconcile");
            }
        })
        .await;
}

async fn reconcile(app: &WebApp, context: &Context) -> Result<Action, Error> {
    let (name, namespace) = (app.name_any(), app.namespace().ok_or("a WebApp has a namespace")?);
    let deployments = Api::<Deployment>::namespaced(context.client.clone(), &namespace);
    let apply = PatchParams::apply("webapp-operator").force();
    let problem = match context.live.admit(&celadmit::Request::create(&deployment(app)?)).await {
        Ok(admitted) => deployments.patch(&name, &apply, &Patch::Apply(admitted.object)).await.map(|_| None)?,
        Err(celadmit::Refusal::Failed(error)) => return Err(error.into()),
        Err(refusal) => Some(refusal.to_string()),
    };
    let action = if problem.is_some() { Action::requeue(RETRY) } else { Action::await_change() };
    let status = Patch::Merge(json!({"status": WebAppStatus { problem }}));
    let apps = Api::<WebApp>::namespaced(context.client.clone(), &namespace);
    apps.patch_status(&name, &PatchParams::default(), &status).await?;
    Ok(action)
}

fn deployment(app: &WebApp) -> serde_json::Result<Deployment> {
    let pods = json!({"example.com/webapp": app.name_any()});
    serde_json::from_value(json!({
        "metadata": {
            "name": app.name_any(),
            "namespace": app.namespace(),
            "labels": app.labels(),
            "ownerReferences": Vec::from_iter(app.controller_owner_ref(&())),
        },
        "spec": {
            "replicas": app.spec.replicas,
            "strategy": {"rollingUpdate": {"maxUnavailable": app.spec.max_unavailable}},
            "selector": {"matchLabels": pods},
            "template": {
                "metadata": {"labels": pods},
                "spec": {"containers": [{"name": "app", "image": app.spec.image}]},
            },
        },
    }))
}
