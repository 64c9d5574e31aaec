//! The `.rego` files: OPA's `data.kubernetes.admission.deny`, and the rules that test it.

use std::sync::Arc;

use celadmit::__private::{Context, Operation};
use celadmit_manifest::document::SourceFile;

use super::fields::{self, Host};
use super::operations;
use super::source::{ModuleError, Source};
use super::unit::Unit;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::load::Loaded;

pub(super) struct Admission<'a> {
    pub unit: Unit<'a>,
    /// The rule `deny`, if there is one, and the operations that it is for.
    pub entry: Option<(usize, Vec<Operation>)>,
    /// That of each module.
    pub files: Vec<Arc<SourceFile>>,
}

pub(super) fn check<'a>(cx: &Context<'a>, loaded: &Loaded, diagnostics: &mut Diagnostics) -> Option<Admission<'a>> {
    let files = Some(&loaded.modules[..]).filter(|files| !files.is_empty())?;
    let sources: Vec<_> = files.iter().map(|file| (Source::File(Arc::clone(&file.source)), true)).collect();
    let unit = Unit::compile(cx, sources, "kubernetes", diagnostics)?;
    let deny = unit.find(&["kubernetes", "admission", "deny"].map(String::from));
    if let Some(entry) = deny {
        fields::check(&unit, entry, Host::Opa, &loaded.schemas, diagnostics);
    }
    let enforced = unit.reached(deny.into_iter().collect());
    let mut is_explained = false;
    for rule in (0..unit.rules.len()).filter(|rule| unit.rules[*rule].arity == 0) {
        let Some((module, span)) = unit.place(rule) else { continue };
        let name = unit.own_name(rule, module);
        if (matches!(name, "deny" | "violation" | "warn" | "patch") || name.starts_with("deny_"))
            && !enforced.contains(&rule)
            && !files[module].is_for_tests
        {
            let code = if matches!(name, "deny" | "violation") { Code::UnsupportedPolicy } else { Code::UnusedObject };
            let mistake = ModuleError::new(code, &span, format!("{} would not be enforced", unit.rules[rule].name)).with_help(
                "a .rego file enforces only `deny` of `package kubernetes.admission`; Gatekeeper's Rego goes in a ConstraintTemplate",
            );
            diagnostics.push(unit.sources[module].diagnostic(mistake));
            is_explained |= code == Code::UnsupportedPolicy;
        }
    }
    if let Some(file) = files.iter().find(|file| !file.is_for_tests)
        && deny.is_none()
        && !is_explained
        && loaded.policies.is_empty()
        && loaded.templates.is_empty()
    {
        let diagnostic =
            Diagnostic::new(Code::NoPolicy, "no .rego file has a rule `deny` in `package kubernetes.admission`");
        diagnostics.push(diagnostic.in_file(&file.source.name));
    }
    let entry = deny.map(|rule| (rule, operations::of_rego(&unit, rule)));
    entry.iter().for_each(|entry| check_subresources(&unit, entry, diagnostics));
    Some(Admission { unit, entry, files: files.iter().map(|file| Arc::clone(&file.source)).collect() })
}

/// Warns of a subresource that the rule names, and that a webhook would not ask it about.
fn check_subresources(unit: &Unit<'_>, (rule, sent): &(usize, Vec<Operation>), diagnostics: &mut Diagnostics) {
    let words = operations::subresource_words(unit, *rule);
    let may_be_connection = |word: &str| word.ends_with("Options") || word.ends_with("Resource");
    if let Some(word) = words.iter().find(|word| !(sent.contains(&Operation::Connect) && may_be_connection(word)))
        && let Some((module, span)) = unit.place(*rule)
    {
        let message = format!("the rules name `{word}`, but `serve`, `check` and `test` ask them about no subresource");
        let help = "to judge connections, compare the operation with \"CONNECT\"; for another subresource, write a \
                    ConstraintTemplate or a ValidatingAdmissionPolicy";
        let error = ModuleError::new(Code::UnusedObject, &span, message).with_help(help);
        diagnostics.push(unit.sources[module].diagnostic(error));
    }
}
