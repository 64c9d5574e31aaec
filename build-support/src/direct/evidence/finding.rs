//! What the walk finds, and which of several findings is the more telling.

use std::cmp::Reverse;

use super::tracer::Term;

/// No more fields are looked for.
pub(super) const MAX_FIELDS: usize = 32;
/// So many missing fields of one parent are named one by one.
const MAX_SIBLINGS: usize = 3;

#[derive(Default)]
pub(super) struct Finding<'a> {
    /// The most telling first.
    pub fields: Vec<Field>,
    /// The tests that decided, or the subexpressions that were errors.
    pub clauses: Vec<Term<'a>>,
    /// Whether one of the tests failed to find something, as when `has` is false or a name is not the one expected.
    pub is_unmet: bool,
}

#[derive(Clone)]
pub(super) struct Field {
    pub path: String,
    pub is_present: bool,
    pub link: Link,
}

/// How a value depends on a field, the closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Link {
    /// It is the field.
    Same,
    /// It is computed from the field.
    Computed,
    /// The field only chose it, as the condition of `?:` does.
    Chosen,
}

/// What an operand is to a `||` that is false, or to a `&&` that is true. The least telling comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// `object.kind != 'Pod' || …`
    Kind,
    /// `params.allowed || …`
    Elsewhere,
    /// `c.name == 'istio-proxy' || …`
    Exemption,
    /// `!has(volume.hostPath) || …`
    Guard,
    Requirement,
}

impl Field {
    fn last_key(&self) -> &str {
        self.path.rsplit(['.', '[']).next().unwrap_or_default()
    }

    /// `None` if the last step is in brackets.
    fn parent(&self) -> Option<&str> {
        self.path.rsplit_once('.').filter(|_| !self.path.ends_with(']')).map(|it| it.0)
    }

    fn is_kind(&self) -> bool {
        matches!(&*self.path, "kind" | "apiVersion")
    }

    fn is_name(&self) -> bool {
        self.is_present && (self.last_key() == "name" || self.path == "metadata.namespace")
    }

    fn is_label_or_annotation(&self) -> bool {
        self.path.contains("metadata.labels") || self.path.contains("metadata.annotations")
    }

    fn is_in_list(&self) -> bool {
        self.path.split('[').skip(1).any(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
    }

    pub fn holds(&self, other: &Field) -> bool {
        other.path.strip_prefix(&self.path).is_some_and(|rest| rest.starts_with(['.', '[']))
    }
}

impl<'a> Finding<'a> {
    pub fn of(field: Field) -> Self {
        // `object` itself is no field.
        Finding { fields: Vec::from_iter((!field.path.is_empty()).then_some(field)), ..Finding::default() }
    }

    pub fn add(&mut self, other: Self) {
        for field in other.fields {
            if self.fields.len() < MAX_FIELDS && self.fields.iter().all(|known| known.path != field.path) {
                self.fields.push(field);
            }
        }
        self.clauses.extend(other.clauses);
        self.is_unmet |= other.is_unmet;
    }

    /// The fields of all, those closest to the value first.
    pub fn all(findings: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Finding::default();
        findings.into_iter().for_each(|finding| all.add(finding));
        all.fields.sort_by_key(|field| field.link == Link::Chosen);
        all
    }

    /// Of parts that make up one value: those that the object has, or else all.
    pub fn present(mut findings: Vec<Self>) -> Self {
        if findings.iter().any(Finding::is_present) {
            findings.retain(Finding::is_present);
        }
        Finding::all(findings)
    }

    pub fn is_present(&self) -> bool {
        self.fields.iter().any(|field| field.is_present && field.link != Link::Chosen)
    }

    pub fn or_else(mut self, other: impl FnOnce() -> Self) -> Self {
        if self.fields.is_empty() {
            self.add(other());
        }
        self
    }

    pub fn linked(mut self, link: Link) -> Self {
        self.fields.iter_mut().for_each(|field| field.link = field.link.max(link));
        self
    }

    pub fn decided_by(mut self, clause: Term<'a>) -> Self {
        self.clauses.insert(0, clause);
        self
    }

    pub fn without_clauses(self) -> Self {
        Finding { clauses: Vec::new(), ..self }
    }

    fn role(&self, is_last: bool) -> Role {
        match &self.fields[..] {
            [] => Role::Elsewhere,
            fields if fields.iter().all(Field::is_kind) => Role::Kind,
            _ if !self.is_unmet && !is_last => Role::Guard,
            fields if self.is_unmet && fields.iter().all(Field::is_name) => Role::Exemption,
            fields if !is_last && fields.iter().all(Field::is_label_or_annotation) => Role::Exemption,
            _ => Role::Requirement,
        }
    }

    /// Of the operands of a `&&` that is true or of a `||` that is false, those that state the requirement. The rest
    /// say to what it applies.
    pub fn joint(operands: Vec<Self>, is_conjunction: bool) -> Self {
        let count = operands.len();
        let mut operands: Vec<_> = (operands.into_iter().zip(1..))
            .map(|(finding, number)| (finding.role(number == count), number == count, finding))
            .collect();
        let (Some(best), Some((.., last))) = (operands.iter().map(|it| it.0).max(), operands.last()) else {
            return Finding::default();
        };
        let (last, is_missing) = (last.fields.first().cloned(), !last.is_present());
        // A label that is missing may as well be a waiver, as in `!privileged || has(labels.waiver)`.
        let may_waive = is_missing && last.as_ref().is_none_or(Field::is_label_or_annotation);
        let leads_to_last = |field: &Field| last.as_ref().is_some_and(|it| field.holds(it) || field.path == it.path);
        operands.retain(|(role, is_last, finding)| match role {
            Role::Guard if best > Role::Guard && finding.fields.iter().all(leads_to_last) => false,
            _ if *role == best => true,
            Role::Elsewhere => *is_last,
            // What is forbidden is all operands of a `&&` together.
            Role::Guard => is_conjunction || (may_waive && !finding.fields.iter().all(Field::is_label_or_annotation)),
            Role::Kind | Role::Exemption | Role::Requirement => false,
        });
        operands.sort_by_key(|(role, is_last, finding)| {
            Reverse(finding.fields.first().map(|field| {
                // A setting that can be made for the pod or for a container is at fault where it is made.
                let is_same_setting = last.as_ref().is_some_and(|it| it.last_key() == field.last_key());
                let is_set = field.is_present && (is_same_setting || (may_waive && *role == Role::Guard));
                (is_set, field.is_in_list(), *is_last || !field.is_present)
            }))
        });
        Finding::all(operands.into_iter().map(|it| it.2)).summed_up()
    }

    /// Where any of many missing fields would do, as of a volume's sources, their parent is at fault.
    fn summed_up(mut self) -> Self {
        if self.fields.len() > MAX_SIBLINGS
            && let Some(parent) = self.fields[0].parent()
            && self.fields.iter().all(|it| !it.is_present && it.parent() == Some(parent))
        {
            self.fields = vec![Field { path: parent.into(), is_present: true, link: Link::Computed }];
        }
        self
    }

    /// What is reported. A field that holds another of them was only the way to that one.
    pub fn paths(&self) -> Vec<&str> {
        let outweighs = |other: &Field, field: &Field| field.holds(other) || (field.is_kind() && !other.is_kind());
        let telling = self.fields.iter().filter(|field| !self.fields.iter().any(|other| outweighs(other, field)));
        telling.map(|field| &*field.path).collect()
    }
}
