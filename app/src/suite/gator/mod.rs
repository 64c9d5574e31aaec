//! Runs the suites of `gator verify`. A test sees its own template and constraint, and a case its own inventory.

mod assertion;
mod request;

use std::path::Path;

use celadmit::__private::rego::{self, Bundle, CONSTRAINTS, Occasion, Point, Read, Template};
use celadmit::__private::{Course, Program, Step, Traced};
use celadmit::{Decision, Error, MemoryCluster, PolicySet, Scratch};
use celadmit_manifest::document::Document;
use serde_json::Value;

use self::assertion::{Assertion, Found};
use super::field::Field;
use super::model::Fixture;
use super::run::{Difference, Outcome};
use crate::offline;

const SUITE_FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "tests", "skip"];
const TEST_FIELDS: &[&str] = &["name", "template", "constraint", "expansion", "cases", "invalid", "skip"];
const CASE_FIELDS: &[&str] = &["name", "object", "inventory", "assertions", "skip"];

/// gator has no policy or constraint but the test's. It knows no kind either, so no object is given a namespace.
static BARE: Program = Program { policies: &[], embedded: &[], kinds: &[], definitions: &[], kubernetes: "" };

struct Runner<'r> {
    compiled: &'r PolicySet,
    outcome: &'r mut Outcome,
}

/// The templates alone, and a cluster that holds one constraint.
struct Subject {
    templates: PolicySet,
    cluster: MemoryCluster,
}

