//! How rules see a schema: which fields they can read, which values must be converted, and where there are rules to run.

use super::{Additional, Schema, Type};

const KEYWORDS: &str = "as break const continue else false for function if import in let loop namespace null package return true var void while";

/// What follows for rules from a schema and the nodes below it.
#[derive(Debug, Default)]
pub(crate) struct View<'s> {
    /// A resource's `apiVersion`, `kind` and `metadata`. They hide the declared ones, unless the schema declares all.
    implied: Vec<(&'s str, Schema<'s>)>,
    /// The positions of the properties that have rules to run, on themselves or below.
    ruled: Vec<usize>,
    /// Whether CEL has a type for it. The API server runs no rule on or below a property that has none.
    has_type: bool,
    /// Whether a valid value can look different to a rule than it does in JSON.
    pub needs_conversion: bool,
    /// The keys by which `==` and `+` pair the items of a map list. The API server looks each up under its escaped
    /// name, and so never finds one that needs escaping.
    pub found_keys: Vec<&'s str>,
}

impl<'s> Schema<'s> {
    /// Works out the view, once the nodes below have theirs.
    pub(super) fn prepare_for_rules(&mut self) {
        let is_ruled = |schema: &Schema<'_>| schema.has_rules && schema.view.has_type;
        let ruled = self.properties.iter().enumerate().filter(|(_, (_, schema))| is_ruled(schema));
        let has_typed_members = self.items.as_deref().or(self.values()).map(|member| member.view.has_type);
        self.view = View {
            implied: Vec::new(),
            ruled: ruled.map(|(position, _)| position).collect(),
            has_type: self.kind != Type::Any && has_typed_members.unwrap_or(self.kind != Type::Array),
            needs_conversion: matches!(self.kind, Type::Any | Type::Number)
                || self.format_check.is_some()
                || self.is_resource
                || self.preserves_unknown
                || matches!(self.additional, Additional::Allowed)
                || self.properties.iter().any(|(_, schema)| schema.is_nullable)
                || self.children().any(|schema| schema.view.needs_conversion),
            found_keys: self.map_keys.iter().copied().filter(|key| !needs_escaping(key)).collect(),
        };
        if self.is_resource && !self.declares_metadata() {
            self.imply_metadata();
        }
    }

    fn declares_metadata(&self) -> bool {
        let has_texts = |schema: &Schema<'_>, names: [&str; 2]| {
            names.iter().all(|name| schema.property(name).is_some_and(|field| field.kind == Type::String))
        };
        has_texts(self, ["apiVersion", "kind"])
            && self.property("metadata").is_some_and(|metadata| has_texts(metadata, ["name", "generateName"]))
    }

    fn imply_metadata(&mut self) {
        let text = |name| (name, Schema { kind: Type::String, ..Schema::default() });
        let view =
            View { implied: vec![text("name"), text("generateName")], needs_conversion: true, ..View::default() };
        let metadata = Schema { kind: Type::Object, view, ..Schema::default() };
        if let Some((_, declared)) = self.properties.iter_mut().find(|(name, _)| *name == "metadata") {
            let is_visible =
                |at: &usize| declared.properties.get(*at).is_some_and(|(name, _)| metadata.implied(name).is_some());
            declared.view.ruled.retain(is_visible);
        }
        self.view.implied = vec![text("apiVersion"), text("kind"), ("metadata", metadata)];
    }

    /// The schema that a resource's field has whatever the CRD declares.
    #[inline]
    pub fn implied(&self, name: &str) -> Option<&Schema<'s>> {
        self.view.implied.iter().find(|(implied, _)| *implied == name).map(|(_, schema)| schema)
    }

    /// Whether rules take it for an object, where a null field is absent, rather than for a map.
    #[inline]
    pub fn has_fields(&self) -> bool {
        !self.properties.is_empty() || !self.view.implied.is_empty()
    }

    /// The schema by which a rule reads a member. No rule can read one that has none.
    #[inline]
    pub fn visible(&self, name: &str) -> Option<&Schema<'s>> {
        if self.has_fields() { self.implied(name).or_else(|| self.property(name)) } else { self.values() }
    }

    /// The properties that have rules to run.
    #[inline]
    pub fn ruled_properties(&self) -> impl Iterator<Item = &(&'s str, Schema<'s>)> {
        self.view.ruled.iter().filter_map(|position| self.properties.get(*position))
    }
}

/// Whether a rule must escape this word to name a property by it.
fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

fn needs_escaping(name: &str) -> bool {
    let can_be_named = !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.-/".contains(letter));
    is_keyword(name) || (can_be_named && (name.contains("__") || name.contains(['.', '-', '/'])))
}

/// Whether a rule that has no code names `oldSelf`, other than as a field or in a literal or a comment.
pub(super) fn names_old_self(rule: &str) -> bool {
    let (mut rest, mut is_field) = (rule, false);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(rest.len());
        let (word, after) = rest.split_at(end);
        if word == "oldSelf" && !is_field {
            return true;
        }
        if let Some(comment) = rest.strip_prefix("//") {
            rest = comment.split_once('\n').map_or("", |(_, after)| after);
            continue;
        }
        is_field = first == '.' || (is_field && (first == '?' || first.is_whitespace()));
        rest = match after_literal(after, word.len() <= 2 && word.contains(['r', 'R'])) {
            Some(after) => after,
            None if word.is_empty() => rest.strip_prefix(first).unwrap_or_default(),
            None => after,
        };
    }
    false
}

/// What follows the string literal that a text starts with.
fn after_literal(text: &str, is_raw: bool) -> Option<&str> {
    let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| text.starts_with(quote))?;
    let mut letters = text.strip_prefix(quote)?.chars();
    while !letters.as_str().is_empty() && !letters.as_str().starts_with(quote) {
        if letters.next() == Some('\\') && !is_raw {
            letters.next();
        }
    }
    Some(letters.as_str().strip_prefix(quote).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::names_old_self;

    #[test]
    fn only_the_variable_makes_a_transition_rule() {
        for rule in ["self == oldSelf", "a ? oldSelf.b : c", r"r'\' == oldSelf", "// it's\noldSelf", "'' in oldSelf"] {
            assert!(names_old_self(rule), "{rule}");
        }
        for rule in ["self.oldSelf", "self .? oldSelf", r"'\'oldSelf'", "'''a'oldSelf'''", "a // oldSelf", "oldSelf2"] {
            assert!(!names_old_self(rule), "{rule}");
        }
    }
}
