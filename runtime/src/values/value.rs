//! The one value type for decoded, constant and computed data.

use super::{Entry, Fault, Map, Opaque, Timestamp};

/// A value of CEL or Rego. It borrows from the request's bytes, from the arena, from cluster state or from static data.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// `null`.
    Null,
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `uint`.
    Uint(u64),
    /// A `double`.
    Double(f64),
    /// Text and its length in characters, which both `size` and cost ask for. Build one with [`Value::text`].
    Str(&'a str, u32),
    /// `bytes`.
    Bytes(&'a [u8]),
    /// A list.
    List(&'a [Value<'a>]),
    /// A map or an object.
    Map(&'a Map<'a>),
    /// An optional.
    Optional(Option<&'a Value<'a>>),
    /// A point in time.
    Timestamp(Timestamp),
    /// A duration in nanoseconds.
    Duration(i64),
    /// A type, by name.
    Type(&'static str),
    /// A value of one of the libraries' types.
    Opaque(&'a Opaque<'a>),
    /// Rego's set: distinct members, in Rego's order.
    Set(&'a [Value<'a>]),
    /// A number of Rego's that is no `i64`, as OPA writes it.
    Number(&'a str),
    /// A failed evaluation. It is a value because CEL goes on evaluating, and paying, after one.
    Error(Fault<'a>),
}

/// The outcome of an expression that can only be a `bool` or fail. It fits in two registers.
pub type Test<'a> = Result<bool, Fault<'a>>;

/// What `{}` decodes to, as does a map of which no key is read.
pub(crate) static EMPTY_MAP: Value<'static> = Value::Map(&NO_ENTRIES);
pub(crate) static NO_ENTRIES: Map<'static> = Map::new(&[]);

impl<'a> Value<'a> {
    /// A string value.
    #[inline]
    pub fn text(text: &'a str) -> Self {
        let chars = if text.is_ascii() { text.len() } else { text.chars().count() };
        Value::Str(text, u32::try_from(chars).unwrap_or(u32::MAX))
    }

    /// What `size` gives, for the types that have one.
    #[inline]
    pub fn size(&self) -> Option<usize> {
        match self {
            Value::Str(_, chars) => Some(*chars as usize),
            Value::Bytes(bytes) => Some(bytes.len()),
            Value::List(items) => Some(items.len()),
            Value::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    /// The largest size of the value or of anything inside it.
    pub fn largest_size(&self) -> usize {
        let (mut largest, mut waiting) = (0, vec![self]);
        while let Some(value) = waiting.pop() {
            largest = largest.max(value.size().unwrap_or(0));
            waiting.extend(value.items().iter().chain(value.entries().iter().flat_map(|entry| [&entry.0, &entry.1])));
        }
        largest
    }

    /// The size that the language's own cost formulas use: it looks into optionals, and is 1 for all else.
    #[inline(always)]
    pub fn cost_size(&self) -> u64 {
        if let Value::Str(_, chars) = self { u64::from(*chars) } else { self.any_cost_size() }
    }

    fn any_cost_size(&self) -> u64 {
        let mut value = self;
        while let Value::Optional(Some(inner)) = value {
            value = inner;
        }
        match value {
            Value::Opaque(opaque) => opaque.cost_size(),
            _ => value.size().unwrap_or(1) as u64,
        }
    }

    /// The name of its CEL type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Null => "null_type",
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Uint(_) => "uint",
            Value::Double(_) => "double",
            Value::Str(..) => "string",
            Value::Bytes(_) => "bytes",
            Value::List(_) => "list",
            Value::Map(_) => "map",
            Value::Optional(_) => "optional_type",
            Value::Timestamp(_) => "google.protobuf.Timestamp",
            Value::Duration(_) => "google.protobuf.Duration",
            Value::Type(_) => "type",
            Value::Opaque(opaque) => opaque.type_name(),
            Value::Set(_) => "set",
            Value::Number(_) => "number",
            Value::Error(_) => "error",
        }
    }

    /// The name of the Go type that holds it in the API server, which some error texts show.
    pub fn go_type(&self) -> &'static str {
        match self {
            Value::Null => "types.Null",
            Value::Bool(_) => "types.Bool",
            Value::Int(_) => "types.Int",
            Value::Uint(_) => "types.Uint",
            Value::Double(_) => "types.Double",
            Value::Str(..) => "types.String",
            Value::Bytes(_) => "types.Bytes",
            Value::List(_) => "*types.baseList",
            Value::Map(_) => "*types.baseMap",
            Value::Optional(_) => "*types.Optional",
            Value::Timestamp(_) => "types.Timestamp",
            Value::Duration(_) => "types.Duration",
            Value::Type(_) => "*types.Type",
            Value::Opaque(opaque) => opaque.go_type(),
            Value::Set(_) | Value::Number(_) | Value::Error(_) => "*types.Err",
        }
    }

    /// The name of the Go type that holds it outside CEL.
    pub(crate) fn native_type(&self) -> &'static str {
        match self {
            Value::Bool(_) => "bool",
            Value::Int(_) => "int64",
            Value::Uint(_) => "uint64",
            Value::Double(_) => "float64",
            Value::Str(..) => "string",
            Value::Bytes(_) => "[]uint8",
            Value::List(_) => "[]interface {}",
            Value::Map(_) => "map[string]interface {}",
            Value::Timestamp(_) => "time.Time",
            Value::Duration(_) => "time.Duration",
            _ => self.go_type(),
        }
    }

    /// The text, if it is a string.
    #[inline]
    pub fn as_str(&self) -> Option<&'a str> {
        if let Value::Str(text, _) = self { Some(text) } else { None }
    }

    /// The elements of a list; none for any other value.
    pub fn items(&self) -> &'a [Value<'a>] {
        if let Value::List(items) = self { items } else { &[] }
    }

    /// The entries of a map; none for any other value.
    pub fn entries(&self) -> &'a [Entry<'a>] {
        if let Value::Map(map) = self { map.entries() } else { &[] }
    }

    /// A field of an object, or null. For the runtime's own reads: it is no CEL operation.
    #[inline(always)]
    pub fn at(&self, name: &str) -> &'a Value<'a> {
        match self {
            Value::Map(map) => map.get_literal(name).unwrap_or(&Value::Null),
            _ => &Value::Null,
        }
    }

    /// The text of a field of an object, or the empty string.
    #[inline]
    pub fn str_at(&self, name: &str) -> &'a str {
        self.at(name).as_str().unwrap_or_default()
    }

    /// Whether a field of an object is `true`.
    #[inline]
    pub(crate) fn is_true_at(&self, name: &str) -> bool {
        matches!(self.at(name), Value::Bool(true))
    }

    /// Whether it is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// Whether it is no error.
    #[inline(always)]
    pub fn is_ok(&self) -> bool {
        !matches!(self, Value::Error(_))
    }

    /// Reads it as an operand of `&&`, `||` or `?:`.
    #[inline]
    pub fn test(&self) -> Test<'a> {
        match self {
            Value::Bool(truth) => Ok(*truth),
            Value::Error(fault) => Err(*fault),
            _ => Err(Fault::NO_SUCH_OVERLOAD),
        }
    }

    /// Reads it as the result of a whole condition, where a value that is no `bool` counts as `otherwise`.
    #[inline]
    pub fn test_or(&self, otherwise: bool) -> Test<'a> {
        match self {
            Value::Bool(_) | Value::Error(_) => self.test(),
            _ => Ok(otherwise),
        }
    }

    /// The value of a function's result.
    #[inline]
    pub fn of<T: Into<Value<'a>>>(result: Result<T, Fault<'a>>) -> Self {
        result.map_or_else(Value::Error, Into::into)
    }
}

macro_rules! convert {
    ($($from:ty => $make:expr),* $(,)?) => {$(
        impl<'a> From<$from> for Value<'a> {
            #[inline]
            fn from(native: $from) -> Self {
                $make(native)
            }
        }
    )*};
}

convert! {
    bool => Value::Bool,
    i64 => Value::Int,
    u64 => Value::Uint,
    f64 => Value::Double,
    &'a str => Value::text,
    &'a [u8] => Value::Bytes,
    &'a [Value<'a>] => Value::List,
    &'a Map<'a> => Value::Map,
    Option<&'a Value<'a>> => Value::Optional,
    Timestamp => Value::Timestamp,
    &'a Opaque<'a> => Value::Opaque,
}
