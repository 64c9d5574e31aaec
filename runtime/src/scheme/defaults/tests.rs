//! What recordings cannot show. The defaults themselves are held to `tests/conformance`.

use bumpalo::Bump;
use serde_json::json;

use super::of_kind;
use crate::decoding::decode_struct;
use crate::scheme::conversion::round_trip;
use crate::values::{Json, identical};

// No webhook is called for these kinds, so the recorded corpus cannot hold them. The values are those of a dry run.
#[test]
fn webhooks_get_their_defaults() {
    let arena = Bump::new();
    for (kind, reinvocation) in
        [("ValidatingWebhookConfiguration", None), ("MutatingWebhookConfiguration", Some("Never"))]
    {
        let given = json!({"webhooks": [{"clientConfig": {"service": {}}, "rules": [{}]}]});
        let mut object = decode_struct(&given, &arena).unwrap();
        of_kind(&arena, "admissionregistration.k8s.io", "v1", kind, &mut object);
        let mut want = json!({
            "clientConfig": {"service": {"port": 443}}, "rules": [{"scope": "*"}], "failurePolicy": "Fail",
            "matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}, "timeoutSeconds": 10,
        });
        if let Some(policy) = reinvocation {
            want["reinvocationPolicy"] = policy.into();
        }
        let got: serde_json::Value = serde_json::from_str(&Json(&object).to_string()).unwrap();
        assert_eq!(got, json!({"webhooks": [want]}));
    }
}

#[test]
fn an_object_that_has_its_defaults_stays_the_very_same_value() {
    let arena = Bump::new();
    let limits = json!({"limits": {"cpu": "1", "hugepages-2Mi": "2Mi"}});
    let container = json!({"name": "app", "resources": limits, "ports": [{"containerPort": 80}]});
    let template = json!({"metadata": {"labels": {"app": "web"}}});
    for (group, version, kind, spec) in [
        (
            "",
            "v1",
            "Pod",
            json!({"containers": [container], "hostNetwork": true, "resources": {"limits": {"cpu": "2"}}}),
        ),
        ("", "v1", "Service", json!({"type": "LoadBalancer", "sessionAffinity": "ClientIP", "ports": [{"port": 80}]})),
        ("", "v1", "LimitRange", json!({"limits": [{"type": "Container", "max": {"cpu": "1"}}]})),
        ("", "v1", "Namespace", json!({})),
        ("", "v1", "Node", json!({"podCIDR": "10.0.0.0/24"})),
        ("", "v1", "ReplicationController", json!({"template": template})),
        ("apps", "v1", "DaemonSet", json!({})),
        ("apps", "v1", "StatefulSet", json!({"volumeClaimTemplates": [{}]})),
        ("autoscaling", "v1", "HorizontalPodAutoscaler", json!({})),
        ("autoscaling", "v2", "HorizontalPodAutoscaler", json!({"behavior": {}})),
        ("batch", "v1", "Job", json!({"template": template})),
        ("networking.k8s.io", "v1", "NetworkPolicy", json!({"egress": [{"ports": [{}]}]})),
    ] {
        let mut objects = [decode_struct(&json!({"metadata": {"name": "web"}, "spec": spec}), &arena).unwrap(); 3];
        for step in 1..3 {
            objects[step] = objects[step - 1];
            of_kind(&arena, group, version, kind, &mut objects[step]);
            round_trip(&arena, group, version, kind, &mut objects[step]);
        }
        assert!(!identical(&objects[0], &objects[1]) && identical(&objects[1], &objects[2]), "{kind}");
    }
}
