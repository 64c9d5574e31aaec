//! Reads the built-in kinds and types from `generated.txt` and `subresources.txt`.
//!
//! A line is one of these, and ends with `@33,34` where it holds for only those minor versions:
//!
//! ```text
//! kind API_VERSION KIND RESOURCE namespaced|cluster TYPE
//! subresource GROUP/RESOURCE NAME [API_VERSION KIND TYPE]     without a kind, that of the resource
//! type NAME
//!   FIELD TYPE [required]                                     TYPE may start with [] (list of) or {} (map of)
//! ```

use std::sync::{LazyLock, OnceLock};

use memchr::memmem;

use super::{GoType, Struct};
use crate::program::split_api_version;
use crate::values::shorter_first;

/// The oldest minor version of Kubernetes in the tables.
pub const OLDEST: u8 = 33;
/// The newest.
pub const NEWEST: u8 = 37;
const VERSIONS: usize = (NEWEST - OLDEST + 1) as usize;

const TABLES: [&str; 2] = [include_str!("generated.txt"), include_str!("subresources.txt")];
const TYPE: &str = "\ntype ";

/// Sorted by name.
static DEFINITIONS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let mut definitions = Vec::with_capacity(1024);
    for text in TABLES {
        let mut starts = memmem::find_iter(text.as_bytes(), TYPE).peekable();
        while let Some(start) = starts.next() {
            let section = &text[start + TYPE.len()..starts.peek().copied().unwrap_or(text.len())];
            let (name, lines) = section.split_once('\n').unwrap_or((section, ""));
            definitions.push(Definition { name: name.trim_end(), lines, structs: Default::default() });
        }
    }
    definitions.sort_by_key(|definition| definition.name);
    definitions
});

/// A `type` and the lines under it, which are read on first use: an object touches few of the types.
pub struct Definition {
    /// Such as `core.v1.PodSpec`.
    pub name: &'static str,
    lines: &'static str,
    structs: [OnceLock<Box<Struct>>; VERSIONS],
}

impl Definition {
    /// Every type of every version.
    pub fn all() -> &'static [Definition] {
        &DEFINITIONS
    }

    /// The type of this name.
    pub fn named(name: &str) -> Option<&'static Definition> {
        Self::all().get(Self::all().binary_search_by_key(&name, |definition| definition.name).ok()?)
    }

    /// The words of the line of each field that Kubernetes 1.`minor` has.
    pub fn rows(&self, minor: u8) -> impl Iterator<Item = Vec<&'static str>> + use<> {
        rows(self.lines, minor)
    }

    #[inline]
    pub(crate) fn in_version(&self, minor: u8) -> &Struct {
        self.structs[position(minor)].get_or_init(|| Box::new(Struct::read(self, minor.clamp(OLDEST, NEWEST))))
    }
}

/// The words of each `kind` and `subresource` line of Kubernetes 1.`minor`.
pub fn kind_rows(minor: u8) -> impl Iterator<Item = Vec<&'static str>> {
    let head = |text: &'static str| &text[..memmem::find(text.as_bytes(), TYPE.as_bytes()).unwrap_or(text.len())];
    TABLES.into_iter().flat_map(move |text| rows(head(text), minor))
}

/// A built-in kind: that of a resource, or one that only a subresource takes.
pub(crate) struct Kind {
    pub minor: u8,
    pub api_version: &'static str,
    pub group: &'static str,
    pub version: &'static str,
    pub kind: &'static str,
    pub type_name: &'static str,
    pub go_type: GoType,
    pub is_resource: bool,
}

impl Kind {
    pub fn find(minor: u8, group: &str, version: &str, kind: &str) -> Option<&'static Kind> {
        static KINDS: [OnceLock<Vec<Kind>>; VERSIONS] = [const { OnceLock::new() }; VERSIONS];
        let kinds = KINDS[position(minor)].get_or_init(|| Kind::read_all(minor.clamp(OLDEST, NEWEST)));
        let first = kinds.partition_point(|known| shorter_first(known.kind, kind).is_lt());
        (kinds[first..].iter().take_while(|known| known.kind == kind))
            .find(|known| known.group == group && known.version == version)
    }

    /// The sort is stable, so a Binding is found as the resource that it also is.
    fn read_all(minor: u8) -> Vec<Kind> {
        let read = |row: Vec<&'static str>| {
            let (["kind", api_version, kind, _, _, type_name] | ["subresource", _, _, api_version, kind, type_name]) =
                row[..]
            else {
                return None;
            };
            let ((group, version), go_type) = (split_api_version(api_version), GoType::of_struct(type_name, minor)?);
            Some(Kind { minor, api_version, group, version, kind, type_name, go_type, is_resource: row[0] == "kind" })
        };
        let mut kinds: Vec<_> = kind_rows(minor).filter_map(read).collect();
        kinds.sort_by(|a, b| shorter_first(a.kind, b.kind));
        kinds
    }
}

#[inline]
fn position(minor: u8) -> usize {
    usize::from(minor.clamp(OLDEST, NEWEST) - OLDEST)
}

fn rows(text: &'static str, minor: u8) -> impl Iterator<Item = Vec<&'static str>> {
    text.lines().filter_map(move |line| {
        let (row, minors) = line.split_once('@').unwrap_or((line, ""));
        let holds = minors.is_empty() || minors.split(',').any(|listed| listed.parse() == Ok(minor));
        holds.then(|| row.split_ascii_whitespace().collect())
    })
}
