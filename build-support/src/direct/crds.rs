//! Loads the rules of CRDs.

use celadmit::__private::crd::{CompiledCrd, CompiledRule};
use celadmit::__private::{Context, LoadedTest, Test, TestCode};
use celadmit::host::{Detail, Evidence};
use celadmit::validation::Definition;
use celadmit::{Error, Scratch};

use super::Statics;
use super::function::{Scope, TestFunction};
use crate::crd::Crd;
use crate::{link, lower};

pub(super) fn load(crd: &link::Crd<'_>, statics: &Statics) -> CompiledCrd {
    let scope = Scope { statics, shared: &[], variables: &[] };
    let (mut tests, mut messages) = (vec![None; crd.expressions.len()], vec![None; crd.expressions.len()]);
    let function = |position: usize| &crd.expressions[position].function;
    let rules = crd.rules.iter().map(|rule| CompiledRule {
        pointer: statics.text(rule.pointer),
        test: *tests[rule.test].get_or_insert_with(|| TestCode::Loaded(statics.keep(scope.test(function(rule.test))))),
        message: rule.message.map(|at| *messages[at].get_or_insert_with(|| scope.value(function(at)))),
        uses_old_self: rule.uses_old_self,
    });
    CompiledCrd { json: statics.text(&crd.json), rules: statics.slice(rules) }
}

/// One CRD by itself, ready to validate. Its memory is never freed.
pub(crate) fn definition(crd: &Crd<'_>) -> Result<Definition, Error> {
    let scratch = Scratch::new();
    let (linked, texts) = link::crds::alone(lower::rules(&Context::detached(&scratch), crd));
    let statics = Statics::new(&texts);
    Definition::compiled(statics.keep(load(&linked, &statics)), crd.kubernetes.minor())
}

/// A cause names its own field, so a rule needs no evidence.
impl LoadedTest for TestFunction {
    fn run<'a>(&self, cx: &Context<'a>) -> Test<'a> {
        TestFunction::run(self, cx)
    }

    fn explain<'a>(&'static self, _: &Context<'a>, _: Detail) -> Option<&'a Evidence<'a>> {
        None
    }
}
