//! The Rego front end without the feature `rego`. `load` refuses what it would compile, so it never has a result.

use std::convert::Infallible;
use std::marker::PhantomData;

use celadmit::__private::{Context, Value};
use celadmit_manifest::document::Document;
use proc_macro2::TokenStream;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::emit::Module;
use crate::emit::names::Names;
use crate::link::Symbols;
use crate::load::Loaded;

pub(crate) type Checked<'a> = (Infallible, PhantomData<&'a ()>);
pub(crate) type Bundle<'a> = Checked<'a>;

pub(crate) fn templates(_: &Loaded) -> impl Iterator<Item = &Document> {
    std::iter::empty()
}

pub(crate) fn check<'a>(_: &Context<'a>, loaded: &'a Loaded, diagnostics: &mut Diagnostics) -> Option<Checked<'a>> {
    if !loaded.conftest.is_empty() || !loaded.data.is_empty() {
        diagnostics.push(Diagnostic::new(Code::UnsupportedPolicy, "--conftest needs the feature `rego`"));
    }
    None
}

pub(crate) fn link<'a>(checked: Checked<'a>, _: &mut Symbols, _: &mut Vec<&'a Value<'a>>) -> Bundle<'a> {
    checked
}

pub(crate) fn emit(bundle: &Bundle<'_>, _: &Names<'_>, _: &mut Vec<Module>) -> TokenStream {
    match bundle.0 {}
}

#[cfg(feature = "direct")]
pub(crate) fn load(
    bundle: &Bundle<'_>,
    _: &crate::direct::Statics,
    _: &std::collections::BTreeMap<usize, &'static celadmit::__private::Policy>,
    _: &'static celadmit::__private::Program,
) -> celadmit::PolicySet {
    match bundle.0 {}
}
