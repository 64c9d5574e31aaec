//! Marks the locals and labels that nothing uses. Generated code may not allow the lint: its crate may forbid it.

use std::collections::HashMap;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::format_ident;

/// Puts `_` before each name that stands only once, among those that `is_local` picks. No two bindings may share one.
pub(crate) fn mark_unused(code: TokenStream, is_local: impl Fn(&str) -> bool) -> TokenStream {
    let mut counts = HashMap::new();
    count(code.clone(), &mut counts);
    counts.retain(|name, count| *count == 1 && is_local(name));
    if counts.is_empty() { code } else { rename(code, &counts) }
}

/// Each token, and whether it may be a local: what follows `.` or `::` is a member.
fn tokens(code: TokenStream) -> impl Iterator<Item = (TokenTree, bool)> {
    code.into_iter().scan(false, |is_member, token| {
        let next_is_member = matches!(&token, TokenTree::Punct(mark) if matches!(mark.as_char(), '.' | ':'));
        Some((token, !std::mem::replace(is_member, next_is_member)))
    })
}

fn count(code: TokenStream, counts: &mut HashMap<String, usize>) {
    for token in tokens(code) {
        match token {
            (TokenTree::Group(group), _) => count(group.stream(), counts),
            (TokenTree::Ident(name), true) => *counts.entry(name.to_string()).or_default() += 1,
            _ => {}
        }
    }
}

fn rename(code: TokenStream, unused: &HashMap<String, usize>) -> TokenStream {
    let renamed = |token| match token {
        (TokenTree::Group(group), _) => Group::new(group.delimiter(), rename(group.stream(), unused)).into(),
        (TokenTree::Ident(name), true) if unused.contains_key(&name.to_string()) => format_ident!("_{name}").into(),
        (other, _) => other,
    };
    tokens(code).map(renamed).collect()
}
