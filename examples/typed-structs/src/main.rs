//! Checks Deployments before they are sent to a cluster, as an operator might: from structs, with no JSON in between.

use std::collections::BTreeMap;

use celadmit::{Decision, Error, Request};
use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::api::core::v1::{Container, PodSpec, PodTemplateSpec, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

fn main() -> Result<(), Error> {
    let policies = celadmit_macros::policies!("policies", kubernetes = "1.34");

    let modest = deployment("payments", 3, "512Mi");
    report("create modest", &policies.validate(&Request::create(&modest))?);

    let greedy = deployment("payments", 1, "8Gi");
    report("create greedy", &policies.validate(&Request::create(&greedy))?);

    let handed_over = deployment("search", 3, "512Mi");
    report("change team", &policies.validate(&Request::update(&handed_over, &modest))?);
    Ok(())
}

fn report(step: &str, decision: &Decision<'_>) {
    println!("{step}: {}", if decision.allowed() { "allowed" } else { "denied" });
    for violation in decision.violations() {
        println!("  {:?} by {}: {}", violation.action, violation.policy, violation.message);
    }
}

fn deployment(team: &str, replicas: i32, memory: &str) -> Deployment {
    let container = Container {
        name: "api".to_owned(),
        image: Some("registry.example.com/shop/api:2.1.0".to_owned()),
        resources: Some(ResourceRequirements {
            limits: Some(BTreeMap::from([("memory".to_owned(), Quantity(memory.to_owned()))])),
            ..ResourceRequirements::default()
        }),
        ..Container::default()
    };
    Deployment {
        metadata: ObjectMeta {
            name: Some("api".to_owned()),
            namespace: Some("shop".to_owned()),
            labels: Some(BTreeMap::from([("team".to_owned(), team.to_owned())])),
            ..ObjectMeta::default()
        },
        spec: Some(DeploymentSpec {
            replicas: Some(replicas),
            template: PodTemplateSpec {
                metadata: None,
                spec: Some(PodSpec { containers: vec![container], ..PodSpec::default() }),
            },
            ..DeploymentSpec::default()
        }),
        status: None,
    }
}
