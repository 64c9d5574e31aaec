//! Reads `# METADATA` comments, for `rego.metadata.rule()` and `rego.metadata.chain()`.

use celadmit_manifest::document;
use serde_json::{Value, json};

use crate::diagnostic::Code;
use crate::rego::ast::{Kind, Module, Span, Term};
use crate::rego::source::{ModuleError, Source};

/// The keys that OPA keeps.
const KEYS: [&str; 9] = [
    "authors",
    "custom",
    "description",
    "entrypoint",
    "organizations",
    "related_resources",
    "schemas",
    "scope",
    "title",
];

pub(in crate::rego) struct Annotation {
    module: usize,
    /// Where the name of the package or the rule after it starts.
    target: usize,
    /// The path of that.
    path: Vec<String>,
    value: Value,
}

/// Each mistake comes with the position of its module.
pub(in crate::rego) fn read(
    modules: &[Module],
    sources: &[Source],
    mistakes: &mut Vec<(usize, ModuleError)>,
) -> Vec<Annotation> {
    let mut all = Vec::new();
    for (position, (module, source)) in modules.iter().zip(sources).enumerate() {
        let (mut lines, mut at) = (source.text().split_inclusive('\n').peekable(), 0);
        while let Some(line) = lines.next() {
            let span = at..at + line.trim_end().len();
            at += line.len();
            if line.strip_prefix('#').is_none_or(|comment| comment.trim() != "METADATA") {
                continue;
            }
            let mut yaml = String::new();
            while let Some(line) = lines.next_if(|line| line.starts_with('#')) {
                at += line.len();
                yaml.push_str(&line[1..]);
            }
            let rule = module.rules.get(module.rules.partition_point(|rule| rule.span.start < at));
            let (target, own, scope) = match rule {
                _ if at <= module.package_span.start => (module.package_span.start, &[][..], "package"),
                Some(rule) => (rule.span.start, &rule.path[..], "rule"),
                None => continue,
            };
            let contents = document::read_text("", &yaml);
            if let Some(error) = contents.errors.first() {
                let message = format!("the METADATA cannot be read: {}", error.kind);
                mistakes.push((position, ModuleError::new(Code::Syntax, &span, message)));
            }
            all.extend(contents.documents.into_iter().take(1).map(|document| Annotation {
                module: position,
                target,
                path: [&module.package[..], own].concat(),
                value: normalized(document.value, scope),
            }));
        }
    }
    all
}

fn normalized(mut value: Value, scope: &str) -> Value {
    if let Some(fields) = value.as_object_mut() {
        let is_empty = |value: &Value| [json!(null), json!(""), json!(false), json!([]), json!({})].contains(value);
        fields.retain(|key, value| KEYS.contains(&key.as_str()) && !is_empty(value));
        // An entrypoint is all the definitions of a rule.
        let scope = if scope == "rule" && fields.contains_key("entrypoint") { "document" } else { scope };
        fields.entry("scope").or_insert(scope.into());
    }
    let mut spell_out = |key, object: fn(&str) -> Value| {
        for item in value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten() {
            *item = item.as_str().map_or_else(|| item.clone(), object);
        }
    };
    spell_out("related_resources", |url| json!({"ref": url}));
    spell_out("authors", |author| match author.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')) {
        Some(("", email)) => json!({"email": email}),
        Some((name, email)) => json!({"name": name.trim(), "email": email}),
        None => json!({"name": author}),
    });
    value
}

/// The value of `rego.metadata.chain()` in a definition: its own annotations, and then ever wider ones.
pub(in crate::rego) fn chain(
    all: &[Annotation],
    place: (usize, usize),
    package: &[String],
    name: &[String],
) -> Vec<Value> {
    let path = [package, name].concat();
    let mut links = Vec::new();
    for scope in ["rule", "document", "package", "subpackages"] {
        let mut found =
            Vec::from_iter(all.iter().filter(|own| own.value["scope"] == scope).filter(|own| match scope {
                "rule" => (own.module, own.target) == place,
                "document" => own.path == path,
                "package" => own.path == package,
                _ => package.starts_with(&own.path),
            }));
        found.sort_by_key(|own| std::cmp::Reverse(own.path.len()));
        links.extend(found.iter().map(|own| json!({"annotations": own.value, "path": own.path})));
        if links.is_empty() {
            links.push(json!({"path": path}));
        }
    }
    links
}

/// The value of `rego.metadata.rule()`, which no wider scope reaches.
pub(in crate::rego) fn of_rule(chain: &[Value]) -> Value {
    let mut all = chain.iter().map(|link| &link["annotations"]);
    all.find(|own| own["scope"] == "rule").cloned().unwrap_or_else(|| json!({}))
}

/// The literal that spells a value.
pub(in crate::rego) fn literal(value: &Value, span: &Span) -> Term {
    let kind = match value {
        Value::Null => Kind::Null,
        Value::Bool(truth) => Kind::Bool(*truth),
        Value::Number(number) => Kind::Number(number.to_string()),
        Value::String(text) => Kind::Text(text.clone()),
        Value::Array(items) => Kind::Array(items.iter().map(|item| literal(item, span)).collect()),
        Value::Object(fields) => Kind::Object(
            fields
                .iter()
                .flat_map(|(key, value)| [literal(&key.as_str().into(), span), literal(value, span)])
                .collect(),
        ),
    };
    Term { span: span.clone(), kind }
}
