//! An admission binary with policies for several versions of a kind, and not the CRDs of the recorded ones.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit_macros::policies!(
        "conformance/corpus/conversion/policies/autoscalers.yaml",
        "conformance/corpus/conversion/policies/custom.yaml",
        "conformance/corpus/conversion/policies/params.yaml",
        "versions/policies.yaml",
        allow = ["all"]
    ))
}
