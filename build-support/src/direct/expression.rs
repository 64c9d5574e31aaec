//! The closure for one node of a linked expression.

use celadmit::__private::library::authorizer;
use celadmit::__private::{Test, Value, and, not, or, or_value, within};

use super::function::{Loader, Probe};
use super::node::{Node, Shareable, kept, local, owned, test};
use crate::link::expression::{Expr, Input, Role, Slot};

impl Loader<'_> {
    pub fn expr(&mut self, expr: &Expr<'_>) -> Node {
        let (statics, variables) = (self.scope.statics, self.scope.variables);
        match expr {
            Expr::Constant(constant) => Node::Constant(statics.keep(statics.value(constant))),
            Expr::Input(input) => match input {
                Input::Object => Node::Object(0),
                Input::OldObject => kept(|cx, _| cx.old_object()),
                Input::Params => kept(|cx, _| cx.params()),
                Input::Request => kept(|cx, _| cx.request()),
                Input::Namespace => kept(|cx, _| cx.namespace_object()),
                Input::Authorizer => kept(|cx, _| authorizer::authorizer(cx)),
                Input::RequestResource => kept(|cx, _| authorizer::request_resource(cx)),
            },
            &Expr::Local(Slot(slot)) if self.locals[slot].role == Role::Deferred => kept(move |cx, slots| {
                let (value, debt) = local(&slots[slot]);
                slots[slot].set(Some((value, 0)));
                cx.paid(debt, value)
            }),
            Expr::Local(slot) => Node::Local(slot.0, 0),
            &Expr::Variable(position) => kept(move |cx, _| variables[position].value(cx, position)),
            Expr::NamedVariable(name, positions) => {
                let (name, positions) = (self.expr(name), positions.clone());
                kept(move |cx, slots| {
                    let name = name.owned(cx, slots);
                    let named = positions.iter().find(|at| name.as_str() == Some(variables[**at].name));
                    named.map_or_else(|| cx.no_variable(&name), |at| variables[*at].value(cx, *at))
                })
            }
            // `link` keeps the code of all that is referred to.
            Expr::Shared(position) => {
                self.scope.shared[*position].map_or(Node::Constant(&Value::Null), |it| kept(|cx, _| cx.shared(it)))
            }
            &Expr::Invariant(Slot(slot)) => {
                let code = self.invariants[slot].unwrap_or(Node::Constant(&Value::Null));
                kept(move |cx, slots| cx.once(&slots[slot], &|| code.kept(cx, slots)))
            }
            Expr::Probe(id, scope, inner) => {
                let code = self.expr(inner);
                self.probes.push((*id, Probe { code, scope: statics.slice(scope.iter().copied()) }));
                code
            }
            Expr::Succeeds(inner) => {
                let inner = self.expr(inner);
                test(
                    move |cx, slots| {
                        if let Value::Error(fault) = inner.owned(cx, slots) { Err(fault) } else { Ok(true) }
                    },
                )
            }
            &Expr::Charged(ref inner, units) => match (self.expr(inner), u32::try_from(units)) {
                (Node::Object(0), Ok(units)) => Node::Object(units),
                (Node::Local(slot, 0), Ok(units)) => Node::Local(slot, units),
                (inner, _) => inner.then(move |cx| cx.steps(units)),
            },
            Expr::Refunded(inner) => self.expr(inner).then(|cx| cx.refunded(())),
            Expr::Within(inner) => {
                let inner = self.expr(inner);
                kept(move |cx, slots| within(inner.kept(cx, slots)))
            }
            Expr::Optional(inner) => {
                let inner = self.expr(inner);
                owned(move |cx, slots| optional(inner.kept(cx, slots)))
            }
            Expr::Select(base, fields) => self.select(base, fields),
            Expr::Has(base, fields, last) => self.has(base, fields, *last),
            Expr::HasEach(tests) => self.has_each(tests),
            Expr::Cursor(base, steps, end) => self.cursor(base, steps, end),
            Expr::Not(inner) => {
                let inner = self.expr(inner);
                test(move |cx, slots| not(inner.test(cx, slots)))
            }
            Expr::All(operands) => self.logic(operands, and, true),
            Expr::Any(operands) => self.logic(operands, or, false),
            Expr::Conditional(parts) => self.conditional(parts),
            Expr::Equal(operands) => {
                let [left, right] = self.each(operands);
                test(move |cx, slots| cx.equal(&left.owned(cx, slots), &right.owned(cx, slots)))
            }
            Expr::Unequal(operands) => {
                let [left, right] = self.each(operands);
                test(move |cx, slots| cx.unequal(&left.owned(cx, slots), &right.owned(cx, slots)))
            }
            &Expr::EqualWord(ref left, word, chars) => {
                let (left, word) = (self.expr(left), statics.text(word));
                test(move |cx, slots| cx.equal_word(&left.owned(cx, slots), word, chars))
            }
            &Expr::Append(ref left, text, chars) => {
                let (left, text) = (self.expr(left), statics.text(text));
                kept(move |cx, slots| cx.append(&left.owned(cx, slots), text, chars))
            }
            Expr::Among(needle, set) => {
                let (needle, set) = (self.expr(needle), statics.values(set));
                test(move |cx, slots| cx.in_constants(&needle.owned(cx, slots), set))
            }
            Expr::AmongTexts(needle, texts) => {
                let (needle, texts) = (self.expr(needle), statics.texts(texts));
                test(move |cx, slots| match needle.owned(cx, slots) {
                    Value::Str(text, _) => Ok(texts.contains(&text)),
                    other => cx.in_constants(&other, &[]),
                })
            }
            Expr::Or(operands) => {
                let [left, right] = self.each(operands);
                owned(move |cx, slots| match left.owned(cx, slots) {
                    Value::Optional(None) => right.owned(cx, slots),
                    value => value,
                })
            }
            Expr::OrValue(operands) => {
                let [left, right] = self.each(operands);
                owned(move |cx, slots| or_value(&left.owned(cx, slots)).unwrap_or_else(|| right.owned(cx, slots)))
            }
            Expr::Call(call) => self.call(call),
            Expr::List(items) => self.list(items),
            Expr::Map(entries) => self.map(None, entries),
            Expr::Object(type_name, fields) => self.map(Some(type_name), fields),
            Expr::Loop(comprehension) => self.comprehension(comprehension),
            &Expr::Bind(Slot(slot), ref operands) => {
                let [value, body] = self.each(operands);
                kept(move |cx, slots| {
                    slots[slot].set(Some((value.kept(cx, slots), 0)));
                    body.kept(cx, slots)
                })
            }
            Expr::OptMap(it) => self.opt_map(it),
        }
    }

    fn each<const N: usize>(&mut self, operands: &[Expr<'_>; N]) -> [Node; N] {
        operands.each_ref().map(|operand| self.expr(operand))
    }

    /// An operand runs while the result so far is `undecided`, or an error.
    fn logic(
        &mut self,
        operands: &[Expr<'_>],
        combine: impl for<'a> Fn(Test<'a>, Test<'a>) -> Test<'a> + Shareable,
        undecided: bool,
    ) -> Node {
        let operands = self.scope.statics.slice(operands.iter().map(|operand| self.expr(operand)));
        test(move |cx, slots| {
            let mut result = Ok(undecided);
            for operand in operands {
                result = combine(result, operand.test(cx, slots));
                if matches!(result, Ok(truth) if truth != undecided) {
                    break;
                }
            }
            result
        })
    }

    fn conditional(&mut self, parts: &[Expr<'_>; 3]) -> Node {
        let [condition, then, otherwise] = self.each(parts);
        let branch = move |truth| if truth { then } else { otherwise };
        match (then, otherwise) {
            (Node::Test(_), Node::Test(_)) => test(move |cx, slots| branch(condition.test(cx, slots)?).test(cx, slots)),
            _ => kept(move |cx, slots| match condition.test(cx, slots) {
                Ok(truth) => branch(truth).kept(cx, slots),
                Err(fault) => cx.keep(Value::Error(fault)),
            }),
        }
    }
}

/// A value in an optional, unless it is an error.
pub(super) fn optional<'a>(value: &'a Value<'a>) -> Value<'a> {
    if value.is_ok() { Value::Optional(Some(value)) } else { *value }
}
