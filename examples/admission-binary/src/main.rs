//! An admission binary. Try `cargo run -p admission-binary -- review < examples/admission-binary/reviews/denied.json`.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit::include_policies!())
}
