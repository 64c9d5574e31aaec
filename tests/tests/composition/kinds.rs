//! A request of structs for a kind whose CRD the set does not have.

use super::*;

fn denying(group: &str, resource: &str) -> PolicySet {
    let mut policy = policy("a", "false");
    policy["spec"]["matchConstraints"] = rules(group, resource);
    compile(&[policy, binding("a", "a")])
}

#[test]
fn it_is_allowed_unless_a_guess_could_skip_a_policy() {
    let mouse = named("example.com/v1", "Mouse", "a", json!({}));
    let scale = named("autoscaling/v1", "Scale", "a", json!({}));
    let constrained = |kind| compile(&[template("A", "true"), constraint("A", "a", kind)]);
    let with_crd = |set: PolicySet| set.join(&compile(&[crd("Widget", "widgets", 1)])).unwrap();
    for (at, (set, object, allowed)) in [
        (PolicySet::empty(), &mouse, Some(true)),
        (denying("", "services"), &mouse, Some(true)),
        (denying("other.example.com", "*"), &mouse, Some(true)),
        (with_crd(denying("example.com", "widgets")), &mouse, Some(true)),
        (constrained("Pod"), &mouse, Some(true)),
        (denying("example.com", "mouses"), &mouse, Some(false)),
        (denying("example.com", "mice"), &mouse, None),
        (denying("*", "mice"), &mouse, None),
        (denying("example.com", "*"), &mouse, None),
        (constrained("Mouse"), &mouse, None),
        (denying("apps", "deployments/scale"), &scale, None),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(set.validate(&Request::create(object)).ok().map(|it| it.allowed()), allowed, "case {at}");
    }
}

#[test]
fn a_crd_in_the_cluster_tells_its_resource() {
    let set = denying("example.com", "mice");
    let mut cluster = set.cluster();
    cluster.apply(&crd("Mouse", "mice", 1)).unwrap();
    assert_eq!(objectors(&set, &cluster, &named("example.com/v1", "Mouse", "a", json!({}))), ["a"]);
}
