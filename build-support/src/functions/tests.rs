//! Each row is well formed, can be called as its signature says, and has a recorded case that a fresh clone runs.

use std::collections::BTreeSet;

use celadmit::__private::{Context, Map, Value};
use celadmit::Scratch;

use celadmit_manifest::schema::Version;

use super::{Entry, LIBRARIES, Overload, table};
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
        Entry::Typed(entry) | Entry::Dynamic(entry) | Entry::Regex { computed: entry, .. } => {
            entry.path.split("::<").next().unwrap().into()
        }
        Entry::Inline => overload.function.into(),
    }
}

/// Those of later versions and of mutations cannot be recorded as a new validating policy's, and have tests of their own.
#[test]
fn every_entry_point_of_the_recorded_version_has_a_recorded_case() {
    let called = std::thread::Builder::new().stack_size(256 << 20).spawn(called_entries).unwrap().join().unwrap();
    let recordable =
        table().iter().filter(|overload| super::Dialect::Kubernetes(Version::default().minor()).accepts(overload));
    let is_missing = |entry: &String| !called.contains(entry) && !entry.starts_with("objects::");
    assert_eq!(recordable.map(entry).filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_row_has_a_well_formed_signature() {
    for row in LIBRARIES.iter().chain(super::kyverno::LIBRARIES).copied().flatten() {
        assert!(row.overload().is_some(), "{}", row.signature);
    }
}

#[test]
fn every_row_takes_and_gives_the_types_of_its_signature() {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    let texts = ["1", "10.0.0.1", "10.0.0.0/8", "1.2.3", "https://example.com/", "1s", "2020-01-01T00:00:00Z"];
    let mut samples = vec![Value::Bool(true), Value::Int(0), Value::Uint(1), Value::Double(1.0), Value::Bytes(b"a")];
    samples.extend(
        [Value::List(&[]), Value::Map(Map::build(cx.arena(), &[])), Value::Optional(None)]
            .into_iter()
            .chain(texts.map(Value::text)),
    );
    for overload in table().iter().filter(|overload| overload.params.len() <= 1) {
        let mut arguments = samples.iter().map(|sample| vec![sample; overload.params.len()]);
        let made = arguments.find_map(|args| overload.call(&cx, &args).filter(Value::is_ok));
        samples.extend(made);
    }
    for overload in table().iter().filter(|overload| overload.entry != Entry::Inline) {
        let sample = |declared: &super::Type| samples.iter().find(|sample| declared.admits(sample));
        let Some(args) = overload.params.iter().map(sample).collect::<Option<Vec<_>>>() else {
            // Only a request has an authorizer, which the recorded cases call.
            assert!(entry(overload).starts_with("authorizer::"), "{overload:?} has no sample");
            continue;
        };
        let result = overload.call(&cx, &args).unwrap_or_else(|| panic!("{overload:?} refuses {args:?}"));
        assert!(!result.is_ok() || overload.result.admits(&result), "{overload:?} gives {result:?}");
    }
}
