//! A webhook with compiled policies and two handlers. Both parse JSON, which CEL cannot.
//!
//! `cargo run -p webhook -- manifests` prints what installs it.

mod default_env;
mod valid_json;

use celadmit_app::{Handler, Operation};

fn main() -> std::process::ExitCode {
    celadmit_app::main_with(
        celadmit::include_policies!(),
        [
            Handler::validating("valid-json", valid_json::check),
            // A Pod's environment cannot change once it exists.
            Handler::mutating("default-env", default_env::edit).operations([Operation::Create]),
        ],
    )
}
