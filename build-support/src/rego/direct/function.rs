//! Loads the function of one rule: its blocks and their steps.

use std::mem;
use std::ops::Range;
use std::panic::RefUnwindSafe;

use celadmit::__private::rego::{self, Tree, Values};
use rustc_hash::FxHashMap;

use super::frame::{Builder, Closure, Envs, Flow, Frame, Operand, Routine};
use crate::direct::Statics;
use crate::rego::ast::Shape;
use crate::rego::ir::{Atom, Env, Scan, Target, Var};
use crate::rego::link::program::{Block, Body, Collection, Function, FunctionId, Step};

/// The functions of one template, or of the `.rego` files. Each is loaded at its first use.
pub(super) struct Unit<'u> {
    functions: &'u [Function<'u>],
    routines: Vec<Option<Routine>>,
    pub statics: &'u Statics,
    /// Whether the closures also tell a [`Tracer`](super::Tracer) what they do.
    pub is_traced: bool,
}

impl<'u> Unit<'u> {
    pub fn new(functions: &'u [Function<'u>], statics: &'u Statics, is_traced: bool) -> Self {
        Unit { functions, routines: vec![None; functions.len()], statics, is_traced }
    }

    pub fn routine(&mut self, FunctionId(id): FunctionId) -> Routine {
        if let Some(known) = self.routines[id] {
            return known;
        }
        let Function { arity, is_metered, ref body, .. } = self.functions[id];
        let mut loader = Loader {
            unit: self,
            variables: (0..arity).zip(0..).collect(),
            compared: FxHashMap::default(),
            envs: vec![0],
            top: arity,
            registers: arity,
            level: 0,
            depth: 0,
        };
        let body = loader.body(body);
        let body = loader.trace_function(body);
        let routine = Routine { body, is_metered, registers: loader.registers, depth: loader.depth };
        *self.routines[id].insert(routine)
    }
}

pub(super) struct Loader<'l, 'u> {
    pub unit: &'l mut Unit<'u>,
    /// The register of each.
    variables: FxHashMap<Var, usize>,
    /// The registers of the items of each array that is only compared.
    pub compared: FxHashMap<Var, Range<usize>>,
    /// Those in scope, from the function's own on.
    envs: Vec<Env>,
    /// The first free register, and the most that have been needed.
    top: usize,
    registers: usize,
    /// How many blocks lie around the present step, and the most blocks and calls around any.
    level: usize,
    depth: usize,
}

impl Loader<'_, '_> {
    pub fn closure(
        &self,
        code: impl for<'f, 'e, 'a> Fn(&mut Frame<'f, 'a>, &Envs<'e, 'a>) -> Flow + Sync + RefUnwindSafe + 'static,
    ) -> Closure {
        self.unit.statics.keep(code)
    }

    pub fn operand(&self, atom: &Atom<'_>) -> Operand {
        match atom {
            Atom::Var(var) => Operand::Register(self.register(*var)),
            Atom::Constant(value) => Operand::Constant(self.unit.statics.keep(self.unit.statics.value(value))),
        }
    }

