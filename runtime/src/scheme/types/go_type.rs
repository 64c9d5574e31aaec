//! A built-in type with all that decoding and merging ask of it, resolved once.

use super::Empty;
use super::marks::{Marks, TypeMarks};
use super::table::Definition;
use crate::scheme::defaults::{self, Defaulter};
use crate::values::{Value, id_of, same};

/// Well over the fields of the largest struct, so that an empty slot ends every search.
const SLOTS: usize = 128;

/// The type of a value in a built-in kind.
pub enum GoType {
    /// Any JSON.
    Any {
        /// Whether a map in it is replaced as a whole, as in a `RawExtension`.
        is_atomic: bool,
        /// Whether OpenAPI says that it is a map.
        is_object: bool,
    },
    /// `bool`.
    Bool,
    /// `int32`.
    Int32,
    /// `int64`.
    Int64,
    /// `float64`.
    Double,
    /// `string`.
    String,
    /// `[]byte`, in base64.
    Bytes,
    /// `metav1.Time`.
    Time,
    /// `metav1.MicroTime`.
    MicroTime,
    /// `resource.Quantity`.
    Quantity {
        /// Whether it is rounded up to thousandths, as in a list of resources.
        to_millis: bool,
    },
    /// `intstr.IntOrString`.
    IntOrString,
    /// A slice.
    List {
        /// The type of its items.
        element: Box<GoType>,
        /// The keys of its items, if it is not atomic. A set has none.
        keys: Option<Vec<&'static str>>,
    },
    /// A map from strings.
    Map {
        /// The type of its values.
        element: Box<GoType>,
        /// Whether it is replaced as a whole.
        is_atomic: bool,
    },
    /// A struct.
    Struct {
        /// Its fields.
        definition: &'static Definition,
        /// The version of Kubernetes.
        minor: u8,
        /// Set where the field that holds it overrules the struct.
        is_atomic: Option<bool>,
    },
}

impl GoType {
    /// The struct of a name such as `meta.v1.ObjectMeta`, in Kubernetes 1.`minor`.
    pub fn of_struct(name: &str, minor: u8) -> Option<GoType> {
        Some(GoType::Struct { definition: Definition::named(name)?, minor, is_atomic: None })
    }

    #[inline]
    pub(crate) fn as_struct(&self) -> Option<&'static Struct> {
        match *self {
            GoType::Struct { definition, minor, .. } => Some(definition.in_version(minor)),
            _ => None,
        }
    }

    fn read(text: &str, minor: u8, marks: Marks, to_millis: bool) -> GoType {
        let element = |text| {
            let inner = Marks { is_64_bits: marks.is_64_bits, ..Marks::default() };
            Box::new(GoType::read(text, minor, inner, to_millis))
        };
        let is_atomic = marks.is_atomic == Some(true);
        if let Some(text) = text.strip_prefix("[]") {
            return GoType::List { element: element(text), keys: marks.keys };
        }
        if let Some(text) = text.strip_prefix("{}") {
            return GoType::Map { element: element(text), is_atomic };
        }
        match text {
            "bool" => GoType::Bool,
            "int" if marks.is_64_bits => GoType::Int64,
            "int" => GoType::Int32,
            "double" => GoType::Double,
            "string" => GoType::String,
            "bytes" => GoType::Bytes,
            "time" => GoType::Time,
            "microtime" => GoType::MicroTime,
            "quantity" => GoType::Quantity { to_millis },
            "int-or-string" => GoType::IntOrString,
            name => match Definition::named(name) {
                Some(definition) => GoType::Struct { definition, minor, is_atomic: marks.is_atomic },
                None => GoType::Any { is_atomic, is_object: marks.is_object },
            },
        }
    }
}

/// One field of a struct.
pub(crate) struct GoField {
    pub name: &'static str,
    pub go_type: GoType,
    pub empty: Empty,
    /// What stands for it where it is a key of a list's item that does not give it.
    pub key_default: Option<Value<'static>>,
}

/// A struct in one version of Kubernetes.
pub(crate) struct Struct {
    pub name: &'static str,
    pub is_atomic: bool,
    pub defaulter: Option<Defaulter>,
    /// First those that Go writes even when they are unset.
    fields: Vec<GoField>,
    written: usize,
    /// One more than the position of each field, at the first free slot from its id on.
    slots: [u8; SLOTS],
}

impl Struct {
    pub(super) fn read(definition: &Definition, minor: u8) -> Struct {
        let (name, all_marks) = (definition.name, TypeMarks::of(definition.name));
        let read = |row: Vec<&'static str>| {
            let [field, text, ..] = row[..] else { return None };
            let marks = all_marks.field(field);
            let (empty, key_default) = (marks.empty, marks.key_default);
            let to_millis = text.starts_with("{}") && name.starts_with("core.");
            Some(GoField { name: field, go_type: GoType::read(text, minor, marks, to_millis), empty, key_default })
        };
        let is_written = |field: &GoField| match field.empty {
            Empty::Written | Empty::NullIfUnset => true,
            Empty::DroppedIfZero => minor < 34,
            Empty::Dropped | Empty::KeptIfSet => false,
        };
        let mut fields: Vec<_> = definition.rows(minor).filter_map(read).collect();
        fields.sort_by_key(|field| !is_written(field));
        let mut slots = [0; SLOTS];
        for (field, number) in fields.iter().zip(1..SLOTS as u8) {
            let mut slot = id_of(field.name) as usize % SLOTS;
            while slots[slot] != 0 {
                slot = (slot + 1) % SLOTS;
            }
            slots[slot] = number;
        }
        let written = fields.partition_point(is_written);
        Struct { name, is_atomic: all_marks.is_atomic(), defaulter: defaults::of_type(name), fields, written, slots }
    }

    #[inline]
    pub fn field(&self, name: &str) -> Option<&GoField> {
        let mut slot = id_of(name) as usize % SLOTS;
        loop {
            let field = self.fields.get(usize::from(self.slots[slot]).wrapping_sub(1))?;
            if same(field.name, name) {
                return Some(field);
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    /// The fields that Go writes even when they are unset.
    #[inline]
    pub fn written(&self) -> &[GoField] {
        &self.fields[..self.written]
    }
}
