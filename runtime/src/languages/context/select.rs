//! Field selection, indexing and `has`, with their cost.
//!
//! A chain such as `a.b[c].?d.e` is one construct to the API server: it stops at the first step that fails, and every
//! step after an optional one is optional too. A plain step costs a unit; an optional one only if it finds something.

use super::{Context, and};
use crate::values::{Cause, Fault, Field, GoValue, Map, Test, Value};

/// A position in a chain of selections.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    value: &'a Value<'a>,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Plain,
    Optional,
    /// The value is the chain's result: an error, or the empty optional.
    Ended,
}

type Found<'a> = Result<Option<&'a Value<'a>>, Fault<'a>>;

const NOT_AN_INDEX: Fault<'static> = Fault(&Cause::Text("unsupported index type 'string' in list"));

impl<'a> Context<'a> {
    /// `base.field`. The commonest selection is worth a branch of its own at each place.
    #[inline]
    pub fn select_one(&self, base: &'a Value<'a>, field: &'static Field) -> &'a Value<'a> {
        match if let Value::Map(map) = base { map.field_at_once(field) } else { None } {
            Some(Some(value)) => self.paid(1, value),
            _ => self.select_slowly(base, &[field]),
        }
    }

    /// `has(base.field)`.
    #[inline]
    pub fn has_one(&self, base: &'a Value<'a>, field: &'static Field) -> Test<'a> {
        match if let Value::Map(map) = base { map.field_at_once(field) } else { None } {
            Some(found) => self.paid(1, Ok(found.is_some())),
            None => self.has_slowly(base, &[], field),
        }
    }

    /// `base.a.b`, for a chain of plain fields.
    #[inline(never)]
    pub fn select(&self, base: &'a Value<'a>, path: &[&'static Field]) -> &'a Value<'a> {
        match walk(base, path, |map, field| map.field_at_once(field).flatten()) {
            Some(value) => self.paid(path.len() as u64, value),
            None => self.select_slowly(base, path),
        }
    }

    #[inline(never)]
    fn select_slowly(&self, base: &'a Value<'a>, path: &[&'static Field]) -> &'a Value<'a> {
        match walk(base, path, Map::field) {
            Some(value) => self.paid(path.len() as u64, value),
            None => self.keep(self.follow(base, path).end()),
        }
    }

    /// `has(base.a.b.last)`, for a chain of plain fields.
    #[inline(never)]
    pub fn has(&self, base: &'a Value<'a>, path: &[&'static Field], last: &'static Field) -> Test<'a> {
        if let Some(Value::Map(map)) = walk(base, path, |map, field| map.field_at_once(field).flatten())
            && let Some(found) = map.field_at_once(last)
        {
            return self.paid(path.len() as u64 + 1, Ok(found.is_some()));
        }
        self.has_slowly(base, path, last)
    }

    /// `has(base.a) && has(base.a.b) && …`, from the field at `first` to the last. Each test also costs `units`.
    #[inline(always)]
    pub fn has_each(&self, base: &'a Value<'a>, path: &[&'static Field], first: usize, units: u64) -> Test<'a> {
        let (mut value, mut cost) = (base, 0);
        for (at, field) in path.iter().enumerate() {
            cost += if at >= first { units + at as u64 + 1 } else { 0 };
            match if let Value::Map(map) = value { map.field_at_once(field) } else { None } {
                Some(Some(found)) => value = found,
                Some(None) if at >= first => return self.paid(cost, Ok(false)),
                _ => return self.has_each_slowly(base, path, first, units),
            }
        }
        self.paid(cost, Ok(true))
    }

    #[inline(never)]
    fn has_each_slowly(&self, base: &'a Value<'a>, path: &[&'static Field], first: usize, units: u64) -> Test<'a> {
        let mut all = Ok(true);
        for (at, last) in path.iter().enumerate().skip(first) {
            all = and(all, self.paid(units, self.has_slowly(base, &path[..at], last)));
            if let Ok(false) = all {
                break;
            }
        }
        all
    }

    #[inline(never)]
    fn has_slowly(&self, base: &'a Value<'a>, path: &[&'static Field], last: &'static Field) -> Test<'a> {
        match walk(base, path, Map::field) {
            Some(Value::Map(map)) => self.paid(path.len() as u64 + 1, readable(map.field(last)).map(|it| it.is_some())),
            _ => self.follow(base, path).has(self, last),
        }
    }

    #[inline(never)]
    fn follow(&self, base: &'a Value<'a>, path: &[&'static Field]) -> Cursor<'a> {
        path.iter().fold(Cursor::at(base), |cursor, field| cursor.field(self, field))
    }
}

/// A variable's value as the middle of a chain. Only at a chain's start is an optional looked into; elsewhere it has no
/// members, just as null has none.
#[inline(always)]
pub fn within<'a>(value: &'a Value<'a>) -> &'a Value<'a> {
    if let Value::Optional(_) = value { &Value::Null } else { value }
}

/// A custom resource holds an error in place of a value that its rules cannot read. Even to look for that one fails.
#[inline(always)]
fn readable<'a>(member: Option<&'a Value<'a>>) -> Found<'a> {
    if let Some(Value::Error(fault)) = member { Err(*fault) } else { Ok(member) }
}

/// The common case: every step finds its field in a map.
#[inline(always)]
fn walk<'a>(
    base: &'a Value<'a>,
    path: &[&'static Field],
    find: impl Fn(&Map<'a>, &Field) -> Option<&'a Value<'a>>,
) -> Option<&'a Value<'a>> {
    let mut value = base;
    for field in path {
        let Value::Map(map) = value else { return None };
        value = find(map, field)?;
    }
    Some(value)
}

impl<'a> Cursor<'a> {
    /// The start of a chain.
    #[inline]
    pub fn at(base: &'a Value<'a>) -> Self {
        match base {
            Value::Error(_) | Value::Optional(None) => Cursor { value: base, mode: Mode::Ended },
            Value::Optional(Some(value)) => Cursor { value, mode: Mode::Optional },
            _ => Cursor { value: base, mode: Mode::Plain },
        }
    }

    /// The `?` of the next step.
    #[inline]
    pub fn optional(self) -> Self {
        if self.mode == Mode::Plain { Cursor { mode: Mode::Optional, ..self } } else { self }
    }

    /// Whether the next step will be taken, and so whether its key is evaluated.
    #[inline]
    pub fn is_open(self) -> bool {
        self.mode != Mode::Ended
    }

    /// `.field`.
    #[inline(never)]
    pub fn field(self, cx: &Context<'a>, field: &'static Field) -> Self {
        self.step(cx, self.find_field(cx, field, self.mode == Mode::Optional), || field.missing())
    }

    /// `tests` if the step asks whether the field is there.
    fn find_field(self, cx: &Context<'a>, field: &'static Field, tests: bool) -> Found<'a> {
        match self.value {
            Value::Map(map) => readable(map.field(field)),
            Value::Error(fault) => Err(*fault),
            Value::List(_) => Err(NOT_AN_INDEX),
            _ => self.find_in_patch(cx, &Value::Str(field.name, field.chars), tests),
        }
    }

    /// Of the values that are no list or map, only a `JSONPatch` has members.
    #[cfg_attr(not(feature = "mutation"), allow(unused_variables))]
    fn find_in_patch(self, cx: &Context<'a>, key: &Value<'a>, tests: bool) -> Found<'a> {
        #[cfg(feature = "mutation")]
        if let Some(patch) = self.value.as_initializer().filter(|object| object.is_json_patch()) {
            return crate::languages::cel::objects::patch_field(cx, patch, key, tests);
        }
        Ok(None)
    }

    /// `[key]`. `decoded` says that the key comes straight from an object, where Go holds it as a type of its own.
    #[inline(never)]
    pub fn index(self, cx: &Context<'a>, key: &Value<'a>, decoded: bool) -> Self {
        let missing = || match self.value {
            Value::List(_) => cx.fault(format_args!("index out of bounds: {}", GoValue(key))),
            _ => cx.caused_by(Cause::NoSuchKey(*key)),
        };
        self.step(cx, self.find_key(cx, key, decoded), missing)
    }

    fn find_key(self, cx: &Context<'a>, key: &Value<'a>, decoded: bool) -> Found<'a> {
        let position = match *key {
            Value::Int(number) => Some(number),
            Value::Uint(number) => i64::try_from(number).ok(),
            Value::Double(number) => (number.fract() == 0.0 && number.abs() < i64::MAX as f64).then_some(number as i64),
            Value::Str(..) | Value::Bool(_) => None,
            Value::Error(fault) => return Err(fault),
            _ => {
                let go_type = match key {
                    Value::Null if decoded => "<nil>",
                    Value::List(_) if decoded => "[]interface {}",
                    Value::Map(_) if decoded => "map[string]interface {}",
                    _ => key.go_type(),
                };
                return Err(cx.fault(format_args!("invalid qualifier type: {go_type}")));
            }
        };
        match (self.value, position, key) {
            (Value::Map(map), ..) => readable(map.get(key)),
            (Value::Error(fault), ..) => Err(*fault),
            (Value::List(items), Some(at), _) => Ok(usize::try_from(at).ok().and_then(|at| items.get(at))),
            (Value::List(_), None, Value::Str(..) | Value::Bool(_)) => {
                Err(cx.fault(format_args!("unsupported index type '{}' in list", key.type_name())))
            }
            (Value::List(_), None, _) => {
                Err(cx.fault(format_args!("unsupported index value {} in list", GoValue(key))))
            }
            _ => self.find_in_patch(cx, key, self.mode == Mode::Optional),
        }
    }

    #[inline]
    fn step(self, cx: &Context<'a>, found: Found<'a>, missing: impl FnOnce() -> Fault<'a>) -> Self {
        let fault = match (self.mode, found) {
            (Mode::Ended, _) => return self,
            (mode, Ok(Some(value))) => {
                cx.steps(1);
                return Cursor { value, mode };
            }
            (Mode::Optional, Ok(None)) => return Cursor { value: &Value::Optional(None), mode: Mode::Ended },
            (Mode::Plain, Ok(None)) => missing(),
            (_, Err(fault)) => fault,
        };
        cx.steps(u64::from(self.mode == Mode::Plain));
        Cursor { value: cx.keep(Value::Error(fault)), mode: Mode::Ended }
    }

    /// `has(… .field)`.
    #[inline(never)]
    pub fn has(self, cx: &Context<'a>, field: &'static Field) -> Test<'a> {
        match (self.mode, self.value) {
            (Mode::Ended, Value::Error(fault)) => Err(*fault),
            (Mode::Ended, _) => Ok(false),
            (mode, _) => {
                let found = self.find_field(cx, field, true);
                cx.steps(u64::from(mode == Mode::Plain || matches!(found, Ok(Some(_)))));
                Ok(found?.is_some())
            }
        }
    }

    /// `has(… .field)` as a branch of `?:` or as a key. There the API server skips the step that makes a `bool` of an
    /// optional chain's result, which so stays an optional.
    pub fn has_unconverted(self, cx: &Context<'a>, field: &'static Field) -> Value<'a> {
        if self.mode == Mode::Plain { Value::of(self.has(cx, field)) } else { self.field(cx, field).end() }
    }

    /// The chain's result.
    #[inline]
    pub fn end(self) -> Value<'a> {
        if self.mode == Mode::Optional { Value::Optional(Some(self.value)) } else { *self.value }
    }
}
