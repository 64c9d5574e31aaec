//! The schemas and the objects, as `driver/custom_resources.py` writes them.

use serde::Deserialize;
use serde_json::Value;

pub type Failure = Box<dyn std::error::Error>;

/// One version of a kind.
#[derive(Deserialize)]
pub struct Kind {
    pub group: String,
    pub kind: String,
    /// For kube-cel: the version's `openAPIV3Schema`.
    pub schema: Value,
    /// The API server accepts these. They are timed.
    pub valid: Vec<Case>,
    /// It refuses these. They only show that each side validates.
    pub invalid: Vec<Case>,
}

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    /// Its JSON.
    pub object: String,
}
