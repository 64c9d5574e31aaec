//! The functions of Kyverno's SDK. The certificates were made with `openssl req`, and their keys thrown away.

use serde_json::{Value, json};

use crate::repository::{Repository, Run};

const DIGEST: &str = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

/// Evaluates an expression on a ConfigMap with this text as `data.text`.
fn eval(expression: &str, text: &str) -> Run {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": text}});
    let repository = Repository::with(&[("object.json", &object.to_string())]);
    Run::of(repository.command("eval --kyverno --allow all --object object.json").arg(expression))
}

#[track_caller]
fn value(expression: &str, text: &str) -> Value {
    let run = eval(expression, text);
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{expression}: {}{}", run.stdout, run.stderr))
}

#[track_caller]
fn fails(expression: &str, text: &str, words: &str) {
    let run = eval(expression, text);
    assert!(run.status != 0 && (run.stdout + &run.stderr).contains(words), "{expression}: {}", run.stderr);
}

/// What `x509.decode` gives, with whole numbers as integers.
fn decoded(pem: &str) -> Value {
    serde_json::from_str(value("json.marshal(x509.decode(object.data.text))", pem).as_str().unwrap()).unwrap()
}

fn policy(resource: &str, expression: &str, message: &str) -> String {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": [resource], "operations": ["CREATE"]});
    let validation = json!({"expression": expression, "messageExpression": message});
    let spec = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
    json!({"apiVersion": "policies.kyverno.io/v1", "kind": "ValidatingPolicy", "metadata": {"name": "own"}, "spec": spec})
        .to_string()
}

#[test]
fn an_image_has_its_parts_and_defaults() {
    let parts =
        "[image(object.data.text)].map(i, [i.registry(), i.repository(), i.tag(), i.digest(), i.identifier()])[0]";
    for (text, registry, repository, tag, digest) in [
        ("nginx", "index.docker.io", "library/nginx", "latest", ""),
        ("docker.io/nginx:1.2_A-b", "index.docker.io", "library/nginx", "1.2_A-b", ""),
        ("team/app", "index.docker.io", "team/app", "latest", ""),
        ("example.com:5000", "index.docker.io", "library/example.com", "5000", ""),
        ("localhost/app", "localhost", "app", "latest", ""),
        ("Host:5000/a/b", "Host:5000", "a/b", "latest", ""),
        ("[::1]:5000/app:v", "[::1]:5000", "app", "v", ""),
        (&format!("ghcr.io/app:1@{DIGEST}"), "ghcr.io", "app", "", DIGEST),
    ] {
        assert_eq!(value(parts, text), json!([registry, repository, tag, digest, format!("{tag}{digest}")]), "{text}");
    }
}

#[test]
fn a_malformed_reference_is_no_image() {
    let long = "a".repeat(250);
    let mut texts = Vec::from(
        [
            "",
            "a",
            "Nginx",
            "nginx:",
            "nginx:a+b",
            "nginx@",
            "nginx@sha256:12",
            "a b.io/app",
            "a.io:x/app",
            "u@a.io/app",
        ]
        .map(String::from),
    );
    texts.extend([format!("nginx:{long}"), format!("{long}@{DIGEST}"), format!("nginx@{DIGEST}@{DIGEST}")]);
    texts.extend([format!("nginx@{}", DIGEST.replace('f', "F")), "a%41.io/app".into(), "https://a.io/app".into()]);
    // go-containerregistry takes `https:` for a registry with an empty port.
    assert_eq!(value(&format!("{}.filter(it, isImage(it))", json!(texts)), ""), json!(["https://a.io/app"]));
    fails("parseImageReference('a.io/app:@').tag()", "", "could not parse reference: a.io/app:@");
}

