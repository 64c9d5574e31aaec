//! One mutation: its expression, its patch, and what the API server does with the result.

use super::invocations::Invocation;
use super::limits::{size_after, size_of};
use super::passes::Passes;
use super::{apply, json_patch};
use crate::engines::Evaluation;
use crate::engines::validator::{Abort, Validator, explain};
use crate::engines::versions::GIVE_THE_CRD;
use crate::languages::context::Context;
use crate::program::mutation::{Mutation, PatchType};
use crate::program::split_api_version;
use crate::scheme::{Node, Patched, after_mutation};
use crate::values::{Admission, Error, Json, Operation, Qualified, Value, identical, set};

/// Why a mutation was not applied.
pub(super) enum Failure<'a> {
    /// A matter for `failurePolicy`.
    Invalid(&'a str),
    /// The API server answers with status 500.
    Internal(&'a str),
    /// There can be no answer at all.
    Undecided(Error),
}

impl From<Error> for Failure<'_> {
    fn from(error: Error) -> Self {
        Failure::Undecided(error)
    }
}

impl<'a> Passes<'_, 'a> {
    /// On an error the draft's object stays as it was.
    pub(super) fn mutate(&mut self, invocation: &Invocation<'a>, mutation: &Mutation) -> Result<(), Failure<'a>> {
        let Evaluation { cx, validator, cluster, program, .. } = &mut *self.evaluation;
        let (cx, draft) = (&*cx, &mut self.drafts[invocation.draft]);
        let (admission, arena) = (draft.admission, cx.arena());
        let (before, kind) = (admission.object, admission.kind);
        let mut size = draft.size.map_or_else(|| size_of(before), Ok)?;
        draft.size = Some(size);
        validator.show(cx, admission);
        // Patching has no cost, so `is_too_late` could pass over much work.
        let outcome = match cx.is_out_of_memory() || cx.out_of_time() {
            true => Err(Abort::Halted),
            false => Validator::mutation(cx, &invocation.subject.policy.policy, &mutation.expression),
        };
        let patch = match outcome {
            Ok(patch) => patch.map_err(Failure::Invalid)?,
            Err(abort) => return Err(Failure::Invalid(explain(cx, abort)?)),
        };

        let node = *draft.node.get_or_insert_with(|| self.mutator.schema(*cluster, admission));
        let invalid = |why: String| Failure::Invalid(arena.alloc_str(&why));
        let patched = match (mutation.patch_type, node) {
            (PatchType::JsonPatch, _) => json_patch::apply(cx, before, patch),
            // The API server looks for a kind in the OpenAPI document of its own group, which lacks such a subresource.
            _ if kind.group != admission.resource.group || admission.operation == Operation::Connect => {
                Err(apply::without_schema(cx, patch, cx.print(format_args!("{}", kind.api_version())), kind.name))
            }
            (_, Some(node)) => apply::apply(cx, node, program.minor, before, patch, &mut draft.checked),
            (_, None) => return Err(no_schema(kind).into()),
        };
        let mut after = patched.map_err(invalid)?;
        let is_built_in = node.is_some_and(|node| !node.is_custom());

        if !identical(before, &after) {
            size = size_after(size, before, &after)?;
            let measured = after;
            after = match (mutation.patch_type, node) {
                (PatchType::JsonPatch, _) => decode_patched(cx, program.minor, node, admission, after)?,
                (_, Some(node)) => after_mutation(arena, node, before, &after, Patched::Apply).map_err(invalid)?,
                (_, None) => after,
            };
            size = size_after(size, &measured, &after)?;
        }
        if is_built_in && kind != admission.request_kind {
            // The API server has no conversion between two external versions.
            let (name, from, to) = (kind.name, kind.version, admission.request_kind.version);
            let why = cx.print(format_args!("converting ({from}.{name}) to ({to}.{name}): unknown conversion"));
            return Err(Failure::Invalid(why));
        }
        if !identical(before, &after) {
            draft.size = Some(size);
            draft.admission = arena.alloc(Admission { object: cx.keep(after), ..*admission });
        }
        draft.is_dirty = true;
        Ok(())
    }
}

/// The API server would have the schema, so `failurePolicy: Ignore` must not absorb this.
#[cold]
fn no_schema(kind: Qualified<'_>) -> Error {
    let (name, version) = (kind.name, kind.api_version());
    Error::invalid(format!("an ApplyConfiguration needs the schema of {name} in {version}; {GIVE_THE_CRD}"))
}

/// The API server decodes the result of a JSON Patch strictly, as whatever kind it then names.
fn decode_patched<'a>(
    cx: &Context<'a>,
    minor: u8,
    node: Option<Node<'a>>,
    admission: &Admission<'a>,
    mut after: Value<'a>,
) -> Result<Value<'a>, Failure<'a>> {
    let (arena, before, own) = (cx.arena(), admission.object, admission.kind);
    let internal = |why: String| Failure::Internal(arena.alloc_str(&why));
    let Some(built_in) = node.filter(|node| !node.is_custom()) else {
        if after.str_at("kind").is_empty() {
            return Err(Failure::Internal(cx.print(format_args!("Object 'Kind' is missing in '{}'", Json(&after)))));
        }
        return node.map_or(Ok(after), |node| after_mutation(arena, node, before, &after, Patched::Json).map_err(internal));
    };
    for key in ["apiVersion", "kind"] {
        if matches!(after.at(key), Value::Null | Value::Str("", _)) && !before.at(key).is_null() {
            set(arena, &mut after, key, *before.at(key));
        }
    }
    if let (Some(api_version), Some(name)) = (after.at("apiVersion").as_str(), after.at("kind").as_str()) {
        let (group, version) = split_api_version(api_version);
        let named = Qualified { group, version, name };
        if named != own {
            return Err(other_kind(cx, minor, own, named, &after));
        }
    }
    after_mutation(arena, built_in, before, &after, Patched::Json).map_err(internal)
}

/// The error of a built-in object that has been given another kind or version.
#[cold]
fn other_kind<'a>(cx: &Context<'a>, minor: u8, own: Qualified<'a>, named: Qualified<'a>, object: &Value<'a>) -> Failure<'a> {
    const SCHEME: &str = "pkg/api/legacyscheme/scheme.go:30";
    let (Qualified { group, version, name }, api_version) = (named, named.api_version().to_string());
    let Some(node) = Node::of_kind(minor, group, version, name) else {
        let why = format_args!("no kind {name:?} is registered for version {api_version:?} in scheme {SCHEME:?}");
        return Failure::Internal(cx.print(why));
    };
    if let Err(why) = after_mutation(cx.arena(), node, &Value::Null, object, Patched::Json) {
        return Failure::Internal(cx.arena().alloc_str(&why));
    }
    if group != own.group {
        let to = own.api_version();
        let why = format_args!("{version}.{name} is not suitable for converting to \"{to}\" in scheme {SCHEME:?}");
        return Failure::Invalid(cx.print(why));
    }
    if version != own.version {
        let why = format_args!("converting ({version}.{name}) to ({}.{name}): unknown conversion", own.version);
        return Failure::Invalid(cx.print(why));
    }
    let package = own.group.split('.').next().filter(|label| !label.is_empty()).unwrap_or("core");
    Failure::Internal(cx.print(format_args!(
        "failed to convert object: converting ({version}.{name}) to ({package}.{}): unknown conversion",
        own.name
    )))
}
