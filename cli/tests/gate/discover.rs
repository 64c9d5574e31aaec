//! Which files of a folder are checked, and values that are encrypted or not yet substituted.

use crate::repository::{Repository, Run};

const GOOD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: good}\n";
const BAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Bad_Name}\n";
const SOPS: &str = "sops: {version: 3.9.0, mac: 'ENC[AES256_GCM,data:AA,iv:AA,tag:AA,type:str]'}\n";

/// `STR`, `INT` and `BOOL` become values as SOPS encrypts them.
fn encrypted(text: &str) -> String {
    let value = |name: &str| format!("'ENC[AES256_GCM,data:q83v,iv:AAAA,tag:AAAA,type:{name}]'");
    text.replace("STR", &value("str")).replace("INT", &value("int")).replace("BOOL", &value("bool")) + SOPS
}

fn policy(group: &str, resource: &str, expressions: &[&str]) -> String {
    let validation = |(at, expression)| format!("  - {{expression: {expression:?}, message: rule {at} fails}}\n");
    format!(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {{name: p}}\nspec:\n  \
         matchConstraints:\n    resourceRules: [{{apiGroups: ['{group}'], apiVersions: [v1], operations: ['*'], \
         resources: [{resource}]}}]\n  validations:\n{}---\napiVersion: admissionregistration.k8s.io/v1\n\
         kind: ValidatingAdmissionPolicyBinding\nmetadata: {{name: p}}\nspec: {{policyName: p, validationActions: [Deny]}}\n",
        expressions.iter().enumerate().map(validation).collect::<String>()
    )
}

#[test]
fn what_is_no_object_is_skipped_in_a_folder_and_an_error_when_named() {
    let deep = "[".repeat(5000);
    for (name, text) in [
        ("values.yaml", "image: {tag: 1}\ncontroller:\n  kind: Deployment\n"),
        ("values.yaml", "extraObjects:\n  - apiVersion: v1\n    kind: Pod\n    metadata: {name: a}\n"),
        ("mkdocs.yml", "site_name: a\nemoji: !!python/name:material.emoji\nnav: [a]\n"),
        ("package.json", "{\"name\": \"a\", \"version\": \"1\"}"),
        ("dashboard.json", "{\"panels\": [{\"kind\": \"row\", \"title\": \"{{pod}}\"}]}"),
        ("tsconfig.json", "// A kind of comment\n{\n  /* more */\n  \"compilerOptions\": {\"strict\": true,},\n}\n"),
        ("patch.json", "[{\"op\": \"add\", \"path\": \"/a\", \"value\": {\"apiVersion\": \"v1\", \"kind\": \"Pod\"}}]"),
        ("play.yml", "---\n- hosts: all\n  tasks:\n  - k8s:\n      definition: {apiVersion: v1, kind: Pod}\n"),
        ("version.yaml", "1.2.3\n"),
        ("stack.yaml", "Resources:\n  a: !Ref b\n  c: !Sub [x, {y: !GetAtt a.b}]\n"),
        ("tagged.yaml", "--- !ruby/object:Thing\na: b\n"),
        ("template.yaml", "{{- if .a }}\nreplicas: {{ .n }}\nsub:\n  kind: {{ .k }}\n{{- end }}\n"),
        ("chart.yml", "apiVersion: v2\nname: a\nversion: 1.0.0\ndescription: a kind of metadata\n"),
        ("datasources.yaml", "apiVersion: 1\ndatasources: []\n"),
        ("two.yaml", "a: b\n---\nc: d\n"),
        ("deep.json", &deep),
    ] {
        let repository = Repository::with(&[("k/good.yaml", GOOD), (&format!("k/{name}"), text)]);
        let note = format!("no Kubernetes object: k/{name}");
        repository.run("check k").says(0, &["1 object checked", "1 file skipped", &note]);
        repository.run(&format!("check k k/{name}")).says(2, &["could not be checked"]).lacks("skipped");
    }
}

