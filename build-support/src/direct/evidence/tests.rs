use celadmit::host::{Detail, Evidence, Outcome};
use celadmit::{PolicySet, Request, Scratch};
use celadmit_manifest::schema::Version;
use serde_json::{Value, json};

use crate::driver::{Input, Options, load};

const VARIABLES: [(&str, &str); 7] = [
    ("pod", "object.kind == 'Pod' ? object.spec : object.spec.template.spec"),
    ("all", "variables.pod.containers + variables.pod.?initContainers.orValue([]) + variables.pod.?more.orValue([])"),
    ("labels", "has(object.metadata.labels) ? object.metadata.labels : {}"),
    ("notes", "has(object.metadata.annotations) ? object.metadata.annotations : {}"),
    ("latest", "variables.all.filter(c, c.image.endsWith(':latest'))"),
    ("tagged", "variables.pod.initContainers.all(c, !c.image.endsWith(':latest'))"),
    ("limit", "params.max"),
];

fn pod() -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "web", "namespace": "shop", "labels": {"app.kubernetes.io/name": "web", "tier": "Front"}},
        "spec": {
            "hostNetwork": true, "priority": 7, "securityContext": {"runAsUser": 0},
            "containers": [
                {"name": "a", "image": "r.io/a:1", "resources": {"limits": {"cpu": "1"}}},
                {"name": "b", "image": "b:latest", "ports": [{"hostPort": 0}, {"hostPort": 80}],
                 "securityContext": {"privileged": true, "capabilities": {"add": ["CHOWN", "SYS_ADMIN"]}}},
            ],
            "initContainers": [{"name": "i", "image": "r.io/i:latest", "resources": {"limits": {"cpu": "lots"}}}],
            "volumes": [{"name": "v"}, {"name": "w", "hostPath": {"path": "/"}}],
        },
    })
}

/// One policy with these fields in its spec.
fn policies(fields: Value) -> PolicySet {
    let object = |kind, spec| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "p"}, "spec": spec});
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods"]});
    let mut spec = json!({
        "matchConstraints": {"resourceRules": [rule]},
        "paramKind": {"apiVersion": "example.com/v1", "kind": "Limits"},
        "variables": VARIABLES.map(|(name, expression)| json!({"name": name, "expression": expression})),
    });
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let reference = json!({"name": "x", "parameterNotFoundAction": "Deny"});
    let items = json!([
        object("ValidatingAdmissionPolicy", spec),
        object("ValidatingAdmissionPolicyBinding", json!({"policyName": "p", "validationActions": ["Deny", "Audit"], "paramRef": reference})),
        {"apiVersion": "example.com/v1", "kind": "Limits", "metadata": {"name": "x"},
         "max": 5, "registries": ["r.io/", "s.io/"], "labels": ["tier", "team", "a.io/b"], "tiers": {"Front": false}},
    ]);
    let text = format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": items}));
    let options = Options { kubernetes: Version::NEWEST, allow: vec!["all".into()], ..Options::default() };
    let (report, set) = load(&[Input::Inline { name: "p.json".into(), text }], &options);
    set.unwrap_or_else(|| panic!("{:#?}", Vec::from_iter(report.diagnostics.iter().map(ToString::to_string))))
}

fn validating(expression: &str) -> PolicySet {
    policies(json!({"validations": [{"expression": expression}]}))
}

fn explain<T>(set: &PolicySet, request: &Request<'_, Value>, detail: Detail, read: impl Fn(&Evidence<'_>) -> T) -> T {
    let (cluster, mut scratch) = (set.cluster(), Scratch::new());
    let decision = set.evaluator(&cluster).explained(detail).validate(request, &mut scratch).unwrap();
    read(decision.evidence(0).unwrap_or_else(|| panic!("no evidence in {decision:?}")))
}

fn fields(set: &PolicySet, request: &Request<'_, Value>) -> String {
    explain(set, request, Detail::Fields, |evidence| evidence.fields.join(" "))
}

