//! Checks the operations of a JSONPatch: their `op`, their paths, the value for each path, and what makes a server panic.

use std::iter::repeat;

use super::built::{Built, Form, only};
use super::findings::{Fault, Findings};
use super::fit::{self, Route};
use super::place::{Place, Step};
use super::pointer::Pointer;
use super::type_names;
use super::writes::Writes;
use crate::diagnostic::{Code, did_you_mean};
use crate::functions::Type;

const OPS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];
const FIELDS: [&str; 4] = ["op", "path", "from", "value"];
/// The last version that cannot convert a list or map of initializers.
const LAST_TO_PANIC: u8 = 36;
/// How many fields outside the schema a patch may use for a while.
const MAX_SCRATCH: usize = 64;

/// One `JSONPatch{}`.
struct Operation<'o, 'a> {
    built: &'o Built<'a>,
    /// What `op` can be. Empty if it is computed.
    ops: Vec<String>,
}

impl<'o, 'a> Operation<'o, 'a> {
    fn new(built: &'o Built<'a>) -> Self {
        let ops = built.entry("op").and_then(|op| op.values.iter().map(Built::text).collect());
        Operation { built, ops: ops.unwrap_or_default() }
    }

    fn values(&self, field: &str) -> &'o [Built<'a>] {
        self.built.entry(field).map_or(&[], |entry| &entry.values)
    }

    fn may_be(&self, ops: &[&str]) -> bool {
        self.ops.is_empty() || self.ops.iter().any(|op| ops.contains(&op.as_str()))
    }

    fn is(&self, ops: &[&str]) -> bool {
        !self.ops.is_empty() && self.ops.iter().all(|op| ops.contains(&op.as_str()))
    }

    fn pointers(&self, field: &str) -> impl Iterator<Item = Pointer<'a>> {
        self.values(field).iter().filter_map(Pointer::read)
    }
}

pub(super) fn check<'a>(
    lists: &[Built<'a>],
    root: &Place<'_>,
    minor: u8,
    findings: &mut Findings<'a>,
    writes: &mut Writes<'a>,
) {
    let written =
        lists.iter().flat_map(Built::children).filter(|item| matches!(item.form, Form::Object("JSONPatch", _)));
    let operations = Vec::from_iter(written.map(Operation::new));
    let scratch = scratch(&operations);
    // A failed test drops the whole patch, so it may be what tells the kinds apart.
    if operations.iter().any(|operation| operation.is(&["test"])) {
        findings.doubt();
    }
    for operation in operations.iter().filter(|operation| operation.is(&["test"])) {
        let places = operation.pointers("path").filter_map(|pointer| pointer.follow(root, false).ok()?);
        places.for_each(|place| writes.guard_by_test(&place));
    }
    for operation in &operations {
        check_fields(operation, findings);
        let sources = if operation.is(&["move", "copy"]) {
            places(operation, "from", root, &scratch, findings)
        } else {
            Vec::new()
        };
        let targets = places(operation, "path", root, &scratch, findings);
        if operation.may_be(&["add", "replace", "test"]) {
            check_value(operation, &targets, minor, findings);
        }
        if let Some(op) = operation.ops.first().filter(|_| !operation.may_be(&["test"])) {
            let op = if operation.may_be(&["add"]) { "add" } else { op };
            targets.iter().for_each(|(path, place)| writes.patch(op, path, place, operation.values("value")));
            for (path, place) in sources.iter().filter(|_| op == "move") {
                writes.patch("remove", path, place, &[]);
            }
        }
    }
}

/// The paths that the patch adds and then takes away. The result is held against the schema only at the end.
fn scratch<'a>(operations: &[Operation<'_, 'a>]) -> Vec<Pointer<'a>> {
    let (mut added, mut scratch) = (Vec::new(), Vec::new());
    for operation in operations {
        let field = if operation.is(&["move"]) { "from" } else { "path" };
        let taken = operation.pointers(field).filter(|_| operation.is(&["move", "remove"]));
        let was_added = |path: &Pointer<'_>| {
            added.iter().rev().take(MAX_SCRATCH).any(|own| path.is_within(own) && own.is_within(path))
        };
        scratch.extend(taken.filter(was_added));
        added.extend(operation.pointers("path").filter(|_| operation.is(&["add", "move", "copy"])));
    }
    scratch.truncate(MAX_SCRATCH);
    scratch
}

