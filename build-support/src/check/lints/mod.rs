//! Warnings about what the API server accepts and is hardly ever meant, one file for each kind.

mod drift;
mod dropped_warning;
mod never_matches;
mod params;
mod resources;
mod static_policies;
#[cfg(test)]
mod tests;
mod unused_variable;

use celadmit::__private::Binding;
use celadmit_manifest::document::Document;

#[cfg(feature = "mutation")]
pub(super) use self::never_matches::may_all_match;
use super::checked::{Checked, Expressions};
use super::objects::Objects;
use crate::diagnostic::Diagnostics;
use crate::load::{Loaded, Policy, is_mutating};

/// All that the earlier checks have worked out. The lists have one item for each policy.
#[derive(Clone, Copy)]
pub(crate) struct LintInput<'s> {
    pub loaded: &'s Loaded,
    pub objects: &'s Objects<'s>,
    pub checked: &'s [Option<Expressions<Checked>>],
}

impl<'s> LintInput<'s> {
    /// The bindings that could be read, each with its document and whether it is a mutating one.
    pub(crate) fn bindings(self) -> impl Iterator<Item = (&'s Binding<'s>, &'s Document, bool)> {
        let documents = self.objects.binding_positions.iter().map(move |position| &self.loaded.bindings[*position]);
        self.objects
            .bindings
            .iter()
            .zip(documents)
            .map(|(binding, document)| (binding, document, is_mutating(document)))
    }

    /// The policies whose expressions were accepted, but for those of templates and the rules that Kyverno generates.
    fn policies(self) -> impl Iterator<Item = (&'s Policy, &'s Expressions<Checked>)> {
        (self.loaded.policies.iter().zip(self.checked))
            .filter_map(|(policy, checked)| Some((policy, checked.as_ref().filter(|_| policy.is_written())?)))
    }
}

type Lint = fn(LintInput<'_>, &mut Diagnostics);

const LINTS: &[Lint] = &[
    dropped_warning::check,
    #[cfg(feature = "mutation")]
    super::mutation::check,
    never_matches::check,
    params::check,
    resources::check,
    static_policies::check,
    unused_variable::check,
];

pub(crate) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    LINTS.iter().for_each(|lint| lint(input, diagnostics));
}
