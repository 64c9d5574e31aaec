//! Rewrites a MutatingPolicy for a pod template. Kyverno replaces text in match conditions and ApplyConfigurations, and
//! nests an `Object{…}` that begins one. Variables and JSONPatches stay as they were written for a Pod.

use std::ops::Range;

use crate::load::{PatchType, Policy, Source};

type Edits = Vec<(Range<usize>, String)>;

pub(super) fn rewrite(policy: &mut Policy, template: &'static str) {
    let expression = |source: &mut Source| {
        source.replace(paths(&source.text, template));
        source.replace(nested(&source.text, template).unwrap_or_default());
    };
    policy.match_conditions.iter_mut().for_each(expression);
    // No edit, but it marks them as expressions whose reads `unrewritten` should look at.
    policy.variables.iter_mut().for_each(|variable| variable.expression.replace(Vec::new()));
    let mutations = policy.mutating.iter_mut().flat_map(|mutating| &mut mutating.mutations);
    let merged = mutations.filter(|mutation| mutation.patch_type == PatchType::ApplyConfiguration);
    merged.for_each(|mutation| expression(&mut mutation.expression));
}

/// Of the metadata, only labels and annotations become the template's. So the type `Object.metadata` keeps its name.
fn paths(text: &str, template: &str) -> Edits {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let edit = |(dot, _): (usize, &str)| {
        let start = dot + 1;
        let fields = ["spec", "metadata.labels", "metadata.annotations"];
        let field = fields.into_iter().find(|field| text[start..].starts_with(field))?;
        let mut rests = ["object", "oldObject", "Object"].into_iter().filter_map(|root| text[..dot].strip_suffix(root));
        rests
            .any(|rest| !rest.ends_with(is_in_name))
            .then(|| (start..start + field.len(), format!("{template}.{field}")))
    };
    text.match_indices('.').filter_map(edit).collect()
}

/// Kyverno finds the closing brace by counting, in string literals too.
fn nested(text: &str, template: &str) -> Option<Edits> {
    let content =
        text.trim_start().strip_prefix("Object")?.trim_start_matches([' ', '\t', '\r', '\n']).strip_prefix('{')?;
    let (start, mut depth) = (text.len() - content.len(), 1);
    let length = content.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    });
    let end = start + length.filter(|length| *length > 0)?;
    let (mut name, mut opening, mut closing) = ("Object".to_owned(), "{".to_owned(), "}".to_owned());
    for field in template.split('.') {
        name.extend([".", field]);
        opening.extend([field, ": ", &name, "{"]);
        closing.push('}');
    }
    Some(vec![(start - 1..start, opening), (end..end + 1, closing)])
}
