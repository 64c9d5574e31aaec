//! An admission binary runs the rules of the CRDs that it was built with, and says so of any other's.
#![cfg(test)]

mod process;

use process::{EXAMPLE, Run, run_in};

const WITH_CRD: &str = env!("CARGO_BIN_EXE_celadmit-tests-crds");
const CRD: &str = include_str!("../policies/pools.yaml");

fn check(binary: &str, arguments: &str, crd: &str, spec: &str) -> Run {
    let pool = format!("{{apiVersion: example.com/v1, kind: Pool, metadata: {{name: a}}, spec: {spec}}}");
    run_in(binary, &format!("check - {arguments}"), &[("crd.yaml", crd)], &pool)
}

#[test]
fn compiled_rules_run_even_if_their_crd_is_given_again() {
    for arguments in ["", "--cluster crd.yaml", "crd.yaml"] {
        check(WITH_CRD, arguments, CRD, "{min: 7}").assert(1, &["min is over max"]);
    }
}

#[test]
fn a_learnt_crd_gives_its_schema_and_not_its_rules() {
    let changed = CRD.replace("maximum: 10", "maximum: 8");
    for binary in [EXAMPLE, WITH_CRD] {
        let warning = "rules of the CRD pools.example.com were not evaluated: this binary was not built with it";
        check(binary, "--cluster crd.yaml", &changed, "{min: 7}").assert(0, &[warning]);
        check(binary, "--cluster crd.yaml", &changed, "{max: 9}").assert(1, &["less than or equal to 8"]);
    }
}

#[test]
fn a_kind_with_no_crd_is_said_to_be_unvalidated() {
    check(EXAMPLE, "--format json", "", "{}").assert(0, &[r#""notEvaluated":{"crd":null"#, "or validation"]);
}
