//! Compiles the workload's policies together with 1,000 that are about other resources.

use std::env;

use celadmit_build::{BuildError, Builder};

fn main() -> Result<(), BuildError> {
    println!("cargo::rerun-if-env-changed=CELADMIT_CORPUS");
    let policies = env::var("CELADMIT_CORPUS")
        .map_or("../../examples/admission-binary/policies".into(), |corpus| format!("{corpus}/kubescape/policies"));
    let others: String = (0..1000).map(bystander).collect();
    Builder::new().path(policies).inline("others.yaml", others).allow("all").compile()
}

/// A bound policy with a resource and a path of its own. The first reads whole objects.
fn bystander(n: usize) -> String {
    let expression = if n == 0 { "object == oldObject".into() } else { format!("has(object.spec.field{n})") };
    format!(
        "---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: other-{n}}}
spec:
  matchConstraints:
    resourceRules:
      - {{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets{n}]}}
  validations:
    - expression: {expression}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: other-{n}}}
spec: {{policyName: other-{n}, validationActions: [Deny]}}
"
    )
}
