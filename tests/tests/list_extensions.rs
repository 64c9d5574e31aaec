//! The lists extension through generated code. The table's errors and costs are those of kube-apiserver 1.34.3, which
//! evaluates these functions in a policy that is already stored.
#![cfg(test)]

use std::sync::LazyLock;

use celadmit::{PolicySet, Request};
use serde_json::json;

static POLICIES: LazyLock<PolicySet> =
    LazyLock::new(|| celadmit_macros::policies!("policies/list-extensions.yaml", kubernetes = "1.35", allow = ["all"]));

/// The denial's message after the quoted expression, and the cost.
fn judge(case: &str) -> (String, u64) {
    let object = json!({
        "apiVersion": "v1", "kind": "Service", "metadata": {"name": "x", "namespace": "default"}, "case": case,
        "ints": [3, 1, 2, 3],
        "texts": ["b", "a", "b", "c"],
        "text": "abc",
        "mixed": [1, "a"],
        "empty": [],
        "nested": [[1], [2, [3, 4]]],
        "items": [{"name": "x", "rank": 2}, {"name": "y", "rank": 1}, {"name": "z", "rank": 2}],
    });
    let decision = POLICIES.validate(&Request::create(&object)).unwrap();
    let message = decision.denial().map(|denial| denial.message.to_string()).unwrap_or_default();
    (message.rsplit("resulted in error: ").next().unwrap().to_owned(), decision.cost())
}

#[test]
fn values_errors_and_costs_are_the_api_servers() {
    let (_, overhead) = judge("none");
    for (case, error, cost) in [
        ("slice", "", 16),
        ("slice-neg", "cannot slice(-1, 2), negative indexes not supported", 14),
        ("slice-back", "cannot slice(2, 1), start index must be less than or equal to end index", 14),
        ("slice-long", "cannot slice(0, 9), list is length 4", 14),
        ("slice-type", "no such overload: slice(string, int, int)", 14),
        ("slice-fail", "no such key: missing", 2),
        ("range", "", 15),
        ("range-neg", "", 11),
        ("range-type", "no such overload: lists.range(string)", 14),
        ("reverse", "", 18),
        ("rev-type", "no such overload: reverse(string)", 14),
        ("distinct", "", 46),
        ("dis-text", "", 47),
        ("dis-maps", "", 33),
        ("dis-fail", "internal error: interface conversion: *types.Err is not traits.Lister: missing method Add", 2),
        (
            "dis-type",
            "internal error: interface conversion: types.String is not traits.Lister: missing method Contains",
            2,
        ),
        ("dis-map", "internal error: interface conversion: *types.baseMap is not traits.Lister: missing method Add", 3),
        ("flat", "", 17),
        ("flat-deep", "", 24),
        ("flat-zero", "", 16),
        ("flat-neg", "level must be non-negative", 11),
        ("flat-type", "no such overload: map(dyn, dyn).flatten()", 16),
        ("flat-type2", "no such overload: string.flatten(int)", 19),
        ("flat-depth", "internal error: interface conversion: ref.Val is types.String, not types.Int", 4),
        ("flat-fail", "", 14),
        ("sort", "", 4),
        ("sort-typed", "", 104),
        ("sort-mixed", "list elements must have the same type", 3),
        ("sort-maps", "list elements must be comparable", 3),
        ("sort-type", "no such overload: sort", 4),
        ("sort-text", "no such overload", 3),
        ("sort-fail", "", 3),
        ("sort-abort", "internal error: interface conversion: *types.Err is not traits.Lister: missing method Add", 2),
        ("by", "", 92),
        ("by-typed", "", 86),
        ("by-const", "", 39),
        ("by-empty", "", 16),
        ("by-nested", "", 319),
        ("by-fail", "no such key: missing", 48),
        ("by-abort", "internal error: interface conversion: *types.Err is not traits.Lister: missing method Add", 50),
        ("by-map", "no such overload: @sortByAssociatedKeys", 33),
        ("by-text", "got 'types.String', expected iterable type", 5),
        ("by-maps", "list elements must be comparable", 45),
        ("sets", "", 49),
        ("lists", "", 17),
    ] {
        assert_eq!(judge(case), (error.to_owned(), overhead + cost), "{case}");
    }
}

#[test]
fn a_huge_range_is_over_budget_and_is_never_made() {
    let (message, _) = judge("too-costly");
    assert!(message.contains("running out of cost budget"), "{message}");
}
