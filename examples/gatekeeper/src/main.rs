//! A webhook of Gatekeeper's templates and OPA's admission rules, compiled from the `policies` folder.
//!
//! `cargo run -p gatekeeper -- manifests --constraint-crds` prints what installs it.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit::include_policies!())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_gator_suite_passes() {
        celadmit_app::assert_suites(&celadmit::include_policies!(), "tests/suites");
    }

    #[test]
    fn the_test_rules_pass() {
        celadmit_app::assert_suites(&celadmit::include_policies!(), "policies/opa");
    }
}
