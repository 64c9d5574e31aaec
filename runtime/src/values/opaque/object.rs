//! What `Object{…}`, `Object.spec{…}` and `JSONPatch{…}` give in a mutation.

use crate::values::{Map, Opaque, Value, key_order};

/// The fields of a `JSONPatch` that Go holds as strings, and so cannot tell from empty ones when they are absent.
pub(crate) const PATCH_TEXTS: [&str; 3] = ["op", "path", "from"];

/// An object that an expression has built.
#[derive(Clone, Copy, Debug)]
pub struct Initializer<'a> {
    /// As it is written, without a leading dot.
    pub type_name: &'static str,
    /// Each key is a string. In a `JSONPatch`, so is each value but that of `value`.
    pub fields: &'a Map<'a>,
}

impl<'a> Initializer<'a> {
    /// Whether it is a `JSONPatch`, and not of one of the `Object` types.
    #[inline]
    pub fn is_json_patch(&self) -> bool {
        self.type_name == "JSONPatch"
    }

    /// `==`. `are_equal` is CEL's equality, which only the `value` of a `JSONPatch` gets.
    pub(crate) fn equals<'b>(
        &self,
        other: &Initializer<'b>,
        are_equal: impl FnOnce(&'a Value<'a>, &'b Value<'b>) -> bool,
    ) -> bool {
        if self.type_name != other.type_name {
            return false;
        }
        if !self.is_json_patch() {
            return deep_equal(self.fields, other.fields);
        }
        let (own, others) = (Value::Map(self.fields), Value::Map(other.fields));
        PATCH_TEXTS.iter().all(|name| own.str_at(name) == others.str_at(name))
            && match (self.fields.get_str("value"), other.fields.get_str("value")) {
                (Some(a), Some(b)) => are_equal(a, b),
                (a, b) => a.is_none() && b.is_none(),
            }
    }
}

impl<'a> Value<'a> {
    /// What an `Object` type or `JSONPatch` has built, if it is that.
    #[inline]
    pub fn as_initializer(&self) -> Option<&'a Initializer<'a>> {
        if let Value::Opaque(Opaque::Object(object)) = *self { Some(object) } else { None }
    }
}

/// Go's `reflect.DeepEqual` of two objects' fields: `1` is not `1.0`. CEL's list holds a function, so it is equal to no
/// other. A list inside a map is taken for plain data, as it is in a part of `object`.
fn deep_equal<'a, 'b>(a: &Map<'a>, b: &Map<'b>) -> bool {
    type Pending<'a, 'b> = Vec<(&'a Value<'a>, &'b Value<'b>, bool)>;
    fn pair<'a, 'b>(a: &Map<'a>, b: &Map<'b>, is_data: bool, pending: &mut Pending<'a, 'b>) -> bool {
        a.len() == b.len()
            && (a.entries().iter())
                .all(|(key, value)| b.get(key).map(|other| pending.push((value, other, is_data))).is_some())
    }
    let mut pending = Pending::new();
    let mut equal = pair(a, b, false, &mut pending);
    while equal && let Some((a, b, is_data)) = pending.pop() {
        equal = match (*a, *b) {
            _ if a.type_name() != b.type_name() => false,
            (Value::Map(a), Value::Map(b)) => pair(a, b, true, &mut pending),
            (Value::List(a), Value::List(b)) => {
                pending.extend(a.iter().zip(b).map(|(a, b)| (a, b, true)));
                is_data && a.len() == b.len()
            }
            (Value::Optional(Some(a)), Value::Optional(Some(b))) => {
                pending.push((a, b, is_data));
                true
            }
            (Value::Opaque(Opaque::Object(a)), Value::Opaque(Opaque::Object(b))) => {
                pair(a.fields, b.fields, false, &mut pending)
            }
            (Value::Opaque(_) | Value::Double(_), _) => matches!(a.equals(b), Ok(true)),
            _ => key_order(a, b).is_eq(),
        };
    }
    equal
}
