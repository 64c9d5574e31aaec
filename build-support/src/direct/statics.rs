//! Static copies of a linked program's data. The compiler's own memory, which is much larger, can then be freed.

use celadmit::__private::library::Pattern;
use celadmit::__private::{Bump, Cause, Fault, Field, Map, MatchResources, Reads, Requirement, Rule, Selector, Value};

use crate::link::{self, FieldId, PatternId};
use crate::mutation;

/// Nothing that it makes is ever freed.
pub(crate) struct Statics {
    arena: &'static Bump,
    fields: &'static [Field],
    patterns: &'static [Pattern],
}

impl Statics {
    pub fn new(texts: &link::Texts) -> Self {
        let empty = Statics { arena: Box::leak(Box::default()), fields: &[], patterns: &[] };
        let field = |(position, name): (usize, &String)| match texts.escaped.get(&position) {
            Some(written) => Field::escaped(empty.text(name), empty.text(written)),
            None => Field::new(empty.text(name)),
        };
        Statics {
            fields: empty.slice(texts.fields.iter().enumerate().map(field)),
            patterns: empty.slice(texts.patterns.iter().map(|text| Pattern::new(empty.text(text)))),
            ..empty
        }
    }

    pub fn keep<T>(&self, item: T) -> &'static T {
        self.arena.alloc(item)
    }

    pub fn slice<T>(&self, items: impl IntoIterator<Item = T>) -> &'static [T] {
        self.arena.alloc_slice_fill_iter(Vec::from_iter(items))
    }

    pub fn text(&self, text: &str) -> &'static str {
        self.arena.alloc_str(text)
    }

    pub fn texts(&self, texts: &[impl AsRef<str>]) -> &'static [&'static str] {
        self.slice(texts.iter().map(|text| self.text(text.as_ref())))
    }

    pub fn field(&self, FieldId(position): FieldId) -> &'static Field {
        &self.fields[position]
    }

    pub fn pattern(&self, PatternId(position): PatternId) -> &'static Pattern {
        &self.patterns[position]
    }

    pub fn reads(&self, reads: &link::Reads) -> Reads {
        match reads {
            link::Reads::Whole => Reads::Whole,
            link::Reads::Parts(fields, each) => Reads::Parts(
                self.slice(fields.iter().map(|(field, part)| (self.field(*field), self.reads(part)))),
                each.as_deref().map(|each| self.keep(self.reads(each))),
            ),
        }
    }

    pub fn values(&self, constants: &[Value<'_>]) -> &'static [Value<'static>] {
        self.slice(constants.iter().map(|constant| self.value(constant)))
    }

    pub fn value(&self, constant: &Value<'_>) -> Value<'static> {
        match *constant {
            Value::Bool(truth) => Value::Bool(truth),
            Value::Int(number) => Value::Int(number),
            Value::Uint(number) => Value::Uint(number),
            Value::Double(number) => Value::Double(number),
            Value::Duration(nanos) => Value::Duration(nanos),
            Value::Timestamp(time) => Value::Timestamp(time),
            Value::Type(name) => Value::Type(name),
            Value::Str(text, chars) => Value::Str(self.text(text), chars),
            Value::Number(text) => Value::Number(self.text(text)),
            Value::Bytes(bytes) => Value::Bytes(self.arena.alloc_slice_copy(bytes)),
            Value::List(items) => Value::List(self.values(items)),
            Value::Set(members) => Value::Set(self.values(members)),
            Value::Map(map) => Value::Map(self.map(map)),
            Value::Error(fault) => Value::Error(Fault(self.keep(match fault.0 {
                Cause::Uncompiled(why) => Cause::Uncompiled(self.text(why)),
                _ => Cause::Text(self.text(&fault.to_string())),
            }))),
            Value::Optional(inner) => Value::Optional(inner.map(|inner| self.keep(self.value(inner)))),
            Value::Opaque(_) if let Some((type_name, fields)) = mutation::parts(constant) => {
                mutation::of_parts(self.arena, type_name, self.map(fields))
            }
            // Nothing folds to a library's type.
            Value::Null | Value::Opaque(_) => Value::Null,
        }
    }

    fn map(&self, map: &Map<'_>) -> &'static Map<'static> {
        self.keep(Map::new(self.slice(map.entries().iter().map(|(key, value)| (self.value(key), self.value(value))))))
    }

    pub(super) fn match_resources(&self, resources: &MatchResources<'_>) -> MatchResources<'static> {
        MatchResources {
            rules: self.rules(resources.rules),
            exclusions: self.rules(resources.exclusions),
            namespaces: self.selector(resources.namespaces),
            objects: self.selector(resources.objects),
            equivalent: resources.equivalent,
        }
    }

    fn rules(&self, rules: &[Rule<'_>]) -> &'static [Rule<'static>] {
        self.slice(rules.iter().map(|rule| Rule {
            groups: self.texts(rule.groups),
            versions: self.texts(rule.versions),
            resources: self.slice(rule.resources.iter().map(|(name, sub)| (self.text(name), self.text(sub)))),
            names: self.texts(rule.names),
            operations: self.arena.alloc_slice_copy(rule.operations),
            scope: rule.scope,
        }))
    }

    fn selector(&self, selector: Selector<'_>) -> Selector<'static> {
        let copy = |it: &Requirement<'_>| Requirement(self.text(it.0), it.1, self.texts(it.2));
        Selector(self.slice(selector.0.iter().map(copy)))
    }
}