#[test]
fn the_functions_give_kyvernos_values() {
    for expression in [
        "image('nginx') == parseImageReference('nginx') && image('nginx') != image('nginx:latest')",
        &format!("image('nginx@{DIGEST}').containsDigest() && !dyn(image('nginx')).containsDigest()"),
        "parseServiceAccount('system:serviceaccount:shop:a:b').Name == 'a:b'",
        "user.parseServiceAccount('system:serviceaccount:shop:a').Namespace == 'shop'",
        "['alice', 'system:serviceaccount:shop'].all(user, parseServiceAccount(user).Namespace == '')",
        "[md5('abc'), hash.md5('abc')].all(it, it == '900150983cd24fb0d6963f7d28e17f72')",
        "[sha1('abc'), hash.sha1('abc')].all(it, it == 'a9993e364706816aba3e25717850c26c9cd0d89d')",
        "[sha256('abc'), hash.sha256('abc')].all(it, it.startsWith('ba7816bf8f01cfea') && size(it) == 64)",
        "[math.round(10.125, 2), math.round(-2.5, 0), math.round(12345.6789, -2)] == [10.13, -3.0, 12300.0]",
        r#"type(json.unmarshal('{"a": [1]}').a[0]) == double && json.unmarshal(' null ') == null"#,
        r#"json.marshal(json.unmarshal('{"b":[1e21,2.0,null],"a":"<"}')) == r'{"a":"\u003c","b":[1e+21,2,null]}'"#,
        r#"[json.marshal(b'a'), json.marshal(duration('1s')), json.marshal(null)] == ['"YQ=="', '1000000000', '0']"#,
        r#"json.marshal(yaml.parse('a: &x {b: yes, 1: 0x10}\nc: {<<: *x}\n---\nd').c) == '{"1":16,"b":true}'"#,
        "type(yaml.parse('1')) == double && yaml.parse('') == null",
        "time.now() == time.now() && time.now() > timestamp('2020-01-01T00:00:00Z')",
        "time.toCron(timestamp('2025-01-02T15:30:00Z')) == '30 15 2 1 4'",
        "time.toCron(timestamp('2025-01-05T00:30:00+02:00')) == '30 0 5 1 0'",
        "time.truncate(timestamp('2025-01-02T15:30:00Z'), duration('168h')) == timestamp('2024-12-30T00:00:00Z')",
        "time.truncate(timestamp('1969-01-02T15:30:00.5Z'), duration('-1h')) == timestamp('1969-01-02T15:30:00.5Z')",
        "listObjToMap([{'k': 'a'}, {'k': 'a'}], [{'v': 1}, {'v': 2}], 'k', 'v') == {'a': 2}",
        "transform.listObjToMap([{'k': 'a'}], [{'w': 1}], 'k', 'v').a == null",
        "gzip.decompress(gzip.compress('kyverno')) == 'kyverno'",
        "gzip.decompress(base64.decode('H4sIAAAAAAAAA0sEAEO+t+gBAAAAH4sIAAAAAAAAA0sCAPnvvnEBAAAA')) == 'ab'",
    ] {
        assert_eq!(value(expression, ""), true, "{expression}");
    }
}

#[test]
fn bad_input_is_an_error() {
    let aliases: String = (1..40).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1)).collect();
    let deep = "[".repeat(5000) + &"]".repeat(5000);
    for (function, text, words) in [
        ("json.unmarshal", "{} x", "JSON"),
        ("json.unmarshal", "", "JSON"),
        ("json.unmarshal", "\u{feff}1", "JSON"),
        ("json.unmarshal", "1e999", "JSON"),
        ("json.unmarshal", &deep, "nests this deeply"),
        ("yaml.parse", &deep, "nests this deeply"),
        ("yaml.parse", "a: [", "error converting YAML to JSON"),
        ("yaml.parse", "a: .nan", "error converting YAML to JSON"),
        ("yaml.parse", &format!("a0: &a0 x\n{aliases}"), "error converting YAML to JSON"),
        ("x509.decode", "text", "failed to decode PEM block"),
        ("x509.decode", "-----BEGIN KEY-----\nAAAA\n-----END KEY-----", "neither contains a CERTIFICATE"),
        ("x509.decode", "-----BEGIN CERTIFICATE-----\nMAA=\n-----END CERTIFICATE-----", "malformed certificate"),
        ("x509.decode", include_str!("certificates/elliptic.pem"), "certificate should use rsa algorithm"),
    ] {
        fails(&format!("{function}(object.data.text)"), text, words);
    }
    for (expression, words) in [
        ("gzip.decompress(b'this is no gzip')", "gzip: invalid header"),
        ("gzip.decompress(base64.decode('H4sIAAAAAAAAA0sEAEO+'))", "unexpected EOF"),
        ("gzip.decompress(base64.decode('H4sIAAAAAAAAA0sEAEO/t+gBAAAA'))", "gzip: invalid checksum"),
        ("json.marshal([0.0 / 0.0])", "json: unsupported value: NaN"),
        ("listObjToMap([{'k': 'a'}], [], 'k', 'v')", "equal length. list1: 1, list2: 0"),
        ("listObjToMap([{'k': 1}], [{'v': 1}], 'k', 'v')", "cannot be handled as a string"),
        ("size(listObjToMap(['a'], ['b'], 'k', 'v')) > 0 || true", "interface conversion"),
    ] {
        fails(expression, "", words);
    }
}

