//! Checks that a patch and an object fit the schema, as server-side apply does before it merges them.

use bumpalo::Bump;

use super::go_value::{Plain, Source};
use crate::engines::mutation::MAX_DEPTH;
use crate::engines::mutation::initializer::MAX_MISTAKES;
use crate::engines::mutation::initializer::type_of;
use crate::scheme::apply::Keys;
use crate::scheme::{Node, Scalar, Shape};
use crate::values::{Map, Value, identical};

/// Checks a patch, and says whether it has anything atomic.
pub(super) fn check_patch(arena: &Bump, node: Node<'_>, patch: &Value<'_>) -> Result<bool, String> {
    let mut check = Check::new(arena);
    check.value(node, patch, &Value::Null);
    check.verdict()
}

/// Checks an object, but for what it shares with `checked`.
pub(super) fn check_object(
    arena: &Bump,
    node: Node<'_>,
    object: &Value<'_>,
    checked: &Value<'_>,
    accepts_duplicates: bool,
) -> Result<(), String> {
    let mut check = Check { accepts_duplicates, checks_types: node.is_custom(), ..Check::new(arena) };
    check.value(node, object, checked);
    check.verdict().map(drop)
}

struct Mistake {
    path: String,
    message: String,
}

struct Check<'k> {
    arena: &'k Bump,
    /// Not for an object of a built-in kind. Go has decoded it, so what we do not know in it is a newer version's.
    checks_types: bool,
    accepts_duplicates: bool,
    has_atomic: bool,
    depth: usize,
    mistakes: Vec<Mistake>,
}

impl<'k> Check<'k> {
    fn new(arena: &'k Bump) -> Self {
        Check {
            arena,
            checks_types: true,
            accepts_duplicates: false,
            has_atomic: false,
            depth: 0,
            mistakes: Vec::new(),
        }
    }

    fn verdict(self) -> Result<bool, String> {
        let line = |Mistake { path, message }: &Mistake| match path.as_str() {
            "" => message.clone(),
            _ => format!("{path}: {message}"),
        };
        match self.mistakes.as_slice() {
            [] => Ok(self.has_atomic),
            [only] => Err(line(only)),
            all => Err(all.iter().fold("errors:".to_owned(), |text, mistake| text + "\n  " + &line(mistake))),
        }
    }

    #[cold]
    fn report(&mut self, message: std::fmt::Arguments<'_>) {
        if self.mistakes.len() < MAX_MISTAKES {
            self.mistakes.push(Mistake { path: String::new(), message: message.to_string() });
        }
    }

    /// Checks a child. Its step of the path is printed only if it has a mistake.
    #[inline]
    fn below(&mut self, step: impl FnOnce() -> String, check: impl FnOnce(&mut Self)) {
        if self.depth > MAX_DEPTH {
            return self.report(format_args!("nested more than {MAX_DEPTH} levels deep"));
        }
        let earlier = self.mistakes.len();
        self.depth += 1;
        check(self);
        self.depth -= 1;
        if self.mistakes.len() > earlier {
            let step = step();
            self.mistakes[earlier..].iter_mut().for_each(|mistake| mistake.path.insert_str(0, &step));
        }
    }

    /// `checked` is a value that is known to fit this node, or null.
    fn value(&mut self, node: Node<'k>, value: &Value<'k>, checked: &Value<'_>) {
        match (node.shape(), *value) {
            (_, Value::Null) => {}
            (Shape::Untyped { .. }, _) if !self.checks_types => {}
            (Shape::Map { is_atomic } | Shape::Untyped { is_atomic }, Value::Map(map)) => {
                self.has_atomic |= is_atomic;
                self.map(node, map, checked);
            }
            (Shape::List { element, kind }, Value::List(items)) => {
                self.list(element, Keys::of(element, kind), items, checked.items());
            }
            _ if !self.checks_types => {}
            (Shape::Untyped { .. }, _) => self.untyped(value),
            (Shape::Scalar(scalar), _) => self.scalar(scalar, value),
            (Shape::Map { .. }, _) => self.report(format_args!("expected map, got &{{{}}}", Plain(value))),
            (Shape::List { .. }, _) => self.report(format_args!("expected list, got &{{{}}}", Plain(value))),
        }
    }

