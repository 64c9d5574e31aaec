//! The functions that Kyverno's CEL environment adds to that of Kubernetes, one module for each library.

pub mod encoders;
pub mod gzip;
pub mod hash;
pub mod image;
pub mod json;
pub mod math_extensions;
pub mod optional;
pub mod regex_extensions;
pub mod resource;
pub mod round;
#[cfg(test)]
mod tests;
pub mod time;
pub mod transform;
pub mod user;
pub mod x509;
pub mod yaml;
