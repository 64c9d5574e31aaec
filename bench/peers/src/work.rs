//! The work that `celadmit-bench-table work` describes.

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Work {
    pub policies: Vec<Policy>,
    pub reviews: Vec<String>,
}

#[derive(Deserialize)]
pub struct Policy {
    pub name: String,
    pub spec: Spec,
    pub params: Value,
    /// The messages of the failed validations, for each review.
    pub expected: Vec<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    match_constraints: Constraints,
    #[serde(default)]
    pub variables: Vec<Variable>,
    pub validations: Vec<Validation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Constraints {
    resource_rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    api_groups: Vec<String>,
    operations: Vec<String>,
    resources: Vec<String>,
}

#[derive(Deserialize)]
pub struct Variable {
    pub name: String,
    pub expression: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Validation {
    pub expression: String,
    #[serde(default)]
    pub message: String,
    pub message_expression: Option<String>,
}

#[derive(Deserialize)]
pub struct Review<T> {
    pub request: Request<T>,
}

/// No policy of either workload reads more of a request, so peers are spared the rest.
#[derive(Deserialize)]
pub struct Request<T> {
    pub object: T,
}

impl Work {
    /// Either workload has one params object.
    pub fn params(&self) -> &Value {
        let mut all = self.policies.iter().map(|policy: &Policy| &policy.params);
        all.find(|params: &&Value| !params.is_null()).unwrap_or(&Value::Null)
    }
}

impl Policy {
    pub fn matches(&self, request: &Value) -> bool {
        let lists = |names: &[String], name: &Value| names.iter().any(|one: &String| one == "*" || name == one);
        self.spec.match_constraints.resource_rules.iter().any(|rule: &Rule| {
            lists(&rule.api_groups, &request["resource"]["group"])
                && lists(&rule.resources, &request["resource"]["resource"])
                && lists(&rule.operations, &request["operation"])
        })
    }
}

/// Makes each variable an identifier of its own, which spares a peer the building of a map.
pub fn flattened(expression: &str) -> String {
    let mut text: String = expression.replace("variables.", "variables_");
    // `has` takes only a selection, and a declared variable is always present.
    for (start, opening) in text.clone().rmatch_indices("has(variables_") {
        let name: usize = start + opening.len();
        let end: usize =
            name + text[name..].bytes().take_while(|b: &u8| b.is_ascii_alphanumeric() || *b == b'_').count();
        if text[end..].starts_with(')') {
            text.replace_range(start..=end, "true");
        }
    }
    text
}
