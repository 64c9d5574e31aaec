//! The sizes that a value may have, in the API server's arithmetic.

/// The least and most characters, bytes, items or entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Size {
    pub min: u64,
    pub max: u64,
}

impl Size {
    pub const UNKNOWN: Size = Size::up_to(u64::MAX);

    pub const fn exactly(size: u64) -> Size {
        Size { min: size, max: size }
    }

    pub const fn up_to(max: u64) -> Size {
        Size { min: 0, max }
    }

    pub fn plus(self, other: Size) -> Size {
        Size { min: self.min.saturating_add(other.min), max: self.max.saturating_add(other.max) }
    }

    pub fn times(self, other: Size) -> Size {
        Size { min: self.min.saturating_mul(other.min), max: self.max.saturating_mul(other.max) }
    }

    pub fn union(self, other: Size) -> Size {
        Size { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The cost of the largest value, at this much for each of its elements.
    pub fn cost(self, factor: f64) -> u64 {
        (self.max as f64 * factor).ceil() as u64
    }

    /// The cost of one pass over the longest string.
    pub fn scan(self) -> u64 {
        self.cost(0.1)
    }
}

/// The sizes inside a list or map that the expression builds itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entries {
    pub is_list: bool,
    pub key: Size,
    pub value: Size,
}

impl Entries {
    pub fn of_list(value: Size) -> Entries {
        Entries { is_list: true, key: Size::exactly(1), value }
    }

    pub fn union(first: Option<Entries>, second: Option<Entries>) -> Option<Entries> {
        let (first, second) = first.zip(second)?;
        Some(Entries { key: first.key.union(second.key), value: first.value.union(second.value), ..first })
    }
}
