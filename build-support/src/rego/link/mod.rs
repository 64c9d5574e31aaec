//! Rego's part of the `link` stage.

mod escape;
mod function;
pub(super) mod program;

use celadmit::__private::Value;
use celadmit::__private::rego::digest;

use self::function::{Enforced, Layout};
use self::program::{Bundle, Engine, Rules, Template, Test};
use super::admission::Admission;
use super::{Checked, gatekeeper};
use crate::link::Symbols;

/// Constraints and configuration join the program's `objects`.
pub(crate) fn link<'a>(checked: Checked<'a>, symbols: &mut Symbols, objects: &mut Vec<&'a Value<'a>>) -> Bundle<'a> {
    objects.extend(checked.embedded);
    Bundle {
        templates: checked.templates.into_iter().map(|it| template(it, symbols)).collect(),
        rules: checked.admission.map(|admission| rules(admission, symbols)),
    }
}

fn template<'a>(template: gatekeeper::Template<'a>, symbols: &mut Symbols) -> Template<'a> {
    let gatekeeper::Template { source, schema, operations, allows_refusals, engine } = template;
    let engine = match engine {
        gatekeeper::Engine::Cel(position) => Engine::Cel(position),
        gatekeeper::Engine::Rego(mut unit, rule) => {
            let rule = Enforced::new(&mut unit, rule);
            let layout = Layout::new(&unit, Some(&rule), Vec::new());
            Engine::Rego(layout.functions(symbols), layout.entry(&rule, symbols))
        }
    };
    Template {
        name: source.document.name(),
        kind: &source.kind,
        digest: digest(&source.document.value["spec"]),
        schema,
        operations,
        declares_operations: source.operations.is_some(),
        allows_refusals,
        engine,
    }
}

fn rules<'a>(Admission { mut unit, entry, files, conftest }: Admission<'a>, symbols: &mut Symbols) -> Rules<'a> {
    let entry = entry.map(|(rule, operations)| (Enforced::new(&mut unit, rule), operations));
    let runnable =
        unit.tests.iter().filter(|test| !test.is_todo).flat_map(|test| test.cases.into_iter().chain([test.rule]));
    let runnable = runnable.chain(conftest.iter().flat_map(|conftest| conftest.roots()));
    let layout = Layout::new(&unit, entry.as_ref().map(|(rule, _)| rule), runnable.collect());
    let modules = files.iter().enumerate().map(|(module, file)| {
        let tests = unit.tests.iter().filter(|test| test.module == module).map(|test| {
            let [function, cases] =
                [Some(test.rule), test.cases].map(|rule| rule.filter(|_| !test.is_todo).map(|rule| layout.id(rule)));
            Test { name: unit.rules[test.rule].name.clone(), line: file.line(test.span.start), function, cases }
        });
        (digest(&file.text.as_str()), tests.collect())
    });
    Rules {
        functions: layout.functions(symbols),
        deny: entry.as_ref().map(|(rule, operations)| (layout.entry(rule, symbols), operations.clone())),
        modules: modules.collect(),
        conftest: conftest.map(|conftest| conftest.linked(|rule| layout.id(rule))),
        test_slots: layout.slots.len(),
    }
}
