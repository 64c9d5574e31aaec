//! An admission binary whose Rego reads the clock and the cluster's state, for the tests to run.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit_macros::policies!("clock/policies"))
}
