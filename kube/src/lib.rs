//! Compiled Kubernetes admission policies for programs that use kube-rs.
