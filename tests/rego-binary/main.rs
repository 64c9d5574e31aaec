//! An admission binary with templates, OPA's rules and a CEL policy, for the tests to run.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit_macros::policies!("rego-binary/policies", allow = ["missing-binding"]))
}
