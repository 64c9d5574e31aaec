//! The `.rego` files: OPA's `data.kubernetes.admission.deny`, conftest's rules, and the rules that test them.

use std::sync::Arc;

use celadmit::__private::rego::ADMISSION;
use celadmit::__private::{Context, Operation, Value, decode_json};
use celadmit_manifest::document::SourceFile;

use super::conftest::{self, Conftest};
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
    pub conftest: Option<Conftest<'a, usize>>,
}

pub(super) fn check<'a>(cx: &Context<'a>, loaded: &Loaded, diagnostics: &mut Diagnostics) -> Option<Admission<'a>> {
    let is_conftest = !loaded.conftest.is_empty();
    if is_conftest && loaded.modules.is_empty() {
        diagnostics.push(Diagnostic::new(Code::NoPolicy, "--conftest: there is no .rego file among the policies"));
    }
    let files = Some(&loaded.modules[..]).filter(|files| !files.is_empty())?;
    let sources: Vec<_> = files.iter().map(|file| (Source::File(Arc::clone(&file.source)), true)).collect();
    let data = is_conftest.then(|| conftest::data::read(&loaded.data, diagnostics));
    let unit = Unit::compile(cx, sources, "kubernetes", data.as_ref(), diagnostics)?;
    let deny = unit.find(&["kubernetes", "admission", "deny"].map(String::from));
    let deny = deny.filter(|_| loaded.conftest.iter().all(|package| package != ADMISSION));
    let conftest = data.map(|data| {
        let decoded = decode_json(cx.arena().alloc_str(&data.to_string()).as_bytes(), cx.arena());
        let refusal = match &decoded {
            Err(error) => Some(error.to_string()),
            Ok(_) => (deny.is_some() && !loaded.data.is_empty())
                .then(|| format!("`package {ADMISSION}` would not see the data; check it in a run of its own")),
        };
        refusal.iter().for_each(|why| diagnostics.push(Diagnostic::new(Code::Unsupported, format!("--data: {why}"))));
        conftest::choose(&unit, loaded, deny, decoded.unwrap_or(Value::Null), diagnostics)
    });
    if let Some(entry) = deny {
        fields::check(&unit, entry, Host::Opa, &loaded.schemas, diagnostics);
    }
    let enforced = unit.reached(deny.into_iter().chain(conftest.iter().flat_map(Conftest::roots)).collect());
    let mut is_explained = false;
    for rule in (0..unit.rules.len()).filter(|rule| unit.rules[*rule].arity == 0) {
        let Some((module, span)) = unit.place(rule) else { continue };
        let name = unit.own_name(rule, module);
        let package = unit.packages[module].join(".");
        let is_for_conftest = conftest::is_rule(name) && (package != ADMISSION || deny.is_none());
        if (conftest::is_rule(name) || name == "patch")
            && !(is_conftest && is_for_conftest)
            && !enforced.contains(&rule)
            && !files[module].is_for_tests
        {
            let code = if matches!(name, "deny" | "violation") { Code::UnsupportedPolicy } else { Code::UnusedObject };
            let mut help = String::from(
                "a .rego file enforces only `deny` of `package kubernetes.admission`; Gatekeeper's Rego goes in a ConstraintTemplate",
            );
            if is_for_conftest {
                help += "; `check`, `test` and `lint` take `--conftest`, and no compiled program or webhook does, since \
                         such rules judge files as written";
            }
            // `check` shows a warning without its help.
            let unless = if is_for_conftest { format!(" without `--conftest {package}`") } else { String::new() };
            let message = format!("{} would not be enforced{unless}", unit.rules[rule].name);
            let mistake = ModuleError::new(code, &span, message).with_help(help);
            diagnostics.push(unit.sources[module].diagnostic(mistake));
            is_explained |= code == Code::UnsupportedPolicy;
        }
    }
    if let Some(file) = files.iter().find(|file| !file.is_for_tests)
        && deny.is_none()
        && !is_explained
        && !is_conftest
        && loaded.policies.is_empty()
        && loaded.templates.is_empty()
    {
        let diagnostic =
            Diagnostic::new(Code::NoPolicy, "no .rego file has a rule `deny` in `package kubernetes.admission`");
        diagnostics.push(diagnostic.in_file(&file.source.name));
    }
    let entry = deny.map(|rule| (rule, operations::of_rego(&unit, rule)));
    entry.iter().for_each(|entry| check_subresources(&unit, entry, diagnostics));
    Some(Admission { unit, entry, conftest, files: files.iter().map(|file| Arc::clone(&file.source)).collect() })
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
