//! Kyverno's CEL policies.

mod environment;
