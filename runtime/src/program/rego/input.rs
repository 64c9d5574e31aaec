//! The AdmissionRequest as templates and rules see it. Only the parts that are read are built.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::decoding::{Reads, reads_under};
use crate::languages::context::Context;
use crate::languages::rego::collect::object;
use crate::program::gatekeeper::{EnforcementPoint, ReviewOptions};
use crate::values::{Admission, EMPTY_MAP, Operation, Qualified, Value};

const NAMES: [&str; 15] = [
    "object",
    "operation",
    "kind",
    "oldObject",
    "namespace",
    "name",
    "userInfo",
    "options",
    "resource",
    "subResource",
    "requestKind",
    "requestResource",
    "requestSubResource",
    "dryRun",
    "uid",
];

/// A bit for each of [`NAMES`].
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
        let bit = |(at, name): (usize, &&str)| -> u16 { u16::from(!reads_under(request, name).is_empty()) << at };
        Parts(NAMES.iter().enumerate().map(bit).sum())
    }

    pub(crate) fn and(self, other: Parts) -> Self {
        Parts(self.0 | other.0)
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let name: &'static str = NAMES.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(name)
        })
    }

    pub(crate) fn has_details(self) -> bool {
        self.names().any(|name| matches!(name, "userInfo" | "options"))
    }

    pub fn build<'a>(self, cx: &Context<'a>, view: RequestView<'a>) -> Value<'a> {
        let admission = view.admission;
        let qualified = |key, of: Qualified<'a>| Some(of.to_value(cx.arena(), key));
        let unless_empty = |text: &'a str| (!text.is_empty()).then(|| text.into());
        let mut entries = Vec::with_capacity_in(self.0.count_ones() as usize, cx.arena());
        for name in self.names() {
            let value = match name {
                "requestKind" | "requestResource" | "dryRun" if view.is_bare_object => None,
                "object" => Some(*view.object),
                "operation" => Some(view.operation.into()),
                "kind" => qualified("kind", admission.kind),
                "oldObject" => admission.mentions_old_object.then_some(*admission.old_object),
                "namespace" => unless_empty(admission.namespace),
                "name" => unless_empty(admission.name),
                "userInfo" => Some(if admission.user.is_null() { EMPTY_MAP } else { *admission.user }),
                "options" => Some(*admission.options),
                "resource" => qualified("resource", admission.resource),
                "subResource" | "requestSubResource" => unless_empty(admission.subresource),
                "requestKind" => qualified("kind", admission.request_kind),
                "requestResource" => qualified("resource", admission.request_resource),
                "dryRun" => Some(admission.dry_run.into()),
                _ => Some(admission.uid.into()),
            };
            entries.extend(value.map(|value| (Value::Str(name, name.len() as u32), value)));
        }
        object(cx, &entries)
    }
}
