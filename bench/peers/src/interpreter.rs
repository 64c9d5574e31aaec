//! The `cel` interpreter with `kube-cel`'s functions. Programs, functions and params are prepared once, and an object
//! is converted once for all policies.

use std::collections::HashMap;
use std::sync::Arc;

use kube_cel::KubeCelExt;
use kube_cel::cel::{Context, Program, Value};
use serde_json::Value as Json;

use crate::work::{Policy, Review, Validation, Variable, Work, flattened};
use crate::{Failure, Peer};

pub struct Interpreter {
    root: Context<'static>,
    policies: Vec<Result<Compiled, String>>,
}

struct Compiled {
    variables: Vec<(String, Program)>,
    validations: Vec<(Program, Option<Program>, String)>,
}

impl Interpreter {
    pub fn new(work: &Work) -> Self {
        let mut root: Context<'static> = Context::default().with_all();
        root.add_variable_from_value("params", converted(work.params().clone()));
        Interpreter { root, policies: work.policies.iter().map(compile).collect() }
    }
}

fn compile(policy: &Policy) -> Result<Compiled, String> {
    let program = |text: &str| Program::compile(&flattened(text)).map_err(|error| error.to_string());
    let variable = |variable: &Variable| Ok((format!("variables_{}", variable.name), program(&variable.expression)?));
    let validation = |check: &Validation| {
        let message: Option<Program> = check.message_expression.as_deref().map(program).transpose()?;
        Ok((program(&check.expression)?, message, check.message.clone()))
    };
    Ok(Compiled {
        variables: policy.spec.variables.iter().map(variable).collect::<Result<_, String>>()?,
        validations: policy.spec.validations.iter().map(validation).collect::<Result<_, String>>()?,
    })
}

impl Peer for Interpreter {
    fn answer(&mut self, review: &str, policies: &[usize]) -> Result<Vec<String>, Failure> {
        let mut request: Context<'_> = self.root.new_inner_scope();
        let review: Review<Json> = serde_json::from_str(review)?;
        request.add_variable_from_value("object", converted(review.request.object));
        let mut messages: Vec<String> = Vec::new();
        for &index in policies {
            let policy: &Compiled = self.policies[index].as_ref().map_err(String::as_str)?;
            let mut scope: Context<'_> = request.new_inner_scope();
            let mut failed: Option<String> = None;
            for (name, program) in &policy.variables {
                // A variable that fails matters only if it is read.
                match program.execute(&scope) {
                    Ok(value) => scope.add_variable_from_value(name, value),
                    Err(error) => failed = failed.or_else(|| Some(error.to_string())),
                }
            }
            for (test, computed, fixed) in &policy.validations {
                if test.execute(&scope).map_err(|error| failed.take().unwrap_or(error.to_string()))? == true.into() {
                    continue;
                }
                messages.push(match computed.as_ref().map(|program: &Program| program.execute(&scope)) {
                    Some(Ok(Value::String(text))) => Arc::unwrap_or_clone(text),
                    _ => fixed.clone(),
                });
            }
        }
        Ok(messages)
    }
}

/// `cel`'s own conversion would make each whole number a `uint`.
fn converted(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => truth.into(),
        Json::Number(number) => number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::Int),
        Json::String(text) => text.into(),
        Json::Array(items) => Value::List(Arc::new(items.into_iter().map(converted).collect())),
        Json::Object(entries) => {
            let entries = entries.into_iter().map(|(key, value): (String, Json)| (key, converted(value)));
            entries.collect::<HashMap<String, Value>>().into()
        }
    }
}
