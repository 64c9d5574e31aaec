//! The way from `self` to a value, by which the API server finds the value's size in the schema.
//!
//! It keeps each way in a Go slice, and appends to it without a copy. So two ways that branch off a slice with room to
//! spare share their next step, and the later one wins: `self.rules.all(r, r.names.all(n, n == r.host))` is charged a
//! round of the inner loop for each character of `r.host`. This decides which CRDs install, so it is modelled.

#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'e> {
    /// A variable or a field, as it is written.
    Name(&'e str),
    /// An item of a list, or a value of a map.
    Element,
    Key,
    Index,
}

/// The first steps of one array of [`Paths`]. The default has none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Path {
    array: usize,
    length: usize,
}

/// The arrays behind the paths of one expression.
#[derive(Default)]
pub(super) struct Paths<'e>(Vec<Vec<Step<'e>>>);

impl<'e> Paths<'e> {
    pub fn steps(&self, path: Path) -> &[Step<'e>] {
        self.0.get(path.array).and_then(|array| array.get(..path.length)).unwrap_or_default()
    }

    /// Go's `append`, which doubles an array that is full.
    pub fn append(&mut self, path: Path, step: Step<'e>) -> Path {
        let length = path.length + 1;
        let spare = self.0.get_mut(path.array).and_then(|array| array.get_mut(path.length));
        if let Some(spare) = spare.filter(|_| path.length > 0) {
            *spare = step;
            return Path { length, ..path };
        }
        let mut array = self.steps(path).to_vec();
        array.resize(length.max(2 * path.length), step);
        self.0.push(array);
        Path { array: self.0.len() - 1, length }
    }
}
