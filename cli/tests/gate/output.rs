//! Choosing policies, `--fail-on`, `--bind-unbound`, and how a run is summed up.

use serde_json::{Value, json};

use crate::repository::Repository;

const RULES: &str = "matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}";
const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: a, image: nginx}]}\n";
const OPA: &str =
    "package kubernetes.admission\n\ndeny contains \"opa says no\" if input.request.kind.kind == \"Pod\"\n";

fn object(version: &str, kind: &str, name: &str, spec: &str) -> String {
    format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n---\n")
}

fn admission(kind: &str, name: &str, spec: &str) -> String {
    object("admissionregistration.k8s.io/v1", kind, name, spec)
}

fn unbound(name: &str, expression: &str, more: &str) -> String {
    let spec = format!("{RULES}, validations: [{{expression: \"{expression}\", message: {name} says no}}], {more}");
    admission("ValidatingAdmissionPolicy", name, &spec)
}

fn binding(name: &str, policy: &str, actions: &str) -> String {
    let spec = format!("policyName: {policy}, validationActions: [{actions}]");
    admission("ValidatingAdmissionPolicyBinding", name, &spec)
}

/// It fails each Pod that is named `web`.
fn policy(name: &str, actions: &str) -> String {
    unbound(name, "object.metadata.name != 'web'", "") + &binding(name, name, actions)
}

fn labeller() -> String {
    let expression = "Object{metadata: Object.metadata{labels: {'team': 'shop'}}}";
    let mutation = format!("{{patchType: ApplyConfiguration, applyConfiguration: {{expression: \"{expression}\"}}}}");
    let spec = format!("{RULES}, reinvocationPolicy: Never, mutations: [{mutation}]");
    admission("MutatingAdmissionPolicy", "labeller", &spec)
}

fn template(kind: &str, schema: &str) -> String {
    let rego = format!(
        "package x\\nviolation[{{\\\"msg\\\": \\\"{kind} says no\\\"}}] {{ input.review.object.metadata.name }}"
    );
    let spec = format!(
        "crd: {{spec: {{names: {{kind: {kind}}}, {schema}}}}}, targets: [{{target: admission.k8s.gatekeeper.sh, rego: \"{rego}\"}}]"
    );
    object("templates.gatekeeper.sh/v1", "ConstraintTemplate", &kind.to_lowercase(), &spec)
}

fn repository(policies: &str) -> Repository {
    Repository::with(&[("p/all.yaml", policies), ("pod.yaml", POD)])
}

/// The status, and the binding or else the policy of each violation.
fn violated(repository: &Repository, options: &str) -> (i32, Vec<String>) {
    let run = repository.run(&format!("check --policies p pod.yaml --format json {options}"));
    assert_ne!(run.status, 2, "{}", run.stderr);
    let name = |own: &Value| own["binding"].as_str().or(own["policy"].as_str()).unwrap().to_owned();
    let mut names = Vec::from_iter(run.json_lines()[0]["violations"].as_array().unwrap().iter().map(name));
    names.sort();
    names.dedup();
    (run.status, names)
}

fn of_every_sort() -> Repository {
    let constraint = |name| object("constraints.gatekeeper.sh/v1beta1", "NoPods", name, "");
    let policies = ["team-a", "team-b", "other"].map(|name| policy(name, "Deny")).concat();
    let repository = repository(&(policies + &template("NoPods", "") + &constraint("first") + &constraint("second")));
    repository.write("p/rules.rego", OPA);
    repository
}

#[test]
fn policies_of_every_sort_are_chosen_and_skipped_by_name() {
    let repository = of_every_sort();
    for (options, expected) in [
        ("", "first kubernetes.admission other second team-a team-b"),
        ("--policy other", "other"),
        ("--policy team-*", "team-a team-b"),
        ("--policy team-? --skip-policy team-a", "team-b"),
        ("--policy other,first --policy team-b", "first other team-b"),
        ("--policy NoPods", "first second"),
        ("--policy nopods --skip-policy first", "second"),
        ("--policy kubernetes.admission", "kubernetes.admission"),
        ("--skip-policy nopods,kubernetes.*,team-*", "other"),
        ("--pod-security restricted --policy PodSecurity", "PodSecurity"),
        // Pod Security would deny first, and keep the request from the chosen policy.
        ("--pod-security restricted --policy other", "other"),
    ] {
        let (status, names) = violated(&repository, options);
        assert_eq!((status, names.join(" ")), (1, expected.into()), "{options}");
    }
}

#[test]
fn what_is_left_out_is_counted_and_named() {
    let repository = of_every_sort();
    let run = repository.run("check --policies p pod.yaml --policy first --explain=other");
    run.says(1, &["left out by --policy or --skip-policy: PodSecurity, kubernetes.admission, other and 2 more"]);
    run.says(1, &["constraints that were left out: nopods/second", "policy other: skipped: it was left out"]);
    run.lacks("matched nothing");
    assert!(run.stdout.ends_with("0 passed, 1 denied; 1 constraint left out; 5 policies left out\n"), "{}", run.stdout);
    repository.run("check --policies p pod.yaml --policy first --verbose").says(1, &["other, team-a, team-b\n"]);
}

