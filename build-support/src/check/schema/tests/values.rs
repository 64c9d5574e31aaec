//! What the check makes of a field's values: enums, null, two types, and what one field says of another.

use super::*;

const SERVICES: &str = "/services";
const ROLES: &str = "rbac.authorization.k8s.io/roles";

fn assert_summaries(cases: &[(&str, &str, &str)]) {
    let found = cases.iter().map(|&(resources, expression, expected)| {
        let spec = json!({"validations": [{"expression": expression}]});
        (expression, summary(resources, &["CREATE", "UPDATE"], spec), expected)
    });
    assert_eq!(Vec::from_iter(found.filter(|(_, found, expected)| found != expected)), []);
}

fn helps(resources: &str, spec: Value) -> Vec<String> {
    let found = lint_allowing(policy(resources, &["CREATE"], spec), &[Code::MissingBinding]);
    found.into_iter().filter_map(|found| found.help).collect()
}

#[test]
fn a_key_that_a_loop_meets_is_present() {
    for (guard, expected) in [
        ("M.exists(k, k == 'a')", ""),
        ("M.exists(k, 'a' == k)", ""),
        ("M.exists_one(k, k in ['a'])", ""),
        ("M.exists(k, v, k == 'a' && v != '')", ""),
        ("!M.all(k, k != 'a')", ""),
        ("size(M.filter(k, k == 'a')) > 0", ""),
        ("'a' in M.map(k, k)", ""),
        ("object.metadata.?labels.orValue({}).exists(k, k == 'a')", ""),
        ("M.exists(k, k == 'b')", "unguarded-read 'a'"),
        ("M.exists(k, k in ['a', 'b'])", "unguarded-read 'a'"),
        ("M.exists(k, k != 'a')", "unguarded-read 'a'"),
        ("M.exists(k, v, v == 'a')", "unguarded-read 'a'"),
        ("M.all(k, k == 'a')", "unguarded-read 'a'"),
        ("!M.exists(k, k == 'a')", "unguarded-read 'a'"),
    ] {
        let [first, last] =
            [format!("has(M) && {guard} && M['a'] == 'x'"), format!("has(M) && M['a'] == 'x' && {guard}")]
                .map(|expression| expression.replace('M', "object.metadata.labels"));
        assert_summaries(&[(PODS, &first, expected), (PODS, &last, expected)]);
    }
}

#[test]
fn a_type_brings_its_fields() {
    assert_summaries(&[
        (SERVICES, "object.spec.type != 'ExternalName' || object.spec.externalName != 'a'", ""),
        (SERVICES, "object.spec.externalName != 'a' || !(object.spec.type in ['ExternalName'])", ""),
        (
            SERVICES,
            "object.spec.type in ['ClusterIP', 'NodePort', 'LoadBalancer'] || object.spec.externalName != 'a'",
            "",
        ),
        (SERVICES, "object.spec.type == 'ExternalName' || object.spec.clusterIP != 'None'", ""),
        (SERVICES, "!object.spec.type.startsWith('External') || object.spec.externalName != 'a'", ""),
        (SERVICES, "object.spec.type.lowerAscii() != 'externalname' || object.spec.externalName != 'a'", ""),
        (SERVICES, "object.spec.type == 'LoadBalancer' ? object.spec.externalTrafficPolicy == 'Local' : true", ""),
        (SERVICES, "object.spec.type != 'NodePort' || object.spec.ports.all(p, p.nodePort > 31000)", ""),
        (
            SERVICES,
            "object.spec.type != 'LoadBalancer' || object.spec.ports.all(p, p.nodePort > 1)",
            "unguarded-read nodePort",
        ),
        (
            SERVICES,
            "object.spec.type == 'ExternalName' || object.spec.externalName != 'a'",
            "unguarded-read externalName",
        ),
        (SERVICES, "object.spec.type == 'NodePort' || object.spec.clusterIP != 'None'", "unguarded-read clusterIP"),
        (
            SERVICES,
            "oldObject == null || oldObject.spec.type != 'ExternalName' || object.spec.externalName != 'a'",
            "unguarded-read externalName",
        ),
        (
            DEPLOYMENTS,
            "object.spec.strategy.type == 'Recreate' || object.spec.strategy.rollingUpdate.maxSurge != 0",
            "",
        ),
        (
            "apps/statefulsets",
            "object.spec.updateStrategy.type != 'RollingUpdate' || object.spec.updateStrategy.rollingUpdate.partition == 0",
            "unguarded-read rollingUpdate",
        ),
        ("/secrets", "object.type != 'kubernetes.io/tls' || object.data['tls.crt'] != ''", ""),
        ("/secrets", "object.type != 'kubernetes.io/tls' || object.data['ca.crt'] != ''", "unguarded-read 'ca.crt'"),
        (PODS, "object.spec.tolerations.all(t, t.?operator.orValue('') != 'Equal' || t.key != 'a')", ""),
        (
            PODS,
            "object.spec.tolerations.all(t, t.?operator.orValue('') == 'Exists' || t.key != 'a')",
            "unguarded-read key",
        ),
    ]);
}

