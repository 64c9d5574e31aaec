//! The keywords of OpenAPI that bound a number or a size. The check of a constraint and the compiler's lints share them.

use std::cmp::Ordering;

/// What a bound applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// A number itself.
    Number,
    /// The characters of a string.
    Length,
    /// The items of a list.
    Items,
    /// The entries of an object.
    Properties,
}

/// One keyword, such as `maxLength`, with its limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound<N> {
    /// What it applies to.
    pub measure: Measure,
    /// Its name in the schema.
    pub keyword: &'static str,
    /// Its value in the schema.
    pub limit: N,
    /// Whether it is a maximum.
    pub is_upper: bool,
    /// Whether the limit itself is out of bounds.
    pub is_exclusive: bool,
}

impl Measure {
    /// Every measure.
    pub const ALL: [Measure; 4] = [Measure::Number, Measure::Length, Measure::Items, Measure::Properties];

    /// A schema's bounds on this measure, the lower first. `number` and `is_set` look up a keyword in that schema.
    pub fn bounds<N>(
        self,
        number: impl Fn(&str) -> Option<N>,
        is_set: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Bound<N>> {
        let (lower, upper) = match self {
            Measure::Number => ("minimum", "maximum"),
            Measure::Length => ("minLength", "maxLength"),
            Measure::Items => ("minItems", "maxItems"),
            Measure::Properties => ("minProperties", "maxProperties"),
        };
        let keywords = [(lower, false, "exclusiveMinimum"), (upper, true, "exclusiveMaximum")];
        keywords.into_iter().filter_map(move |(keyword, is_upper, exclusive)| {
            Some(Bound { measure: self, keyword, limit: number(keyword)?, is_upper, is_exclusive: is_set(exclusive) })
        })
    }
}

impl<N> Bound<N> {
    /// Whether a value is out of bounds, given how it compares with the limit.
    pub fn excludes(&self, order: Ordering) -> bool {
        if order.is_eq() { self.is_exclusive } else { order.is_gt() == self.is_upper }
    }
}