/// Each line is an expression that fails for [`pod`], and its fields after `=>`.
fn assert_fields(table: &str) {
    let mut wrong = Vec::new();
    for (expression, expected) in table.lines().filter_map(|line| line.rsplit_once("=>")) {
        let found = fields(&validating(expression), &Request::create(&pod()));
        if found != expected.trim() {
            wrong.push(format!("{expression}=> {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_comparison_names_the_side_that_is_the_objects() {
    assert_fields(
        "object.spec.priority <= params.max => spec.priority
        variables.limit >= object.spec.priority => spec.priority
        !object.spec.hostNetwork => spec.hostNetwork
        object.metadata.labels['app.kubernetes.io/name'] == 'x' => metadata.labels[app.kubernetes.io/name]
        object.metadata.labels.tier.lowerAscii() in ['a', 'b'] => metadata.labels.tier
        params.tiers[object.metadata.labels.tier] == true => metadata.labels.tier
        object.spec.containers[1].image.split(':')[1] != 'latest' => spec.containers[1].image
        object.metadata.name == object.metadata.namespace => metadata.name metadata.namespace
        (object.spec.hostNetwork ? 1 : 9) > object.spec.priority => spec.priority spec.hostNetwork
        size(variables.all) < 3 => spec.containers spec.initContainers
        namespaceObject.metadata.name != 'shop' => metadata.namespace
        object.kind != 'Pod' => kind
        params.max > 9 =>
        false =>",
    );
}

#[test]
fn a_missing_field_is_named_whole() {
    assert_fields(
        "has(object.metadata.labels.team) => metadata.labels.team
        'a.io/b' in object.metadata.labels => metadata.labels[a.io/b]
        'team' in variables.labels => metadata.labels.team
        'team' in variables.notes => metadata.annotations.team
        object.metadata.?annotations.?team.orValue('') != '' => metadata.annotations.team
        object.metadata.?annotations[?'a.io/b'].hasValue() => metadata.annotations[a.io/b]
        'team' in object.metadata.?annotations.orValue({}) => metadata.annotations.team
        has(object.spec.nodeName) && object.spec.nodeName != '' => spec.nodeName
        has(object.spec.nodeName) ? object.spec.nodeName != '' : false => spec.nodeName
        has(object.spec.os) && has(object.spec.os.name) && object.spec.os.name == 'linux' => spec.os.name
        has(object.metadata.annotations) && 'a.io/b' in object.metadata.annotations => metadata.annotations[a.io/b]
        !(!has(object.spec.os) || !has(object.spec.os.name)) && has(object.spec.x) => spec.os.name
        has(object.spec.os) || has(object.spec.nodeName) => spec.os spec.nodeName
        object.spec.volumes.all(v, has(v.a) || has(v.b) || has(v.c) || has(v.hostPath)) => spec.volumes[0]
        params.labels.all(l, l in object.metadata.labels) => metadata.labels.team metadata.labels[a.io/b]",
    );
}

#[test]
fn a_loop_names_the_elements_that_fail() {
    assert_fields(
        "object.spec.containers.all(c, c.image.startsWith('r.io/')) => spec.containers[1].image
        variables.all.all(c, !c.image.endsWith(':latest')) => spec.containers[1].image spec.initContainers[0].image
        variables.all.all(c, params.registries.exists(r, c.image.startsWith(r))) => spec.containers[1].image
        variables.all.all(c, c.?ports.orValue([]).all(p, p.hostPort == 0)) => spec.containers[1].ports[1].hostPort
        !object.spec.volumes.exists(v, has(v.hostPath)) => spec.volumes[1].hostPath
        object.spec.containers.exists(c, c.name == 'proxy') => spec.containers
        object.spec.containers.exists_one(c, c.name == 'proxy') => spec.containers
        object.spec.containers.exists_one(c, c.name != '') => spec.containers[0].name spec.containers[1].name
        object.spec.containers.all(i, c, i == 0 || has(c.resources)) => spec.containers[1].resources
        object.metadata.labels.all(k, v, v == v.lowerAscii()) => metadata.labels.tier
        object.metadata.labels.all(k, !k.contains('/')) => metadata.labels[app.kubernetes.io/name]
        object.spec.volumes.all(v, params.max > 9) => spec.volumes[0] spec.volumes[1]
        variables.tagged => spec.initContainers[0].image
        variables.tagged == true => spec.initContainers[0].image",
    );
}

#[test]
fn a_value_is_followed_through_the_lists_that_hold_it() {
    assert_fields(
        "size(variables.latest) == 0 => spec.containers[1].image spec.initContainers[0].image
        variables.latest.map(c, c.name) == [] => spec.containers[1].image spec.initContainers[0].image
        object.spec.volumes.map(v, has(v.hostPath), v.name).size() < 1 => spec.volumes[1].hostPath
        object.spec.volumes.filter(v, has(v.emptyDir)).size() > 0 => spec.volumes
        size(object.spec.volumes.filter(v, has(v.hostPath))) == size(object.spec.volumes) => spec.volumes[0].hostPath
        variables.latest.all(c, has(c.ports)) => spec.initContainers[0].ports
        variables.all.map(c, c.?securityContext.?privileged.orValue(false)).all(p, !p) => spec.containers[1].securityContext.privileged
        variables.all.map(c, c.?ports.orValue([])).flatten().all(p, p.hostPort == 0) => spec.containers[1].ports[1].hostPort
        object.spec.containers.sortBy(c, c.image).all(c, has(c.ports)) => spec.containers[0].ports
        [object.spec.?more.orValue([]), object.spec.initContainers].all(l, l.all(c, has(c.ports))) => spec.initContainers[0].ports
        [object.spec.securityContext].all(s, s.runAsUser > 0) => spec.securityContext.runAsUser
        {'s': object.spec}.s.priority == 0 => spec.priority
        object.spec.?securityContext.optMap(s, s.runAsUser > 0).orValue(true) => spec.securityContext.runAsUser
        object.metadata.labels.transformMap(k, v, size(v)).all(k, n, n < 4) => metadata.labels.tier
        !('SYS_ADMIN' in object.spec.containers[1].securityContext.capabilities.add) => spec.containers[1].securityContext.capabilities.add[1]
        sets.contains(['CHOWN'], object.spec.containers[1].securityContext.capabilities.add) => spec.containers[1].securityContext.capabilities.add[1]",
    );
}

#[test]
fn guards_and_exemptions_are_not_at_fault() {
    assert_fields(
        "object.kind != 'Pod' || !object.spec.hostNetwork => spec.hostNetwork
        ['Pod', 'Job'].all(k, object.kind != k) || !object.spec.hostNetwork => spec.hostNetwork
        object.kind == 'Pod' && object.spec.priority < 5 || object.kind == 'Job' && has(object.spec.x) => spec.priority
        !(object.kind == 'Pod' && has(object.spec.hostNetwork) && object.spec.hostNetwork) => spec.hostNetwork
        !(object.spec.hostNetwork && object.spec.priority == 7) => spec.priority spec.hostNetwork
        request.namespace == 'kube-system' || has(object.spec.nodeName) => spec.nodeName
        object.kind != 'Pod' || params.max > 9 =>
        !object.spec.hostNetwork || params.max > 9 => spec.hostNetwork
        object.metadata.namespace == 'kube-system' || has(object.spec.nodeName) => spec.nodeName
        !object.spec.hostNetwork || object.metadata.namespace == 'kube-system' => spec.hostNetwork
        has(object.metadata.labels.waiver) || !object.spec.hostNetwork => spec.hostNetwork
        !object.spec.hostNetwork || has(object.metadata.labels.waiver) => spec.hostNetwork metadata.labels.waiver
        object.metadata.labels.tier != 'Front' || has(object.metadata.labels.team) => metadata.labels.team
        object.spec.volumes.all(v, !has(v.hostPath) || v.hostPath.path != '/') => spec.volumes[1].hostPath.path
        object.spec.containers.all(c, c.name == 'a' || has(c.resources)) => spec.containers[1].resources
        object.spec.containers.all(c, c.name != 'b' || has(c.resources)) => spec.containers[1].resources
        object.spec.initContainers.all(c, c.?securityContext.?runAsUser.orValue(0) > 0 || object.spec.securityContext.runAsUser > 0) => spec.securityContext.runAsUser spec.initContainers[0].securityContext.runAsUser",
    );
}

#[test]
fn an_error_names_the_field_that_it_comes_from() {
    assert_fields(
        "object.metadata.labels.team == object.metadata.name => metadata.labels.team
        object.spec.containers.all(c, c.resources.limits.cpu != '') => spec.containers[1].resources.limits.cpu
        object.spec.initContainers.all(c, quantity(c.resources.limits.cpu).isInteger()) => spec.initContainers[0].resources.limits.cpu
        object.spec.ephemeralContainers.all(c, c.name != '') => spec.ephemeralContainers
        object.spec.volumes.filter(v, v.hostPath.path == '/').size() == 0 => spec.volumes[0].hostPath.path
        object.spec.containers.map(c, c.ports).size() == 0 => spec.containers[0].ports
        object.spec.priority > 9 || object.spec.nodeName == '' => spec.nodeName
        object.spec.nodeName == '' && object.spec.priority < 5 => spec.priority
        object.spec.priority < params.missing =>",
    );
    let set = policies(json!({
        "matchConditions": [{"name": "a", "expression": "object.spec.nodeName == ''"}],
        "validations": [{"expression": "true"}],
    }));
    assert_eq!(fields(&set, &Request::create(&pod())), "spec.nodeName");
}

#[test]
fn the_old_object_has_fields_only_on_a_delete() {
    let (old, mut new) = (pod(), pod());
    new["spec"]["containers"][1]["image"] = "b:2".into();
    let update = Request::update(&new, &old);
    assert_eq!(fields(&validating("oldObject.spec == object.spec"), &update), "spec.containers[1].image");
    let set = validating("!oldObject.spec.hostNetwork");
    assert_eq!([fields(&set, &update), fields(&set, &Request::delete(&old))], ["", "spec.hostNetwork"]);
}

/// A line for each part: `!` if it decides, its variable, its text, its value and its field.
fn parts(expression: &str) -> Vec<String> {
    explain(&validating(expression), &Request::create(&pod()), Detail::Values, |evidence| {
        let parts = evidence.excerpts.iter().flat_map(|excerpt| excerpt.parts.iter().map(move |part| (excerpt, part)));
        Vec::from_iter(parts.map(|(excerpt, part)| {
            let variable = excerpt.variable.map(|name| format!("{name}: ")).unwrap_or_default();
            let field = part.field.map(|path| format!(" @ {path}")).unwrap_or_default();
            let (mark, error) = (if part.decides { "! " } else { "" }, if part.is_error { "error: " } else { "" });
            format!("{mark}{variable}{} = {error}{}{field}", &excerpt.text[part.range.clone()], part.value)
        }))
    })
}

#[test]
fn excerpts_hold_the_deciding_clauses_and_their_operands() {
    let table: [(&str, &[&str]); 6] = [
        (
            "object.kind != 'Pod' || object.spec.priority <= variables.limit",
            &[
                "! object.spec.priority <= variables.limit = false",
                "object.spec.priority = 7 @ spec.priority",
                "variables.limit = 5",
                "limit: params.max = 5",
            ],
        ),
        (
            "variables.tagged",
            &[
                "! variables.tagged = false",
                r#"tagged: c = {"image":"r.io/i:latest","name":"i","resources":{"limits":{"cpu":"lots"}}} @ spec.initContainers[0]"#,
                "! tagged: c.image.endsWith(':latest') = true",
                r#"tagged: c.image = "r.io/i:latest" @ spec.initContainers[0].image"#,
            ],
        ),
        (
            "params.registries.exists(r, object.metadata.name.startsWith(r))",
            &[
                "! params.registries.exists(r, object.metadata.name.startsWith(r)) = false",
                r#"params.registries = ["r.io/","s.io/"]"#,
                r#"object.metadata.name = "web" @ metadata.name"#,
            ],
        ),
        (
            "object.spec.nodeName == ''",
            &[
                "object.spec.nodeName == '' = error: no such key: nodeName",
                "! object.spec.nodeName = error: no such key: nodeName @ spec.nodeName",
            ],
        ),
        (
            "(has(object.spec.priority) ? object.spec.priority : 0) < 5",
            &[
                "! (has(object.spec.priority) ? object.spec.priority : 0) < 5 = false",
                "has(object.spec.priority) ? object.spec.priority : 0 = 7 @ spec.priority",
                "object.spec.priority = 7 @ spec.priority",
            ],
        ),
        ("false", &["! false = false"]),
    ];
    for (expression, expected) in table {
        assert_eq!(parts(expression), expected, "{expression}");
    }
}

#[test]
fn each_violation_and_step_has_its_evidence_if_it_was_asked_for() {
    let expressions = ["has(object.spec.nodeName)", "true", "!object.spec.hostNetwork"];
    let set = policies(json!({"validations": expressions.map(|it| json!({"expression": it}))}));
    let (cluster, mut scratch, pod) = (set.cluster(), Scratch::new(), pod());
    let (evaluator, request) = (set.evaluator(&cluster).traced(), Request::create(&pod));
    assert!(evaluator.validate(&request, &mut scratch).unwrap().evidence(0).is_none());

    let mut scratch = Scratch::new();
    let decision = evaluator.explained(Detail::Values).validate(&request, &mut scratch).unwrap();
    let firsts = Vec::from_iter((0..5).map(|position| decision.evidence(position).map_or("", |it| it.fields[0])));
    assert_eq!(firsts, ["spec.nodeName", "spec.nodeName", "spec.hostNetwork", "spec.hostNetwork", ""]);
    let Outcome::Ran([first, second, third]) = decision.trace()[0].outcome else { panic!("{decision:?}") };
    let [first, third] = [first, third].map(|step| step.evidence.unwrap().excerpts[0]);
    assert_eq!((second.evidence, first.file, third.line - first.line), (None, "p.json", 6));
}

#[test]
fn long_lists_and_repeated_variables_are_explained_within_limits() {
    let mut pod = pod();
    pod["spec"]["ids"] = (0..100_000).collect();
    let request = Request::create(&pod);
    assert_eq!(fields(&validating("object.spec.ids.all(n, n < 99999)"), &request), "spec.ids[99999]");
    assert_eq!(fields(&validating("object.spec.ids.all(n, n < 0)"), &request).split(' ').count(), 32);
    let too_costly = validating("object.spec.ids.all(n, n >= 0 && n + n + n + n + n + n >= 0)");
    assert_eq!(fields(&too_costly, &request), "spec.ids");

    let doubled =
        |n| json!({"name": format!("v{n}"), "expression": format!("variables.v{0} || variables.v{0}", n - 1)});
    let first = json!({"name": "v0", "expression": "!object.spec.hostNetwork"});
    let variables = Vec::from_iter([first].into_iter().chain((1..=40).map(doubled)));
    let set = policies(json!({"variables": variables, "validations": [{"expression": "variables.v40"}]}));
    assert_eq!(fields(&set, &request), "spec.hostNetwork");
}