#[test]
fn what_may_be_a_broken_manifest_stays_an_error() {
    let (before, after) = (format!("a: b\n---\n{GOOD}"), format!("{GOOD}---\ndata: {{a: b}}\n"));
    let wide: String = GOOD.chars().flat_map(|letter| [letter, '\0']).collect();
    for text in [
        "kind: Pod\n",
        "apiVersion: v1\nmetadata: {name: a}\n",
        "apiversion: v1\nKind: Pod\n",
        "metadata: {name: a}\nspec: {}\n",
        "apiVerison: v1\nknd: Namespace\nmetadata: {name: a}\n",
        "apiVersion:v1\nkind:Pod\n",
        "kind: Pod\n\tspec: [\n",
        "{{- if .a }}\n  kind: {{ .k }}\n{{- end }}\n",
        "{{ include \"app.deployment\" . }}\n",
        "${RESOURCES}\n",
        "{\"kind\": \"Pod\", \"spec\": {",
        "[{\"apiVersion\": \"v1\", \"kind\": \"Pod\"}]",
        "- apiVersion: v1\n  kind: Pod\n",
        "items:\n- {apiVersion: v1, kind: Pod}\n",
        "kind: List\nitems:\n- a: b\n",
        "--- {apiVersion: v1, kind: Pod}\n",
        "version https://git-lfs.github.com/spec/v1\nsize 9\n",
        &before,
        &after,
        &wide,
    ] {
        let run = Repository::with(&[("good.yaml", GOOD), ("odd.yaml", text)]).run("check .");
        assert!(run.status == 2 && run.stderr.contains("odd.yaml"), "{text:?} gave {}{}", run.stdout, run.stderr);
    }
    let repository = Repository::with(&[("a.yaml", "apiversion: v1\nkind: Pod\n")]);
    repository.run("check .").says(2, &["\"apiversion\" is misspelt"]);
}

#[test]
fn a_tools_configuration_is_skipped_but_its_mark_hides_no_workload() {
    let local = "metadata: {name: A_, annotations: {config.kubernetes.io/local-config: 'true'}}\n";
    let repository = Repository::with(&[
        ("kind.yaml", "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n"),
        ("skaffold.yaml", "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: a}\n"),
        ("mixed.yaml", &format!("apiVersion: v1\nkind: ConfigMap\n{local}---\n{GOOD}")),
    ]);
    repository.run("check .").says(0, &["1 object checked", "2 files skipped", "1 document skipped", "./kind.yaml"]);
    repository.write("pod.yaml", format!("apiVersion: v1\nkind: Pod\n{local}"));
    repository.run("check .").says(1, &["invalid: ./pod.yaml"]);
}

#[test]
fn skipped_files_are_no_results_and_leave_nothing_to_check() {
    let repository = Repository::with(&[("k/values.yaml", "a: b\n"), ("k/empty.yaml", "")]);
    repository.run("check k").says(2, &["nothing to check", "k/values.yaml", "k/empty.yaml"]);
    repository.write("k/good.yaml", GOOD);
    assert_eq!(repository.run("check k --format json").says(0, &["2 files skipped"]).json_lines().len(), 1);
    repository.run("check k --format junit").says(0, &["tests=\"1\""]);
}

#[test]
fn gitignore_is_read_however_it_is_saved_with_or_without_git() {
    let text = "build/\n# caf\u{e9}\n*.tmp.yaml\n!keep.tmp.yaml\n/k/top.yaml\n*.{yaml,yml}";
    let wide = [0xff, 0xfe].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let latin = text.chars().map(|letter| letter as u8).collect();
    for bytes in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), wide, latin] {
        let repository = Repository::with(&[
            ("k/build/a.yaml", BAD),
            ("k/a.tmp.yaml", BAD),
            ("k/top.yaml", BAD),
            ("k/keep.tmp.yaml", GOOD),
            ("k/sub/.gitignore", "own.yaml\n!b.tmp.yaml\n"),
            ("k/sub/own.yaml", BAD),
            ("k/sub/b.tmp.yaml", GOOD),
            ("k/z/own.yaml", GOOD),
        ]);
        repository.write(".gitignore", bytes);
        for _ in 0..2 {
            let said = ["3 objects checked", "4 paths ignored", "k/build/"];
            repository.run("check k").says(0, &said);
            repository.run("check .").says(0, &said);
            Run::of(repository.command("check .").current_dir(repository.path().join("k"))).says(0, &said[..2]);
            repository.write(".git/info/exclude", "*.yaml\n");
        }
    }
}

