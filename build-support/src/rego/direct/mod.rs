//! Loads linked Rego into this process. Each step becomes a closure that calls what the code from `emit` would call.

mod evidence;
mod frame;
mod function;
mod values;

use std::collections::BTreeMap;

use celadmit::__private::rego::{self, Env, LoadedRule, RuleCode};
use celadmit::__private::{Code, Policy, Program, Value};
use celadmit::PolicySet;

use self::evidence::Tracer;
use self::frame::Routine;
use self::function::Unit;
use super::link::program::{Bundle, Engine, Entry, Function, FunctionId, Join, Rules, Template, Test};
use crate::direct::Statics;

/// Rules can use each other to any depth. Up to this one, any thread's stack will do.
const SHALLOW: usize = 64;
/// More than one level of blocks or calls takes of the stack, even without optimisation.
const BYTES_PER_LEVEL: usize = 4 << 10;
/// What the built-in functions may take of it.
const BYTES_FOR_BUILTINS: usize = 2 << 20;

/// `policies` are those of the linked program that validate, templates included, by their position there.
pub(crate) fn load(
    bundle: &Bundle<'_>,
    statics: &Statics,
    policies: &BTreeMap<usize, &'static Policy>,
    program: &'static Program,
) -> PolicySet {
    let (admission, modules) = bundle.rules.as_ref().map(|rules| opa(rules, statics)).unwrap_or_default();
    let templates = statics.slice(bundle.templates.iter().map(|it| template(it, statics, policies)));
    let conftest = bundle.rules.as_ref().and_then(|rules| conftest(rules, statics));
    PolicySet::with_rego(program, statics.keep(rego::Bundle { templates, admission, modules, conftest }))
}

fn conftest(rules: &Rules<'_>, statics: &Statics) -> Option<&'static rego::Conftest> {
    let conftest = rules.conftest.as_ref()?;
    let mut units = [false, true].map(|is_traced| Unit::new(&rules.functions, statics, is_traced));
    let mut code = |id: FunctionId| {
        let [plain, traced] = units.each_mut().map(|unit| unit.routine(id));
        Rule { plain, traced: Some(traced) }.code(statics)
    };
    let packages = statics.slice(conftest.packages.iter().map(|package| rego::ConftestPackage {
        name: statics.text(&package.name),
        rules: statics.slice(package.rules.iter().map(|(name, id)| (statics.text(name), code(*id)))),
        exception: package.exception.map(&mut code),
    }));
    let (others, data) = (statics.texts(&conftest.others), statics.keep(statics.value(&conftest.data)));
    Some(statics.keep(rego::Conftest { packages, others, data, slots: rules.test_slots }))
}

fn template(template: &Template<'_>, statics: &Statics, policies: &BTreeMap<usize, &'static Policy>) -> rego::Template {
    let rego::Schema { value, prunes, matches } = template.schema;
    rego::Template {
        name: statics.text(template.name),
        kind: statics.text(template.kind),
        digest: template.digest,
        schema: rego::Schema { value: statics.keep(statics.value(value)), prunes, matches },
        operations: statics.slice(template.operations.iter().copied()),
        declares_operations: template.declares_operations,
        allows_refusals: template.allows_refusals,
        engine: match &template.engine {
            Engine::Cel(position) => rego::TemplateEngine::Cel(policies[position]),
            Engine::Rego(functions, rule) => rego::TemplateEngine::Rego(entry(functions, rule, statics)),
        },
    }
}

type Admission = (rego::Entrypoint, &'static [celadmit::__private::Operation]);

fn opa(rules: &Rules<'_>, statics: &Statics) -> (Option<Admission>, &'static [rego::Module]) {
    let admission = (rules.deny.as_ref())
        .map(|(rule, sent)| (entry(&rules.functions, rule, statics), statics.slice(sent.iter().copied())));
    let mut unit = Unit::new(&rules.functions, statics, false);
    let mut test = |Test { name, line, function, cases }: &Test| {
        let mut rule = |id: FunctionId| Rule { plain: unit.routine(id), traced: None }.code(statics);
        let [code, cases] = [function, cases].map(|id| id.map(&mut rule));
        rego::TestRule { name: statics.text(name), line: *line, code, cases, slots: rules.test_slots }
    };
    let module = |(digest, tests): &(u64, Vec<Test>)| rego::Module {
        digest: *digest,
        tests: statics.slice(tests.iter().map(&mut test)),
    };
    (admission, statics.slice(rules.modules.iter().map(module)))
}

fn entry(functions: &[Function<'_>], entry: &Entry, statics: &Statics) -> rego::Entrypoint {
    let mut units = [false, true].map(|is_traced| Unit::new(functions, statics, is_traced));
    let [plain, traced] = units.each_mut().map(|unit| unit.routine(entry.function));
    let join = |Join { path, keys }: &Join| rego::Join {
        path: statics.slice(path.iter().map(|key| key.as_deref().map(|key| statics.text(key)))),
        keys: Rule { plain: units[0].routine(*keys), traced: None }.code(statics),
    };
    rego::Entrypoint {
        code: Rule { plain, traced: Some(traced) }.code(statics),
        slots: entry.slots,
        input: statics.reads(&entry.input),
        data: statics.reads(&entry.data),
        joins: statics.slice(entry.joins.iter().map(join)),
    }
}

/// A rule that the runtime evaluates.
struct Rule {
    plain: Routine,
    /// The same rule, instrumented to gather evidence. A test has none.
    traced: Option<Routine>,
}

impl Rule {
    fn code(self, statics: &Statics) -> RuleCode {
        Code::Loaded(statics.keep(self))
    }
}

impl LoadedRule for Rule {
    fn run<'a>(&self, env: &Env<'_, 'a>) -> Option<Value<'a>> {
        start(self.plain, env, None)
    }

    fn explain<'a>(&self, env: &Env<'_, 'a>, object: &Value<'a>) -> Vec<(Value<'a>, Vec<String>)> {
        let mut tracer = Tracer::new(object);
        let value = self.traced.and_then(|traced| start(traced, env, Some(&mut tracer)));
        value.map(|value| tracer.fields(&value)).unwrap_or_default()
    }
}

/// Rego has no recursion, so the registers and the stack that a rule needs are known before it runs.
fn start<'a>(routine: Routine, env: &Env<'_, 'a>, tracer: Option<&mut Tracer<'a>>) -> Option<Value<'a>> {
    let registers = env.cx.arena().alloc_slice_fill_with(routine.registers, |_| Value::Null);
    if routine.depth <= SHALLOW {
        return routine.call(env, registers, tracer);
    }
    let bytes = routine.depth * BYTES_PER_LEVEL + BYTES_FOR_BUILTINS;
    stacker::maybe_grow(bytes, bytes, || routine.call(env, registers, tracer))
}
