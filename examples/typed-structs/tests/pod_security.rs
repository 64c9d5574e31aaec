//! Pod Security takes k8s-openapi's structs as they are.

use celadmit::pod_security::{Level, check};
use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::api::core::v1::{Container, Pod, PodSpec, PodTemplateSpec};

#[test]
fn a_spec_a_pod_and_a_workload_each_name_their_own_field() {
    let plain =
        PodSpec { containers: vec![Container { name: "app".into(), ..Default::default() }], ..Default::default() };
    assert!(check(&plain, Level::Baseline).unwrap().allowed());
    assert_eq!(check(&plain, Level::Restricted).unwrap().violations().len(), 4);

    let spec = PodSpec { host_pid: Some(true), ..plain };
    let pod = Pod { spec: Some(spec.clone()), ..Default::default() };
    let template = PodTemplateSpec { spec: Some(spec.clone()), metadata: None };
    let deployment = Deployment { spec: Some(DeploymentSpec { template, ..Default::default() }), ..Default::default() };
    for (report, field) in [
        (check(&spec, Level::Baseline), "hostPID"),
        (check(&pod, Level::Baseline), "spec.hostPID"),
        (check(&deployment, Level::Baseline), "spec.template.spec.hostPID"),
    ] {
        assert_eq!(report.unwrap().violations()[0].fields, [field]);
    }
    assert!(check(&Pod::default(), Level::Baseline).is_err());
}
