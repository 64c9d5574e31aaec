//! The runtime has its own table of the built-in kinds, so that generated code need not carry one.

use celadmit::__private::Program;
use celadmit_manifest::schema::{Schemas, Version};

#[test]
fn the_runtime_knows_the_kinds_that_the_schemas_have() {
    for version in Version::all() {
        let program = Program::empty(version.minor());
        let schemas = Schemas::new(version);
        let own = program.kinds().map(|of| ([of.group, of.version, of.kind, of.resource], of.namespaced));
        let wanted = schemas.kinds().map(|of| ([&*of.group, &of.version, &of.kind, &of.resource], of.namespaced));
        assert_eq!(Vec::from_iter(own), Vec::from_iter(wanted), "the runtime's kinds.rs is stale for {version}");
    }
}
