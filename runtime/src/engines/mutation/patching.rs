//! One mutation: its expression, its patch, and what the API server does with the result.

use super::apply::Merging;
use super::initializer::check_size;
use super::invocations::{Draft, Invocation};
use super::limits::{size_after, size_of};
use super::passes::Passes;
use super::{apply, json_patch};
use crate::engines::Evaluation;
use crate::engines::validator::{Abort, Validator, explain};
use crate::engines::versions::GIVE_THE_CRD;
use crate::languages::context::Context;
use crate::program::mutation::{Mutation, PatchType};
use crate::scheme::{Node, Patched, after_mutation};
use crate::values::{Admission, Error, ErrorKind, Qualified, Value, identical};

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
        let patched = draft.patched(cx, node, Merging::of_server(program.minor), mutation.patch_type, patch)?;
        size = size_after(size, before, &patched)?;
        let after = match (mutation.patch_type, node) {
            // The first mutation of a pass fills in defaults even if it changes nothing: a plugin may have left some out.
            _ if draft.is_dirty && identical(before, &patched) => patched,
            (PatchType::JsonPatch, Some(node)) => after_mutation(arena, node, before, &patched, Patched::Json)
                .map_err(|why| Failure::Internal(arena.alloc_str(&why)))?,
            (_, Some(node)) => after_mutation(arena, node, before, &patched, Patched::Apply).map_err(invalid)?,
            (_, None) if patched.str_at("kind").is_empty() => {
                return Err(Failure::Internal("Object 'Kind' is missing"));
            }
            (_, None) => patched,
        };
        if node.is_some_and(|node| !node.is_custom()) && kind != admission.request_kind {
            // The API server has no conversion between two external versions.
            let (name, from, to) = (kind.name, kind.version, admission.request_kind.version);
            let why = cx.print(format_args!("converting ({from}.{name}) to ({to}.{name}): unknown conversion"));
            return Err(Failure::Invalid(why));
        }
        if !identical(before, &after) {
            draft.size = Some(size_after(size, &patched, &after)?);
            draft.admission = arena.alloc(Admission { object: cx.keep(after), ..*admission });
        }
        draft.is_dirty = true;
        self.has_empty_overhead = matches!(patched.at("spec").at("overhead"), Value::Map(map) if map.is_empty());
        Ok(())
    }
}

impl<'a> Draft<'a> {
    /// Its object with a patch applied, before any decoding.
    pub(super) fn patched(
        &mut self,
        cx: &Context<'a>,
        node: Option<Node<'a>>,
        merging: Merging,
        patch_type: PatchType,
        patch: &Value<'a>,
    ) -> Result<Value<'a>, Failure<'a>> {
        let Admission { object, kind, .. } = *self.admission;
        let patched = match (patch_type, node) {
            (PatchType::JsonPatch, _) => json_patch::apply(cx, object, patch),
            (_, Some(node)) if node.has_openapi() => apply::apply(cx, node, merging, object, patch, &mut self.checked),
            (_, Some(_)) => {
                Err(apply::without_schema(cx, patch, cx.print(format_args!("{}", kind.api_version())), kind.name))
            }
            (_, None) => return Err(no_schema(kind).into()),
        };
        patched.map_err(|why| match check_size(patch) {
            // The limit is ours and the API server would have an answer, so `failurePolicy: Ignore` must not absorb it.
            Err(limit) => Error::new(ErrorKind::TooLarge, limit).into(),
            Ok(()) => Failure::Invalid(cx.arena().alloc_str(&why)),
        })
    }
}

/// The API server would have the schema, so `failurePolicy: Ignore` must not absorb this.
#[cold]
fn no_schema(kind: Qualified<'_>) -> Error {
    let (name, version) = (kind.name, kind.api_version());
    Error::invalid(format!("an ApplyConfiguration needs the schema of {name} in {version}; {GIVE_THE_CRD}"))
}
