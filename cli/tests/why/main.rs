//! What the command shows of the reasons for a verdict: fields and lines, `--explain`, failing cases, and `eval`.
#![cfg(test)]

mod eval;
mod explain;
mod fields;
#[cfg(feature = "mutation")]
mod mutations;

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: a
      image: registry.example/a:1
    - name: b
      image: nginx
";
const TRUSTED: &str = "object.spec.containers.all(c, c.image.startsWith('registry.example/'))";
/// Its password is `aHVudGVyMg==` in `data`.
const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData:\n  password: hunter2\n";

struct Run {
    status: i32,
    output: String,
    errors: String,
}

/// Runs `celadmit` in a folder of these files. The one named `-` is also its standard input.
fn celadmit(arguments: &[&str], files: &[(&str, &str)]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    [("-", "")].iter().chain(files).for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_celadmit"));
    command.args(arguments).current_dir(&folder).env_clear().stdin(File::open(folder.path().join("-")).unwrap());
    let (ran, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    Run { status: ran.status.code().unwrap(), output: text(ran.stdout), errors: text(ran.stderr) }
}

fn check(policies: &str, manifests: &str, options: &str) -> Run {
    let arguments = format!("check --allow all --policies policy.yaml {options} in.yaml");
    celadmit(&Vec::from_iter(arguments.split_whitespace()), &[("policy.yaml", policies), ("in.yaml", manifests)])
}

impl Run {
    #[track_caller]
    fn assert_says(&self, status: i32, parts: &[&str]) {
        let all = format!("{}{}", self.output, self.errors);
        assert_eq!(self.status, status, "{all}");
        parts.iter().for_each(|part| assert!(all.contains(part), "{part}:\n{all}"));
    }

    #[track_caller]
    fn assert_hides(&self, parts: &[&str]) {
        let all = format!("{}{}", self.output, self.errors);
        parts.iter().for_each(|part| assert!(!all.contains(part), "{part}:\n{all}"));
    }

    fn last_json(&self) -> Value {
        serde_json::from_str(self.output.lines().last().expect(&self.errors)).unwrap()
    }
}

/// A policy for a resource of the core group, whose expression stands on line 6, and its binding.
fn policy(name: &str, resource: &str, expression: &str, more: &str) -> String {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": [resource]});
    let params =
        if more.contains("paramKind") { ", paramRef: {name: login, parameterNotFoundAction: Deny}" } else { "" };
    format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {name}}}
spec:
  matchConstraints: {{resourceRules: [{rule}]}}
  validations: [{{expression: {expression:?}, message: refused}}]
  {more}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {name}}}
spec: {{policyName: {name}, validationActions: [Deny]{params}}}
---
"
    )
}
