//! What rustc shows for each mistake. After a deliberate change, run with `TRYBUILD=overwrite` and read the diff.

use std::fs;
use std::path::Path;

#[test]
fn each_mistake_gives_one_error_that_shows_where_it_is() {
    // The macro's paths start at the calling crate, which here is the one that trybuild generates.
    let generated =
        Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tests/trybuild").join(env!("CARGO_PKG_NAME"));
    fs::create_dir_all(&generated).unwrap();
    for entry in fs::read_dir("tests/policies").unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), generated.join(entry.file_name())).unwrap();
    }
    trybuild::TestCases::new().compile_fail("tests/cases/*.rs");
}
