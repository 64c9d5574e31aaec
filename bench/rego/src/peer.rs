//! regorus, prepared for one suite, through each of its three APIs.

use std::collections::BTreeMap;

use regorus::languages::rego::compiler::Compiler;
use regorus::rvm::RegoVM;
use regorus::{CompiledPolicy, Engine, Value};
use serde::Deserialize;

use crate::work::{Case, Failure, Suite};

/// Named as regorus names them.
#[derive(Clone, Copy, Debug)]
pub enum Api {
    Engine,
    CompiledPolicy,
    RegoVM,
}

pub const APIS: [Api; 3] = [Api::Engine, Api::CompiledPolicy, Api::RegoVM];

pub struct Peer {
    evaluator: Evaluator,
    parameters: (Value, Value),
    review_key: Value,
}

enum Evaluator {
    Engine(Box<Engine>, String),
    CompiledPolicy(CompiledPolicy),
    Vm(Box<RegoVM>),
}

#[derive(Deserialize)]
struct Review {
    request: Value,
}

impl Peer {
    pub fn new(suite: &Suite, api: Api) -> Result<Peer, Failure> {
        let data = Value::from_json_str(&suite.data.to_string())?;
        let mut engine = Engine::new();
        engine.set_rego_v0(true);
        engine.set_strict_builtin_errors(false);
        for (position, module) in suite.modules.iter().enumerate() {
            engine.add_policy(format!("{position}.rego"), module.clone())?;
        }
        engine.add_data(data.clone())?;
        let rule: &str = &suite.rule;
        let evaluator: Evaluator = match api {
            Api::Engine => Evaluator::Engine(Box::new(engine), rule.into()),
            Api::CompiledPolicy => Evaluator::CompiledPolicy(engine.compile_with_entrypoint(&rule.into())?),
            Api::RegoVM => {
                let policy = engine.compile_with_entrypoint(&rule.into())?;
                let mut vm = RegoVM::new_with_policy(policy.clone());
                vm.load_program(Compiler::compile_from_policy(&policy, &[rule])?);
                vm.set_strict_builtin_errors(false);
                vm.set_data(data)?;
                Evaluator::Vm(Box::new(vm))
            }
        };
        let parameters = ("parameters".into(), Value::from_json_str(&suite.parameters.to_string())?);
        Ok(Peer { evaluator, parameters, review_key: "review".into() })
    }

    /// The set `violation`, from an AdmissionReview's bytes.
    pub fn violations(&mut self, review: &[u8]) -> Result<Value, Failure> {
        let Review { request } = serde_json::from_slice(review)?;
        let input = BTreeMap::from([self.parameters.clone(), (self.review_key.clone(), request)]).into();
        Ok(match &mut self.evaluator {
            Evaluator::Engine(engine, rule) => {
                engine.set_input(input);
                engine.eval_rule(rule.clone())?
            }
            Evaluator::CompiledPolicy(policy) => policy.eval_with_input(input)?,
            Evaluator::Vm(vm) => {
                vm.set_input(input);
                vm.execute()?
            }
        })
    }

    /// Fails unless its answer is the recorded one.
    pub fn check(&mut self, constraint: &str, case: &Case) -> Result<(), Failure> {
        let mut found = Vec::new();
        for violation in self.violations(case.review.as_bytes())?.as_set()?.iter() {
            found.push(format!("[{constraint}] {}", violation["msg"].as_string()?));
        }
        found.sort();
        if found == case.violations { Ok(()) } else { Err("its answer is not the recorded one".into()) }
    }
}
