//! The deadline, the memory limit, and the limits on an object's size and nesting.

use std::time::Instant;

use celadmit::{ErrorKind, Request, Scratch};
use serde_json::{Value, json};

use super::{POLICIES, object, pod, review};

fn widget(tree: Value, paths: &[String]) -> Vec<u8> {
    review(&object("example.com/v1", "Widget", json!({"tree": tree, "paths": paths})))
}

fn repeating(tree: Value, times: usize) -> Vec<u8> {
    widget(tree, &Vec::from_iter((0..times).map(|number| format!("/copy{number}"))))
}

fn nested(depth: usize) -> Value {
    (0..depth).fold(json!(1), |inner, _| json!({"a": inner}))
}

#[test]
fn an_object_may_not_grow_past_the_limits_even_under_ignore() {
    let text = json!("x".repeat(100_000));
    let deepening = |by| widget(nested(200), &[format!("/tree{}", "/a".repeat(by))]);
    for fits in [repeating(text.clone(), 3), deepening(20)] {
        assert!(POLICIES.mutate_review(&fits).unwrap().is_changed());
    }
    for too_large in
        [repeating(text, 200), repeating(json!(vec![0; 20_000]), 1000), deepening(100), widget(nested(300), &[])]
    {
        assert_eq!(POLICIES.mutate_review(&too_large).unwrap_err().kind(), ErrorKind::TooLarge);
    }
}

#[test]
fn a_deep_object_that_no_policy_matches_is_allowed() {
    let template = String::from_utf8(review(&object("example.com/v1", "Other", json!({"tree": "DEEP"})))).unwrap();
    let deep = "[".repeat(9000) + &"]".repeat(9000);
    let (mutated, mut json) =
        (POLICIES.mutate_review(template.replace("\"DEEP\"", &deep).as_bytes()).unwrap(), Vec::new());
    mutated.write_object(&mut json);
    assert!(mutated.allowed() && String::from_utf8(json).unwrap().contains(&deep));
}

#[test]
fn a_passed_deadline_is_an_error_under_the_failure_policy() {
    let (cluster, mut scratch) = (POLICIES.cluster(), Scratch::new());
    let evaluator = POLICIES.evaluator(&cluster).deadline(Instant::now());
    let mutated = evaluator.mutate(&Request::create(&pod()), &mut scratch).unwrap();
    assert_eq!(mutated.denial().unwrap().cause, "operation interrupted: the deadline has passed");
    let (ignored, mut scratch) = (repeating(json!(1), 1), Scratch::new());
    let mutated = evaluator.mutate_review(&ignored, &mut scratch).unwrap();
    assert!(mutated.allowed() && !mutated.is_changed());
}

#[test]
fn running_out_of_memory_gives_no_answer_even_under_ignore() {
    let review = repeating(json!("x".repeat(1000)), 2000);
    let (cluster, mut scratch) = (POLICIES.cluster(), Scratch::limited(1 << 20));
    assert!(POLICIES.evaluator(&cluster).mutate_review(&review, &mut scratch).unwrap_err().is_out_of_memory());
    assert!(POLICIES.mutate_review(&review).unwrap().is_changed());
}
