//! Closures for comprehensions, and for `optMap`.

use celadmit::__private::{Context, Counter, ListBuilder, MapBuilder, Quantifier, Range, Test, Value};

use super::expression::optional;
use super::function::Loader;
use super::node::{Node, Slots, local, owned, test};
use crate::link::expression::{self as linked, Expr, LoopKind, OptMap};

struct Loop {
    range: Node,
    position: Option<usize>,
    member: usize,
    invariants: Vec<usize>,
    filter: Option<Node>,
    body: Node,
}

impl Loader<'_> {
    pub(super) fn comprehension(&mut self, linked: &linked::Loop<'_>) -> Node {
        let range = self.expr(&linked.range);
        for (slot, invariant) in &linked.invariants {
            self.invariants[slot.0] = Some(self.expr(invariant));
        }
        let it = Loop {
            range,
            position: linked.position.map(|slot| slot.0),
            member: linked.member.0,
            invariants: linked.invariants.iter().map(|(slot, _)| slot.0).collect(),
            filter: linked.filter.as_ref().map(|filter| self.expr(filter)),
            body: self.expr(&linked.body),
        };
        let is_constant = matches!(linked.body, Expr::Constant(_));
        match linked.kind {
            LoopKind::All => test(move |cx, slots| it.quantify(cx, slots, Quantifier::all())),
            LoopKind::Exists => test(move |cx, slots| it.quantify(cx, slots, Quantifier::exists())),
            LoopKind::ExistsOne => test(move |cx, slots| it.count(cx, slots)),
            LoopKind::Filter | LoopKind::Map | LoopKind::SortBy => {
                owned(move |cx, slots| it.collect_list(cx, slots, is_constant))
            }
            LoopKind::TransformMap => owned(move |cx, slots| it.collect_map(cx, slots, it.position)),
            LoopKind::TransformMapEntry => owned(move |cx, slots| it.collect_map(cx, slots, None)),
        }
    }

    pub(super) fn opt_map(&mut self, it: &OptMap<'_>) -> Node {
        let (target, body) = (self.expr(&it.target), self.expr(&it.body));
        let (variable, outer, flat) = (it.variable.0, it.outer.clone(), it.flat);
        owned(move |cx, slots| {
            let cost = || cx.cost() + outer.iter().map(|slot| local(&slots[slot.0]).1).sum::<u64>();
            let before = cost();
            match cx.present(&target.owned(cx, slots)) {
                Ok(Some(value)) => {
                    slots[variable].set(Some((value, cost().saturating_sub(before))));
                    if flat { body.owned(cx, slots) } else { optional(cx.paid(1, body.kept(cx, slots))) }
                }
                Ok(None) => cx.paid(1, Value::Optional(None)),
                Err(fault) => Value::Error(fault),
            }
        })
    }
}

impl Loop {
    fn start<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>) -> Range<'a> {
        Range::over(cx, &self.range.owned(cx, slots), self.position.is_some())
    }

    /// Begins the next round, if there is one.
    #[inline]
    fn advance<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>, range: &mut Range<'a>) -> bool {
        let member = match self.position {
            None => range.advance(cx),
            Some(slot) => range.advance_pair(cx).map(|(position, member)| {
                slots[slot].set(Some((cx.keep(position), 0)));
                member
            }),
        };
        slots[self.member].set(member.map(|member| (member, 0)));
        self.invariants.iter().for_each(|slot| slots[*slot].set(None));
        member.is_some()
    }

    fn quantify<'a, const EXISTS: bool>(
        &self,
        cx: &Context<'a>,
        slots: &Slots<'a>,
        mut fold: Quantifier<'a, EXISTS>,
    ) -> Test<'a> {
        let mut range = self.start(cx, slots);
        while self.advance(cx, slots, &mut range) && !fold.is_decided(cx) {
            fold.take(self.body.test(cx, slots));
        }
        fold.end(cx, range)
    }

    fn count<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>) -> Test<'a> {
        let (mut range, mut fold) = (self.start(cx, slots), Counter::start());
        while self.advance(cx, slots, &mut range) {
            fold.take(cx, self.body.test(cx, slots));
        }
        fold.end(cx, range)
    }

    /// What a filter drops costs nothing, so room for all of it could add up to far more than cost allows.
    fn room(&self, range: &Range<'_>) -> usize {
        if self.filter.is_some() { 0 } else { range.remaining() }
    }

    /// A collecting step begins by reading the accumulator, which costs a unit.
    fn collect_list<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>, is_constant: bool) -> Value<'a> {
        let mut range = self.start(cx, slots);
        let mut fold = ListBuilder::new(cx, self.room(&range));
        while self.advance(cx, slots, &mut range) {
            if self.filter.is_none_or(|filter| fold.admits(filter.test(cx, slots))) {
                cx.steps(1);
                fold.append(cx, &self.body.owned(cx, slots), is_constant);
            }
        }
        fold.end(cx, range)
    }

    /// The body gives the value under the slot `key`, or with none a map of entries.
    fn collect_map<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>, key: Option<usize>) -> Value<'a> {
        let mut range = self.start(cx, slots);
        let mut fold = MapBuilder::new(cx, self.room(&range));
        while self.advance(cx, slots, &mut range) {
            if self.filter.is_none_or(|filter| fold.admits(filter.test(cx, slots))) {
                cx.steps(1);
                match key {
                    None => fold.merge(cx, &self.body.owned(cx, slots)),
                    Some(key) if fold.is_open() => {
                        cx.steps(1);
                        fold.put(cx, local(&slots[key]).0, &self.body.owned(cx, slots));
                        cx.steps(1);
                    }
                    Some(_) => {}
                }
            }
        }
        fold.end(cx, range)
    }
}
