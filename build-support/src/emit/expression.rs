//! Rust for one node of a linked expression.

use celadmit::__private::Value;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::code::Code;
use super::data;
use super::function::{Binding, Emitter, block};
use crate::link::expression::{Expr, Input, Role};

impl Emitter<'_> {
    pub fn expr(&mut self, expr: &Expr<'_>) -> Code {
        match expr {
            Expr::Constant(Value::Bool(truth)) => Code::Truth(*truth),
            Expr::Constant(constant) => {
                let constant = data::value(constant);
                Code::Kept(quote!(&#constant))
            }
            Expr::Input(input) => Code::Kept(match input {
                Input::Object => quote!(cx.object()),
                Input::OldObject => quote!(cx.old_object()),
                Input::Params => quote!(cx.params()),
                Input::Request => quote!(cx.request()),
                Input::Namespace => quote!(cx.namespace_object()),
                Input::Authorizer => quote!(library::authorizer::authorizer(cx)),
                Input::RequestResource => quote!(library::authorizer::request_resource(cx)),
            }),
            Expr::Local(slot) => match &self.slots[slot.0] {
                Binding { name, debt: Some(debt), .. } => Code::Kept(quote!(cx.paid(#debt.take(), #name))),
                Binding { name, role: Role::Position, .. } => Code::Owned(quote!(#name)),
                Binding { name, .. } => Code::Kept(quote!(#name)),
            },
            Expr::Variable(position) => Code::Kept(self.variable(*position)),
            Expr::NamedVariable(name, positions) => {
                let name = self.operand(name);
                let (names, values): (Vec<_>, Vec<_>) =
                    positions.iter().map(|at| (self.variables[*at].name, self.variable(*at))).unzip();
                Code::Kept(quote!(match #name { #(Value::Str(#names, _) => #values,)* other => cx.no_variable(other) }))
            }
            Expr::Shared(position) => {
                let module = &self.names.shared[*position];
                Code::Kept(quote!(cx.shared(&super::#module::SHARED)))
            }
            Expr::Invariant(slot) => {
                let once = &self.slots[slot.0].name;
                Code::Kept(quote!(#once.get(cx)))
            }
            Expr::Probe(.., inner) => self.expr(inner),
            Expr::Succeeds(inner) => {
                let inner = self.operand(inner);
                Code::Test(quote!(match #inner { Value::Error(fault) => Test::Err(*fault), _ => Ok(true) }))
            }
            Expr::Charged(inner, units) => {
                let (code, units) = (self.evaluated(inner), Literal::u64_unsuffixed(*units));
                self.push(quote!(cx.steps(#units);));
                code
            }
            Expr::Refunded(inner) => self.expr(inner).wrap(|code| quote!(cx.refunded(#code))),
            Expr::Within(inner) => {
                let inner = self.evaluated(inner).kept();
                Code::Kept(quote!(within(#inner)))
            }
            Expr::Optional(inner) => Code::Owned(optional(self.evaluated(inner).kept())),
            Expr::Select(base, fields) => self.select(base, fields),
            Expr::Has(base, fields, last) => self.has(base, fields, *last),
            Expr::HasEach(tests) => self.has_each(tests),
            Expr::Cursor(base, steps, end) => self.cursor(base, steps, end),
            Expr::Not(inner) => {
                let inner = self.expr(inner).test();
                Code::Test(quote!(not(#inner)))
            }
            Expr::All(operands) => self.logic(operands, "all", quote!(and), true),
            Expr::Any(operands) => self.logic(operands, "any", quote!(or), false),
            Expr::Conditional(parts) => self.conditional(parts),
            Expr::Equal(operands) | Expr::Unequal(operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.operand(operand));
                let compare = if matches!(expr, Expr::Equal(_)) { quote!(equal) } else { quote!(unequal) };
                Code::Test(quote!(cx.#compare(#left, #right)))
            }
            Expr::EqualWord(left, word, chars) => {
                let (left, chars) = (self.operand(left), Literal::u32_unsuffixed(*chars));
                Code::Test(quote!(cx.equal_word(#left, #word, #chars)))
            }
            Expr::Append(left, text, chars) => {
                let (left, chars) = (self.operand(left), Literal::u32_unsuffixed(*chars));
                Code::Kept(quote!(cx.append(#left, #text, #chars)))
            }
            Expr::Among(needle, set) => {
                let (needle, set) = (self.operand(needle), set.iter().map(data::value));
                Code::Test(quote!(cx.in_constants(#needle, &[#(#set),*])))
            }
            Expr::AmongTexts(needle, texts) => {
                let needle = self.operand(needle);
                Code::Test(quote!(match #needle {
                    Value::Str(#(#texts)|*, _) => Test::Ok(true),
                    Value::Error(fault) => Err(*fault),
                    Value::Bytes(_) => Err(cx.unhashable()),
                    _ => Ok(false),
                }))
            }
            Expr::Or(operands) | Expr::OrValue(operands) => {
                let (left, (statements, right)) = (self.operand(&operands[0]), self.branch(&operands[1]));
                let right = block(statements, right.owned());
                Code::Owned(match expr {
                    Expr::Or(_) => quote!(match #left { Value::Optional(None) => #right, value => *value }),
                    _ => quote!(match or_value(#left) { Some(value) => value, None => #right }),
                })
            }
            Expr::Call(call) => self.call(call),
            Expr::List(items) => self.list(items),
            Expr::Map(entries) => self.map(entries),
            Expr::Object(type_name, fields) => self.initializer(type_name, fields),
            Expr::Loop(comprehension) => self.comprehension(comprehension),
            Expr::Bind(slot, operands) => {
                let (value, name) = (self.expr(&operands[0]).kept(), &self.slots[slot.0].name);
                self.push(quote!(let #name = #value;));
                self.expr(&operands[1])
            }
            Expr::OptMap(it) => self.opt_map(it),
        }
    }

    fn variable(&self, position: usize) -> TokenStream {
        let (name, function) = (self.variables[position].name, format_ident!("variable_{position}"));
        let (shared, position) = (self.variables[position].shared(), Literal::usize_unsuffixed(position));
        match shared.map(|shared| &self.names.shared[shared]) {
            Some(module) => quote!(cx.shared_variable(#position, #name, &super::#module::SHARED)),
            None => quote!(cx.variable(#position, #name, #function)),
        }
    }

    /// An operand runs while the result so far is `undecided`, or an error.
    fn logic(&mut self, operands: &[Expr<'_>], stem: &str, combine: TokenStream, undecided: bool) -> Code {
        if let [only] = operands {
            return self.expr(only);
        }
        let (result, first) = (self.fresh(stem), self.expr(&operands[0]).test());
        self.push(quote!(let mut #result = #first;));
        for operand in &operands[1..] {
            let (statements, next) = self.nested(|this| {
                let test = this.expr(operand).test();
                this.named("next", test)
            });
            self.push(
                quote!(if let Ok(#undecided) | Err(_) = #result { #statements #result = #combine(#result, #next); }),
            );
        }
        Code::Test(quote!(#result))
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr<'_>; 3]) -> Code {
        let condition = self.expr(condition).test();
        let condition = self.named("condition", condition);
        let ((before_then, then), (before_otherwise, otherwise)) = (self.branch(then), self.branch(otherwise));
        let arms = |then, otherwise, failed: TokenStream| {
            let (then, otherwise) = (block(before_then, then), block(before_otherwise, otherwise));
            quote!(match #condition { Ok(true) => #then, Ok(false) => #otherwise, Err(fault) => #failed })
        };
        match (then, otherwise) {
            (then, otherwise) if then.is_test() && otherwise.is_test() => {
                Code::Test(arms(then.test(), otherwise.test(), quote!(Err(fault))))
            }
            (Code::Kept(then), Code::Kept(otherwise)) => {
                Code::Kept(arms(then, otherwise, quote!(cx.keep(Value::Error(fault)))))
            }
            (then, otherwise) => Code::Owned(arms(then.owned(), otherwise.owned(), quote!(Value::Error(fault)))),
        }
    }
}

/// A kept value in an optional, unless it is an error.
pub(super) fn optional(value: TokenStream) -> TokenStream {
    quote!(match #value { failed @ Value::Error(_) => *failed, value => Value::Optional(Some(value)) })
}
