//! Compiles the policies of each corpus.

use celadmit_build::{BuildError, Builder};

fn main() -> Result<(), BuildError> {
    ["conversion", "corners", "language", "random", "semantics"].into_iter().try_for_each(|corpus| {
        Builder::new()
            .path(format!("corpus/{corpus}/policies"))
            .kubernetes("1.34")
            .allow("all")
            .output(corpus)
            .compile()
    })
}