#[test]
fn a_named_path_is_checked_and_nothing_outside_the_repository_counts() {
    let repository = Repository::with(&[(".gitignore", "out/*\nbad.yaml\n"), ("out/a.yaml", BAD), ("r/bad.yaml", BAD)]);
    repository.run("check r").says(2, &["nothing to check", "ignored by .gitignore: r/bad.yaml"]);
    repository.run("check out").says(1, &["out/a.yaml"]);
    repository.run("check r r/bad.yaml --exclude bad.yaml").says(1, &["r/bad.yaml"]).lacks("path excluded");
    Run::of(repository.command("check r").env("HOME", repository.path())).says(1, &["r/bad.yaml"]);
    repository.write("r/.git", "");
    repository.run("check r").says(1, &["r/bad.yaml"]);
}

#[test]
fn exclude_starts_at_the_working_directory() {
    let repository = Repository::with(&[("k/good.yaml", GOOD), ("k/old/bad.yaml", BAD), ("other/.keep", "")]);
    let root = repository.path().canonicalize().unwrap();
    let absolute = format!("{}/k/old", root.display());
    for glob in ["old", "old/", "k/old", "./k/old", "/k/old", "k/old/**", "**/old/*", "bad.*", &absolute] {
        for path in ["k", ".", &root.display().to_string()] {
            repository.run(&format!("check {path} --exclude {glob}")).says(0, &["1 path excluded", "k/old"]);
        }
    }
    for arguments in ["--exclude ../k/old", "--exclude old", "--exclude-in ../k old/bad.yaml"] {
        Run::of(repository.command(&format!("check ../k {arguments}")).current_dir(root.join("other"))).says(0, &[]);
    }
    repository.run("check k --exclude old/*").says(1, &["--exclude matched nothing", "old/*"]);
    repository.run("check k --exclude *.yaml --exclude !good.yaml").says(0, &["1 object checked"]);
    repository.run("check k --exclude {a").says(2, &["--exclude: "]);
}

#[test]
fn an_encrypted_secret_is_judged_but_for_its_values() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n";
    let docker = format!("{secret}type: kubernetes.io/dockerconfigjson\nstringData: {{.dockerconfigjson: STR}}\n");
    let repository = Repository::with(&[
        ("a.yaml", &encrypted(&format!("{secret}data: {{password: STR}}\n"))),
        ("docker.yaml", &encrypted(&docker)),
        ("key.yaml", &encrypted(&format!("{secret}data: {{'bad key': STR}}\n"))),
        ("tls.yaml", &encrypted(&format!("{secret}type: kubernetes.io/tls\ndata: {{tls.crt: STR}}\n"))),
        ("whole.yaml", &encrypted("apiVersion: STR\nkind: STR\nmetadata: {name: STR}\n")),
    ]);
    repository.run("check --strict a.yaml --old a.yaml").says(0, &["1 passed"]);
    let run = repository.run("check --strict a.yaml docker.yaml whole.yaml");
    run.says(0, &["2 passed", "values were not judged: a.yaml, docker.yaml", "1 document skipped"]).lacks("not known");
    repository.run("check key.yaml").says(1, &["bad key"]);
    repository.run("check tls.yaml").says(1, &["tls.key"]);
    for (expression, status, is_known) in [
        ("has(object.metadata.labels)", 1, true),
        ("!has(object.data.password)", 1, false),
        ("!('password' in object.data)", 1, false),
        ("object.data.all(k, k != 'password')", 1, false),
        ("object.data.exists(k, k == 'user')", 1, false),
        ("size(object.data.password) > 30", 0, false),
        ("size(object.data.password) < 30", 0, false),
        ("object.data.exists(k, object.data[k] == 'eA==')", 0, false),
    ] {
        repository.write("p.yaml", policy("", "secrets", &[expression]));
        let run = repository.run("check --policies p.yaml a.yaml");
        let said = format!("{expression}: {}{}", run.stdout, run.stderr);
        assert_eq!(
            (run.status, !said.contains("verdict of p on Secret default/s is not known")),
            (status, is_known),
            "{said}"
        );
    }
}