fn check_fields<'a>(operation: &Operation<'_, 'a>, findings: &mut Findings<'a>) {
    let Operation { built, .. } = operation;
    let ops = format!("`op` is one of `{}`", OPS.join("`, `"));
    let mut invalid =
        |at, message: String, help: String| findings.add_for_all(at, Fault::new(Code::InvalidPatch, message, help));
    if let Some((entry, name)) =
        built.entries().iter().find_map(|own| Some((own, own.name().filter(|name| !FIELDS.contains(name))?)))
    {
        let help = did_you_mean(name, FIELDS).unwrap_or_else(|| format!("the fields are `{}`", FIELDS.join("`, `")));
        return invalid(&entry.at, format!("no field `{name}` in JSONPatch"), help);
    }
    for (value, op) in operation.values("op").iter().filter_map(|value| Some((value, value.text()?))) {
        if !OPS.contains(&op.as_str()) {
            let meant = if op == "delete" { "remove" } else { &op };
            invalid(
                &value.at,
                format!("`{op}` is not an operation of JSON Patch"),
                did_you_mean(meant, OPS).unwrap_or(ops.clone()),
            );
        }
    }
    for (field, value) in
        ["op", "path", "from"].into_iter().flat_map(|field| repeat(field).zip(operation.values(field)))
    {
        if let Form::Other(shape, _) = &value.form
            && !shape.may_be(&Type::String)
        {
            invalid(&value.at, format!("`{field}` must be a string, not {shape}"), "convert it with `string()`".into());
        }
    }
    if let Some((from, path)) = only(operation.values("from")).zip(only(operation.values("path")))
        && let Some((source, target)) = from.text().zip(path.text())
        && operation.is(&["move"])
        && target.starts_with(&format!("{source}/"))
        // Once an item has left its list, its index is that of the next.
        && source.rsplit('/').next().is_some_and(|last| last.parse::<i64>().is_err())
    {
        invalid(&path.at, "a field cannot be moved into itself".into(), "use `op: 'copy'`".into());
    }
    if built.entry("op").is_none() {
        invalid(&built.at, "this operation has no `op`".into(), ops);
    } else if built.entry("path").is_none() && !operation.may_be(&["replace", "test"]) {
        invalid(
            &built.at,
            "this operation has no `path`".into(),
            "name the field, as in `path: '/spec/replicas'`".into(),
        );
    } else if built.entry("from").is_none() && operation.is(&["move", "copy"]) {
        invalid(
            &built.at,
            "this operation has no `from`".into(),
            "`move` and `copy` take their value from that path".into(),
        );
    }
}

/// Checks each path that a field can hold, and gives the places that are known.
fn places<'o, 'a, 'p>(
    operation: &Operation<'o, 'a>,
    field: &str,
    root: &Place<'p>,
    scratch: &[Pointer<'a>],
    findings: &mut Findings<'a>,
) -> Vec<(&'o Built<'a>, Place<'p>)> {
    let mut places = Vec::new();
    for (path, pointer) in operation.values(field).iter().filter_map(|path| Some((path, Pointer::read(path)?))) {
        if pointer.segments.is_empty() && (pointer.has_lead() || operation.is(&["add", "remove"])) {
            let (message, help) = match pointer.has_lead() {
                true => ("this path does not start with `/`", "put a `/` before each field, as in `/spec/replicas`"),
                false => ("the whole object can only be replaced", "name a field, or use `op: 'replace'`"),
            };
            findings.add_for_all(&path.at, Fault::new(Code::InvalidPatch, message, help));
            continue;
        }
        let followed = pointer.follow(root, field == "path" && operation.may_be(&["add", "move", "copy"]));
        let reached = followed.as_ref().map_or_else(|(index, _)| index + 1, |_| pointer.segments.len());
        pointer.segments.iter().take(reached).for_each(|segment| findings.visit(&segment.at));
        match followed {
            Ok(place) => places.extend(place.map(|place| (path, place))),
            Err(_) if scratch.iter().any(|own| pointer.is_within(own)) => {}
            Err((index, fault)) => {
                let at = pointer.segments.get(index).map_or(&path.at, |segment| &segment.at);
                findings.add(at, path.is_sure && operation.built.is_sure, fault);
            }
        }
    }
    places
}

fn check_value<'a>(
    operation: &Operation<'_, 'a>,
    targets: &[(&Built<'a>, Place<'_>)],
    minor: u8,
    findings: &mut Findings<'a>,
) {
    let values = operation.values("value");
    // One condition may choose both the path and the value.
    let is_settled = only(values).is_some_and(|value| value.constant().is_some());
    let is_one_type = targets.len() == operation.values("path").len()
        && targets
            .windows(2)
            .all(|pair| matches!(pair, [(_, a), (_, b)] if a.schema == b.schema && a.values == b.values));
    let unknown = Place::unknown();
    let mut places = Vec::from_iter(targets.iter().map(|(_, place)| place).filter(|_| is_settled || is_one_type));
    if places.is_empty() {
        places.push(&unknown);
    }
    for value in values {
        places.iter().for_each(|place| fit::check(value, place, Route::PATCH, findings));
        if !value.is_wrapped {
            type_names::check(value, findings);
        }
        if let Some(inner) = value
            .children()
            .find_map(initializer_in)
            .filter(|_| !matches!(value.form, Form::Object(..)) && minor <= LAST_TO_PANIC)
        {
            let message =
                format!("a `value` that is a list or map of `Object` types makes a Kubernetes 1.{minor} server panic");
            let help = "write the items as maps, as in `{'name': dyn('a'), 'port': dyn(80)}`, or add each with an operation of its own";
            findings.add_for_all(&inner.at, Fault::new(Code::ServerPanic, message, help));
        }
    }
    let may_be_missing =
        targets.iter().any(|(_, place)| !place.is_always_present && !matches!(place.path.last(), Some(Step::Index(_))));
    if operation.is(&["test"]) && operation.built.entry("value").is_none() && (may_be_missing || targets.is_empty()) {
        let message = "a `test` with no `value` makes the API server panic if the key is missing";
        let help = "give it a `value`, or ask with `has()` in a match condition";
        findings.add_for_all(&operation.built.at, Fault::new(Code::ServerPanic, message, help));
    }
}

fn initializer_in<'v, 'a>(value: &'v Built<'a>) -> Option<&'v Built<'a>> {
    if matches!(value.form, Form::Object(..)) { Some(value) } else { value.children().find_map(initializer_in) }
}
