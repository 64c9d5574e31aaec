//! The function of one rule. A block becomes a labelled block, and a scan a loop around the steps after it, so that a step
//! which does not hold is a `break` or a `continue`.

mod escape;
mod values;

use std::collections::BTreeMap;

use celadmit::__private::Value;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Lifetime;

use self::values::{atom, copied, env, var};
use crate::emit::data::variant;
use crate::emit::names::{Names, snake_case};
use crate::emit::unused::mark_unused;
use crate::rego::ast::Shape;
use crate::rego::ir::{Atom, Block, Definition, Op, Rule, Scan, Step, Target};
use crate::rego::resolve::Form;
use crate::rego::unit::Unit;

/// The rules of a unit that are emitted.
pub(super) struct Functions<'u, 'a> {
    unit: &'u Unit<'a>,
    rules: Vec<usize>,
    /// Where each rule that is no function remembers its value.
    slots: BTreeMap<usize, usize>,
    /// Those that requests need come first.
    pub enforced_slots: usize,
}

impl<'u, 'a> Functions<'u, 'a> {
    pub fn new(unit: &'u Unit<'a>, enforced: Vec<usize>, tests: Vec<usize>) -> Self {
        let mut rules = unit.reached(enforced);
        let is_remembered = |rule: &usize| unit.rules[*rule].arity == 0;
        let enforced_slots = rules.iter().copied().filter(is_remembered).count();
        rules.extend(tests.into_iter().filter(|test| !rules.contains(test)).collect::<Vec<usize>>());
        let rules = unit.reached(rules);
        Functions { unit, slots: rules.iter().copied().filter(is_remembered).zip(0..).collect(), rules, enforced_slots }
    }

    pub fn all_slots(&self) -> usize {
        self.slots.len()
    }

    pub fn name(&self, rule: usize) -> Ident {
        format_ident!("{}", snake_case(&format!("rule {rule} {}", self.unit.short_name(rule))))
    }

    pub fn emit(&self, names: &mut Names) -> TokenStream {
        let function = |position: &usize| {
            let rule = &self.unit.rules[*position];
            Emitter { functions: self, names, rule, labels: 0 }.function(&self.name(*position))
        };
        self.rules.iter().map(function).collect()
    }
}

