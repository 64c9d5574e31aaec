//! Generates the table of built-in schemas, and checks that the one checked in is fresh.
#![cfg(test)]

mod generate;
mod source;

use std::path::Path;
use std::{env, fs};

use celadmit_manifest::schema::Version;

#[test]
fn the_table_is_what_k8s_openapi_gives() {
    let folder = source::folder();
    assert_eq!(
        source::minors(&folder),
        Version::all().map(Version::minor).collect::<Vec<_>>(),
        "update `OLDEST` and `NEWEST` in the runtime"
    );

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src/scheme/types/generated.txt");
    let fresh = generate::table(&folder);
    if env::var_os("CELADMIT_BLESS").is_some() {
        fs::write(&path, &fresh).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap().lines().eq(fresh.lines()),
        "the table is stale: run `CELADMIT_BLESS=1 cargo test -p celadmit-manifest --test schema_table`"
    );
}
