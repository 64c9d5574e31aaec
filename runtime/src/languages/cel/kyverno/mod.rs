//! The functions that Kyverno's CEL environment adds to that of Kubernetes, one module for each library.

pub mod gzip;
pub mod hash;
pub mod image;
pub mod json;
pub mod optional;
pub mod round;
pub mod time;
pub mod transform;
pub mod user;
pub mod x509;
pub mod yaml;
