//! Reads the two tables that add to the types. In both, a line names a type, and then those of its fields that are unusual.
//!
//! `go_fields.txt` says what Go's encoder does with an empty field. The usual one is an `omitempty` value or pointer to a struct.
//!
//! ```text
//! FIELD*   a pointer to a scalar: its zero is kept       FIELD!   always written: a struct, or no `omitempty`
//! FIELD?   a pointer that is written as null if unset    FIELD~   `omitzero`, which came with Kubernetes 1.34
//! FIELD+   an integer of 64 bits rather than 32; it comes before any other mark
//! ```
//!
//! `merging.txt` says how server-side apply merges a field. Usually a list is atomic, and a map or a struct is not.
//!
//! ```text
//! FIELD:set        FIELD:keys:A,B     FIELD:atomic     FIELD:granular     FIELD:object   a map of anything
//! FIELD:default:JSON    for a key of a list            :atomic            the struct itself
//! ```

use memchr::memmem;

use crate::values::Value;

/// What becomes of a field that is unset or zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Empty {
    #[default]
    Dropped,
    KeptIfSet,
    Written,
    NullIfUnset,
    DroppedIfZero,
}

/// What the tables say of one field.
#[derive(Default)]
pub(super) struct Marks {
    pub empty: Empty,
    pub is_64_bits: bool,
    /// Those of a list that is not atomic. A set has none.
    pub keys: Option<Vec<&'static str>>,
    pub is_atomic: Option<bool>,
    pub is_object: bool,
    pub key_default: Option<Value<'static>>,
}

/// The words of one type in both tables.
pub(super) struct TypeMarks {
    encoding: Vec<&'static str>,
    merging: Vec<&'static str>,
}

impl TypeMarks {
    pub fn of(type_name: &str) -> Self {
        TypeMarks {
            encoding: words_of(include_str!("go_fields.txt"), type_name).collect(),
            merging: words_of(include_str!("merging.txt"), type_name).collect(),
        }
    }

    pub fn is_atomic(&self) -> bool {
        self.merging.contains(&":atomic")
    }

    pub fn field(&self, name: &str) -> Marks {
        let mut marks = Marks::default();
        for rest in self.encoding.iter().filter_map(|word| word.strip_prefix(name)) {
            let empty = match rest.strip_prefix('+').unwrap_or(rest) {
                "" => Empty::Dropped,
                "*" => Empty::KeptIfSet,
                "!" => Empty::Written,
                "?" => Empty::NullIfUnset,
                "~" => Empty::DroppedIfZero,
                _ => continue,
            };
            (marks.empty, marks.is_64_bits) = (empty, rest.starts_with('+'));
        }
        for rest in self.merging.iter().copied().filter_map(|word| word.strip_prefix(name)?.strip_prefix(':')) {
            match rest.split_once(':').unwrap_or((rest, "")) {
                ("set", _) => marks.keys = Some(Vec::new()),
                ("keys", keys) => marks.keys = Some(keys.split(',').collect()),
                ("atomic", _) => marks.is_atomic = Some(true),
                ("granular", _) => marks.is_atomic = Some(false),
                ("object", _) => marks.is_object = true,
                ("default", json) => {
                    marks.key_default = Some(json.parse().map_or(Value::text(json.trim_matches('"')), Value::Int));
                }
                _ => {}
            }
        }
        marks
    }
}

/// The words that follow a type's name on its line. A table's first line is a comment.
pub(crate) fn words_of(table: &'static str, type_name: &str) -> impl Iterator<Item = &'static str> + use<> {
    let start = format!("\n{type_name} ");
    let rest = memmem::find(table.as_bytes(), start.as_bytes()).map_or("", |at| &table[at + start.len()..]);
    rest.lines().next().unwrap_or_default().split_ascii_whitespace()
}
