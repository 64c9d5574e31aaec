//! An admission binary whose Rego looks up Namespaces, for the tests to run.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit_macros::policies!("policies/namespaces"))
}
