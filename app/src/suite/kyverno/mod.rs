//! Runs the suites of `kyverno test`. A suite sees only its own policies, exceptions and state, and has a case for each
//! resource that a result names.

mod evaluate;
#[cfg_attr(not(feature = "mutation"), path = "without_mutation.rs")]
mod mutate;
mod patched;
mod policies;
mod read;
mod resource;
mod setting;
mod status;

use std::path::Path;

use celadmit::PolicySet;
use celadmit_manifest::document::Document;

use self::evaluate::Engine;
use self::patched::Patched;
use self::policies::Policies;
use self::read::Expected;
use self::resource::{Named, Resources};
use self::setting::Setting;
use self::status::Status;
use super::SuiteCompiler;
use super::field::Field;
use super::results::{Difference, Results};
use crate::offline::ClusterState;

/// Without a compiler, the suite's policies must be among those that are `compiled`.
pub(super) fn run(
    (compiled, compiler): (&PolicySet, Option<&SuiteCompiler>),
    mut shell: Document,
    folder: &Path,
    results: &mut Results,
) -> Result<(), String> {
    let value = read::suite(shell.value.take());
    let root = Field::root(&shell, folder, &value);
    results.begin(value["metadata"]["name"].as_str().or(value["name"].as_str()), &shell.file.name);
    let items = root.items_at("results")?;
    if leave_out(&items, results) {
        return Ok(());
    }
    if let Some(field) = shell.duplicate_keys.first() {
        return Err(root.error(format_args!("duplicate field `{field}`")));
    }
    read::check_suite(&root)?;
    if let Some(checks) = root.get("checks") {
        results.warnings.push(checks.error("celadmit does not run `checks`; write them as `results`"));
        results.skip("checks", &checks.location());
    } else if items.is_empty() {
        results.warnings.push(root.error("the suite has no result"));
        results.skip("results", &root.location());
    }
    if items.is_empty() {
        return Ok(());
    }
    let setting = Setting::read(&root, results)?;
    let policies = Policies::of(&root, &setting, (compiled, compiler), results)?;
    let mut state = ClusterState::new(&policies.set);
    for crd in &setting.crds {
        state.add(&crd.document).map_err(|cause| crd.location("").says(cause))?;
    }
    setting.store(&mut state)?;
    policies.bind(&mut state).map_err(|cause| root.error(cause))?;
    let resources = Resources::read(&root, &state, results)?;
    if resources.all.is_empty() {
        return Err(root.error("the suite has no resource"));
    }
    let engine = Engine::new(policies, state, &setting, results.now);
    let mut runner = Runner { engine, resources: &resources, results };
    for (index, item) in items.iter().enumerate() {
        runner.results.settle();
        if let Err(error) = runner.result(item) {
            runner.results.record(&format!("results[{index}]"), &item.location(), Err(error));
        }
    }
    runner.results.coverage.absorb(runner.engine.coverage);
    Ok(())
}

/// Such as `require-labels: Pod web on UPDATE`.
fn case_name(result: &Field<'_>, resource: &str) -> String {
    let [policy, kind, operation] = ["policy", "kind", "operation"].map(|key| read::text(&result.value[key]));
    let on = if operation.is_empty() { "" } else { " on " };
    format!("{policy}: {}{on}{operation}", format!("{kind} {resource}").trim())
}

