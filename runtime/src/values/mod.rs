//! The first layer: the value type, the request that holds values, errors, and the memory that they live in.
//!
//! It imports from no other layer.

mod admission;
mod edit;
mod enums;
mod equality;
mod error;
pub mod evidence;
mod fault;
mod field;
mod field_path;
pub(crate) mod go_quote;
mod go_text;
mod json;
mod json_escape;
mod lookup;
mod map;
mod names;
pub(crate) mod opaque;
mod scratch;
mod text;
pub(crate) mod timestamp;
pub mod validation;
mod value;

pub(crate) use admission::{Admission, Qualified, REVIEW_V1, REVIEW_V1BETA1};
pub(crate) use edit::{exactly, identical, remove, set, update, update_items, with, with_entry};
pub use enums::{Action, Operation, Reason};
pub use equality::compare_numbers;
pub use error::{Error, ErrorKind};
pub use evidence::{Detail, Evidence, Excerpt, Part};
pub use fault::{Cause, Fault};
pub use field::Field;
pub(crate) use field::id_of;
pub use field_path::{path_of, push_step};
pub use go_text::{GoFloat, GoValue};
pub use json::Json;
#[cfg(any(feature = "kyverno", feature = "rego"))]
pub(crate) use json::go_json_float;
pub(crate) use json::{GoJson, write_json};
pub use json_escape::is_plain;
pub(crate) use json_escape::{escape, find_special, has_control};
pub use lookup::{AccessCheck, Authorization, Lookup, Need};
pub(crate) use map::key_order;
pub use map::{Entry, Map, canonical_entries};
pub(crate) use names::is_word;
pub use names::{is_dns_label, is_dns_subdomain, is_label_value, is_path_segment, is_qualified_name};
#[cfg(feature = "mutation")]
pub use opaque::Initializer;
pub use opaque::Opaque;
#[cfg(feature = "mutation")]
pub(crate) use opaque::PATCH_TEXTS;
pub use scratch::Scratch;
pub(crate) use text::{same, shorter_first};
pub use timestamp::Timestamp;
pub(crate) use value::{EMPTY_MAP, NO_ENTRIES};
pub use value::{Test, Value};
