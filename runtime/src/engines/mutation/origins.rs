//! Tells how the API server would hold a list or map of a patch. Values carry no such mark, so it goes by address.

use std::cell::OnceCell;

use bumpalo::collections::Vec;

use crate::languages::context::{Context, Origin};
use crate::values::Value;

/// A list's or map's address and size.
type Identity = (usize, usize);

/// The origins of the values of one expression. Its tables are sorted at their first use, and most patches use neither.
pub(super) struct Origins<'c, 'a> {
    pub cx: &'c Context<'a>,
    noted: OnceCell<&'a [(Identity, Origin)]>,
    inputs: OnceCell<&'a [Identity]>,
}

impl<'c, 'a> Origins<'c, 'a> {
    /// The context must still have the inputs that the expression saw.
    pub fn new(cx: &'c Context<'a>) -> Self {
        Origins { cx, noted: OnceCell::new(), inputs: OnceCell::new() }
    }

    /// The origin of a list or map.
    pub fn of(&self, value: &Value<'a>) -> Origin {
        match *value {
            // Even a noted list, which an earlier mutation has put into the object.
            _ if self.is_input(value) => Origin::Input,
            Value::List(items) => self.noted(items).unwrap_or(Origin::Cel),
            _ => Origin::Cel,
        }
    }

    /// The origin that a list was given when it was made.
    pub fn noted(&self, list: &'a [Value<'a>]) -> Option<Origin> {
        let noted = self.noted.get_or_init(|| {
            let lists = self.cx.noted_lists().map(|noted| (of_list(noted.list), noted.origin));
            let mut lists = Vec::from_iter_in(lists, self.cx.arena());
            lists.sort_unstable_by_key(|list| list.0);
            lists.into_bump_slice()
        });
        noted.binary_search_by_key(&of_list(list), |list| list.0).ok().map(|position| noted[position].1)
    }

    /// Whether it is a list or map inside one of the expression's inputs.
    pub fn is_input(&self, value: &Value<'a>) -> bool {
        let inputs = self.inputs.get_or_init(|| {
            let cx = self.cx;
            let roots = [cx.object(), cx.old_object(), cx.params(), cx.request(), cx.namespace_object()];
            let (mut found, mut waiting) = (Vec::new_in(cx.arena()), Vec::from_iter_in(roots, cx.arena()));
            while let Some(value) = waiting.pop() {
                found.extend(identity(value));
                let children = value.items().iter().chain(value.entries().iter().map(|entry| &entry.1));
                waiting.extend(children.filter(|child| identity(child).is_some()));
            }
            found.sort_unstable();
            found.into_bump_slice()
        });
        identity(value).is_some_and(|identity| inputs.binary_search(&identity).is_ok())
    }
}

fn identity(value: &Value<'_>) -> Option<Identity> {
    match *value {
        Value::List(items) => Some(of_list(items)),
        Value::Map(map) => Some((std::ptr::from_ref(map).addr(), usize::MAX)),
        _ => None,
    }
}

fn of_list(items: &[Value<'_>]) -> Identity {
    (items.as_ptr().addr(), items.len())
}
