//! An admission binary with the rules of one CRD, and no policy.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit_macros::policies!("policies/pools.yaml", validate_crds = true))
}
