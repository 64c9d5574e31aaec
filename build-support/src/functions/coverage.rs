//! The recorded cases that a fresh clone runs call every function of the table.

use std::collections::BTreeSet;

use celadmit_manifest::schema::Version;

use super::{Entry, Overload, table};
use crate::diagnostic::Diagnostics;
use crate::load::{Input, load};
use crate::{check, parse};

fn called_entries() -> BTreeSet<String> {
    let (mut called, mut diagnostics, version) = (BTreeSet::new(), Diagnostics::default(), Version::default());
    for corpus in ["language", "semantics", "random"] {
        let folder = format!("{}/../tests/conformance/corpus/{corpus}/policies", env!("CARGO_MANIFEST_DIR"));
        let loaded = load(&[Input::Path(folder.into())], version, Default::default(), &mut diagnostics);
        for policy in &loaded.policies {
            let parsed = parse::parse(policy, &mut diagnostics);
            let expressions = check::check(policy, parsed, &loaded.schemas, version, &mut diagnostics).unwrap();
            expressions.map(|checked| called.extend(checked.overloads.values().flatten().copied().map(entry)));
        }
    }
    called
}

fn entry(overload: &Overload) -> String {
    match overload.entry {
        Entry::Typed(path) | Entry::Dynamic(path) | Entry::Regex { computed: path, .. } => path.into(),
        Entry::Inline => overload.function.into(),
    }
}

/// Those of later versions cannot be recorded as a new policy's, and have tests of their own.
#[test]
fn every_entry_point_of_the_recorded_version_has_a_recorded_case() {
    let called = std::thread::Builder::new().stack_size(256 << 20).spawn(called_entries).unwrap().join().unwrap();
    let recordable = table().iter().filter(|overload| overload.since <= Version::default().minor());
    assert_eq!(recordable.map(entry).filter(|entry| !called.contains(entry)).collect::<Vec<_>>(), [""; 0]);
}