#[test]
fn pod_security_assumes_nothing_if_it_is_left_out() {
    let repository = repository(&policy("gentle", "Warn"));
    repository.write("pod.yaml", POD.replace("spec: {", "spec: {hostPID: true, "));
    repository.run("check --policies p pod.yaml").says(0, &["Pod Security assumed"]);
    repository.run("check --policies p pod.yaml --policy gentle").says(0, &[]).lacks("Pod Security assumed");
}

#[test]
fn a_choice_that_runs_nothing_is_an_error() {
    let repository = of_every_sort();
    for (options, message) in [
        ("--policy other,teem-a", r#"--policy: no policy is named "teem-a"; did you mean "team-a"?"#),
        ("--skip-policy admission", r#"did you mean "kubernetes.admission"?"#),
        ("--policy x*", r#"no policy is named "x*"; there are other, team-a, team-b, nopods, first"#),
        ("--policy=", r#"no policy is named """#),
        ("--policy p/all.yaml", "--policies PATH` loads files"),
        ("--policy [", "error parsing glob"),
        ("--skip-policy *", "leaves no policy to run"),
        ("--policy other --skip-policy other", "leaves no policy to run"),
    ] {
        let run = repository.run(&format!("check --policies p pod.yaml --format sarif {options}"));
        assert_eq!(run.says(2, &[message]).stdout, "");
    }
}

#[test]
fn a_chosen_policy_sees_the_mutations_of_a_full_run() {
    let bound = admission("MutatingAdmissionPolicyBinding", "labeller", "policyName: labeller");
    let needs_label = unbound("labelled", "has(object.metadata.labels)", "") + &binding("labelled", "labelled", "Deny");
    let repository = repository(&(labeller() + &bound + &needs_label + &policy("other", "Deny")));
    let check = |options| repository.run(&format!("check --policies p pod.yaml {options}"));
    check("--policy labelled").says(0, &["1 mutated; 2 policies left out"]);
    check("--policy labeller").says(0, &["1 mutated; 3 policies left out"]);
    check("--policy labelled --skip-policy labeller").says(1, &["labelled says no"]).lacks("mutated");
}

#[test]
fn every_format_agrees_with_fail_on_and_the_response_stays() {
    for (action, fail_on, fails) in [
        ("Warn", "deny", false),
        ("Warn", "warn", true),
        ("Warn", "audit", true),
        ("Audit", "warn", false),
        ("Audit", "audit", true),
    ] {
        let repository = repository(&policy("names", action));
        let run =
            |format| repository.run(&format!("check --policies p pod.yaml --fail-on {fail_on} --format {format}"));
        let line = &run("json").json_lines()[0];
        assert_eq!(
            [&line["passed"], &line["response"]["allowed"], &line["violations"][0]["action"]],
            [&json!(!fails), &json!(true), &json!(action)]
        );
        let sarif: Value = serde_json::from_str(&run("sarif").stdout).unwrap();
        assert_eq!(sarif["runs"][0]["results"][0]["level"] == "error", fails);
        for (format, sign) in [("text", "1 denied (1 only by --fail-on)"), ("junit", "<failure"), ("github", "::error")]
        {
            let run = run(format);
            assert_eq!((run.status, run.stdout.contains(sign)), (i32::from(fails), fails), "{}", run.stdout);
        }
    }
}

#[test]
fn what_has_no_binding_is_named_and_can_be_tried() {
    let policies = unbound("fresh", "!has(object.metadata.labels)", "") + &labeller() + &template("NoPods", "");
    // The binding of `gentle` has the name that one for `fresh` would get.
    let gentle = unbound("gentle", "object.metadata.name != 'web'", "") + &binding("fresh", "gentle", "Warn");
    let repository = repository(&(policies + &gentle));
    let run = repository.run("check --policies p pod.yaml");
    run.says(0, &["did not run (--bind-unbound tries them): fresh, labeller, nopods\n"]).lacks("matched nothing");
    assert!(run.stdout.ends_with("0 denied; 3 policies not bound\n"), "{}", run.stdout);
    repository.run("lint p").says(0, &["`check --bind-unbound` tries it"]);
    assert_eq!(violated(&repository, "--bind-unbound").1, ["fresh", "fresh.unbound", "nopods"]);
    let run = repository.run("check --policies p pod.yaml --bind-unbound");
    run.says(1, &["warning: pod.yaml:3: Pod default/web: gentle says no", "1 mutated"]).lacks("did not run");
    run.says(1, &["were tried with --bind-unbound: fresh, labeller, nopods\n"]);
}

#[test]
fn a_binding_in_the_cluster_or_the_manifests_counts() {
    let repository = repository(&unbound("fresh", "object.metadata.name != 'web'", ""));
    repository.write("binding.yaml", binding("gently", "fresh", "Warn"));
    for given in ["--cluster binding.yaml", "binding.yaml"] {
        let run = repository.run(&format!("check --policies p pod.yaml --bind-unbound {given}"));
        run.says(0, &["[fresh, binding gently]"]).lacks("tried");
    }
}

#[test]
#[ignore = "runs kustomize"]
fn what_one_overlay_binds_can_be_chosen_and_is_tried_in_the_other() {
    let repository = repository(&template("NoPods", ""));
    let constraint = object("constraints.gatekeeper.sh/v1beta1", "NoPods", "gently", "enforcementAction: warn");
    for (overlay, more) in [("production", ""), ("staging", &constraint)] {
        repository.write(&format!("k/{overlay}/all.yaml"), format!("{more}{POD}"));
        repository
            .write(&format!("k/{overlay}/kustomization.yaml"), "resources: [all.yaml]\nlabels: [{pairs: {a: b}}]\n");
    }
    let check = |options| repository.run_with_tools(&format!("check --policies p k --render {options}"));
    check("--policy gently").says(0, &["constraint gently]", "0 denied; 1 policy left out\n"]);
    check("--bind-unbound")
        .says(1, &["denied: k/production/all.yaml", "tried with --bind-unbound: nopods", "1 denied"]);
}

#[test]
fn a_made_binding_takes_the_params_that_are_given() {
    let kind = "paramKind: {apiVersion: v1, kind: ConfigMap}";
    let repository =
        repository(&(unbound("banned", "object.metadata.name != params.data.name", kind) + &policy("other", "Warn")));
    let params = |name, banned| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: rules}}\ndata: {{name: {banned}}}\n---\n"
        )
    };
    repository.write("maps.yaml", params("a", "db") + &params("b", "web"));
    // A ConfigMap that is being checked is some workload's.
    let run = repository.run("check --policies p pod.yaml maps.yaml --bind-unbound");
    run.says(2, &["no ConfigMap of v1 was given as the params of banned"]);
    assert_eq!(violated(&repository, "--bind-unbound --policy other").0, 0);
    assert_eq!(violated(&repository, "--bind-unbound --cluster maps.yaml").1, ["banned.rules.b", "other"]);
    repository.write("p/params.yaml", params("own", "web"));
    assert_eq!(violated(&repository, "--bind-unbound --cluster maps.yaml").1, ["banned", "other"]);
}

