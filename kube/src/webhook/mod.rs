//! From an HTTP request to its answer: the pieces that any webhook needs, and a tower service made of them.

mod answer;
pub(crate) mod budget;
pub(crate) mod outcome;
pub(crate) mod request;
pub(crate) mod service;
