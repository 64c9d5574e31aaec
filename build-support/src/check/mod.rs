//! The `check` stage: the API server's type check, then the schema check.

pub(crate) mod checked;
