//! Checks metadata, rules, selectors and bindings with the runtime's own reader, and reads params into its values.

use celadmit::__private::{
    Binding, Bump, Json, MatchResources, Problem, Value, check_metadata, decode_json, decode_struct, read_binding,
    read_constraints, read_mutating_constraints, stored,
};
use celadmit_manifest::document::Document;

use crate::diagnostic::{Code, Diagnostics, Site};
use crate::load::Loaded;

/// The parts of the input that are data at run time. Whatever is missing here has been reported.
pub(crate) struct Objects<'a> {
    /// One for each policy.
    pub constraints: Vec<Option<MatchResources<'a>>>,
    pub bindings: Vec<Binding<'a>>,
    /// What `bindings` were read from.
    pub written_bindings: Vec<&'a Value<'a>>,
    /// The position of each of `bindings` among the loaded ones.
    pub binding_positions: Vec<usize>,
    pub params: Vec<&'a Value<'a>>,
}

pub(crate) fn check<'a>(loaded: &Loaded, arena: &'a Bump, diagnostics: &mut Diagnostics) -> Objects<'a> {
    let constraints: Vec<_> = (loaded.policies.iter())
        .map(|policy| {
            let metadata = decode(&policy.document.value["metadata"], &policy.document, arena, diagnostics)?;
            reported(check_metadata(metadata, arena), &policy.document, diagnostics);
            policy.match_constraints.as_object()?;
            let value = decode(&policy.match_constraints, &policy.document, arena, diagnostics)?;
            let read = match policy.is_mutating() {
                _ if policy.kyverno.is_some() => crate::kyverno::read_constraints,
                true => read_mutating_constraints,
                false => read_constraints,
            };
            reported(read(value, arena), &policy.document, diagnostics)
        })
        .collect();
    let (bindings, written_bindings, binding_positions) = (loaded.bindings.iter().enumerate())
        .filter_map(|(position, binding)| {
            let written = decode(&binding.value, binding, arena, diagnostics)?;
            Some((reported(read_binding(written, arena), binding, diagnostics)?, written, position))
        })
        .collect();
    let params: Vec<_> = (loaded.params.iter())
        .filter_map(|param| {
            check_version(param, loaded, diagnostics);
            let value = decode(&celadmit_manifest::stored(param, &loaded.schemas), param, arena, diagnostics)?;
            let kind = loaded.schemas.find(value.str_at("apiVersion"), value.str_at("kind"));
            embeddable(stored(arena, value, kind.is_some_and(|kind| kind.namespaced)), param, diagnostics)
        })
        .collect();
    Objects { constraints, bindings, written_bindings, binding_positions, params }
}

/// A param must be in the version that its policies read, or in one that can be converted to it.
fn check_version(param: &Document, loaded: &Loaded, diagnostics: &mut Diagnostics) {
    let find = |api_version| loaded.schemas.find(api_version, param.kind());
    for wanted in loaded.policies.iter().filter_map(|policy| policy.param_kind.as_ref()) {
        let (written, read) = (param.api_version(), &wanted.api_version);
        let alike = written == read || find(written).zip(find(read)).is_some_and(|(a, b)| a.converts_to(b));
        if wanted.covers(param) && !alike {
            let message = format!("a policy reads this {} as `{read}`, and celadmit cannot convert it", wanted.kind);
            let diagnostic = Site::new(param, "apiVersion").diagnostic(Code::InvalidField, message);
            diagnostics.push(diagnostic.with_help(format!("write it as `{read}`")));
        }
    }
}

pub(crate) fn decode<'a>(
    json: &serde_json::Value,
    document: &Document,
    arena: &'a Bump,
    diagnostics: &mut Diagnostics,
) -> Option<&'a Value<'a>> {
    let decoded = decode_struct(json, arena).inspect_err(|error| {
        diagnostics.push(Site::new(document, "kind").diagnostic(Code::InvalidDocument, error.to_string()));
    });
    embeddable(arena.alloc(decoded.ok()?), document, diagnostics)
}

/// Objects are embedded as JSON. One that the runtime could not read back would be missing there without a word.
fn embeddable<'a>(value: &'a Value<'a>, document: &Document, diagnostics: &mut Diagnostics) -> Option<&'a Value<'a>> {
    let Err(error) = decode_json(Json(value).to_string().as_bytes(), &Bump::new()) else { return Some(value) };
    let message = format!("this object cannot be embedded as JSON: {error}");
    diagnostics.push(Site::new(document, "kind").diagnostic(Code::InvalidDocument, message));
    None
}

fn reported<T>(read: Result<T, Vec<Problem>>, document: &Document, diagnostics: &mut Diagnostics) -> Option<T> {
    for Problem { field, message } in read.as_ref().err().into_iter().flatten() {
        diagnostics.push(Site::new(document, field).diagnostic(Code::InvalidField, format!("`{field}` {message}")));
    }
    read.ok()
}
