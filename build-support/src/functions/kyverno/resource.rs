//! Lookups of the cluster's objects. `kyverno/lookups` has brought each call into one of these forms.

use crate::functions::signature::{Row, row};
use crate::functions::symbol::typed;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("resource.Get(string, string, string, string) -> dyn", typed!(kyverno::resource::get)),
    row("resource.Get(Gvr, string, string) -> dyn", typed!(kyverno::resource::get_gvr)),
    row("resource.List(string, string, string) -> map(string, dyn)", typed!(kyverno::resource::list)),
    row("resource.List(string, string, string, map(string, string)) -> map(string, dyn)", typed!(kyverno::resource::select)),
    row("resource.List(Gvr, string) -> map(string, dyn)", typed!(kyverno::resource::list_gvr)),
    row("resource.List(Gvr, string, map(string, string)) -> map(string, dyn)", typed!(kyverno::resource::select_gvr)),
    row("resource.ToGVR(string, string, string) -> Gvr", typed!(kyverno::resource::to_gvr)),
];