#[test]
fn a_scope_brings_the_namespace() {
    let read = "object.metadata.namespace != 'a'";
    let rule = |scope| json!({"apiGroups": ["a.b"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["cs"], "scope": scope});
    for (rules, exclusions, guard, is_sound) in [
        (vec![rule("Namespaced")], vec![], "", true),
        (vec![rule("*")], vec![rule("Cluster")], "", true),
        (vec![rule("*")], vec![], "namespaceObject == null || ", true),
        (vec![rule("*")], vec![], "!has(request.namespace) || ", true),
        (vec![rule("*")], vec![], "", false),
        (vec![rule("Namespaced"), rule("Cluster")], vec![], "", false),
    ] {
        let policy = json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "p"},
            "spec": {
                "matchConstraints": {"resourceRules": rules, "excludeResourceRules": exclusions},
                "validations": [{"expression": format!("{guard}{read}")}],
            },
        });
        let found =
            lint_allowing(Input::Inline { name: "p.json".into(), text: policy.to_string() }, &[Code::MissingBinding]);
        assert_eq!(found.is_empty(), is_sound, "{policy}: {found:?}");
    }
}

#[test]
fn a_literal_that_a_field_cannot_hold_is_underlined() {
    assert_summaries(&[
        (SERVICES, "object.spec.type != 'Loadbalancer'", "impossible-value 'Loadbalancer'"),
        (SERVICES, "!(object.spec.type in ['NodePort', 'Headless'])", "impossible-value 'Headless'"),
        (SERVICES, "['Nodeport'].all(t, t != object.spec.type)", "impossible-value 'Nodeport'"),
        (SERVICES, "object.spec.?ipFamilyPolicy == optional.of('Dual')", "impossible-value 'Dual'"),
        (SERVICES, "object.spec.?ipFamilyPolicy.orValue('') != 'Dual'", "impossible-value 'Dual'"),
        (SERVICES, "!('ipv6' in object.spec.?ipFamilies.orValue([]))", "impossible-value 'ipv6'"),
        (SERVICES, "sets.contains(['v4'], object.spec.?ipFamilies.orValue([]))", "impossible-value 'v4'"),
        (PODS, "object.spec.containers.map(c, c.imagePullPolicy).all(p, p != 'never')", "impossible-value 'never'"),
        (PODS, "request.operation == 'Create' || object.spec.priority > 0", "impossible-value 'Create'"),
        (PODS, "request.operation in ['CREATE', 'PATCH']", "impossible-value 'PATCH'"),
        (WORKLOADS, "object.kind in ['Pod', 'deployment']", "impossible-value 'deployment'"),
        (WORKLOADS, "request.resource.resource in ['pods', 'cronjob']", "impossible-value 'cronjob'"),
        (ORDERS, "object.?spec.tier.orValue('gold') != 'Gold'", "impossible-value 'Gold'"),
        (ORDERS, "object.?spec.sizes.orValue([]).all(n, n != 3)", "impossible-value 3"),
        (SERVICES, "object.spec.?ipFamilyPolicy.orValue('unset') != 'unset'", ""),
        (SERVICES, "object.spec.type != '' && dyn(object.spec.type) != 'Newer'", ""),
        (SERVICES, "['a'].all(t, t != object.spec.type && t != object.metadata.name)", ""),
        (PODS, "object.spec.tolerations.all(t, t.?operator.orValue('Equal') != 'Gt')", ""),
        (PODS, "request.operation == 'DELETE' || object.spec.priority > 0", ""),
        (WORKLOADS, "object.kind in ['Pod', 'Job', 'Rollout']", ""),
        (ORDERS, "object.?spec.tiers.orValue({}).all(k, k != 'a')", ""),
    ]);
}

