//! The suites, as `driver/gatekeeper.py` writes them.

use serde::Deserialize;
use serde_json::Value;

pub type Failure = Box<dyn std::error::Error>;

#[derive(Deserialize)]
pub struct Suite {
    pub name: String,
    /// For celadmit: the constraint and the inventory, as objects.
    pub cluster: Vec<Value>,
    /// For regorus: the template's Rego and its `libs`.
    pub modules: Vec<String>,
    /// The path of the template's `violation`.
    pub rule: String,
    /// The constraint's name.
    pub constraint: String,
    /// With the schema's defaults.
    pub parameters: Value,
    /// The inventory, as Gatekeeper lays it out.
    pub data: Value,
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    /// An AdmissionReview.
    pub review: String,
    pub allowed: bool,
    /// `[constraint] message`, sorted.
    pub violations: Vec<String>,
}
