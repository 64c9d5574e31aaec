//! Checks a value against the keywords of its schema. In an update, the faults of an unchanged value do not count.

mod enums;
mod junctors;
mod numbers;
mod types;

use std::collections::HashSet;
use std::fmt::{self, Display};

use super::correlate::{OldItems, is_unchanged};
use crate::engines::bad_value::BadValue;
use crate::engines::field_path::Path;
use crate::program::crd::{Additional, Schema};
use crate::values::go_quote::Quoted;
use crate::values::validation::{Cause, CauseReason, Report};
use crate::values::{Map, Scratch, Value};

/// How many checks the API server counts for a value. By this it picks the branch whose faults it reports.
type Score = u64;

pub(super) fn check<'a>(
    scratch: &'a Scratch,
    schema: &'a Schema<'a>,
    value: &Value<'a>,
    old: Option<&Value<'a>>,
    report: &mut Report,
) {
    let first = report.causes.len();
    Walk { scratch, report, faults: 0, is_quiet: false, bytes: 0 }.value(schema, value, old, &Path::ROOT);
    if report.causes.len() > first + 1 {
        // Junctors can find one fault twice.
        let (found, mut seen) = (report.causes.split_off(first), HashSet::new());
        report.causes.extend(found.iter().filter(|cause| seen.insert(*cause)).cloned());
    }
}

struct Walk<'w, 'a> {
    scratch: &'a Scratch,
    report: &'w mut Report,
    /// How many it has found.
    faults: usize,
    /// Whether it only counts faults, as when it tries a branch.
    is_quiet: bool,
    /// The size of the causes that it has made.
    bytes: usize,
}

/// A path inside a message, where the root has no name.
struct Name<'p>(&'p Path<'p>);

impl Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_root() { Ok(()) } else { self.0.fmt(out) }
    }
}

fn plural(count: i64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

impl<'a> Walk<'_, 'a> {
    #[cold]
    fn fault(&mut self, path: &Path<'_>, reason: CauseReason, value: &dyn Display, detail: fmt::Arguments<'_>) {
        self.faults += 1;
        if !self.is_quiet && self.scratch.grant(self.bytes) {
            let cause = Cause::worded(path, reason, value, detail);
            self.bytes += size_of::<Cause>() + cause.field.len() + cause.message.len();
            self.report.causes.push(cause);
        }
    }

    /// A fault that reads `PATH in body should …`.
    #[cold]
    fn should(&mut self, path: &Path<'_>, value: &dyn Display, demand: fmt::Arguments<'_>) {
        self.fault(path, CauseReason::Invalid, value, format_args!("{} in body should {demand}", Name(path)));
    }

    #[cold]
    fn mistyped(&mut self, path: &Path<'_>, expected: &str, found: &str) {
        let (name, found) = (Name(path), Quoted(found));
        let detail = format_args!("{name} in body must be of type {expected}: {found}");
        self.fault(path, CauseReason::TypeInvalid, &found, detail);
    }

    #[cold]
    fn too_many(&mut self, path: &Path<'_>, count: i64, most: i64) {
        self.fault(path, CauseReason::TooMany, &count, format_args!("must have at most {most} item{}", plural(most)));
    }

    #[inline(always)]
    fn value(&mut self, schema: &'a Schema<'a>, value: &Value<'a>, old: Option<&Value<'a>>, path: &Path<'_>) -> Score {
        let (faults, causes) = (self.faults, self.report.causes.len());
        let score = self.keywords(schema, value, old, path);
        if self.faults > faults && old.is_some_and(|old| is_unchanged(&self.scratch.arena, schema, value, old)) {
            self.faults = faults;
            self.report.causes.truncate(causes);
        }
        score
    }

    fn keywords(
        &mut self,
        schema: &'a Schema<'a>,
        value: &Value<'a>,
        old: Option<&Value<'a>>,
        path: &Path<'_>,
    ) -> Score {
        let mut score = self.check_type(schema, value, path);
        if let Some(junctors) = schema.junctors.as_deref().filter(|_| !value.is_null()) {
            score += self.junctors(junctors, value, path);
        }
        score += match *value {
            Value::Str(text, chars) => self.string(schema, text, chars.into(), path),
            Value::Int(_) | Value::Double(_) => self.number(schema, value, path),
            Value::List(items) => self.list(schema, items, old, path),
            _ => 0,
        };
        if !schema.allowed.is_empty() {
            self.check_enum(schema.allowed, value, path);
        }
        if let Value::Map(map) = *value {
            score += self.map(schema, map, old, path);
        }
        // The API server counts its checks of junctors and of `enum` even if the schema has none.
        if value.is_null() { score } else { score + 4 }
    }

    fn string(&mut self, schema: &Schema<'_>, text: &str, length: i64, path: &Path<'_>) -> Score {
        let (least, most) = (schema.length.least, schema.length.most);
        if length > most {
            self.fault(
                path,
                CauseReason::TooLong,
                &"",
                format_args!("may not be more than {most} byte{}", plural(most)),
            );
        } else if length < least {
            self.should(path, &Quoted(text), format_args!("be at least {least} chars long"));
        } else if let Some(pattern) = &schema.pattern {
            match pattern.is_match(text) {
                Ok(true) => {}
                Ok(false) => self.should(path, &Quoted(text), format_args!("match '{}'", pattern.source)),
                Err(error) => self.report.skip(format!("the pattern {}", Quoted(&pattern.source)), error),
            }
        }
        let Some(has_format) = schema.format_check else { return 1 };
        if !has_format(text) {
            self.mistyped(path, schema.format, text);
        }
        2
    }

    #[inline(never)]
    fn list(&mut self, schema: &'a Schema<'a>, items: &[Value<'a>], old: Option<&Value<'a>>, path: &Path<'_>) -> Score {
        let mut score = 2;
        if let Some(own) = &schema.items {
            let old_items = old.map(|old| OldItems::new(&self.scratch.arena, schema, old));
            for (at, item) in items.iter().enumerate() {
                score += self.value(own, item, old_items.as_ref().and_then(|old| old.get(item)), &path.index(at));
            }
        }
        let (count, bounds) = (items.len() as i64, schema.item_count);
        if count < bounds.least {
            self.should(path, &count, format_args!("have at least {} items", bounds.least));
        }
        if count > bounds.most {
            self.too_many(path, count, bounds.most);
        }
        score
    }

    #[inline(never)]
    fn map(&mut self, schema: &'a Schema<'a>, map: &Map<'a>, old: Option<&Value<'a>>, path: &Path<'_>) -> Score {
        let (count, bounds) = (map.len() as i64, schema.property_count);
        if count < bounds.least {
            self.should(path, &count, format_args!("have at least {} properties", bounds.least));
        }
        if count > bounds.most {
            self.too_many(path, count, bounds.most);
        }
        let mut score = 1;
        for (key, member) in map.entries() {
            let name = key.as_str().unwrap_or_default();
            if let Some(own) = schema.member(name) {
                let old = match old {
                    Some(_) if path.is_root() && matches!(name, "apiVersion" | "kind") => None,
                    Some(Value::Map(old)) => old.get_str(name),
                    _ => None,
                };
                score += self.value(own, member, old, &path.field(name));
            } else if let Additional::Forbidden = schema.additional {
                let detail = format_args!("{}.{name} in body is a forbidden property", Name(path));
                self.fault(path, CauseReason::Invalid, &BadValue(key), detail);
            }
        }
        for name in schema.required.iter().filter(|name| map.get_str(name).is_none()) {
            self.fault(&path.field(name), CauseReason::Required, &"", format_args!(""));
        }
        score
    }
}
