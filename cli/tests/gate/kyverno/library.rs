//! Kyverno's policies through the Rust API: names, joins, bindings and the modes of evaluation.

use celadmit::host::{KyvernoMode, KyvernoResult};
use celadmit::{PolicySet, Request, Scratch};
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

use super::verdicts::{pod, refusing, stream};

fn load(objects: &[Value]) -> PolicySet {
    let input = Input::Inline { name: "p.yaml".into(), text: stream(objects) };
    let (report, set) = driver::load(&[input], &Options::default());
    set.unwrap_or_else(|| panic!("{:?}", report.diagnostics))
}

#[test]
fn sets_join_unless_they_have_one_policy_of_one_kind_and_namespace() {
    let mut namespaced = refusing("a");
    (namespaced["kind"], namespaced["metadata"]["namespace"]) = (json!("NamespacedValidatingPolicy"), json!("shop"));
    let (first, second) = (load(&[refusing("b"), namespaced]), load(&[refusing("a")]));
    let joined = first.join(&second).unwrap();
    assert_eq!(Vec::from_iter(joined.names()), ["a", "a", "b"]);
    let decision = joined.validate(&Request::create(&pod())).unwrap();
    assert_eq!(decision.to_string(), "Policy a failed: no; Policy a failed: no; Policy b failed: no");
    assert!(joined.join(&second).unwrap_err().to_string().contains("both have the ValidatingPolicy \"a\""));
}

#[test]
fn no_binding_binds_or_unbinds_it() {
    let (version, kind) = ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding");
    let spec = json!({"policyName": "p", "validationActions": ["Warn"]});
    let (set, mut scratch, pod) = (load(&[refusing("p")]), Scratch::new(), pod());
    let mut cluster = set.cluster();
    assert!(
        !cluster.apply(&json!({"apiVersion": version, "kind": kind, "metadata": {"name": "p"}, "spec": spec})).unwrap()
    );
    cluster.remove(version, kind, "", "p");
    cluster.replace(version, kind, &[] as &[Value]).unwrap();
    let request = Request::create(&pod);
    let decision = set.evaluator(&cluster).validate(&request, &mut scratch).unwrap();
    assert_eq!((decision.allowed(), decision.violations().len()), (false, 1));
}

#[test]
fn each_mode_runs_its_own_policies_and_the_priority_chooses_an_exceptions_result() {
    let without = |name, key: &str| {
        let mut policy = refusing(name);
        policy["spec"]["evaluation"] = json!({key: {"enabled": false}});
        policy
    };
    let exception = |name, priority, result, end| {
        json!({
            "apiVersion": "policies.kyverno.io/v1",
            "kind": "PolicyException",
            "metadata": {"name": name, "labels": {"polex.kyverno.io/priority": priority}},
            "spec": {"policyRefs": [{"kind": "ValidatingPolicy", "name": "c"}], "reportResult": result, "expiresAt": end},
        })
    };
    let set = load(&[
        without("a", "admission"),
        without("b", "background"),
        refusing("c"),
        exception("x", "1", "skip", "2999-01-01T00:00:00Z"),
        exception("y", "2", "pass", "2001-01-01T00:00:00Z"),
    ]);
    let [pass, fail, skip] = [KyvernoResult::Pass, KyvernoResult::Fail, KyvernoResult::Skip].map(Some);
    let (cluster, mut scratch, pod) = (set.cluster(), Scratch::new(), pod());
    let request = Request::create(&pod);
    for (mode, expected) in [
        (KyvernoMode::Admission, [None, fail, skip]),
        (KyvernoMode::Background, [fail, None, skip]),
        (KyvernoMode::Test, [fail, fail, pass]),
    ] {
        let decision = set.evaluator(&cluster).traced().kyverno_mode(mode).validate(&request, &mut scratch).unwrap();
        assert_eq!(Vec::from_iter(decision.trace().iter().map(|traced| traced.kyverno_result())), expected, "{mode:?}");
    }
}
