//! Finds what a verdict rests on that the input does not settle.

pub(super) mod cluster;
mod requests;
