//! The paths by which a case names the fields of an object, such as `spec.containers[name=app].image`.

use celadmit_manifest::schema::Type;
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub(super) enum Step {
    /// A map's key, or a list's index.
    Key(String),
    /// The first item of a list in which this field has this value.
    Item(String, String),
}

pub(super) fn steps(path: &str) -> Option<Vec<Step>> {
    let (mut steps, mut rest) = (Vec::new(), path);
    while !rest.is_empty() {
        let (text, after) = match rest.strip_prefix('[') {
            Some(inner) => inner.split_once(']')?,
            None => {
                let word = if steps.is_empty() { rest } else { rest.strip_prefix('.')? };
                word.split_at(word.find(['.', '[', ']', '=']).unwrap_or(word.len()))
            }
        };
        steps.push(match text.split_once('=') {
            _ if text.is_empty() => return None,
            Some((field, value)) => Step::Item(field.into(), unquoted(value).into()),
            None => Step::Key(unquoted(text).into()),
        });
        rest = after;
    }
    (!steps.is_empty()).then_some(steps)
}

/// CEL and JSONPath put a key in quotes, so people do here too.
fn unquoted(text: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

/// Why no object of this type has anything at the path, if none does.
pub(super) fn fault(root: &Type, steps: &[Step]) -> Option<String> {
    steps.iter().try_fold(root, type_at).err()
}

fn type_at<'t>(parent: &'t Type, step: &Step) -> Result<&'t Type, String> {
    static ANY: Type = Type::Any;
    match (parent, step) {
        (Type::Nullable(inner), _) => type_at(inner, step),
        (Type::Any, _) => Ok(parent),
        (Type::Map(value), _) => Ok(value),
        (Type::List(item), Step::Key(index)) if index.parse::<usize>().is_ok() => Ok(item),
        (Type::List(item), Step::Item(field, _)) => type_at(item, &Step::Key(field.clone())).map(|_| &**item),
        (Type::List(_), Step::Key(key)) => Err(format!("`{key}` follows a list, which takes `[0]` or `[name=app]`")),
        (Type::Object(object), Step::Key(key)) if let Some(field) = object.field(key) => Ok(&field.schema),
        (Type::Object(object), _) if object.preserves_unknown_fields() => Ok(&ANY),
        (Type::Object(_), Step::Key(key)) => Err(format!("there is no field `{key}` in that place")),
        (_, Step::Item(field, value)) => Err(format!("`[{field}={value}]` does not follow a list")),
        (_, Step::Key(key)) => {
            Err(format!("`{key}` follows a value that has no fields; a key with a dot goes in brackets"))
        }
    }
}

pub(super) fn follow<'v>(value: &'v Value, step: &Step) -> Option<&'v Value> {
    match (value, step) {
        (Value::Array(items), Step::Key(index)) => items.get(index.parse::<usize>().ok()?),
        (Value::Array(items), Step::Item(field, wanted)) => items.iter().find(|item| match &item[field] {
            Value::String(text) => text == wanted,
            other => wanted.parse::<Value>().is_ok_and(|wanted| wanted == *other),
        }),
        (_, Step::Key(key)) => value.get(key),
        (_, Step::Item(start, end)) => value.get(format!("{start}={end}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{follow, steps};

    #[test]
    fn a_path_names_keys_indexes_and_items() {
        let object = json!({"labels": {"a.b/c": "x"}, "list": [{"name": "a", "port": 1}, {"name": "b.c", "port": 2}]});
        for (path, value) in [
            ("labels[a.b/c]", Some(json!("x"))),
            ("labels['a.b/c']", Some(json!("x"))),
            ("list[name=\"a\"].port", Some(json!(1))),
            ("list[1].port", Some(json!(2))),
            ("list[name=b.c].port", Some(json!(2))),
            ("list[port=1].name", Some(json!("a"))),
            ("list[2]", None),
            ("list[name=z].port", None),
        ] {
            assert_eq!(steps(path).unwrap().iter().try_fold(&object, follow), value.as_ref(), "{path}");
        }
        for path in ["", ".a", "a.", "a..b", "a[", "a[]", "a[0]b", "a]", "a=b"] {
            assert_eq!(steps(path), None, "{path}");
        }
    }
}
