//! The command as the gate of a repository. Tests that run helm or kustomize are ignored, and find them in
//! `KUBEBUILDER_ASSETS`.
#![cfg(test)]

mod apply;
mod baseline;
mod config;
#[cfg(feature = "rego")]
mod conftest;
mod discover;
mod helm;
mod impact;
mod kustomize;
#[cfg(feature = "kyverno")]
mod kyverno;
mod output;
mod repository;
mod samples;
mod subresources;
mod suites;
mod workloads;
