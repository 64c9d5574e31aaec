//! Label selectors.

use crate::value::Value;

/// Requirements that must all hold. With none, it selects everything.
#[derive(Clone, Copy, Debug)]
pub struct Selector<'a>(pub &'a [Requirement<'a>]);

/// A label's key, an operator and its values. An entry of `matchLabels` is an `In` with one value.
#[derive(Clone, Copy, Debug)]
pub struct Requirement<'a>(pub &'a str, pub Operator, pub &'a [&'a str]);

/// A requirement's operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// The label has one of the values.
    In,
    /// The label is absent, or has none of the values.
    NotIn,
    /// The label is present.
    Exists,
    /// The label is absent.
    DoesNotExist,
}

impl Selector<'_> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Tests the labels of an object.
    pub(crate) fn selects(&self, object: &Value<'_>) -> bool {
        let labels: &Value<'_> = object.at("metadata").at("labels");
        self.0.iter().all(|Requirement(key, operator, values): &Requirement<'_>| {
            let label: Option<&Value<'_>> = if let Value::Map(labels) = labels { labels.get_str(key) } else { None };
            let listed: bool = label.is_some_and(|label: &Value<'_>| values.contains(&label.as_str().unwrap_or("")));
            match operator {
                Operator::In => listed,
                Operator::NotIn => !listed,
                Operator::Exists => label.is_some(),
                Operator::DoesNotExist => label.is_none(),
            }
        })
    }
}