#[test]
fn a_certificate_has_kyvernos_fields() {
    let certificate = decoded(include_str!("../../../../runtime/src/languages/cel/kyverno/x509/sample.pem"));
    for (pointer, expected) in [
        ("/SerialNumber", json!(4660)),
        ("/NotBefore", json!("2026-12-31T12:32:42Z")),
        ("/NotAfter", json!("2027-12-31T12:32:42Z")),
        ("/Issuer/CommonName", json!("test")),
        ("/Issuer/Organization", json!(["One", "Two"])),
        ("/Issuer/Locality", json!(null)),
        ("/Issuer/Names/0", json!({"Type": [2, 5, 4, 6], "Value": "DE"})),
        ("/PublicKey/E", json!(65537)),
        ("/KeyUsage", json!(37)),
        ("/ExtKeyUsage", json!([1, 2])),
        ("/IsCA", json!(true)),
        ("/MaxPathLenZero", json!(true)),
        ("/AuthorityKeyId", json!("AQIDBA==")),
        ("/DNSNames", json!(["a.example.com", "b.example.com"])),
        ("/IPAddresses", json!(["10.0.0.1", "2001:db8::1"])),
        ("/EmailAddresses", json!(["me@example.com"])),
        ("/OCSPServer", json!(["http://ocsp.example.com"])),
        ("/IssuingCertificateURL", json!(["http://example.com/ca"])),
        ("/CRLDistributionPoints", json!(["http://example.com/crl"])),
        ("/PolicyIdentifiers", json!([[1, 2, 3, 5]])),
        ("/PermittedDNSDomains", json!(["example.com"])),
        ("/ExcludedIPRanges", json!([{"IP": "192.168.0.0", "Mask": "//8AAA=="}])),
        ("/Extensions/0", json!({"Id": [2, 5, 29, 19], "Critical": true, "Value": "MAYBAf8CAQA="})),
    ] {
        assert_eq!(certificate.pointer(pointer), Some(&expected), "{pointer}");
    }
    assert!(certificate["PublicKey"]["N"].as_str().unwrap().starts_with("16773385546483034667"));
    assert_eq!(certificate.as_object().unwrap().len(), 37);
}

#[test]
fn a_certificate_request_has_gos_fields() {
    let request = decoded(include_str!("certificates/request.pem"));
    for (pointer, expected) in [
        ("/Subject/Organization", json!(["system:nodes"])),
        ("/SignatureAlgorithm", json!(4)),
        ("/DNSNames", json!(["web.example.com"])),
        ("/URIs/0/Host", json!("example.com")),
        ("/Attributes/0/Value/0/0/Type", json!([2, 5, 29, 17])),
    ] {
        assert_eq!(request.pointer(pointer), Some(&expected), "{pointer}");
    }
    assert_eq!(request.as_object().unwrap().len(), 17);
}

