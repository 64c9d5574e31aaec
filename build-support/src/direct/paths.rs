//! Closures for chains of selections.

use celadmit::__private::{Context, Cursor, Field};

use super::function::Loader;
use super::node::{Node, Slots, kept, owned, test};
use crate::link::FieldId;
use crate::link::expression::{self as linked, End, Expr, Presence};

enum Step {
    Optional,
    Field(&'static Field),
    Index(Node, bool),
}

impl Loader<'_> {
    pub(super) fn select(&mut self, base: &Expr<'_>, fields: &[FieldId]) -> Node {
        match (self.expr(base), self.fields(fields)) {
            (base, &[only]) => kept(move |cx, slots| cx.select_one(base.kept(cx, slots), only)),
            (base, path) => kept(move |cx, slots| cx.select(base.kept(cx, slots), path)),
        }
    }

    pub(super) fn has(&mut self, base: &Expr<'_>, fields: &[FieldId], last: FieldId) -> Node {
        let (base, last) = (self.expr(base), self.scope.statics.field(last));
        match self.fields(fields) {
            [] => test(move |cx, slots| cx.has_one(base.kept(cx, slots), last)),
            path => test(move |cx, slots| cx.has(base.kept(cx, slots), path, last)),
        }
    }

    pub(super) fn has_each(&mut self, tests: &Presence<'_>) -> Node {
        let (base, path, Presence { first, units, .. }) = (self.expr(&tests.base), self.fields(&tests.path), tests);
        let (first, units) = (*first, *units);
        test(move |cx, slots| cx.has_each(base.kept(cx, slots), path, first, units))
    }

    fn fields(&self, fields: &[FieldId]) -> &'static [&'static Field] {
        self.scope.statics.slice(fields.iter().map(|field| self.scope.statics.field(*field)))
    }

    pub(super) fn cursor(&mut self, base: &Expr<'_>, steps: &[linked::Step<'_>], end: &End) -> Node {
        let (base, statics) = (self.expr(base), self.scope.statics);
        let steps = statics.slice(steps.iter().map(|step| match step {
            linked::Step::Optional => Step::Optional,
            linked::Step::Field(field) => Step::Field(statics.field(*field)),
            linked::Step::Index { key, decoded } => Step::Index(self.expr(key), *decoded),
        }));
        match *end {
            End::Value => owned(move |cx, slots| follow(cx, slots, &base, steps).end()),
            End::Has(field) => {
                let field = statics.field(field);
                test(move |cx, slots| follow(cx, slots, &base, steps).has(cx, field))
            }
            End::HasUnconverted(field) => {
                let field = statics.field(field);
                owned(move |cx, slots| follow(cx, slots, &base, steps).has_unconverted(cx, field))
            }
        }
    }
}

fn follow<'a>(cx: &Context<'a>, slots: &Slots<'a>, base: &Node, steps: &[Step]) -> Cursor<'a> {
    steps.iter().fold(Cursor::at(base.kept(cx, slots)), |cursor, step| match step {
        Step::Optional => cursor.optional(),
        Step::Field(field) => cursor.field(cx, field),
        Step::Index(key, decoded) if cursor.is_open() => cursor.index(cx, &key.owned(cx, slots), *decoded),
        Step::Index(..) => cursor,
    })
}
