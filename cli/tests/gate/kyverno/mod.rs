//! Kyverno's CEL policies.

mod environment;
mod lookups;
