//! The custom resource. `build.rs` includes this file too, so it uses nothing else of the crate.

use kube::{CustomResource, KubeSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A stateless web application.
#[derive(CustomResource, KubeSchema, Clone, Debug, Deserialize, Serialize)]
#[kube(group = "example.com", version = "v1", kind = "WebApp", namespaced, status = "WebAppStatus")]
#[x_kube(validation = Rule::new("self.maxUnavailable < self.replicas").message("a rollout must leave one replica"))]
#[serde(rename_all = "camelCase")]
pub struct WebAppSpec {
    /// The container image.
    pub image: String,
    /// How many pods run it.
    pub replicas: i32,
    /// How many of them a rollout may take down at once.
    #[serde(default)]
    pub max_unavailable: i32,
}

/// What the operator made of a `WebApp`.
#[derive(JsonSchema, Clone, Debug, Deserialize, Serialize)]
pub struct WebAppStatus {
    /// Why its Deployment was not applied.
    pub problem: Option<String>,
}
