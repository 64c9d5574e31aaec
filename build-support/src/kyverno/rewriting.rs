//! Rewrites a ValidatingPolicy for a pod template. Kyverno replaces text in the JSON of the whole spec, without parsing
//! any of it. So messages and string literals change too, and another spelling of the same field does not.

use std::ops::Range;

use crate::load::{Policy, Source, replaced};

/// Turns `object.spec`, `object.metadata` and the same of `oldObject` into those of the template.
pub(super) fn rewrite(policy: &mut Policy, template: &'static str) {
    let text = |text: &mut String| *text = replaced(text, &edits(text, template));
    let expression = |source: &mut Source| source.replace(edits(&source.text, template));
    policy.match_conditions.iter_mut().for_each(expression);
    policy.variables.iter_mut().for_each(|variable| expression(&mut variable.expression));
    for validation in &mut policy.validations {
        validation.message.iter_mut().for_each(text);
        validation.message_expression.iter_mut().chain([&mut validation.expression]).for_each(expression);
    }
    for annotation in &mut policy.audit_annotations {
        text(&mut annotation.key);
        expression(&mut annotation.value_expression);
    }
}

fn edits(text: &str, template: &str) -> Vec<(Range<usize>, String)> {
    let edit = |(dot, _): (usize, &str)| {
        let (before, start) = (&text[..dot], dot + 1);
        let field = ["spec", "metadata"].into_iter().find(|field| text[start..].starts_with(field))?;
        let end = start + field.len();
        let is_object = before.ends_with("object") || before.ends_with("oldObject");
        (is_object && !is_namespace(&text[end..])).then(|| (start..end, format!("{template}.{field}")))
    };
    text.match_indices('.').filter_map(edit).collect()
}

/// A template has no namespace, so the workload's own stays.
fn is_namespace(rest: &str) -> bool {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    rest.strip_prefix(".namespace").is_some_and(|after| !after.starts_with(is_in_name))
}
