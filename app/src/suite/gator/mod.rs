//! Runs the suites of `gator verify`. A test sees its own template and constraint, and a case its own inventory.

mod assertion;
mod constraint;
mod evaluate;
mod expansion;
mod files;
mod request;

use std::path::Path;

use celadmit::PolicySet;
use celadmit::host::Problem;
use celadmit::host::gatekeeper::CONSTRAINTS;
use celadmit::host::rego::{self, Bundle, Template};
use celadmit_manifest::document::Document;
use serde_json::Value;

use self::assertion::Assertion;
use self::evaluate::{TestedConstraint, Violations};
use self::expansion::{Expansions, Generated};
use self::request::Request;
use super::field::Field;
use super::model::Fixture;
use super::results::{Difference, Results};
use crate::report::secrets::Censor;

const SUITE_FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "tests", "skip"];
const TEST_FIELDS: &[&str] = &["name", "template", "constraint", "expansion", "cases", "invalid", "skip"];
const CASE_FIELDS: &[&str] = &["name", "object", "inventory", "assertions", "skip"];

struct Runner<'r> {
    compiled: &'r PolicySet,
    results: &'r mut Results,
}

pub(super) fn run(
    compiled: &PolicySet,
    mut shell: Document,
    folder: &Path,
    results: &mut Results,
) -> Result<(), String> {
    let value = files::suite(&shell);
    shell.value.take();
    let root = Field::root(&shell, folder, &value);
    if let Some(field) = shell.duplicate_keys.first() {
        return Err(root.error(format_args!("duplicate field `{field}`")));
    }
    results.begin(value["metadata"]["name"].as_str(), &shell.file.name);
    let mut runner = Runner { compiled, results };
    runner.note_unknown(&root, SUITE_FIELDS)?;
    let (tests, is_skipped) = (root.items_at("tests")?, root.flag_at("skip")?);
    if tests.is_empty() {
        runner.results.warnings.push(root.error("the suite has no test"));
        runner.results.skip("tests", &root.location());
    }
    for (index, test) in tests.iter().enumerate() {
        let name = name_of(test, "tests", index);
        runner.results.settle();
        if let Err(error) = runner.test(test, &name, is_skipped) {
            runner.results.record(&name, &test.location(), Err(error));
        }
    }
    Ok(())
}

fn name_of(item: &Field<'_>, list: &str, index: usize) -> String {
    match &item.value["name"] {
        Value::Null => format!("{list}[{index}]"),
        Value::String(name) => name.clone(),
        other => other.to_string(),
    }
}

