//! The functions that Kyverno's CEL environment adds to that of Kubernetes, one module for each library.

pub mod optional;
