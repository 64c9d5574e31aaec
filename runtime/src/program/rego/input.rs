//! The AdmissionRequest as templates and rules see it. Only the parts that are read are built.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::decoding::{Reads, reads_under};
use crate::languages::context::Context;
use crate::languages::rego::collect::object;
use crate::program::gatekeeper::{EnforcementPoint, ReviewOptions};
use crate::values::{Admission, EMPTY_MAP, Operation, Qualified, Value};

/// Makes the value of a part, if the request has it.
type Make = for<'a> fn(&RequestView<'a>, &'a Bump) -> Option<Value<'a>>;

const PARTS: [(&str, Make); 15] = [
    ("object", |view, _| Some(*view.object)),
    ("operation", |view, _| Some(ascii(view.operation))),
    ("kind", |view, arena| Some(view.admission.kind.to_value(arena, "kind"))),
    ("oldObject", |view, _| view.admission.mentions_old_object.then_some(*view.admission.old_object)),
    ("namespace", |view, _| unless_empty(view.admission.namespace)),
    ("name", |view, _| unless_empty(view.admission.name)),
    ("userInfo", |view, _| Some(if view.admission.user.is_null() { EMPTY_MAP } else { *view.admission.user })),
    ("options", |view, _| Some(*view.admission.options)),
    ("resource", |view, arena| Some(view.admission.resource.to_value(arena, "resource"))),
    ("subResource", |view, _| unless_empty(view.admission.subresource)),
    ("requestKind", |view, arena| Some(view.as_sent()?.request_kind.to_value(arena, "kind"))),
    ("requestResource", |view, arena| Some(view.as_sent()?.request_resource.to_value(arena, "resource"))),
    ("requestSubResource", |view, _| unless_empty(view.admission.subresource)),
    ("dryRun", |view, _| Some(view.as_sent()?.dry_run.into())),
    ("uid", |view, _| Some(view.admission.uid.into())),
];

#[inline(always)]
fn ascii(text: &str) -> Value<'_> {
    Value::Str(text, text.len() as u32)
}

fn unless_empty(text: &str) -> Option<Value<'_>> {
    (!text.is_empty()).then(|| text.into())
}

/// A bit for each of [`PARTS`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Parts(u16);

/// A request, as the code that judges it sees it.
#[derive(Clone, Copy)]
pub(crate) struct RequestView<'a> {
    pub admission: &'a Admission<'a>,
    /// What Rego finds at `object`.
    object: &'a Value<'a>,
    pub operation: &'static str,
    is_bare_object: bool,
}

impl<'a> RequestView<'a> {
    /// OPA's rules see it as it came.
    pub fn to_rules(admission: &'a Admission<'a>) -> Self {
        RequestView {
            admission,
            object: admission.object,
            operation: admission.operation.as_str(),
            is_bare_object: false,
        }
    }

    /// The request, unless an audit has only an object.
    fn as_sent(&self) -> Option<&'a Admission<'a>> {
        (!self.is_bare_object).then_some(self.admission)
    }

    /// What Gatekeeper makes of it.
    #[inline]
    pub fn to_templates(arena: &'a Bump, mut admission: &'a Admission<'a>, options: ReviewOptions) -> Self {
        let is_delete = admission.operation == Operation::Delete;
        let is_bare_object = options.point == EnforcementPoint::Audit;
        // The API server gives a Namespace its own name as `namespace`. gator passes on what a case has.
        if options.point != EnforcementPoint::Gator && (admission.kind.group, admission.kind.name) == ("", "Namespace")
        {
            admission = arena.alloc(Admission { namespace: "", ..*admission });
        }
        if is_delete && !admission.object.is_null() {
            admission = arena.alloc(Admission { object: &Value::Null, ..*admission });
        }
        if is_bare_object {
            admission = arena.alloc(Admission { resource: Qualified::default(), options: &Value::Null, ..*admission });
        }
        RequestView {
            admission,
            object: if is_delete { admission.old_object } else { admission.object },
            operation: if is_bare_object { "" } else { admission.operation.as_str() },
            is_bare_object,
        }
    }
}

impl Parts {
    pub(crate) fn read_by(request: &[&'static Reads]) -> Self {
        let bit = |(at, (name, _))| u16::from(!reads_under(request, name).is_empty()) << at;
        Parts(PARTS.into_iter().enumerate().map(bit).sum())
    }

    pub(crate) fn and(self, other: Parts) -> Self {
        Parts(self.0 | other.0)
    }

    fn each(self) -> impl Iterator<Item = (&'static str, Make)> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let part = *PARTS.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(part)
        })
    }

    pub(crate) fn has_details(self) -> bool {
        self.each().any(|(name, _)| matches!(name, "userInfo" | "options"))
    }

    /// Most code reads no part but the first two, and a map with literal keys is made several times as fast.
    #[inline(always)]
    pub fn build<'a>(self, cx: &Context<'a>, view: &RequestView<'a>) -> Value<'a> {
        if self.0 > 0b11 {
            return self.build_any(cx, view);
        }
        object(cx, &[(ascii("object"), *view.object), (ascii("operation"), ascii(view.operation))])
    }

    fn build_any<'a>(self, cx: &Context<'a>, view: &RequestView<'a>) -> Value<'a> {
        let mut entries = Vec::with_capacity_in(self.0.count_ones() as usize, cx.arena());
        for (name, make) in self.each() {
            if let Some(value) = make(view, cx.arena()) {
                entries.push((ascii(name), value));
            }
        }
        object(cx, &entries)
    }
}
