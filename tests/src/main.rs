//! An admission binary with every feature on, for the tests to run.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit_macros::policies!("../examples/admission-binary/policies"))
}