    fn scalar(&mut self, scalar: Scalar, value: &Value<'_>) {
        match (scalar, value) {
            (Scalar::String | Scalar::Untyped, Value::Str(..))
            | (Scalar::Numeric | Scalar::Untyped, Value::Int(_) | Value::Double(_))
            | (Scalar::Boolean | Scalar::Untyped, Value::Bool(_)) => {}
            (Scalar::String, _) => {
                self.report(format_args!("expected string, got &value.valueUnstructured{{Value:{}}}", Source(value)));
            }
            (Scalar::Numeric, _) => {
                self.report(format_args!("expected numeric (int or float), got {}", type_of(value)))
            }
            (Scalar::Boolean, _) => self.report(format_args!("expected boolean, got &{{{}}}", Plain(value))),
            (Scalar::Untyped, _) => self.report(format_args!("expected any scalar, got &{{{}}}", Plain(value))),
        }
    }

    /// Any JSON fits.
    fn untyped(&mut self, value: &Value<'_>) {
        match *value {
            Value::Null | Value::Bool(_) | Value::Int(_) | Value::Double(_) | Value::Str(..) => {}
            Value::List(items) => {
                self.has_atomic = true;
                for (position, item) in items.iter().enumerate() {
                    self.below(|| format!("[{position}]"), |check| check.untyped(item));
                }
            }
            Value::Map(map) => {
                for (key, item) in map.entries() {
                    self.below(|| format!(".{}", key.as_str().unwrap_or_default()), |check| check.untyped(item));
                }
            }
            _ => self.report(format_args!("expected map, got &{{{}}}", Plain(value))),
        }
    }

    fn map(&mut self, node: Node<'k>, map: &Map<'k>, checked: &Value<'_>) {
        for (position, (key, item)) in map.entries().iter().enumerate() {
            if !self.checks_types && !matches!(item, Value::List(_) | Value::Map(_)) {
                continue;
            }
            let name = key.as_str().unwrap_or_default();
            // An edit mostly leaves the entries in their places.
            let known = match (checked.entries().get(position), checked) {
                (Some((known_key, known)), _) if identical(key, known_key) => Some(known),
                (_, Value::Map(checked)) => checked.get_str(name),
                _ => None,
            };
            if known.is_some_and(|known| identical(item, known)) {
                continue;
            }
            let step = || format!(".{name}");
            match node.member(name) {
                Some(member) => self.below(step, |check| check.value(member, item, known.unwrap_or(&Value::Null))),
                None if self.checks_types => {
                    return self.below(step, |check| check.report(format_args!("field not declared in schema")));
                }
                None => {}
            }
        }
    }

    fn list(&mut self, element: Node<'k>, keys: Option<Keys<'k>>, items: &[Value<'k>], checked: &[Value<'_>]) {
        self.has_atomic |= keys.is_none();
        let firsts = match keys {
            Some(keys) if !self.accepts_duplicates => keys.firsts(self.arena, items, &[]),
            _ => &[],
        };
        for (position, item) in items.iter().enumerate() {
            if let Some(why) = keys.and_then(|keys| keys.refusal(item)) {
                return self.report(format_args!("element {position}: {why}"));
            }
            let step = || keys.map_or_else(|| format!("[{position}]"), |keys| keys.step(item));
            if firsts.get(position).is_some_and(|&first| first != position) && self.mistakes.len() < MAX_MISTAKES {
                self.report(format_args!("duplicate entries for key {}", step()));
            }
            let known = checked.get(position).unwrap_or(&Value::Null);
            if !identical(item, known) {
                self.below(step, |check| check.value(element, item, known));
            }
        }
    }
}
