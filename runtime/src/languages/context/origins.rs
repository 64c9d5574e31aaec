//! Which lists a function made that Go holds in a type of its own. A mutation's value converts by that type.

use super::Context;
use crate::values::Value;

/// How the API server holds a list or a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// As CEL values: a literal, or the result of a comprehension.
    Cel,
    /// As the two sides of a `+`.
    Joined,
    /// As a `[]string`, from `split` or `findAll`.
    Strings,
    /// As JSON data: a part of `object` or of another input.
    Input,
}

/// A list whose origin was noted, and the one noted before it.
pub(crate) struct Noted<'a> {
    pub list: &'a [Value<'a>],
    pub origin: Origin,
    earlier: Option<&'a Noted<'a>>,
}

impl<'a> Context<'a> {
    /// Notes the origin of a new list, and gives the list back.
    #[inline]
    pub(crate) fn made(&self, origin: Origin, list: &'a [Value<'a>]) -> &'a [Value<'a>] {
        if !cfg!(feature = "mutation") {
            return list;
        }
        // A list is known by its address, so an empty one needs one of its own.
        let list = if list.is_empty() { &std::slice::from_ref(self.keep(Value::Null))[..0] } else { list };
        self.noted.set(Some(self.arena().alloc(Noted { list, origin, earlier: self.noted.get() })));
        list
    }

    /// The lists that [`Context::made`] was given in this request.
    pub(crate) fn noted_lists(&self) -> impl Iterator<Item = &'a Noted<'a>> + use<'a> {
        std::iter::successors(self.noted.get(), |noted| noted.earlier)
    }
}
