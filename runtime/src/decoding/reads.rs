//! What a policy can read of a value. The compiler works it out, and a plan merges it with that of other policies.

use crate::values::Field;

/// The parts of a value that a policy can read.
#[derive(Clone, Debug)]
pub enum Reads {
    /// All of it.
    Whole,
    /// Its type, a scalar's value and the given fields; with the second member also every element, or every key and
    /// its value, each to that extent.
    Parts(&'static [(&'static Field, Reads)], Option<&'static Reads>),
}

impl Reads {
    /// A scalar's value, but nothing inside a list or map.
    pub const SURFACE: Reads = Reads::Parts(&[], None);
}

/// The reads of these fields, each to its own extent.
macro_rules! parts {
    ($($name:literal: $reads:expr),* $(,)?) => {
        $crate::decoding::Reads::Parts(&[$((const { &$crate::values::Field::new($name) }, $reads)),*], None)
    };
}
pub(crate) use parts;

/// What is read under a key of a value, of which `all` is read. It is empty if the key is never looked at.
pub fn reads_under(all: &[&'static Reads], key: &str) -> Vec<&'static Reads> {
    let mut under: Vec<&'static Reads> = Vec::new();
    for reads in all {
        match reads {
            Reads::Whole => under.push(reads),
            Reads::Parts(fields, each) => {
                let named = fields.iter().filter(|(field, _)| field.name == key);
                under.extend(named.map(|(_, reads)| reads).chain(*each));
            }
        }
    }
    under
}