pub(super) fn run(
    compiled: &PolicySet,
    mut shell: Document,
    folder: &Path,
    outcome: &mut Outcome,
) -> Result<(), String> {
    let mut value: Value = shell.value.take();
    drop_nulls(&mut value);
    let root: Field<'_> = Field::root(&shell, folder, &value);
    if let Some(field) = shell.duplicate_keys.first() {
        return Err(root.error(format_args!("duplicate field `{field}`")));
    }
    outcome.heading(value["metadata"]["name"].as_str(), &shell.file.name);
    let mut runner: Runner<'_> = Runner { compiled, outcome };
    runner.note_unknown(&root, SUITE_FIELDS)?;
    let (tests, is_skipped): (Vec<Field<'_>>, bool) = (root.items_at("tests")?, root.flag_at("skip")?);
    if tests.is_empty() {
        return Err(root.error("the suite has no test"));
    }
    for (index, test) in tests.iter().enumerate() {
        let name: String = name_of(test, "tests", index);
        if let Err(error) = runner.test(test, &name, is_skipped) {
            runner.outcome.record(&name, &test.place(), Err(error));
        }
    }
    Ok(())
}

/// To gator, a field that is null is absent.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_: &String, member: &mut Value| !member.is_null());
            members.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn name_of(item: &Field<'_>, list: &str, index: usize) -> String {
    match &item.value["name"] {
        Value::Null => format!("{list}[{index}]"),
        Value::String(name) => name.clone(),
        other => other.to_string(),
    }
}

/// The first object in the file that a test names, which must be of the given group.
fn named(test: &Field<'_>, key: &str, group: &str) -> Result<Fixture, String> {
    let field: Field<'_> = test.get(key).ok_or_else(|| test.error(format_args!("a test needs a `{key}`")))?;
    (field.fixtures()?.into_iter().next())
        .filter(|first: &Fixture| offline::group(&first.document) == group)
        .ok_or_else(|| field.must_be(&format!("the path of a {key}, whose API group is {group}")))
}

/// Only that makes a constraint `invalid` to gator. A slip elsewhere in it must not pass the test.
fn breaks_schema(constraint: &Document, template: &Template) -> bool {
    let is_in_schema =
        |field: &str| ["spec.parameters", "spec.match"].iter().any(|part: &&str| field.starts_with(part));
    let breaks = |read: Read<'_>| read.problems.iter().any(|problem: &_| is_in_schema(&problem.field));
    offline::with_constraint(constraint, template, breaks).unwrap_or(false)
}

impl Runner<'_> {
    /// gator passes over a misspelt field, and so tests something else than was meant.
    fn note_unknown(&mut self, field: &Field<'_>, known: &[&str]) -> Result<(), String> {
        field.entries()?;
        self.outcome.warnings.extend(field.only(known).err());
        Ok(())
    }

    fn test(&mut self, test: &Field<'_>, name: &str, is_skipped: bool) -> Result<(), String> {
        self.note_unknown(test, TEST_FIELDS)?;
        let cases: Vec<Field<'_>> = test.items_at("cases")?;
        let full_name = |index: usize, case: &Field<'_>| format!("{name}/{}", name_of(case, "cases", index));
        let skip_cases = |outcome: &mut Outcome| {
            for (index, case) in cases.iter().enumerate() {
                outcome.skip(&full_name(index, case));
            }
        };
        if is_skipped || test.flag_at("skip")? {
            if cases.is_empty() {
                self.outcome.skip(name);
            }
            skip_cases(self.outcome);
            return Ok(());
        }
        if let Some(expansion) = test.get("expansion").filter(|field: &Field<'_>| field.value != "") {
            return Err(expansion.error("`expansion` is not supported; give the expanded object as a case's `object`"));
        }
        let (bundle, template): (&'static Bundle, &Template) = self.template(test)?;
        let constraint: Fixture = named(test, "constraint", CONSTRAINTS)?;
        if constraint.document.kind() != template.kind {
            let (given, own): (&str, &str) = (constraint.document.kind(), template.kind);
            return Err(constraint.place("kind").says(format_args!("the test's template is for {own}, not {given}")));
        }
        let templates: PolicySet = PolicySet::with_rego(&BARE, bundle);
        let mut cluster: MemoryCluster = templates.cluster();
        let applied: Result<bool, Error> = cluster.apply(&constraint.document.value);
        if test.flag_at("invalid")? {
            let actual: Option<String> = match applied {
                Ok(_) => Some("it is valid".into()),
                Err(_) if breaks_schema(&constraint.document, template) => None,
                Err(error) => Some(error.to_string()),
            };
            let lines = |actual: String| {
                vec!["expected: a constraint that breaks its schema".into(), format!("actual: {actual}")]
            };
            self.outcome.record(name, &test.place(), Ok(actual.map(lines)));
            skip_cases(self.outcome);
            return Ok(());
        }
        applied.map_err(|error: Error| constraint.place("").says(error))?;
        self.outcome.note_parameters(&templates, &constraint);
        if cases.is_empty() {
            // Such a test says only that the constraint fits its template.
            self.outcome.record(name, &test.place(), Ok(None));
        }
        let subject: Subject = Subject { templates, cluster };
        for (index, case) in cases.iter().enumerate() {
            match case.flag_at("skip") {
                Ok(true) => self.outcome.skip(&full_name(index, case)),
                flag => {
                    let result: Result<Difference, String> = flag.and_then(|_: bool| self.case(case, &subject));
                    self.outcome.record(&full_name(index, case), &case.place(), result);
                }
            }
        }
        Ok(())
    }

    /// The compiled template, if it is the one in the test's file.
    fn template(&self, test: &Field<'_>) -> Result<(&'static Bundle, &'static Template), String> {
        let Fixture { document, .. }: Fixture = named(test, "template", "templates.gatekeeper.sh")?;
        let spec: &Value = &document.value["spec"];
        let kind: &str = spec["crd"]["spec"]["names"]["kind"].as_str().unwrap_or_default();
        let refusal = |why: &str| -> String {
            test.error(format_args!("the template {:?} of {} {why}", document.name(), document.file.name))
        };
        match self.compiled.rego().and_then(|bundle: &'static Bundle| Some((bundle, bundle.template(kind)?.1))) {
            None => Err(refusal("is not compiled in; build with it")),
            Some((_, template)) if template.digest != rego::digest(spec) => {
                Err(refusal("differs from the one that was compiled; build again"))
            }
            Some(found) => Ok(found),
        }
    }

    fn case(&mut self, case: &Field<'_>, subject: &Subject) -> Result<Difference, String> {
        self.note_unknown(case, CASE_FIELDS)?;
        let mut assertions: Vec<Assertion> = Vec::new();
        for field in case.items_at("assertions")? {
            self.note_unknown(&field, assertion::FIELDS)?;
            assertions.push(Assertion::read(&field)?);
        }
        if assertions.is_empty() {
            return Err(case.error("the case asserts nothing; give it `assertions: [{violations: no}]`, or `yes`"));
        }
        let object: Fixture = case.fixture_at("object")?.ok_or_else(|| case.error("a case needs an `object`"))?;
        let (review, is_bare_object): (Vec<u8>, bool) = request::review(&object, self.compiled.program())?;
        let cluster: MemoryCluster = self.with_inventory(case, subject.cluster.clone())?;
        let occasion: Occasion = Occasion { point: Point::Gator, is_bare_object, ..Occasion::default() };
        let mut scratch: Scratch = Scratch::default();
        let decision: Decision<'_> = (subject.templates.evaluator(&cluster).on(occasion).at(self.outcome.now).traced())
            .review(&review, &mut scratch)
            .map_err(|error: Error| object.place("").says(error))?;
        self.outcome.coverage.record(decision.trace());
        let found: Vec<Found<'_>> = results(decision.trace());
        for error in found.iter().filter(|found: &&Found<'_>| found.is_error) {
            if !assertions.iter().any(|assertion: &Assertion| assertion.names(error.message)) {
                let what: &str = "an evaluation error counts as a violation, as in gator";
                self.outcome.warnings.push(case.error(format_args!("{what}: {:?}", error.message)));
            }
        }
        Ok(assertion::difference(&assertions, &found).map(|mut lines: Vec<String>| {
            lines.extend(
                why_skipped(decision.trace()).map(|why: &str| format!("note: the constraint was skipped: {why}")),
            );
            lines
        }))
    }

    fn with_inventory(&mut self, case: &Field<'_>, mut cluster: MemoryCluster) -> Result<MemoryCluster, String> {
        for file in case.items_at("inventory")? {
            for fixture in file.fixtures()? {
                let (group, kind): (&str, &str) = (offline::group(&fixture.document), fixture.document.kind());
                if group == CONSTRAINTS || rego::is_config(group, kind) {
                    // A cluster would act on it, where gator holds it as data.
                    self.outcome
                        .warnings
                        .push(fixture.place("").says(format_args!("a {kind} is left out of the inventory")));
                } else {
                    cluster.apply(&fixture.document.value).map_err(|error: Error| fixture.place("").says(error))?;
                }
            }
        }
        Ok(cluster)
    }
}

/// The trace has each violation once, where the decision has it for each action.
fn results<'a>(trace: &[Traced<'a>]) -> Vec<Found<'a>> {
    let of_step = |step: &Step<'a>| Some(Found { message: step.failure?, is_error: step.is_error });
    let mut found: Vec<Found<'a>> = Vec::new();
    for traced in trace {
        match traced.course {
            Course::Skipped(_) => {}
            Course::Stopped(message) => found.push(Found { message, is_error: true }),
            Course::Ran(steps) => found.extend(steps.iter().filter_map(of_step)),
        }
    }
    found
}

fn why_skipped<'a>(trace: &[Traced<'a>]) -> Option<&'a str> {
    match trace.iter().find(|traced: &&Traced<'a>| traced.binding.is_some()) {
        None => Some("it does not name the kind"),
        Some(Traced { course: Course::Skipped(why), .. }) => Some(why),
        Some(_) => None,
    }
}