#[test]
fn other_kinds_may_be_encrypted_anywhere() {
    let web = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: INT\n  paused: BOOL\n  \
               selector: {matchLabels: {a: b}}\n  template:\n    metadata: {labels: {a: b}}\n    spec:\n      containers:\n      \
               - {name: a, image: STR, imagePullPolicy: STR, resources: {limits: {cpu: STR}}}\n";
    let images = "object.spec.containers.all(c, c.image.startsWith('registry/'))";
    let names = "object.spec.containers.all(c, c.name == 'b')";
    let repository = Repository::with(&[("web.yaml", &encrypted(web)), ("p.yaml", &policy("", "pods", &[images]))]);
    repository.run("check web.yaml").says(0, &["verdict of validation", "1 verdict not known"]);
    repository.run("check web.yaml --pods --policies p.yaml").says(0, &["validation and p"]);
    repository.write("p.yaml", policy("", "pods", &[images, names]));
    repository.run("check web.yaml --pods --policies p.yaml").says(1, &["rule 1 fails"]).lacks("rule 0 fails");
    for rule in ["object.spec.containers.exists(c, c.name == 'sidecar')", "object.spec.containers == []"] {
        repository.write("p.yaml", policy("", "pods", &[images, rule]));
        repository.run("check web.yaml --pods --policies p.yaml").says(1, &["rule 1 fails"]).lacks("rule 0 fails");
    }
    let pod =
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  hostPID: BOOL\n  containers: [{name: a, image: b}]\n";
    repository.write("pod.yaml", encrypted(pod));
    repository.run("check pod.yaml --pod-security baseline").says(0, &["verdict of PodSecurity on Pod default/a"]);
    repository.run("check pod.yaml --pod-security restricted").says(1, &["runAsNonRoot"]);
    repository.run("check pod.yaml").says(0, &[]).lacks("not known");
}

#[test]
fn a_variable_is_named_where_it_is_at_fault() {
    let pod = |container: &str| {
        format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec:\n  containers:\n  - name: a\n{container}")
    };
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata:";
    let rules = ["object.spec.containers.all(c, c.image.startsWith('r/'))", "!has(object.spec.containers[0].args)"];
    for (text, status, variable) in [
        (pod("    image: r/a\n    ports:\n    - containerPort: ${PORT:=80}\n"), 2, Some("${PORT:=80}")),
        (pod("    image: ${REGISTRY}/a\n"), 1, Some("${REGISTRY}")),
        (pod("    image: r/a\n    args: ['echo ${HOME}']\n"), 1, None),
        (pod("    image: other\n    workingDir: ${DIR}\n"), 1, None),
        (format!("{map}\n  name: ${{APP}}-web\n"), 1, Some("${APP}")),
        (format!("{map}\n  name: a\n  labels:\n    a: ${{TEAM}}\n"), 1, Some("${TEAM}")),
        (format!("{map} {{name: ${{APP}}}}\n"), 2, Some("${APP}")),
        (format!("{GOOD}${{EXTRA}}\n"), 2, Some("${EXTRA}")),
        (format!("{GOOD}data:\n  run.sh: |\n    echo ${{HOME}}\n"), 0, None),
        ("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  a.b: ${PW:=hunter2}\n".into(), 2, Some("${PW}")),
    ] {
        let repository = Repository::with(&[("a.yaml", &text), ("p.yaml", &policy("", "pods", &rules))]);
        let run = repository.run("check a.yaml --policies p.yaml");
        match variable {
            Some(variable) => run.says(status, &[&format!("{variable} is an unsubstituted variable")]).lacks("hunter2"),
            None => run.says(status, &[]).lacks("unsubstituted"),
        };
    }
}

#[test]
fn a_rego_violation_stands_unless_an_encrypted_value_is_at_fault() {
    let secret = encrypted("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {password: STR}\n");
    for (condition, status) in
        [("count(input.request.object.data) < 2", 1), ("count(input.request.object.data.password) < 30", 0)]
    {
        let rego = format!("package kubernetes.admission\ndeny contains \"refused\" if {{\n  {condition}\n}}\n");
        let repository = Repository::with(&[("a.yaml", &secret), ("p.rego", &rego)]);
        repository.run("check --policies p.rego a.yaml").says(status, &["not known"]);
    }
}
