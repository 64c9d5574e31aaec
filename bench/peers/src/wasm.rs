//! `ferricel-core`. All policies are compiled into one module, so that an object is parsed once. Its `Engine` makes an
//! instance for each call, so the module is called through wasmtime, on an instance that is reused.

use ferricel_core::compiler::{Builder, Compiler};
use serde_json::value::RawValue;
use wasmtime::{Caller, Engine, Extern, Instance, InstancePre, Linker, Memory, Module, Store, TypedFunc};

use crate::work::{Policy, Review, Validation, Variable, Work, flattened};
use crate::{Failure, Peer};

pub struct Wasm {
    linked: InstancePre<String>,
    guest: Guest,
    params: String,
    /// Why each policy does not compile, if it does not.
    refusals: Vec<Option<String>>,
}

struct Guest {
    /// Holds the message with which the guest last aborted.
    store: Store<String>,
    memory: Memory,
    allocate: TypedFunc<i32, i32>,
    evaluate: TypedFunc<i64, i64>,
}

impl Wasm {
    pub fn new(work: &Work) -> Result<Self, Failure> {
        let compiler: Compiler = Builder::new().build();
        let (mut branches, mut refusals): (Vec<String>, Vec<Option<String>>) = (Vec::new(), Vec::new());
        for (index, policy) in work.policies.iter().enumerate() {
            let branch: String = format!("matching[{index}] ? {} : []", expression(policy)?);
            let refusal: Option<String> = compiler.compile(&branch).err().map(|error| format!("{error:#}"));
            branches.extend(refusal.is_none().then_some(branch));
            refusals.push(refusal);
        }
        let engine: Engine = Engine::default();
        let module: Module = Module::new(&engine, compiler.compile(&format!("[{}]", branches.join(", ")))?)?;
        let mut linker: Linker<String> = Linker::new(&engine);
        linker.func_wrap("env", "cel_log", |_: i32, _: i32| ())?;
        linker.func_wrap("env", "cel_abort", abort)?;
        linker.define_unknown_imports_as_traps(&module)?;
        let linked: InstancePre<String> = linker.instantiate_pre(&module)?;
        Ok(Wasm { guest: Guest::new(&linked)?, linked, params: work.params().to_string(), refusals })
    }
}

/// A policy as one list, with a message or an empty string for each validation.
fn expression(policy: &Policy) -> Result<String, Failure> {
    let outcome = |check: &Validation| -> Result<String, Failure> {
        let message: String = check.message_expression.clone().unwrap_or(serde_json::to_string(&check.message)?);
        Ok(format!("({}\n) ? '' : ({}\n)", flattened(&check.expression), flattened(&message)))
    };
    let outcomes: Vec<String> = policy.spec.validations.iter().map(outcome).collect::<Result<_, _>>()?;
    let bind = |body: String, Variable { name, expression }: &Variable| -> String {
        format!("cel.bind(variables_{name}, {}\n, {body})", flattened(expression))
    };
    Ok(policy.spec.variables.iter().rfold(format!("[{}]", outcomes.join(", ")), bind))
}

fn abort(mut caller: Caller<'_, String>, text: i64) -> wasmtime::Result<()> {
    if let Some(Extern::Memory(memory)) = caller.get_export("memory") {
        *caller.data_mut() = String::from_utf8_lossy(span(memory.data(&caller), text)).into_owned();
    }
    Err(wasmtime::Error::msg("aborted"))
}

/// The guest packs an address into the low half, and a length into the high half.
fn span(memory: &[u8], packed: i64) -> &[u8] {
    let (start, length): (usize, usize) = (packed as u32 as usize, (packed >> 32) as u32 as usize);
    memory.get(start..start + length).unwrap_or_default()
}

impl Guest {
    fn new(linked: &InstancePre<String>) -> Result<Self, Failure> {
        const ERRORS_ONLY: i32 = 3;
        let mut store: Store<String> = Store::new(linked.module().engine(), String::new());
        let instance: Instance = linked.instantiate(&mut store)?;
        instance.get_typed_func::<i32, ()>(&mut store, "cel_set_log_level")?.call(&mut store, ERRORS_ONLY)?;
        Ok(Guest {
            memory: instance.get_memory(&mut store, "memory").ok_or("the module exports no memory")?,
            allocate: instance.get_typed_func(&mut store, "cel_malloc")?,
            evaluate: instance.get_typed_func(&mut store, "evaluate")?,
            store,
        })
    }
}

impl Peer for Wasm {
    /// The guest never frees, and has 4 GiB at most.
    fn tidy(&mut self) -> Result<(), Failure> {
        if self.guest.memory.data_size(&self.guest.store) > 1 << 30 || !self.guest.store.data().is_empty() {
            self.guest = Guest::new(&self.linked)?;
        }
        Ok(())
    }

    fn answer(&mut self, review: &str, policies: &[usize]) -> Result<Vec<String>, Failure> {
        let mut matching: Vec<bool> = vec![false; self.refusals.len()];
        for &index in policies {
            self.refusals[index].as_deref().map_or(Ok(()), Err)?;
            matching[index] = true;
        }
        let review: Review<&RawValue> = serde_json::from_str(review)?;
        let (params, object): (&str, &str) = (&self.params, review.request.object.get());
        let input: String = format!(r#"{{"matching":{matching:?},"params":{params},"object":{object}}}"#);

        let Guest { store, memory, allocate, evaluate }: &mut Guest = &mut self.guest;
        let start: u32 = allocate.call(&mut *store, i32::try_from(input.len())?)? as u32;
        memory.write(&mut *store, start as usize, input.as_bytes())?;
        let output: i64 = evaluate.call(&mut *store, i64::from(start) | (input.len() as i64) << 32).map_err(
            |error: wasmtime::Error| {
                if store.data().is_empty() {
                    *store.data_mut() = error.root_cause().to_string();
                }
                store.data().clone()
            },
        )?;
        let output: &[u8] = span(memory.data(&*store), output);
        let outcomes: Vec<Vec<String>> = serde_json::from_slice(output)
            .map_err(|_: serde_json::Error| String::from_utf8_lossy(output).replace("[],", ""))?;
        Ok(outcomes.into_iter().flatten().filter(|message: &String| !message.is_empty()).collect())
    }
}
