//! Reads `enums.txt`, which lists the values that built-in fields can hold in any supported version.
//! k8s-openapi has none, so `tools/enums.py` records them from a real API server.

use super::{Field, OpenApi};

const ENUMS: &str = include_str!("enums.txt");

/// Each type and field, with its values as JSON.
pub(super) fn rows() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    ENUMS.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let (owner, rest) = line.split_once(' ')?;
        rest.split_once(' ').map(|(field, values)| (owner, field, values))
    })
}

/// Applies the rows about `owner` to its fields.
pub(super) fn apply(owner: &str, fields: &mut [Field]) {
    for (_, name, values) in rows().filter(|(subject, ..)| *subject == owner) {
        if let Some(field) = fields.iter_mut().find(|field| field.name == name) {
            field.openapi = Some(OpenApi { values: serde_json::from_str(values).ok(), ..OpenApi::default() }.into());
        }
    }
}