#[test]
fn what_cannot_be_run_is_refused_with_the_way_forward() {
    for (expression, name, help) in [
        ("http.Get('https://example.com').a", "`http.Get`", "ConfigMap"),
        ("http.client('ca').post('https://example.com', {})", "`http.client`", "ConfigMap"),
        ("image.GetMetadata('nginx').config", "`image.GetMetadata`", "registry"),
        ("image.getMetadata('nginx')", "`image.getMetadata`", "registry"),
        ("globalContext.Get('a', '')", "`globalContext.Get`", "resource.List"),
        ("generator.apply('a', [])", "`generator.apply`", "GeneratingPolicy"),
        ("random('[a-z]')", "`random`", "hash.sha256"),
        ("random.random()", "`random.random`", "hash.sha256"),
        ("verifyImageSignatures('nginx', [attestors.a])", "`verifyImageSignatures`", "ImageValidatingPolicy"),
        ("has(parseServiceAccount('a').Name)", "has `Name`", "`''`"),
        ("parseServiceAccount('a').?Name.hasValue()", "has `Name`", "`''`"),
    ] {
        let text = policy("pods", &format!("dyn({expression}) == 1"), "'no'");
        let run = Repository::with(&[("policy.json", &text)]).run("check --policies policy.json policy.json");
        run.says(2, &["unsupported", name, help]);
    }
}

#[test]
fn a_function_sees_all_of_its_argument() {
    let message = "json.marshal(listObjToMap(object.spec.containers, object.spec.containers, 'name', 'env'))";
    let pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: i, env: [{name: E}]}]}}";
    let repository = Repository::with(&[("policy.json", &policy("pods", "false", message)), ("pod.yaml", pod)]);
    repository.run("check --allow all --policies policy.json pod.yaml").says(1, &[r#"{"c":[{"name":"E"}]}"#]);
}

/// A test of the kind alone is settled before any request, and one of the clock looks much like it.
#[test]
fn the_clock_is_that_of_each_request() {
    let expression = "object.kind != 'ConfigMap' || time.now() < timestamp('2100-01-01T00:00:00Z')";
    let case = |name: &str, now: &str, expect: &str| {
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}});
        json!({"name": name, "now": now, "object": object, "expect": expect})
    };
    let cases = [case("before", "2099-01-01T00:00:00Z", "allow"), case("after", "2101-01-01T00:00:00Z", "deny")];
    let suite =
        json!({"apiVersion": "celadmit.dev/v1", "kind": "Suite", "metadata": {"name": "clock"}, "cases": cases});
    let repository = Repository::with(&[("policy.json", &policy("configmaps", expression, "'late'"))]);
    repository.write("clock.test.yaml", suite.to_string());
    repository.run("test --policies policy.json clock.test.yaml").says(0, &["2 passed"]);
}

#[test]
fn what_is_computed_from_a_secret_is_not_printed() {
    // `hunter2-hunter2`, compressed.
    let secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: H4sIAAAAAAAAA8sozStJLTLSzYDQAOroUewPAAAA}}";
    let text = "gzip.decompress(base64.decode(object.data.a))";
    for (computed, shown) in [(text.to_owned(), "hunter2"), (format!("sha256({text})"), "84ca4458")] {
        for (expression, message) in
            [(format!("{computed} == ''"), &*computed), (format!("{{'a': true}}[{computed}]"), "'no'")]
        {
            let policy = policy("secrets", &expression, message);
            let repository = Repository::with(&[("policy.json", &policy), ("secret.yaml", secret)]);
            repository.run("check --policies policy.json secret.yaml --explain").says(1, &["[redacted"]).lacks(shown);
            repository.run("check --policies policy.json secret.yaml --with-object").says(1, &[shown]);
        }
    }
}

#[test]
fn a_lookup_under_eval_reads_the_cluster() {
    let stored = "{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: shop}, data: {most: three}}";
    let repository = Repository::with(&[("cluster.yaml", stored)]);
    for (name, said) in [("'limits').data.most", "\"three\""), ("'other')", "null")] {
        let expression = format!("resource.Get('v1', 'configmaps', 'shop', {name}");
        Run::of(repository.command("eval --kyverno --allow all --cluster cluster.yaml").arg(expression))
            .says(0, &[said]);
    }
}