    pub fn operands(&self, atoms: &[Atom<'_>]) -> &'static [Operand] {
        self.unit.statics.slice(atoms.iter().map(|atom| self.operand(atom)))
    }

    pub fn register(&self, var: Var) -> usize {
        self.variables[&var]
    }

    /// The first of so many registers, which are free again after the step.
    pub fn temporaries(&mut self, count: usize) -> usize {
        self.registers = self.registers.max(self.top + count);
        self.top
    }

    /// The same until the end of the block.
    pub fn reserve(&mut self, count: usize) -> usize {
        let first = self.temporaries(count);
        self.top += count;
        first
    }

    pub fn bind(&mut self, var: Var) -> usize {
        let register = self.reserve(1);
        self.variables.insert(var, register);
        self.compared.remove(&var);
        register
    }

    /// The argument of [`Envs::get`].
    pub fn distance(&self, env: Env) -> usize {
        self.envs.iter().rev().position(|own| *own == env).unwrap_or_default()
    }

    /// A function that the present step calls, and the first of its registers.
    pub fn callee(&mut self, id: FunctionId) -> (Routine, usize) {
        let routine = self.unit.routine(id);
        self.depth = self.depth.max(self.level + 1 + routine.depth);
        (routine, self.temporaries(routine.registers))
    }

    fn body(&mut self, body: &Body<'_>) -> Closure {
        match body {
            Body::First(blocks) => self.each_block(blocks, |block| !gives_the_same(&blocks[0], block)),
            Body::Agreed { definitions, default } => {
                let statics = self.unit.statics;
                let definitions = statics.slice(definitions.iter().map(|branches| self.definition(branches)));
                let default = self.each_block(default, |_| true);
                self.closure(move |frame, envs| {
                    let has_ended = definitions.iter().any(|definition| definition(frame, envs) == Flow::Return);
                    if has_ended || frame.result.is_some() { Flow::Return } else { default(frame, envs) }
                })
            }
            Body::Collection(all) => {
                let register = self.reserve(1);
                let collection = self.collection(register, all);
                let collection = self.trace_result(register, collection);
                self.closure(move |frame, envs| {
                    if collection(frame, envs) == Flow::Holds {
                        frame.result = Some(frame.registers[register]);
                    }
                    Flow::Return
                })
            }
        }
    }

    /// A definition, and its `else` branches.
    fn definition(&mut self, branches: &[Block<'_>]) -> Closure {
        let statics = self.unit.statics;
        let branches = statics.slice(branches.iter().enumerate().map(|(at, block)| self.own_block(block, at > 0)));
        self.closure(move |frame, envs| {
            frame.gave = false;
            for branch in branches {
                match branch(frame, envs) {
                    Flow::Return => return Flow::Return,
                    _ if frame.gave => break,
                    _ => {}
                }
            }
            Flow::Holds
        })
    }

    /// Runs blocks in turn, until one ends the function.
    fn each_block(&mut self, blocks: &[Block<'_>], is_fallback: impl Fn(&Block<'_>) -> bool) -> Closure {
        match self.unit.statics.slice(blocks.iter().map(|block| self.own_block(block, is_fallback(block)))) {
            [only] => *only,
            blocks => self.closure(move |frame, envs| {
                if blocks.iter().any(|block| block(frame, envs) == Flow::Return) { Flow::Return } else { Flow::Holds }
            }),
        }
    }

    /// A fallback, such as a default, gives its value because earlier blocks have failed.
    fn own_block(&mut self, block: &[Step<'_>], is_fallback: bool) -> Closure {
        let block = self.block(block, None);
        self.trace_branch(block, is_fallback)
    }

    /// Builds a collection, and puts it in a register.
    pub fn collection(&mut self, register: usize, all: &Collection<'_>) -> Closure {
        let (shape, conflict) = (all.shape, self.unit.statics.text(&all.conflict));
        let blocks = self.each_block(&all.blocks, |_| false);
        let collection = self.closure(move |frame, envs| {
            let cx = frame.cx;
            let new =
                if shape == Shape::Object { Builder::Tree(Tree::new(cx)) } else { Builder::Values(Values::new(cx)) };
            let outer = mem::replace(&mut frame.builder, new);
            if blocks(frame, envs) == Flow::Return {
                return Flow::Return;
            }
            let built = match mem::replace(&mut frame.builder, outer) {
                Builder::Values(values) if shape == Shape::Array => Some(values.array()),
                Builder::Values(values) => Some(values.set()),
                Builder::Tree(tree) => tree.object(cx, conflict),
                Builder::None => None,
            };
            if built.is_some() { frame.set(register, built) } else { frame.abort() }
        });
        self.trace_collection(register, collection)
    }

    /// `end` runs each time that all steps hold.
    fn block(&mut self, mut steps: &[Step<'_>], end: Option<Closure>) -> Closure {
        let top = self.top;
        self.level += 1;
        self.depth = self.depth.max(self.level);
        let (mut closures, mut own_end) = (Vec::new(), end);
        while let Some(step) = steps.split_off_first() {
            let closure = self.step(step, &mut steps, end);
            closures.push(self.trace_step(step, steps, closure));
            own_end = own_end.filter(|_| !matches!(step, Step::Scan(..) | Step::With(..)));
        }
        (self.top, self.level) = (top, self.level - 1);
        match self.unit.statics.slice(closures.into_iter().chain(own_end)) {
            [only] => *only,
            steps => self.closure(move |frame, envs| {
                steps.iter().map(|step| step(frame, envs)).find(|flow| *flow != Flow::Holds).unwrap_or(Flow::Holds)
            }),
        }
    }

    /// A block that ends with [`Flow::Reached`] as soon as all its steps hold.
    fn test(&mut self, block: &[Step<'_>]) -> Closure {
        let end = self.trace_end(self.closure(|_, _| Flow::Reached));
        self.block(block, Some(end))
    }

    /// A `with` takes over the `rest` of its block.
    fn step(&mut self, step: &Step<'_>, rest: &mut &[Step<'_>], end: Option<Closure>) -> Closure {
        match step {
            Step::Let(var, op) => self.op(*var, op),
            Step::Scan(scan, block) => self.scan(scan, |loader| loader.block(block, end)),
            Step::Truthy(value) => {
                let value = self.operand(value);
                self.closure(move |frame, _| Flow::of(rego::is_truthy(frame.get(value))))
            }
            Step::Equal(left, right) => self.comparison(
                [left, right],
                |_, left, right| rego::equal(left, right),
                |_, is_equal| Flow::of(is_equal),
            ),
            &Step::Has(ref value, shape, size) => {
                let has = if shape == Shape::Object { rego::is_object_of } else { rego::is_array_of };
                let value = self.operand(value);
                self.closure(move |frame, _| Flow::of(has(frame.get(value), size)))
            }
            Step::Not(block) => {
                let block = self.test(block);
                self.closure(move |frame, envs| match block(frame, envs) {
                    Flow::Reached => Flow::Fails,
                    Flow::Return => Flow::Return,
                    Flow::Holds | Flow::Fails => Flow::Holds,
                })
            }
            Step::Every(scan, block) => self.every(scan, block),
            Step::With(new, old, changes) => self.with(*new, *old, changes, mem::take(rest), end),
            Step::Return(value) => {
                let value = self.operand(value);
                self.closure(move |frame, _| {
                    frame.result = Some(*frame.get(value));
                    Flow::Return
                })
            }
            Step::Agree(value, conflict) => {
                let (value, conflict) = (self.operand(value), self.unit.statics.text(conflict));
                self.closure(move |frame, _| {
                    let value = *frame.get(value);
                    frame.gave = true;
                    rego::agree(frame.cx, &mut frame.result, &value, conflict)
                        .map_or_else(|| frame.abort(), |()| Flow::Holds)
                })
            }
            Step::Add(value) => {
                let value = self.operand(value);
                self.closure(move |frame, _| {
                    let value = *frame.get(value);
                    if let Builder::Values(values) = &mut frame.builder {
                        values.push(&value);
                    }
                    Flow::Holds
                })
            }
            &Step::Put(ref path, ref value, leaf) => {
                let (first, path, value) = (self.temporaries(path.len()), self.operands(path), self.operand(value));
                self.closure(move |frame, _| {
                    let value = *frame.get(value);
                    frame.gather(first, path);
                    if let Builder::Tree(tree) = &mut frame.builder {
                        tree.put(frame.cx, &frame.registers[first..first + path.len()], &value, leaf);
                    }
                    Flow::Holds
                })
            }
        }
    }

    /// It holds after the last round, unless a round leaves more than its own block.
    fn scan(&mut self, scan: &Scan<'_>, round: impl FnOnce(&mut Self) -> Closure) -> Closure {
        let (source, is_ordered) = (self.operand(&scan.source), scan.is_ordered);
        let (key, value) = (self.bind(scan.key), self.bind(scan.value));
        let round = round(self);
        let round = self.trace_round(scan, round);
        self.closure(move |frame, envs| {
            let source = frame.get(source);
            for member in if is_ordered { rego::members_in_order(frame.cx, source) } else { rego::members(source) } {
                if frame.cx.round().is_none() {
                    return frame.abort();
                }
                (frame.registers[key], frame.registers[value]) = (member.0, *member.1);
                if let flow @ (Flow::Reached | Flow::Return) = round(frame, envs) {
                    return flow;
                }
            }
            Flow::Holds
        })
    }

    /// A search for a member for which the block does not hold.
    fn every(&mut self, scan: &Scan<'_>, block: &[Step<'_>]) -> Closure {
        let source = self.operand(&scan.source);
        let search = self.scan(scan, |loader| {
            let block = loader.test(block);
            let block = loader.trace_attempt(block);
            loader.closure(move |frame, envs| match block(frame, envs) {
                Flow::Reached => Flow::Fails,
                Flow::Return => Flow::Return,
                Flow::Holds | Flow::Fails => Flow::Reached,
            })
        });
        self.closure(move |frame, envs| match rego::is_collection(frame.get(source)).then(|| search(frame, envs)) {
            None | Some(Flow::Reached) => Flow::Fails,
            Some(flow) => flow,
        })
    }

    fn with(
        &mut self,
        new: Env,
        old: Env,
        changes: &[(Target, Atom<'_>)],
        rest: &[Step<'_>],
        end: Option<Closure>,
    ) -> Closure {
        let statics = self.unit.statics;
        let target = |target: &Target| match target {
            Target::Input(path) => rego::Target::Input(statics.texts(path)),
            Target::Data(path) => rego::Target::Data(statics.texts(path)),
            Target::Rule(slot, path) => rego::Target::Rule(*slot, statics.texts(path)),
            Target::Clock => rego::Target::Clock,
        };
        let changes = statics.slice(changes.iter().map(|(of, value)| (target(of), self.operand(value))));
        let old = self.distance(old);
        self.envs.push(new);
        let rest = self.block(rest, end);
        let rest = self.trace_env(rest);
        self.envs.pop();
        self.closure(move |frame, envs| {
            let changes = changes.iter().map(|&(target, value)| (target, frame.get(value)));
            let env = envs.get(old).with(frame.cx.arena().alloc_slice_fill_iter(changes));
            rest(frame, &Envs { env: &env, outer: Some(envs) })
        })
    }
}

/// Whether two blocks are ways to one constant, as are the definitions of a condition.
fn gives_the_same(first: &[Step<'_>], other: &[Step<'_>]) -> bool {
    match (first.last(), other.last()) {
        (Some(Step::Scan(_, inner)), _) => gives_the_same(inner, other),
        (_, Some(Step::Scan(_, inner))) => gives_the_same(first, inner),
        (Some(Step::Return(Atom::Constant(a))), Some(Step::Return(Atom::Constant(b)))) => rego::equal(a, b),
        _ => false,
    }
}
