//! The function of one rule. A block becomes a labelled block, and a scan a loop, so that a step which does not hold is
//! a `break` or a `continue`.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use syn::Lifetime;

use super::Unit;
use super::values::{copied, env, var};
use crate::emit::data::variant;
use crate::emit::unused::mark_unused;
use crate::rego::ast::Shape;
use crate::rego::ir::{Atom, Scan, Target};
use crate::rego::link::program::{Block, Body, Collection, Function, Op, Step};

pub(super) fn function(name: &Ident, function: &Function<'_>, unit: &Unit<'_>) -> TokenStream {
    let mut emitter = Emitter { unit, arity: function.arity, labels: 0 };
    let body = match &function.body {
        Body::First(blocks) => {
            let blocks = emitter.own_blocks(blocks);
            quote!(#blocks None)
        }
        Body::Agreed { definitions, default } => {
            let definitions: TokenStream = definitions.iter().map(|branches| emitter.definition(branches)).collect();
            let default = Some(emitter.own_blocks(default)).filter(|blocks| !blocks.is_empty());
            let default = default.map(|blocks| quote!(if out.is_none() { #blocks }));
            quote!(let mut out = None; #definitions #default out)
        }
        Body::Collection(all) => collection(all, emitter.own_blocks(&all.blocks)),
    };
    let (round, arguments) = (function.is_metered.then(|| quote!(cx.round()?;)), (0..function.arity).map(var));
    let code = quote! {
        fn #name<'a>(e0: &rego::Env<'_, 'a> #(, #arguments: &Value<'a>)*) -> Option<Value<'a>> {
            let cx = e0.cx;
            #round
            #body
        }
    };
    mark_unused(code, |name| name == "cx" || numbered(name, 'v').is_some_and(|var| var < function.arity))
}

/// Statements that fill the builder `out` by `blocks`, and then an `Option<Value>`.
pub(super) fn collection(Collection { shape, conflict, .. }: &Collection<'_>, blocks: TokenStream) -> TokenStream {
    let out = if blocks.is_empty() { quote!(out) } else { quote!(mut out) };
    match shape {
        Shape::Array => quote!(let #out = rego::Values::new(cx); #blocks Some(out.array())),
        Shape::Set => quote!(let #out = rego::Values::new(cx); #blocks Some(out.set())),
        Shape::Object => quote!(let #out = rego::Tree::new(cx); #blocks out.object(cx, #conflict)),
    }
}

pub(super) struct Emitter<'e> {
    pub unit: &'e Unit<'e>,
    arity: usize,
    labels: usize,
}

impl Emitter<'_> {
    /// A definition, and its `else` branches.
    fn definition(&mut self, branches: &[Block<'_>]) -> TokenStream {
        let branch = |(at, block)| {
            let gave = (at + 1 < branches.len()).then(|| quote!(gave = true;));
            let block = self.own_block(block, gave.as_ref());
            match (at, gave) {
                (0, None) => block,
                (0, Some(_)) => quote!(let mut gave = false; #block),
                _ => quote!(if !gave { #block }),
            }
        };
        branches.iter().enumerate().map(branch).collect()
    }

    fn own_blocks(&mut self, blocks: &[Block<'_>]) -> TokenStream {
        blocks.iter().map(|block| self.own_block(block, None)).collect()
    }

    /// One of the rule's own blocks. Variables are numbered anew in each.
    fn own_block(&mut self, block: &Block<'_>, end: Option<&TokenStream>) -> TokenStream {
        let first = [('v', self.arity), ('e', 1), ('l', 0)];
        let code = self.block(block, end, matches!(block.last(), Some(Step::Return(_))));
        mark_unused(code, |name| first.iter().any(|&(letter, first)| numbered(name, letter) >= Some(first)))
    }

    fn label(&mut self) -> Lifetime {
        self.labels += 1;
        Lifetime::new(&format!("'l{}", self.labels), Span::call_site())
    }

    /// `end` runs each time that all steps hold. `leaves` says that the block then does not go on.
    pub fn block(&mut self, block: &Block<'_>, end: Option<&TokenStream>, leaves: bool) -> TokenStream {
        let label = self.label();
        let steps = self.steps(block, &quote!(break #label), end);
        // rustc would find the code after such a block unreachable.
        if leaves && block.iter().all(always_holds) { quote!(if true { #steps }) } else { quote!(#label: { #steps }) }
    }

    /// An expression that says whether a block reaches its end.
    fn holds(&mut self, block: &Block<'_>) -> TokenStream {
        let label = self.label();
        let block = self.block(block, Some(&quote!(break #label true;)), true);
        quote!(#label: { #block false })
    }

    fn steps(&mut self, steps: &[Step<'_>], fail: &TokenStream, end: Option<&TokenStream>) -> TokenStream {
        let code: TokenStream = steps.iter().map(|step| self.step(step, fail, end)).collect();
        if let Some(Step::Scan(..)) = steps.last() { code } else { quote!(#code #end) }
    }

    fn step(&mut self, step: &Step<'_>, fail: &TokenStream, end: Option<&TokenStream>) -> TokenStream {
        match step {
            Step::Let(position, op) => self.op(&var(*position), op, fail),
            Step::Scan(members, rest) => {
                let label = self.label();
                scan(members, &label, self.steps(rest, &quote!(continue #label), end))
            }
            Step::Truthy(value) => quote!(if !rego::is_truthy(#value) { #fail; }),
            Step::Equal(left, right) => quote!(if !rego::equal(#left, #right) { #fail; }),
            Step::Has(value, shape, size) => {
                let size = Literal::usize_unsuffixed(*size);
                let test = if *shape == Shape::Object { quote!(is_object_of) } else { quote!(is_array_of) };
                quote!(if !rego::#test(#value, #size) { #fail; })
            }
            Step::Not(block) => {
                let holds = self.holds(block);
                quote!(let holds = #holds; if holds { #fail; })
            }
            Step::Every(members, block) => {
                let (label, holds, source) = (self.label(), self.holds(block), members.source);
                let rounds = scan(members, &label, quote!(let holds = #holds; if !holds { #fail; }));
                quote!(if !rego::is_collection(#source) { #fail; } #rounds)
            }
            Step::With(new, old, changes) => {
                let (new, old, changes) = (env(*new), env(*old), changes.iter().map(change));
                quote!(let #new = &#old.with(&[#(#changes),*]);)
            }
            Step::Return(value) => {
                let value = copied(value);
                quote!(return Some(#value);)
            }
            Step::Agree(value, conflict) => quote!(rego::agree(cx, &mut out, #value, #conflict)?;),
            Step::Add(value) => quote!(out.push(#value);),
            Step::Put(path, value, leaf) => {
                let (path, leaf) = (path.iter().map(copied), variant(leaf));
                quote!(out.put(cx, &[#(#path),*], #value, rego::Leaf::#leaf);)
            }
        }
    }
}

fn scan(scan: &Scan<'_>, label: &Lifetime, body: TokenStream) -> TokenStream {
    let (source, key, value) = (scan.source, var(scan.key), var(scan.value));
    let members = if scan.is_ordered { quote!(members_in_order(cx, #source)) } else { quote!(members(#source)) };
    quote!(#label: for (ref #key, #value) in rego::#members { cx.round()?; #body })
}

fn change((target, value): &(Target, Atom<'_>)) -> TokenStream {
    let target = match target {
        Target::Input(path) => quote!(Input(&[#(#path),*])),
        Target::Data(path) => quote!(Data(&[#(#path),*])),
        Target::Rule(slot, path) => quote!(Rule(#slot, &[#(#path),*])),
        Target::Clock => quote!(Clock),
    };
    quote!((rego::Target::#target, #value))
}

fn always_holds(step: &Step<'_>) -> bool {
    matches!(
        step,
        Step::Return(_)
            | Step::With(..)
            | Step::Let(_, Op::Data(_) | Op::Narrowed(..) | Op::Build(..) | Op::Compared(_) | Op::Collect(_))
    )
}

/// The number in a name such as `v3`.
fn numbered(name: &str, letter: char) -> Option<usize> {
    name.strip_prefix(letter)?.parse().ok()
}
