//! Label selectors.

use crate::values::Value;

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

    /// Whether a namespace's name does not settle if it is selected.
    pub(crate) fn needs_labels_of(&self, namespace: &str) -> bool {
        let on_name = self.0.iter().filter(|requirement| requirement.0 == "kubernetes.io/metadata.name");
        on_name.clone().count() < self.0.len()
            && on_name.into_iter().all(|requirement| requirement.holds(Some(namespace)))
    }

    /// Tests the labels of an object.
    pub(crate) fn selects(&self, object: &Value<'_>) -> bool {
        let labels = object.at("metadata").at("labels");
        self.0.iter().all(|requirement| {
            let label = if let Value::Map(labels) = labels { labels.get_str(requirement.0) } else { None };
            requirement.holds(label.map(|label| label.as_str().unwrap_or("")))
        })
    }
}

impl Requirement<'_> {
    #[inline]
    fn holds(&self, label: Option<&str>) -> bool {
        let Requirement(_, operator, values) = self;
        let is_listed = label.is_some_and(|label| values.contains(&label));
        match operator {
            Operator::In => is_listed,
            Operator::NotIn => !is_listed,
            Operator::Exists => label.is_some(),
            Operator::DoesNotExist => label.is_none(),
        }
    }
}
