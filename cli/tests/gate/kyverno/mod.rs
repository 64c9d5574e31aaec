//! Kyverno's CEL policies.

mod controllers;
mod environment;
mod exceptions;
mod functions;
mod hosts;
mod library;
mod loading;
mod lookups;
mod mutating;
mod suites;
mod verdicts;
