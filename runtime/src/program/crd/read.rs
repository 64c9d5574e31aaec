//! Reads a schema from a CRD's JSON, and attaches the code of its rules.
//!
//! It refuses only what it cannot make sense of. The compiler reports the rest of what the API server refuses.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use bumpalo::Bump;

use super::pattern::Pattern;
use super::schema::Size;
use super::view::names_old_self;
use super::{Additional, CompiledRule, Junctors, ListType, Rule, Schema, Type};
use crate::languages::cel::bounds::Measure;
use crate::languages::formats;
use crate::values::validation::CauseReason;
use crate::values::{Error, ErrorKind, Map, Value};

/// Every walk recurses along the schema.
const MAX_DEPTH: usize = 128;

/// What the API server allows in no CRD. Ignoring one would pass what its author meant to forbid.
const UNSUPPORTED: [&str; 4] = ["$ref", "additionalItems", "dependencies", "patternProperties"];

pub(super) struct Reader<'s> {
    arena: &'s Bump,
    code: &'static [CompiledRule],
    minor: u8,
    patterns: HashMap<&'s str, Arc<Pattern>>,
    /// The JSON pointer of what is being read.
    pointer: String,
}

impl<'s> Reader<'s> {
    pub fn new(arena: &'s Bump, code: &'static [CompiledRule], minor: u8) -> Self {
        Reader { arena, code, minor, patterns: HashMap::new(), pointer: String::new() }
    }

    /// Runs `read` further down. `steps` are escaped already.
    pub fn below<T>(&mut self, steps: impl Display, read: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.pointer.len();
        self.pointer.push_str(&format!("/{steps}"));
        let outcome = read(self);
        self.pointer.truncate(length);
        outcome
    }

    pub fn malformed(&self, key: &str, problem: &str) -> Error {
        Error::invalid(format!("the CRD is malformed: {}/{key} {problem}", self.pointer))
    }