/// Whether the filter takes no case of the suite, which is then recorded. Its policies need not compile.
fn leave_out(items: &[Field<'_>], results: &mut Results) -> bool {
    let mut cases = Vec::new();
    for item in items {
        let named = item.items_at("resources").unwrap_or_default();
        cases.extend(named.iter().map(|own| (case_name(item, &read::text(own.value)), own.location())));
        cases.extend(named.is_empty().then(|| (case_name(item, ""), item.location())));
    }
    let is_left_out = !cases.is_empty() && !cases.iter().any(|(name, _)| results.chooses(name));
    is_left_out && cases.iter().all(|(name, location)| results.leaves_out(name, location))
}

struct Runner<'r, 's> {
    engine: Engine<'s>,
    resources: &'r Resources,
    results: &'r mut Results,
}

impl Runner<'_, '_> {
    fn result(&mut self, item: &Field<'_>) -> Result<(), String> {
        let expected = Expected::read(item)?;
        let patched =
            item.get("patchedResources").map(|field| Patched::read(&field, &self.engine.state)).transpose()?;
        let mut all = self.resources.named_by(item)?;
        if all.iter().all(|named| named.found.is_empty()) {
            if !all.is_empty() {
                let why = "the suite has none of these resources, so Kyverno expects this result of all that it has";
                self.results.warnings.push(item.error(why));
            }
            let each = self.resources.all.iter().map(|own| &own.document).enumerate();
            let name = |own: &Document| resource::qualified(own.namespace(), own.name());
            all = each.map(|(at, own)| Named { field: item.clone(), name: name(own), found: vec![at] }).collect();
        }
        for named in &all {
            let (name, location) = (case_name(item, &named.name), named.field.location());
            if self.results.leaves_out(&name, &location) {
                continue;
            }
            if named.found.is_empty() {
                self.results.warnings.push(location.says(format_args!("the suite has no resource {:?}", named.name)));
                self.results.skip(&name, &location);
                continue;
            }
            let each = named.found.iter().map(|at| self.case(&expected, patched.as_ref(), named, *at));
            // A name that several resources have passes only if all that were checked do.
            let counted = Vec::from_iter(each.filter_map(Result::transpose));
            match counted.into_iter().min_by_key(|result| *result == Ok(None)) {
                Some(result) => self.results.record(&name, &location, result),
                None => self.results.skip(&name, &location),
            }
        }
        Ok(())
    }

    /// `None` where Kyverno lets the result through unchecked.
    fn case(
        &mut self,
        expected: &Expected<'_>,
        patched: Option<&Patched>,
        named: &Named<'_>,
        position: usize,
    ) -> Result<Option<Difference>, String> {
        let (policy, resource) = (&expected.policy, &self.resources.all[position]);
        let mut tested = self.engine.policies.tested.iter().filter(|own| own.name == policy).peekable();
        if tested.peek().is_none() {
            return Err(expected.field.error(format_args!("the suite has no policy named {policy:?}")));
        }
        let passes_unmatched = tested.any(policies::Tested::passes_unmatched);
        let (mutated, answers) = self.engine.answers(policy, (position, resource), expected.operation)?;
        let subject = format!("the {} {:?}", resource.document.kind(), resource.document.name());
        let mut lines = Vec::new();
        if answers.is_empty() && !passes_unmatched {
            lines.push(format!("actual: no result, since {policy} does not match {subject}"));
        } else if answers.is_empty() && expected.status != Status::Skip {
            let why =
                format!("{policy} does not match {subject}, so nothing was evaluated; Kyverno passes such a result");
            self.results.warnings.push(named.field.error(why));
            return Ok(None);
        }
        for answer in answers.iter().filter(|answer| answer.status != expected.status) {
            lines.push(format!("actual: {}, for {subject} ({})", answer.status.word(), resource.location("")));
            lines.extend(answer.why.iter().cloned());
        }
        if !lines.is_empty() {
            lines.insert(0, format!("expected: {}", expected.status.word()));
        }
        let lacking =
            format!("`patchedResources` lacks {subject} of the namespace {:?}", resource.document.namespace());
        match patched.filter(|_| !answers.is_empty()).map(|patched| patched.differences(&mutated, &self.engine)) {
            Some(Some(differences)) => lines.extend(differences),
            Some(None) if expected.needs_patched => lines.push(lacking),
            Some(None) => {
                self.results.warnings.push(named.field.error(format_args!("{lacking}, so Kyverno checks nothing")));
                return Ok(None);
            }
            None => {}
        }
        Ok(Some((!lines.is_empty()).then_some(lines)))
    }
}