impl Runner<'_> {
    /// gator passes over a misspelt field, and so tests something else than was meant.
    fn note_unknown(&mut self, field: &Field<'_>, known: &[&str]) -> Result<(), String> {
        field.entries()?;
        self.results.warnings.extend(field.only(known).err());
        Ok(())
    }

    fn test(&mut self, test: &Field<'_>, name: &str, is_skipped: bool) -> Result<(), String> {
        self.note_unknown(test, TEST_FIELDS)?;
        let cases = test.items_at("cases")?;
        let full_name = |index, case| format!("{name}/{}", name_of(case, "cases", index));
        let skip_cases = |results: &mut Results| {
            for (index, case) in cases.iter().enumerate() {
                results.skip(&full_name(index, case), &case.location());
            }
        };
        let is_chosen = self.results.chooses(name)
            || cases.iter().enumerate().any(|(index, case)| self.results.chooses(&full_name(index, case)));
        if is_skipped || !is_chosen || test.flag_at("skip")? {
            if cases.is_empty() || (!is_chosen && test.value["invalid"] == true) {
                self.results.skip(name, &test.location());
            }
            skip_cases(self.results);
            return Ok(());
        }
        let written = files::first(test, "template", "templates.gatekeeper.sh")?.document;
        let (bundle, template) = self.template(test, &written)?;
        let constraint = files::first(test, "constraint", CONSTRAINTS)?;
        if constraint.document.kind() != template.kind {
            let (given, own) = (constraint.document.kind(), template.kind);
            return Err(constraint
                .location("kind")
                .says(format_args!("the test's template is for {own}, not {given}")));
        }
        let schema = &written.value["spec"]["crd"]["spec"]["validation"]["openAPIV3Schema"];
        let checked = constraint::check(&constraint, template, schema)?;
        let refusal = checked.refusal(&constraint);
        if test.flag_at("invalid")? {
            let actual = (!checked.breaks_schema).then(|| refusal.unwrap_or_else(|| "it is valid".into()));
            let lines =
                |actual| vec!["expected: a constraint that breaks its schema".into(), format!("actual: {actual}")];
            self.results.record(name, &test.location(), Ok(actual.map(lines)));
            skip_cases(self.results);
            return Ok(());
        }
        refusal.map_or(Ok(()), Err)?;
        for Problem { field, message } in &checked.warnings {
            self.results.warnings.push(constraint.location(field).says(format_args!("`{field}` {message}")));
        }
        let expansions = Expansions::read(test)?;
        if cases.is_empty() {
            // Such a test says only that the constraint fits its template.
            self.results.record(name, &test.location(), Ok(None));
        }
        let tested = TestedConstraint::new(bundle, template, schema, checked.usable, self.results.now);
        self.results.settle();
        for (index, case) in cases.iter().enumerate() {
            if self.results.leaves_out(&full_name(index, case), &case.location()) {
                continue;
            }
            match case.flag_at("skip") {
                Ok(true) => self.results.skip(&full_name(index, case), &case.location()),
                flag => {
                    let result = flag.and_then(|_| self.case(case, &tested, &expansions));
                    self.results.record(&full_name(index, case), &case.location(), result);
                }
            }
        }
        Ok(())
    }

    /// The compiled template, if it is the one in the test's file.
    fn template(&self, test: &Field<'_>, written: &Document) -> Result<(&'static Bundle, &'static Template), String> {
        let kind = &written.value["spec"]["crd"]["spec"]["names"]["kind"];
        let of_kind = |bundle: &'static Bundle| {
            bundle.templates.iter().filter(|template| kind == template.kind).map(move |template| (bundle, template))
        };
        let compiled: Vec<_> = self.compiled.rego().into_iter().flat_map(of_kind).collect();
        let find = |document: &Document| {
            let digest = rego::digest(&document.value["spec"]);
            compiled.iter().copied().find(|(_, template)| template.digest == digest)
        };
        // One that was given as a policy has been read by kubectl's rules.
        find(written).or_else(|| find(&test.get("template")?.fixtures().ok()?.first()?.document)).ok_or_else(|| {
            let why = match compiled.is_empty() {
                true => "is not compiled in; build with it",
                false => "differs from the one that was compiled; build again",
            };
            test.error(format_args!("the template {:?} of {} {why}", written.name(), written.file.name))
        })
    }

    fn case(
        &mut self,
        case: &Field<'_>,
        tested: &TestedConstraint<'_>,
        expansions: &Expansions,
    ) -> Result<Difference, String> {
        self.note_unknown(case, CASE_FIELDS)?;
        let mut assertions = Vec::new();
        for field in case.items_at("assertions")? {
            self.note_unknown(&field, assertion::FIELDS)?;
            assertions.push(Assertion::read(&field)?);
        }
        if assertions.is_empty() {
            return Err(case.error("the case asserts nothing; give it `assertions: [{violations: no}]`, or `yes`"));
        }
        let (Violations { found, skip_reason }, censor) = self.review(case, tested, expansions)?;
        for error in found.iter().filter(|found| found.is_error) {
            if !assertions.iter().any(|assertion| assertion.names(&error.message)) {
                let what = "an evaluation error counts as a violation, as in gator";
                self.results.warnings.push(case.error(format_args!("{what}: {:?}", censor.mask(&error.message))));
            }
        }
        Ok(assertion::difference(&assertions, &found, &censor).map(|mut lines| {
            lines.extend(skip_reason.map(|why| format!("note: the constraint was skipped: {why}")));
            lines
        }))
    }

    /// Reviews a case's object, and what that generates. The censor knows the Secrets among them.
    fn review(
        &mut self,
        case: &Field<'_>,
        tested: &TestedConstraint<'_>,
        expansions: &Expansions,
    ) -> Result<(Violations, Censor), String> {
        let field = case.get("object").ok_or_else(|| case.error("a case needs an `object`"))?;
        let [object] = <[Fixture; 1]>::try_from(files::objects(&field)?)
            .map_err(|all| field.must_be(&format!("one object, but {} holds {}", field.value, all.len())))?;
        self.note_list(&object);
        let inventory = self.inventory(case)?;
        let inventory: Vec<_> = inventory.iter().map(|fixture| &fixture.document.value).collect();
        let written = &object.document.value;
        let objects = [written, &written["request"]["object"], &written["request"]["oldObject"]];
        let censor = Censor::of(objects.into_iter().chain(inventory.iter().copied()));
        let at_object = |error: String| object.location("").says(censor.mask(&error));
        let (request, generated) = match (request::is_review(&object), &object.document.value) {
            (true, _) => (Request::of_review(&object)?, Vec::new()),
            (false, bare) => {
                (Request::of_object(bare).map_err(at_object)?, expansions.expand(bare).map_err(at_object)?)
            }
        };
        self.results
            .warnings
            .extend(request.contradiction().map(|(field, message)| object.location(field).says(message)));
        let coverage = &mut self.results.coverage;
        let mut violations = tested.review(&request, "Original", &inventory, &censor, coverage).map_err(at_object)?;
        for Generated { template, object } in generated {
            let request = Request::of_object(&object).map_err(at_object)?;
            violations.add_implied(
                template,
                tested.review(&request, "Generated", &inventory, &censor, coverage).map_err(at_object)?,
            );
        }
        Ok((violations, censor))
    }

    fn inventory(&mut self, case: &Field<'_>) -> Result<Vec<Fixture>, String> {
        let mut inventory = Vec::new();
        for file in case.items_at("inventory")? {
            for fixture in files::objects(&file)? {
                if fixture.document.api_version().is_empty() {
                    return Err(fixture.location("").says("an object of the inventory needs an `apiVersion`"));
                }
                self.note_list(&fixture);
                inventory.push(fixture);
            }
        }
        Ok(inventory)
    }

    fn note_list(&mut self, fixture: &Fixture) {
        let kind = fixture.document.kind();
        if kind.ends_with("List") && fixture.document.value["items"].is_array() {
            let message = format!("gator takes a {kind} for one object; to give its items, put `---` between them");
            self.results.warnings.push(fixture.location("").says(message));
        }
    }
}
