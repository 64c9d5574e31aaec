//! Kyverno's CEL policies.

mod environment;
mod exceptions;
mod hosts;
mod library;
mod lookups;
mod verdicts;