#[test]
fn a_template_that_is_tried_without_its_parameters_says_so() {
    let schema = |more| {
        format!("validation: {{openAPIV3Schema: {{type: object, properties: {{most: {{type: integer}}}}, {more}}}}}")
    };
    let run = |more| repository(&template("NoPods", &schema(more))).run("check --policies p pod.yaml --bind-unbound");
    run("").says(1, &["tried with no parameters, and so may check nothing (a constraint gives them): nopods"]);
    run("required: [most]").says(2, &["the template nopods needs parameters", "most"]);
}

#[test]
fn warnings_are_summed_up_but_errors_and_what_is_not_enforced_stay() {
    let unguarded = |name| unbound(name, "object.spec.hostname != 'a'", "") + &binding(name, name, "Warn");
    let strays = ["a", "b", "c", "d", "e"].map(|name| binding(name, "absent", "Deny")).concat();
    let repository = repository(&(unguarded("one") + &unguarded("two") + &strays));
    let sum = "have 7 warnings (5 missing-policy, 2 unguarded-read); `celadmit lint p --kubernetes 1.33` shows them\n";
    for command in ["check pod.yaml", "review"] {
        let run = repository.run(&format!("{command} --policies p --kubernetes 1.33"));
        run.says(
            0,
            &[sum, "warning[missing-policy]: binding `a` names the policy `absent`", "(and 2 more missing-policy)"],
        );
        assert_eq!(run.stderr.lines().count(), 4, "{}", run.stderr);
    }
    let run = repository.run("check pod.yaml --policies p --deny unguarded-read");
    run.says(2, &["error[unguarded-read]", "^^^", "have 5 warnings"]);
}

#[test]
fn a_large_run_ends_with_the_objects_of_each_policy() {
    let twice = policy("twice", "Deny, Audit") + &binding("again", "twice", "Deny");
    let all = unbound("all", "has(object.metadata.labels)", "") + &binding("all", "all", "Warn");
    let repository = repository(&(twice + &all));
    let others = String::from_iter((0..2000).map(|number| POD.replace("web", &format!("web{number}")) + "---\n"));
    repository.write("pods.yaml", format!("{POD}---\n{others}{}---\n{POD}", POD.replace("web", "Bad_Name")));
    let end = "
Objects by policy:
  denied  warned audited  policy
       -    2003       -  all
       2       -       2  twice
       1       -       -  celadmit/invalid

2003 objects checked: 2000 passed (2000 with warnings), 3 denied (1 as invalid)
";
    let [text, json] =
        ["text", "json"].map(|format| repository.run(&format!("check --policies p pods.yaml --format {format}")));
    assert!(json.stderr.ends_with(end), "{}", json.stderr);
    assert!(text.stdout.ends_with(end));
    assert_eq!(json.json_lines().len(), 2003);
    repository.run("check --policies p pod.yaml").lacks("Objects by policy");
    repository.run("check --policies p pod.yaml --verbose").says(1, &["       1       -       1  twice\n"]);
}
