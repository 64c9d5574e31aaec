//! Finds the constant parts of a computed text, so that a path such as `'/spec/containers/' + string(i) + '/image'` can be
//! followed.

use super::built::{Built, Form, Piece};
use super::flow::Flow;
use super::place::escape_key;
use crate::check::schema::Seen;
use crate::functions::Type;
use crate::parse::ast::{Expr, ExprKind};

/// A text with more choices than this is taken for any text.
const MAX_CHOICES: usize = 16;
/// So is a longer constant.
const MAX_LENGTH: usize = 2048;

impl<'a> Flow<'_, 'a> {
    /// Each text that the node can be, if all are constant.
    pub(super) fn known_texts(&self, expr: &Expr, seen: &Seen) -> Option<Vec<Form<'a>>> {
        let text = |text| Form::Text(vec![Piece::Known(text, self.position(&expr.span))]);
        let texts =
            seen.shapes.iter().map(|shape| shape.text().filter(|own| own.len() <= MAX_LENGTH).cloned().map(text));
        texts.collect::<Option<Vec<_>>>().filter(|texts| texts.len() <= MAX_CHOICES)
    }

    /// `left + right`, each with whether it is sure.
    pub(super) fn joined_texts(
        &mut self,
        expr: &Expr,
        left: &[Built<'a>],
        right: &[Built<'a>],
    ) -> Option<Vec<(Form<'a>, bool)>> {
        let is_text = self.observed.of(expr)?.shape().may_be(&Type::String)
            && left.iter().chain(right).any(|value| matches!(value.form, Form::Text(_)));
        // One condition may make the choice on both sides, so that not every pair arises.
        if !is_text || left.len().min(right.len()) != 1 || left.len() * right.len() > MAX_CHOICES {
            return None;
        }
        let pairs = left.iter().flat_map(|first| right.iter().map(move |second| (first, second)));
        let texts = Vec::from_iter(pairs.map(|(a, b)| ([pieces(a), pieces(b)].concat(), a.is_sure && b.is_sure)));
        let fits = self.spend(texts.iter().map(|(text, _)| text.len()).sum());
        fits.then(|| texts.into_iter().map(|(text, is_sure)| (Form::Text(text), is_sure)).collect())
    }

    pub(super) fn text_of_call(
        &mut self,
        expr: &'a Expr,
        function: &str,
        target: Option<&'a Expr>,
        args: &'a [Expr],
    ) -> Option<Vec<Built<'a>>> {
        let at = self.position(&expr.span);
        let text = match (function, target, args) {
            ("string", None, [inner]) if self.is_integer(inner) => vec![Piece::Segment(at)],
            ("jsonpatch.escapeKey", _, [key]) => match self.constant_text(key) {
                Some(key) => vec![Piece::Known(escape_key(&key).into(), at)],
                None => vec![Piece::Segment(at)],
            },
            ("format", Some(template), [Expr { kind: ExprKind::List(items), .. }]) => {
                let (template_at, mut text) = (self.position(&template.span), Vec::new());
                let (template, mut items) = (self.constant_text(template)?, items.iter());
                let mut rest = template.as_str();
                while let Some((before, after)) = rest.split_once('%') {
                    text.push(Piece::Known(before.into(), template_at.clone()));
                    rest = after.strip_prefix(['s', 'd'])?;
                    let value = &items.next().filter(|item| !item.optional)?.value;
                    match self.values(value).as_slice() {
                        _ if self.is_integer(value) => text.push(Piece::Segment(self.position(&value.span))),
                        [one] => text.extend(pieces(one)),
                        _ => text.push(Piece::Unknown(self.position(&value.span))),
                    }
                }
                text.push(Piece::Known(rest.into(), template_at));
                text
            }
            _ => return None,
        };
        Some(vec![self.built(expr, Form::Text(text))])
    }

    fn constant_text(&self, expr: &Expr) -> Option<String> {
        self.observed.of(expr)?.shape().text().filter(|own| own.len() <= MAX_LENGTH).map(ToString::to_string)
    }

    fn is_integer(&self, expr: &Expr) -> bool {
        self.observed
            .of(expr)
            .map(Seen::shape)
            .is_some_and(|shape| shape.may_be(&Type::Int) && !shape.may_be(&Type::String))
    }
}

fn pieces<'a>(value: &Built<'a>) -> Vec<Piece<'a>> {
    match &value.form {
        Form::Text(pieces) => pieces.clone(),
        _ => vec![Piece::Unknown(value.at.clone())],
    }
}