/// What the end of a block does.
#[derive(Clone, Copy)]
enum Sink<'s> {
    /// Runs this.
    Reach(&'s TokenStream),
    /// Returns its value: it is the rule's only one.
    Return,
    /// Holds its value against the rule's others. If an `else` follows, it notes that it gave one.
    Agree { has_else: bool },
    /// Adds to the builder of this name.
    Add(&'s Ident),
}

struct Emitter<'e, 'a> {
    functions: &'e Functions<'e, 'a>,
    names: &'e mut Names,
    rule: &'e Rule<'a>,
    labels: usize,
}

impl<'a> Emitter<'_, 'a> {
    fn function(&mut self, name: &Ident) -> TokenStream {
        let (rule, out) = (self.rule, format_ident!("out"));
        let body = match rule.form {
            Form::Single => self.single(),
            form => {
                let blocks: TokenStream = rule.blocks().map(|block| self.body(block, Sink::Add(&out))).collect();
                self.collection(if form == Form::Set { Shape::Set } else { Shape::Object }, &out, &blocks)
            }
        };
        // Calls alone can take exponential time.
        let round = (rule.arity > 0 && !rule.uses().is_empty()).then(|| quote!(cx.round()?;));
        let arguments = (0..rule.arity).map(var);
        let function = quote! {
            fn #name<'a>(e0: &rego::Env<'_, 'a> #(, #arguments: &Value<'a>)*) -> Option<Value<'a>> {
                let cx = e0.cx;
                #round
                #body
            }
        };
        mark_unused(function, |name| name == "cx" || numbered(name, 'v').is_some_and(|var| var < rule.arity))
    }

    /// One of the rule's own blocks. Variables are numbered anew in each.
    fn body(&mut self, block: &Block<'a>, sink: Sink<'_>) -> TokenStream {
        let arity = self.rule.arity;
        let is_local = |name: &str| {
            [('v', arity), ('e', 1), ('l', 0)].iter().any(|&(letter, first)| numbered(name, letter) >= Some(first))
        };
        mark_unused(self.block(block, sink), is_local)
    }

    fn single(&mut self) -> TokenStream {
        let (rule, is_decisive) = (self.rule, self.rule.is_decisive());
        let mut code = TokenStream::new();
        for Definition { branches, .. } in &rule.definitions {
            for (at, block) in branches.iter().enumerate() {
                let has_else = at + 1 < branches.len();
                let block = self.body(block, if is_decisive { Sink::Return } else { Sink::Agree { has_else } });
                code.extend(match (is_decisive, at) {
                    (true, _) => block,
                    (false, 0) if !has_else => block,
                    (false, 0) => quote!(let mut gave = false; #block),
                    (false, _) => quote!(if !gave { #block }),
                });
            }
        }
        let default = rule.default.iter().flat_map(|default| &default.branches);
        let default: TokenStream = default.map(|block| self.body(block, Sink::Return)).collect();
        match is_decisive {
            true => quote!(#code #default None),
            false if default.is_empty() => quote!(let mut out: Option<Value<'a>> = None; #code out),
            false => quote!(let mut out: Option<Value<'a>> = None; #code if out.is_none() { #default } out),
        }
    }

    /// Statements that fill a builder, and then an `Option<Value>`.
    fn collection(&self, shape: Shape, builder: &Ident, blocks: &TokenStream) -> TokenStream {
        let conflict = self.conflict("object keys must be unique");
        let mutable = (!blocks.is_empty()).then(|| quote!(mut));
        match shape {
            Shape::Array => quote!(let #mutable #builder = rego::Values::new(cx); #blocks Some(#builder.array())),
            Shape::Set => quote!(let #mutable #builder = rego::Values::new(cx); #blocks Some(#builder.set())),
            Shape::Object => {
                quote!(let #mutable #builder = rego::Tree::new(cx); #blocks #builder.object(cx, #conflict))
            }
        }
    }

    fn conflict(&self, what: &str) -> String {
        format!("{}: eval_conflict_error: {what}", self.rule.name)
    }

    fn label(&mut self) -> Lifetime {
        self.labels += 1;
        Lifetime::new(&format!("'l{}", self.labels), Span::call_site())
    }

    fn block(&mut self, block: &Block<'a>, sink: Sink<'_>) -> TokenStream {
        let label = self.label();
        let steps = self.steps(block, &quote!(break #label), sink);
        // rustc would find the code after such a block unreachable.
        let always_leaves = matches!(sink, Sink::Reach(_) | Sink::Return) && block.iter().all(always_holds);
        if always_leaves { quote!(if true { #steps }) } else { quote!(#label: { #steps }) }
    }

    /// An expression that says whether a block reaches its end.
    fn holds(&mut self, block: &Block<'a>) -> TokenStream {
        let label = self.label();
        let block = self.block(block, Sink::Reach(&quote!(break #label true;)));
        quote!(#label: { #block false })
    }

    fn scan(&mut self, scan: &Scan<'a>, label: &Lifetime, body: &TokenStream) -> TokenStream {
        let (source, key, value) = (atom(&scan.source), var(scan.key), var(scan.value));
        let members =
            if scan.is_ordered { quote!(rego::members_in_order(cx, #source)) } else { quote!(rego::members(#source)) };
        quote!(#label: for (ref #key, #value) in #members { cx.round()?; #body })
    }

    fn steps(&mut self, steps: &[Step<'a>], fail: &TokenStream, sink: Sink<'_>) -> TokenStream {
        let mut code = TokenStream::new();
        for (at, step) in steps.iter().enumerate() {
            if let Step::Scan(scan) = step {
                let label = self.label();
                let rest = self.steps(&steps[at + 1..], &quote!(continue #label), sink);
                code.extend(self.scan(scan, &label, &rest));
                return code;
            }
            code.extend(match step {
                Step::Let(array, Op::Build(Shape::Array, items)) if !escape::escapes(*array, &steps[at + 1..]) => {
                    let (name, items) = (var(*array), items.iter().map(copied));
                    quote!(let #name: &Value<'_> = &Value::List(&[#(#items),*]);)
                }
                _ => self.step(step, fail, sink),
            });
        }
        if let Sink::Reach(end) = sink {
            code.extend(end.clone());
        }
        code
    }

    fn step(&mut self, step: &Step<'a>, fail: &TokenStream, sink: Sink<'_>) -> TokenStream {
        let unless = |test| quote!(if !#test { #fail; });
        match (step, sink) {
            (Step::Let(position, op), _) => self.op(&var(*position), op, fail),
            (Step::Truthy(Atom::Constant(Value::Bool(true))) | Step::Scan(_), _) => TokenStream::new(),
            (Step::Truthy(value), _) => {
                let value = atom(value);
                unless(quote!(rego::is_truthy(#value)))
            }
            (Step::Equal(left, right), _) => {
                let (left, right) = (atom(left), atom(right));
                unless(quote!(rego::equal(#left, #right)))
            }
            (Step::Has(value, shape, size), _) => {
                let (value, size) = (atom(value), Literal::usize_unsuffixed(*size));
                let test = format_ident!("{}", if *shape == Shape::Object { "is_object_of" } else { "is_array_of" });
                unless(quote!(rego::#test(#value, #size)))
            }
            (Step::Not(block), _) => {
                let holds = self.holds(block);
                quote!(let holds: bool = #holds; if holds { #fail; })
            }
            (Step::Every(scan, block), _) => {
                let (label, holds, source) = (self.label(), self.holds(block), atom(&scan.source));
                let rounds = self.scan(scan, &label, &quote!(let holds: bool = #holds; if !holds { #fail; }));
                quote!(if !rego::is_collection(#source) { #fail; } #rounds)
            }
            (Step::With(new, old, changes), _) => {
                let (new, old, changes) =
                    (env(*new), env(*old), changes.iter().filter_map(|change| self.change(change)));
                quote!(let #new: &rego::Env<'_, 'a> = &#old.with(&[#(#changes),*]);)
            }
            (Step::Give(value), Sink::Add(builder)) => {
                let value = atom(value);
                quote!(#builder.push(#value);)
            }
            (Step::Give(value), Sink::Agree { has_else }) => {
                let what = match self.rule.arity {
                    0 => "complete rules must not produce multiple outputs",
                    _ => "functions must not produce multiple outputs for same inputs",
                };
                let (value, conflict) = (atom(value), self.conflict(what));
                let gave = has_else.then(|| quote!(gave = true;));
                quote!(rego::agree(cx, &mut out, #value, #conflict)?; #gave)
            }
            (Step::Give(value), _) => {
                let value = copied(value);
                quote!(return Some(#value);)
            }
            (Step::Put(path, value, leaf), Sink::Add(builder)) => {
                let (path, value, leaf) = (path.iter().map(copied), atom(value), variant(leaf));
                quote!(#builder.put(cx, &[#(#path),*], #value, rego::Leaf::#leaf);)
            }
            (Step::Put(..), _) => quote!(compile_error!("celadmit planned a key outside of an object");),
        }
    }

    /// `None` for a rule that nothing uses.
    fn change(&self, (target, value): &(Target, Atom<'a>)) -> Option<TokenStream> {
        let target = match target {
            Target::Input(path) => quote!(Input(&[#(#path),*])),
            Target::Data(path) => quote!(Data(&[#(#path),*])),
            Target::Clock => quote!(Clock),
            Target::Rule(rule, path) => {
                let slot = self.functions.slots.get(rule)?;
                quote!(Rule(#slot, &[#(#path),*]))
            }
        };
        let value = atom(value);
        Some(quote!((rego::Target::#target, #value)))
    }
}

fn always_holds(step: &Step<'_>) -> bool {
    matches!(
        step,
        Step::Give(_)
            | Step::With(..)
            | Step::Truthy(Atom::Constant(Value::Bool(true)))
            | Step::Let(_, Op::Data(_) | Op::Build(..) | Op::Collect(..))
    )
}

/// The number in a name such as `v3`.
fn numbered(name: &str, letter: char) -> Option<usize> {
    name.strip_prefix(letter)?.parse().ok()
}