    pub fn text(&self, node: &Value<'s>, key: &str) -> Result<&'s str, Error> {
        match *node.at(key) {
            Value::Null => Ok(""),
            Value::Str(text, _) => Ok(text),
            _ => Err(self.malformed(key, "must be a string")),
        }
    }

    pub fn list(&self, node: &Value<'s>, key: &str) -> Result<&'s [Value<'s>], Error> {
        match node.at(key) {
            list @ (Value::Null | Value::List(_)) => Ok(list.items()),
            _ => Err(self.malformed(key, "must be a list")),
        }
    }

    fn texts(&self, node: &Value<'s>, key: &str) -> Result<Vec<&'s str>, Error> {
        let texts: Option<_> = self.list(node, key)?.iter().map(Value::as_str).collect();
        texts.ok_or_else(|| self.malformed(key, "must be a list of strings"))
    }

    fn flag(&self, node: &Value<'s>, key: &str) -> Result<bool, Error> {
        match node.at(key) {
            Value::Null | Value::Bool(_) => Ok(node.is_true_at(key)),
            _ => Err(self.malformed(key, "must be true or false")),
        }
    }

    fn number(&self, node: &Value<'s>, key: &str) -> Result<Option<f64>, Error> {
        match *node.at(key) {
            Value::Null => Ok(None),
            Value::Int(number) => Ok(Some(number as f64)),
            Value::Double(number) => Ok(Some(number)),
            _ => Err(self.malformed(key, "must be a number")),
        }
    }

    fn size(&self, node: &Value<'s>, least: &str, most: &str) -> Result<Size, Error> {
        let count = |key, otherwise| match *node.at(key) {
            Value::Null => Ok(otherwise),
            Value::Int(count) => Ok(count),
            Value::Double(count) if count.fract() == 0.0 => Ok(count as i64),
            _ => Err(self.malformed(key, "must be a whole number")),
        };
        Ok(Size { least: count(least, 0)?, most: count(most, i64::MAX)? })
    }

    pub fn schema(&mut self, node: &Value<'s>, depth: usize) -> Result<Schema<'s>, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::new(ErrorKind::TooLarge, format!("the CRD's schema is more than {MAX_DEPTH} deep")));
        }
        let mut schema = self.keywords(node)?;
        schema.is_resource = depth == 0 || schema.is_embedded;
        self.properties(node, &mut schema, depth)?;
        schema.items = self.child(node, "items", depth)?;
        schema.additional = match node.at("additionalProperties") {
            Value::Bool(true) => Additional::Allowed,
            Value::Bool(false) => Additional::Forbidden,
            _ => self.child(node, "additionalProperties", depth)?.map_or(Additional::Unset, Additional::Schema),
        };
        schema.junctors = self.junctors(node, depth)?;
        schema.has_rules = !schema.rules.is_empty() || schema.children().any(|child| child.has_rules);
        schema.has_keyed_lists =
            schema.list_type != ListType::Atomic || schema.children().any(|child| child.has_keyed_lists);
        schema.has_embedded = schema.is_embedded || schema.children().any(|child| child.has_embedded);
        schema.prepare_for_rules();
        Ok(schema)
    }

    fn child(&mut self, node: &Value<'s>, key: &str, depth: usize) -> Result<Option<Box<Schema<'s>>>, Error> {
        match node.at(key) {
            Value::Null => Ok(None),
            child => self.below(key, |reader| reader.schema(child, depth + 1)).map(|child| Some(Box::new(child))),
        }
    }

    fn properties(&mut self, node: &Value<'s>, schema: &mut Schema<'s>, depth: usize) -> Result<(), Error> {
        if !matches!(node.at("properties"), Value::Null | Value::Map(_)) {
            return Err(self.malformed("properties", "must be a map"));
        }
        let mut entries = Vec::from_iter(node.at("properties").entries());
        entries.sort_unstable_by_key(|(name, _)| name.as_str());
        let mut positions = Vec::new();
        for (position, (key, child)) in entries.into_iter().enumerate() {
            let name = key.as_str().unwrap_or_default();
            let steps = format!("properties/{}", name.replace('~', "~0").replace('/', "~1"));
            let child = self.below(steps, |reader| reader.schema(child, depth + 1))?;
            schema.defaulted.extend(child.default.map(|_| position));
            schema.properties.push((name, child));
            positions.push((*key, Value::Uint(position as u64)));
        }
        schema.positions = (!positions.is_empty()).then(|| Map::build(self.arena, &positions));
        Ok(())
    }

    fn junctors(&mut self, node: &Value<'s>, depth: usize) -> Result<Option<Box<Junctors<'s>>>, Error> {
        let mut branches = |key| -> Result<Vec<Schema<'s>>, Error> {
            (self.list(node, key)?.iter().enumerate())
                .map(|(at, branch)| self.below(format!("{key}/{at}"), |reader| reader.schema(branch, depth + 1)))
                .collect()
        };
        let (all_of, any_of, one_of) = (branches("allOf")?, branches("anyOf")?, branches("oneOf")?);
        let not = self.child(node, "not", depth)?;
        let has_any = all_of.len() + any_of.len() + one_of.len() > 0 || not.is_some();
        Ok(has_any.then(|| Box::new(Junctors { all_of, any_of, one_of, not: not.map(|not| *not) })))
    }

    /// All but the nodes below. It is not inlined, to keep the frames of the recursion small.
    #[inline(never)]
    fn keywords(&mut self, node: &Value<'s>) -> Result<Schema<'s>, Error> {
        if !matches!(node, Value::Null | Value::Map(_)) {
            return Err(Error::invalid(format!("the CRD is malformed: {} must be a schema", self.pointer)));
        }
        let is_given = |key: &&str| !node.at(key).is_null() && node.at(key).size() != Some(0);
        if let Some(key) = UNSUPPORTED.into_iter().find(is_given) {
            return Err(self.malformed(key, "is not supported"));
        }
        if self.flag(node, "uniqueItems")? {
            return Err(self.malformed("uniqueItems", "cannot be true: use x-kubernetes-list-type"));
        }
        for (limit, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
            self.number(node, limit).and(self.flag(node, exclusive))?;
        }
        let source = self.text(node, "pattern")?;
        let pattern = (!source.is_empty())
            .then(|| Arc::clone(self.patterns.entry(source).or_insert_with(|| Arc::new(Pattern::new(source)))));
        let (kind, format) = (self.kind(node)?, self.text(node, "format")?);
        // From 1.36, a string's format is dropped from a schema of another type.
        let takes_format = self.minor < 36 || matches!(kind, Type::Any | Type::String | Type::IntOrString);
        Ok(Schema {
            minor: self.minor,
            rules: self.rules(node)?,
            kind,
            format,
            format_check: formats::check_of(format, self.minor).filter(|_| takes_format),
            is_nullable: self.flag(node, "nullable")?,
            default: Some(node.at("default")).filter(|default| !default.is_null()),
            allowed: self.list(node, "enum")?,
            bounds: Measure::Number.bounds(|key| self.number(node, key).ok()?, |key| node.is_true_at(key)).collect(),
            multiple_of: self.number(node, "multipleOf")?,
            length: self.size(node, "minLength", "maxLength")?,
            pattern,
            item_count: self.size(node, "minItems", "maxItems")?,
            list_type: match self.text(node, "x-kubernetes-list-type")? {
                "" | "atomic" => ListType::Atomic,
                "set" => ListType::Set,
                "map" => ListType::Map,
                _ => return Err(self.malformed("x-kubernetes-list-type", "must be atomic, set or map")),
            },
            map_keys: self.texts(node, "x-kubernetes-list-map-keys")?,
            required: self.texts(node, "required")?,
            property_count: self.size(node, "minProperties", "maxProperties")?,
            preserves_unknown: self.flag(node, "x-kubernetes-preserve-unknown-fields")?,
            is_atomic: node.str_at("x-kubernetes-map-type") == "atomic",
            is_embedded: self.flag(node, "x-kubernetes-embedded-resource")?,
            ..Schema::default()
        })
    }

    fn kind(&self, node: &Value<'s>) -> Result<Type, Error> {
        use Type::{Any, Array, Boolean, Integer, Number, Object};
        if self.flag(node, "x-kubernetes-int-or-string")? {
            return Ok(Type::IntOrString);
        }
        let name = self.text(node, "type")?;
        ([Any, Object, Array, Type::String, Integer, Number, Boolean].into_iter().find(|kind| kind.as_str() == name))
            .ok_or_else(|| self.malformed("type", "must be array, boolean, integer, number, object or string"))
    }

    fn rules(&mut self, node: &Value<'s>) -> Result<Vec<Rule<'s>>, Error> {
        const KEY: &str = "x-kubernetes-validations";
        let entries = self.list(node, KEY)?.iter().enumerate();
        entries.map(|(at, entry)| self.below(format!("{KEY}/{at}"), |reader| reader.rule(entry))).collect()
    }

    fn rule(&self, entry: &Value<'s>) -> Result<Rule<'s>, Error> {
        use CauseReason::{Duplicate, Forbidden, Invalid, Required};
        let reason = self.text(entry, "reason")?;
        let position = self.code.binary_search_by(|code| code.pointer.cmp(self.pointer.as_str()));
        let code = position.ok().and_then(|position| self.code.get(position));
        Ok(Rule {
            rule: self.text(entry, "rule")?,
            message: self.text(entry, "message")?,
            message_expression: self.text(entry, "messageExpression")?,
            reason: [Required, Forbidden, Duplicate].into_iter().find(|it| it.as_str() == reason).unwrap_or(Invalid),
            field_path: self.text(entry, "fieldPath")?,
            optional_old_self: self.flag(entry, "optionalOldSelf")?,
            pointer: self.arena.alloc_str(&self.pointer),
            uses_old_self: code.map_or_else(|| names_old_self(entry.str_at("rule")), |code| code.uses_old_self),
            code,
        })
    }
}
