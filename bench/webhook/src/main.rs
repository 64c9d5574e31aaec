//! The admission binary that the `server` section measures, made as a user would make it.

fn main() -> std::process::ExitCode {
    celadmit_app::main(celadmit::include_policies!())
}
