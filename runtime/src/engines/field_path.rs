//! The path of a cause. A walk keeps it on its stack, so no text is made for a field that is valid.

use std::fmt;

/// A path, as the API server spells it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Path<'p> {
    /// The object itself, which reads `<nil>`.
    Root,
    /// `parent.name`.
    Field(&'p Path<'p>, &'p str),
    /// `parent[key]`.
    Key(&'p Path<'p>, &'p str),
    /// `parent[index]`.
    Index(&'p Path<'p>, usize),
}

impl<'p> Path<'p> {
    pub const ROOT: Path<'static> = Path::Root;

    pub fn field(&'p self, name: &'p str) -> Self {
        Path::Field(self, name)
    }

    pub fn key(&'p self, key: &'p str) -> Self {
        Path::Key(self, key)
    }

    pub fn index(&'p self, index: usize) -> Self {
        Path::Index(self, index)
    }

    pub fn is_root(&self) -> bool {
        matches!(self, Path::Root)
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Path::Root => out.write_str("<nil>"),
            Path::Field(Path::Root, name) => out.write_str(name),
            Path::Key(Path::Root, key) => write!(out, "[{key}]"),
            Path::Index(Path::Root, index) => write!(out, "[{index}]"),
            Path::Field(parent, name) => write!(out, "{parent}.{name}"),
            Path::Key(parent, key) => write!(out, "{parent}[{key}]"),
            Path::Index(parent, index) => write!(out, "{parent}[{index}]"),
        }
    }
}
