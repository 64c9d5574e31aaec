//! What v1 carries in annotations: JSON in Go types of its own. Tables say where each of their fields is in v2.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use self::Type::{Int, Labels, List, Quantity, Struct, Text};
use self::Unset::{Null, Omitted, Zero};
use super::edited;
use crate::values::{EMPTY_MAP, Map, Value, canonical_entries};

pub(super) enum Type {
    Text,
    Int,
    Quantity,
    Labels,
    List(&'static Type),
    Struct(&'static [Field]),
}

/// What v1 writes for a field that is not set. Only `Zero` shows in v2.
#[derive(Clone, Copy, PartialEq)]
enum Unset {
    Omitted,
    Null,
    Zero,
}

/// Its name in v1, and its path in v2 of one or two steps. The fields of a struct are in the order that Go writes.
pub(super) struct Field(&'static str, &'static str, Type, Unset);

const REFERENCE: Type = Struct(&[
    Field("kind", "kind", Text, Zero),
    Field("name", "name", Text, Zero),
    Field("apiVersion", "apiVersion", Text, Omitted),
]);

const REQUIREMENT: Type = Struct(&[
    Field("key", "key", Text, Zero),
    Field("operator", "operator", Text, Zero),
    Field("values", "values", List(&Text), Omitted),
]);

const SELECTOR: Type = Struct(&[
    Field("matchLabels", "matchLabels", Labels, Omitted),
    Field("matchExpressions", "matchExpressions", List(&REQUIREMENT), Omitted),
]);

const TYPE: Field = Field("type", "type", Text, Zero);
const NAME: Field = Field("name", "name", Text, Zero);
const CONTAINER: Field = Field("container", "container", Text, Zero);
const DESCRIBED: Field = Field("target", "describedObject", REFERENCE, Zero);
const METRIC_NAME: Field = Field("metricName", "metric.name", Text, Zero);
const METRIC_SELECTOR: Field = Field("selector", "metric.selector", SELECTOR, Omitted);
const EXTERNAL_SELECTOR: Field = Field("metricSelector", "metric.selector", SELECTOR, Omitted);

const fn source(name: &'static str, fields: &'static [Field]) -> Field {
    Field(name, name, Struct(fields), Omitted)
}

const TARGET_UTILIZATION: Field = Field("targetAverageUtilization", "target.averageUtilization", Int, Omitted);
const TARGET_AVERAGE: Field = Field("targetAverageValue", "target.averageValue", Quantity, Omitted);

pub(super) const METRICS: Type = List(&Struct(&[
    TYPE,
    source(
        "object",
        &[
            DESCRIBED,
            METRIC_NAME,
            Field("targetValue", "target.value", Quantity, Zero),
            METRIC_SELECTOR,
            Field("averageValue", "target.averageValue", Quantity, Omitted),
        ],
    ),
    source("pods", &[METRIC_NAME, Field("targetAverageValue", "target.averageValue", Quantity, Zero), METRIC_SELECTOR]),
    source("resource", &[NAME, TARGET_UTILIZATION, TARGET_AVERAGE]),
    source("containerResource", &[NAME, TARGET_UTILIZATION, TARGET_AVERAGE, CONTAINER]),
    source(
        "external",
        &[METRIC_NAME, EXTERNAL_SELECTOR, Field("targetValue", "target.value", Quantity, Omitted), TARGET_AVERAGE],
    ),
]));

const CURRENT_UTILIZATION: Field = Field("currentAverageUtilization", "current.averageUtilization", Int, Omitted);
const CURRENT_AVERAGE: Field = Field("currentAverageValue", "current.averageValue", Quantity, Zero);
const CURRENT_VALUE: Field = Field("currentValue", "current.value", Quantity, Zero);

pub(super) const CURRENT_METRICS: Type = List(&Struct(&[
    TYPE,
    source(
        "object",
        &[
            DESCRIBED,
            METRIC_NAME,
            CURRENT_VALUE,
            METRIC_SELECTOR,
            Field("averageValue", "current.averageValue", Quantity, Omitted),
        ],
    ),
    source("pods", &[METRIC_NAME, CURRENT_AVERAGE, METRIC_SELECTOR]),
    source("resource", &[NAME, CURRENT_UTILIZATION, CURRENT_AVERAGE]),
    source("containerResource", &[NAME, CURRENT_UTILIZATION, CURRENT_AVERAGE, CONTAINER]),
    source(
        "external",
        &[
            METRIC_NAME,
            EXTERNAL_SELECTOR,
            CURRENT_VALUE,
            Field("currentAverageValue", "current.averageValue", Quantity, Omitted),
        ],
    ),
]));

pub(super) const CONDITIONS: Type = List(&Struct(&[
    TYPE,
    Field("status", "status", Text, Zero),
    Field("lastTransitionTime", "lastTransitionTime", Text, Null),
    Field("reason", "reason", Text, Omitted),
    Field("message", "message", Text, Omitted),
]));

const POLICY: Type = Struct(&[
    Field("Type", "type", Text, Zero),
    Field("Value", "value", Int, Zero),
    Field("PeriodSeconds", "periodSeconds", Int, Zero),
]);

const RULES: Type = Struct(&[
    Field("StabilizationWindowSeconds", "stabilizationWindowSeconds", Int, Null),
    Field("SelectPolicy", "selectPolicy", Text, Null),
    Field("Policies", "policies", List(&POLICY), Null),
    Field("Tolerance", "tolerance", Quantity, Null),
]);

/// The API server writes its internal type here, which has no JSON names.
pub(super) const BEHAVIOR: Type =
    Struct(&[Field("ScaleUp", "scaleUp", RULES, Null), Field("ScaleDown", "scaleDown", RULES, Null)]);

impl Type {
    /// The value in v2. `None` if Go could not decode it, for which the API server ignores the whole annotation.
    pub fn to_v2<'a>(&self, arena: &'a Bump, value: &Value<'a>) -> Option<Value<'a>> {
        match (self, *value) {
            (Text | Quantity, Value::Str(..)) => Some(*value),
            (Int, Value::Int(number)) => i32::try_from(number).ok().map(|_| *value),
            (Labels, Value::Map(map)) => map.entries().iter().all(|entry| entry.1.as_str().is_some()).then_some(*value),
            (List(element), Value::List(items)) => {
                let mut all = Vec::with_capacity_in(items.len(), arena);
                for item in items {
                    all.push(element.to_v2(arena, item)?);
                }
                Some(Value::List(all.into_bump_slice()))
            }
            (Struct(fields), Value::Map(_) | Value::Null) => {
                fields.iter().try_fold(EMPTY_MAP, |object, field| field.add_to_v2(arena, value, &object))
            }
            (_, Value::Null) => Some(self.zero()),
            _ => None,
        }
    }

    /// The value in v1, with its entries in the order in which they are written.
    pub fn to_v1<'a>(&self, arena: &'a Bump, value: &Value<'a>) -> Value<'a> {
        match (self, *value) {
            (Struct(fields), _) => {
                let entries = fields.iter().filter_map(|Field(name, path, of, unset)| {
                    let member = path.split('.').fold(value, |outer, step| outer.at(step));
                    match unset {
                        Omitted if of.is_empty(member) => None,
                        Null if member.is_null() => Some(((*name).into(), Value::Null)),
                        _ => Some(((*name).into(), of.to_v1(arena, member))),
                    }
                });
                Value::Map(Map::build(arena, &Vec::from_iter_in(entries, arena)))
            }
            (List(element), Value::List(items)) => {
                Value::List(arena.alloc_slice_fill_iter(items.iter().map(|item| element.to_v1(arena, item))))
            }
            (Labels, Value::Map(map)) => {
                let labels = map.entries().iter().map(|(key, label)| (*key, Text.to_v1(arena, label)));
                Value::Map(arena.alloc(Map::new(canonical_entries(arena, &Vec::from_iter_in(labels, arena)))))
            }
            (_, Value::Str(..) | Value::Int(_)) => *value,
            _ => self.zero(),
        }
    }

    fn zero(&self) -> Value<'static> {
        match self {
            Text => "".into(),
            Int => Value::Int(0),
            Quantity => "0".into(),
            Labels | List(_) | Struct(_) => Value::Null,
        }
    }

    /// Whether `omitempty` leaves it out.
    fn is_empty(&self, value: &Value<'_>) -> bool {
        value.is_null() || (!matches!(self, Struct(_)) && value.size() == Some(0))
    }
}

impl Field {
    fn add_to_v2<'a>(&self, arena: &'a Bump, from: &Value<'a>, to: &Value<'a>) -> Option<Value<'a>> {
        let Field(name, path, of, unset) = self;
        // Go matches names in any case, and the last one wins.
        let is_named = |key: &Value<'_>| key.as_str().is_some_and(|key| key.eq_ignore_ascii_case(name));
        let given = from.entries().iter().rfind(|entry| is_named(&entry.0)).map_or(&Value::Null, |entry| &entry.1);
        let value = if given.is_null() && *unset != Zero { Value::Null } else { of.to_v2(arena, given)? };
        if *unset != Zero && of.is_empty(&value) {
            return Some(*to);
        }
        Some(match path.split_once('.') {
            Some((outer, inner)) => {
                edited(arena, to, &[(outer, Some(edited(arena, to.at(outer), &[(inner, Some(value))])))])
            }
            None => edited(arena, to, &[(path, Some(value))]),
        })
    }
}