#[test]
fn a_slip_in_a_match_condition_hides_no_other() {
    let spec = json!({
        "matchConditions": [{"name": "op", "expression": "request.operation == 'Create'"}],
        "variables": [{"name": "banned", "expression": "['never', 'Sometimes']"}],
        "validations": [{"expression": "object.spec.containers.all(c, !(c.imagePullPolicy in variables.banned))"}],
    });
    let mut found = helps(PODS, spec);
    found.sort();
    assert_eq!(
        found,
        ["did you mean `CREATE`?", "did you mean `Never`?", "its values are `Always`, `IfNotPresent`, `Never`"]
    );
}

#[test]
fn a_nullable_field_needs_a_test_for_null() {
    for (expression, expected) in [
        ("!has(N) || N.startsWith('a')", "N"),
        ("!has(N) || 'a' + N != 'b' && size(N) > 1", "N"),
        ("object.spec.?note.orValue('').startsWith('a')", "object.spec.?note.orValue('')"),
        ("object.spec.?note.optMap(n, n.size()).orValue(0) > 1", "n"),
        ("!has(object.spec.box) || object.spec.box.open", "object.spec.box"),
        ("!has(object.spec.tags) || object.spec.tags.all(t, t != 'a')", "object.spec.tags"),
        ("!has(object.spec.tags) || object.spec.tags == null || object.spec.tags.all(t, t.size() > 1)", "t"),
        ("!has(N) || N == 'a' || N in ['b']", ""),
        ("!has(N) || N == null || N.startsWith('a')", ""),
        ("has(N) && N.startsWith('a') && null != N", ""),
        ("has(N) && type(N) == string && N.startsWith('a')", ""),
        ("!has(N) || type(N) == null_type || N.startsWith('a')", ""),
        ("object.spec.?note.orValue(null) == null || N.startsWith('a')", ""),
        ("!object.spec.?box.open.hasValue() || object.spec.box.open", ""),
        ("has(object.spec.box) && has(object.spec.box.open) && object.spec.box.open", ""),
        ("object.spec.?tags.orValue(null) != null && object.spec.tags.filter(t, t != null).all(t, t.size() > 1)", ""),
    ] {
        let expected = if expected.is_empty() { String::new() } else { format!("unguarded-null {expected}") };
        let [expression, expected] =
            [format!("has(object.spec) && ({expression})"), expected].map(|text| text.replace('N', "object.spec.note"));
        assert_summaries(&[(ORDERS, &expression, &expected)]);
    }
    assert_summaries(&[
        (ROLES, "!has(object.rules) || object.rules.all(r, r.verbs != ['*'])", "unguarded-null object.rules"),
        (ROLES, "object.rules == null || object.rules.all(r, r.verbs != ['*'])", ""),
    ]);
    let spec = json!({"validations": [{"expression": "has(object.spec) && object.spec.note.startsWith('a')"}]});
    let found = helps(ORDERS, spec);
    assert!(found.len() == 2 && found.iter().all(|help| help.contains("object.spec.note != null")), "{found:?}");
}

#[test]
fn a_field_of_two_types_must_work_as_both() {
    for (expression, expected) in [
        ("P * 2.0 <= 8.0", "mixed-types P"),
        ("1 + P <= 8", "mixed-types P"),
        ("object.spec.?price.orValue(1.0) / 2.0 < 1.0", "mixed-types object.spec.?price.orValue(1.0)"),
        ("[P, P].sum() < 1.0", "mixed-types [P, P]"),
        ("double(P) * 2.0 <= 8.0 && P < 8 && P > 0.5 && P != 1 && P * P > 2", ""),
        ("type(P) == int ? P * 2 < 8 : P * 2.0 < 8.0", ""),
    ] {
        let [expression, expected] = [&format!("has(object.spec) && has(P) && ({expression})"), expected]
            .map(|text| text.replace('P', "object.spec.price"));
        assert_summaries(&[(ORDERS, &expression, &expected)]);
    }
    assert_summaries(&[
        (SERVICES, "object.spec.?ports.orValue([]).all(p, p.targetPort > 1024)", "mixed-types p.targetPort"),
        (SERVICES, "object.spec.?ports.orValue([]).all(p, type(p.targetPort) == string || p.targetPort > 1024)", ""),
    ]);
}

#[test]
fn each_of_thousands_of_unknown_fields_is_reported_at_its_place() {
    let expression = Vec::from_iter((0..3000).map(|n| format!("object.spec.f{n} == 1"))).join(" && ");
    let found = lint_expression(PODS, &expression);
    assert!(
        found.iter().map(|found| found.underlined_text().unwrap().to_owned()).eq((0..3000).map(|n| format!("f{n}")))
    );
}
