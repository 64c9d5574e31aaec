//! Keeps the JSON Schema in step with the reader.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::model::Verdict;
use super::read::*;

fn schema() -> Value {
    serde_json::from_str(include_str!("../../suite.schema.json")).unwrap()
}

#[test]
fn the_schema_has_the_readers_fields_and_no_others() {
    let schema = schema();
    for (pointer, fields) in [
        ("", SUITE_FIELDS),
        ("/properties/metadata", METADATA_FIELDS),
        ("/definitions/case", CASE_FIELDS),
        ("/definitions/case/properties/user", USER_FIELDS),
        ("/definitions/case/properties/select", super::pairing::SELECT_FIELDS),
        ("/definitions/expectation", EXPECT_FIELDS),
        ("/definitions/cause", CAUSE_FIELDS),
    ] {
        let map = schema.pointer(pointer).unwrap();
        let described: BTreeSet<_> = map["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(described, fields.iter().copied().collect(), "{pointer}");
        assert_eq!(map["additionalProperties"], false, "{pointer}");
    }
}

#[test]
fn the_schema_has_the_readers_words() {
    let schema = schema();
    for (pointer, expected) in [
        ("/properties/apiVersion/const", json!(API_VERSION)),
        ("/definitions/cause/properties/reason/enum", json!(CAUSE_REASONS)),
        ("/definitions/verdict/enum", json!(Verdict::ALL.map(Verdict::word))),
        ("/definitions/case/properties/operation/enum", json!(OPERATIONS)),
    ] {
        assert_eq!(schema.pointer(pointer), Some(&expected), "{pointer}");
    }
}
