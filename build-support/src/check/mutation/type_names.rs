//! `wrong-type-name`: the name of each initializer must be that of the one around it, and then the field that it is in.

use super::built::{Built, Form};
use super::findings::{Fault, Findings};
use crate::diagnostic::Code;

/// Checks the names in an initializer whose own name is free.
pub(super) fn check<'a>(root: &Built<'a>, findings: &mut Findings<'a>) {
    if let Form::Object(name, _) = root.form {
        visit(root, name, findings);
    }
}

/// The API server looks through lists and maps, whose keys do not count, but not into an initializer in an optional.
fn visit<'a>(value: &Built<'a>, expected: &str, findings: &mut Findings<'a>) {
    match &value.form {
        Form::Object(..) if value.is_wrapped => {}
        Form::Object(name, entries) => {
            if *name != expected {
                let message = format!("`{name}` does not spell the path of its field");
                let help =
                    format!("write `{expected}`: a type's name has each field on the way, and no index or map key");
                findings.add_for_all(&value.at, Fault::new(Code::WrongTypeName, message, help));
            }
            // Under a misspelt field, the names may well be right.
            for entry in entries {
                let is_misspelt = findings.is_unknown(&entry.at);
                let inner = format!("{expected}.{}", entry.name().unwrap_or_default());
                entry.values.iter().filter(|_| !is_misspelt).for_each(|value| visit(value, &inner, findings));
            }
        }
        Form::List(items) => {
            let checked = items.iter().filter(|item| !item.is_concatenated);
            checked.flat_map(|item| &item.values).for_each(|item| visit(item, expected, findings));
        }
        _ => value.children().for_each(|inner| visit(inner, expected, findings)),
    }
}
