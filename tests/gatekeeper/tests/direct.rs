//! The tests of `semantics` that evaluate, with each policy set from the direct back end.
#![cfg(test)]

#[path = "semantics/actions.rs"]
mod actions;
#[path = "semantics/engines.rs"]
mod engines;
#[path = "semantics/failures.rs"]
mod failures;
#[path = "semantics/inventory.rs"]
mod inventory;
#[path = "semantics/matching.rs"]
mod matching;
#[path = "semantics/mixed.rs"]
mod mixed;
#[path = "semantics/parameters.rs"]
mod parameters;
#[path = "semantics/requests.rs"]
mod requests;
#[path = "semantics/subresources.rs"]
mod subresources;
#[path = "semantics/support.rs"]
mod support;
#[path = "semantics/test_rules.rs"]
mod test_rules;

use celadmit::PolicySet;
use celadmit_build::driver::{self, GatekeeperEngine, Input, Options};

/// Takes the place of the macro of this name.
macro_rules! policies {
    ($($path:literal,)+ gatekeeper_engine = "rego", allow = ["all"]) => {
        crate::load(&[$($path),+], celadmit_build::driver::GatekeeperEngine::Rego)
    };
    ($($path:literal,)+ allow = ["all"]) => {
        crate::load(&[$($path),+], Default::default())
    };
}
use policies;

fn load(paths: &[&str], gatekeeper_engine: GatekeeperEngine) -> PolicySet {
    let inputs: Vec<_> = paths.iter().map(|path| Input::Path(path.into())).collect();
    let (report, set) =
        driver::load(&inputs, &Options { allow: vec!["all".into()], gatekeeper_engine, ..Options::default() });
    set.unwrap_or_else(|| panic!("{:?}", report.diagnostics))
}

#[test]
fn a_templates_cel_names_the_fields_at_fault() {
    use serde_json::json;
    use support::{TEMPLATES, constraint, create, holding, widget};

    let cluster = holding(&[constraint("Limit", "c", json!({}))]);
    let (review, mut scratch) = (create(&widget("a", json!({"count": 1}))), celadmit::Scratch::new());
    let evaluator = TEMPLATES.evaluator(&cluster).explained(celadmit::host::Detail::Fields);
    let decision = evaluator.review(review.as_bytes(), &mut scratch).unwrap();
    assert_eq!(decision.evidence(0).map(|evidence| evidence.fields), Some(&["spec.count"][..]));
}
