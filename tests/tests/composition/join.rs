//! What a joined set answers, and which sets cannot be joined.

use celadmit::ErrorKind;
use celadmit::pod_security::{Configuration, Level};

use super::*;

#[test]
fn two_macro_sets_do_not_take_each_others_shared_results() {
    let a = celadmit_macros::policies!("tests/composition/ports.yaml", allow = ["all"]);
    let b = celadmit_macros::policies!("tests/composition/addresses.yaml", allow = ["all"]);
    let whole =
        celadmit_macros::policies!("tests/composition/ports.yaml", "tests/composition/addresses.yaml", allow = ["all"]);
    assert!(!a.program().shared_ids.is_empty() && !b.program().shared_ids.is_empty());
    for joined in [a.join(&b).unwrap(), b.join(&a).unwrap()] {
        for (port, address, count) in [(80, "10.0.0.1", 0), (22, "10.0.0.1", 2), (80, "8.8.8.8", 2), (22, "8.8.8.8", 4)]
        {
            let service = named("v1", "Service", "a", json!({"ports": [{"port": port}], "externalIPs": [address]}));
            let [got, wanted] = [&joined, &whole].map(|set| set.validate(&Request::create(&service)).unwrap());
            assert_eq!((got.to_string(), got.cost()), (wanted.to_string(), wanted.cost()));
            assert_eq!(got.violations().len(), count);
        }
    }
}

#[test]
fn a_binding_and_its_param_apply_to_a_policy_of_the_other_set() {
    let library = compile(&[policy("b", "object.metadata.name != params.data.b")]);
    let own = compile(&[policy("a", "true"), binding("b", "b"), limits(json!({"b": "web"}))]);
    let joined = library.join(&own).unwrap();
    assert_eq!(objectors(&joined, &joined.cluster(), &service("web")), ["b"]);
    assert!(objectors(&joined, &joined.cluster(), &service("db")).is_empty());

    let mut scratch = Scratch::new();
    let error = joined.evaluator(&library.cluster()).validate(&Request::create(&service("web")), &mut scratch).err();
    assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::Cluster));
}

#[test]
fn a_param_keeps_what_either_set_reads() {
    let side = |name: &str| {
        let expression = format!("!has(params.data.{name}) || object.metadata.name != params.data.{name}");
        compile(&[policy(name, &expression), binding(name, name), limits(json!({"a": "web", "b": "web"}))])
    };
    let joined = side("c").join(&side("a")).unwrap().join(&side("b")).unwrap();
    let mut cluster = joined.cluster();
    assert_eq!(objectors(&joined, &cluster, &service("web")), ["a", "b"]);
    cluster.apply(&limits(json!({"b": "db", "c": "db"}))).unwrap();
    assert_eq!(objectors(&joined, &cluster, &service("db")), ["b", "c"]);
}

#[test]
fn mutations_run_in_the_order_of_their_names_wherever_they_are_bound() {
    let of = |kind, name, spec| named("admissionregistration.k8s.io/v1beta1", kind, name, spec);
    let appending = |name| {
        let expression = format!(
            "[JSONPatch{{op: 'replace', path: '/spec/externalName', value: object.spec.externalName + '{name}'}}]"
        );
        let mutations = json!([{"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}]);
        let spec =
            json!({"matchConstraints": rules("", "services"), "reinvocationPolicy": "Never", "mutations": mutations});
        of("MutatingAdmissionPolicy", name, spec)
    };
    let bindings = ["a", "b", "c"].map(|name| of("MutatingAdmissionPolicyBinding", name, json!({"policyName": name})));
    let joined = compile(&[&bindings[..], &[policy("a", "true")]].concat())
        .join(&compile(&[appending("b"), policy("b", "true")]))
        .unwrap();
    let joined = joined.join(&compile(&[appending("a"), appending("c")])).unwrap();
    let service = named("v1", "Service", "a", json!({"type": "ExternalName", "externalName": "x"}));
    let mutated: Value = joined.mutate(&Request::create(&service)).unwrap().object().unwrap();
    assert_eq!(mutated["spec"]["externalName"], "xabc");
}

#[test]
fn templates_crds_and_pod_security_come_from_both() {
    let side = |kind, plural| {
        let documents = [template(kind, "true"), constraint(kind, plural, "Service"), crd(kind, plural, 1)];
        compile_with(&documents, &Options { validates_crds: true, ..options() })
    };
    let guarded = side("Widget", "widgets").with_pod_security(Configuration::default().at_least(Level::Baseline));
    let joined = PolicySet::empty().join(&guarded).unwrap().join(&side("Gadget", "gadgets")).unwrap();
    assert_eq!(objectors(&joined, &joined.cluster(), &service("a")).len(), 2);
    let pod = named("v1", "Pod", "a", json!({"hostPID": true}));
    assert!(!joined.validate(&Request::create(&pod)).unwrap().allowed());
    for kind in ["Widget", "Gadget"] {
        let object = named("example.com/v1", kind, "a", json!({"size": 2}));
        assert_eq!(joined.validate_custom(&Request::create(&object)).unwrap().causes().len(), 1);
    }
}

#[test]
fn a_clash_is_an_error_that_names_it() {
    let reading = |name| policy(name, "has(params.data)");
    let mut of_widgets = reading("a");
    of_widgets["spec"]["paramKind"] = json!({"apiVersion": "example.com/v1", "kind": "Widget"});
    let widget = named("example.com/v1", "Widget", "w", json!({}));
    let older = Options { kubernetes: "1.33".parse().unwrap(), ..options() };
    let guarded = |level: Level| PolicySet::empty().with_pod_security(Configuration::default().at_least(level));
    for (a, b, wanted) in [
        (compile(&[reading("a")]), compile(&[reading("a")]), r#"ValidatingAdmissionPolicy "a""#),
        (
            compile(&[reading("a"), binding("x", "a")]),
            compile(&[reading("b"), binding("x", "a")]),
            r#"ValidatingAdmissionPolicyBinding "x""#,
        ),
        (
            compile(&[reading("a"), limits(json!({"a": "1"}))]),
            compile(&[reading("b"), limits(json!({"a": "2"}))]),
            r#"ConfigMap "default/limits", with different"#,
        ),
        (compile(&[crd("Widget", "widgets", 1)]), compile(&[crd("Widget", "widgets", 2)]), "widgets.example.com"),
        (compile(&[crd("Widget", "widgets", 1)]), compile(&[crd("Widget", "widgetry", 1)]), "the kind Widget"),
        (compile(&[of_widgets, widget]), compile(&[crd("Widget", "widgets", 1)]), "without its CRD"),
        (compile(&[reading("a")]), compile(&[policy("b", "true"), limits(json!({}))]), "the kind ConfigMap"),
        (compile(&[template("A", "true")]), compile(&[template("A", "false")]), r#"ConstraintTemplate "a""#),
        (compile(&[template("A", "true")]), compile(&[reading("a"), constraint("A", "c", "Pod")]), "the kind A"),
        (compile(&[reading("a")]), compile_with(&[reading("b")], &older), "1.33"),
        (guarded(Level::Baseline), guarded(Level::Restricted), "Pod Security"),
    ] {
        for error in [a.join(&b).unwrap_err(), b.join(&a).unwrap_err()] {
            assert!(error.to_string().contains(wanted), "{error}");
        }
    }
    let same = |name| compile(&[reading(name), crd("Widget", "widgets", 1)]);
    assert_eq!(same("a").join(&same("b")).unwrap().program().custom_kinds.len(), 1);
}
