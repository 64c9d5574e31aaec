//! An admission binary whose policies go by what `check` may have to assume, for the tests to run.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit_macros::policies!("policies/assumptions.yaml"))
}
