//! A test's constraint as gator judges it: by its schema, with no API server to default it or to check the rest.

use celadmit::host::Problem;
use celadmit::host::rego::{self, Template};
use serde_json::{Value, json};

use super::request::text;
use crate::suite::model::Fixture;

const REFUSES: &str = "gatekeeper-refuses";
const GATOR: &str = "gator.gatekeeper.sh";

/// What is wrong with a constraint, by what follows from it.
pub(super) struct Checked {
    /// It cannot be enforced.
    pub(super) errors: Vec<Problem>,
    /// Gatekeeper refuses it, though it can be enforced.
    pub(super) refusals: Vec<Problem>,
    /// Only one of gator and a cluster takes it.
    pub(super) warnings: Vec<Problem>,
    /// Only this makes a constraint `invalid` to gator. A slip elsewhere in it must not pass the test.
    pub(super) breaks_schema: bool,
    /// The constraint, less what only a cluster would refuse.
    pub(super) usable: Value,
}

/// `schema` is the template's, as gator reads it.
pub(super) fn check(constraint: &Fixture, template: &Template, schema: &Value) -> Result<Checked, String> {
    let written = &constraint.document.value;
    let problems =
        |value: &Value| template.check(value, Some(schema)).map_err(|error| constraint.location("").says(error));
    let (found, mut usable) = (problems(written)?, written.clone());
    let mut warnings = found.errors;
    if !warnings.is_empty() {
        drop_unchecked(&mut usable);
    }
    let errors = problems(&usable)?.errors;
    warnings.retain(|problem| !errors.contains(problem));

    let slips = rego::slips(written).refused;
    let mut refusals = [slips.clone(), found.refusals, found.unknown_parameters].concat();
    let mut of_schema = [slips, found.schema_violations].concat();
    if let Some(spec) = written.get("spec") {
        find_nulls(spec, "spec".into(), &mut of_schema);
    }
    let is_in_schema = |problem: &Problem| {
        let mut fields = problem.field.split(['.', '[']);
        fields.next() == Some("spec")
            && matches!(
                fields.next(),
                None | Some("parameters" | "match" | "enforcementAction" | "scopedEnforcementActions")
            )
    };
    let breaks_schema = !of_schema.is_empty() || errors.iter().any(is_in_schema);
    of_schema.retain(|problem| !errors.iter().chain(&refusals).any(|known| known.field == problem.field));
    let only_gator = |Problem { field, message }| Problem { field, message: format!("{message}, so gator refuses it") };
    warnings.extend(of_schema.into_iter().map(only_gator));
    if template.allows_refusals || allows_refusals(written) {
        refusals.clear();
    }
    Ok(Checked { errors, refusals, warnings, breaks_schema, usable })
}

/// gator looks at no metadata but the name, and takes any word for an action or an enforcement point.
fn drop_unchecked(constraint: &mut Value) {
    constraint["metadata"] = json!({"name": constraint["metadata"]["name"]});
    let Some(spec) = constraint.get_mut("spec").filter(|spec| spec["enforcementAction"].is_string()) else { return };
    if spec["enforcementAction"] != "scoped" {
        spec["enforcementAction"] = "deny".into();
    } else if let Some(Value::Array(actions)) = spec.get_mut("scopedEnforcementActions") {
        let is_gator = |point: &Value| matches!(text(&point["name"]), GATOR | "*");
        actions.retain(|action| action["enforcementPoints"].as_array().into_iter().flatten().any(is_gator));
        actions.fill(json!({"action": "deny", "enforcementPoints": [{"name": GATOR}]}));
    }
}

/// A cluster drops a null before it validates. The parameters have a schema of their own.
fn find_nulls(value: &Value, field: String, found: &mut Vec<Problem>) {
    match value {
        _ if field == "spec.parameters" => {}
        Value::Null => found.push(Problem { field, message: "is null".into() }),
        Value::Object(members) => {
            members.iter().for_each(|(key, own)| find_nulls(own, format!("{field}.{key}"), found))
        }
        _ => {}
    }
}

fn allows_refusals(constraint: &Value) -> bool {
    let allowed = text(&constraint["metadata"]["annotations"]["celadmit.dev/allow"]);
    allowed.split(',').any(|code| matches!(code.trim(), REFUSES | "all"))
}

impl Checked {
    /// Why the test's cases cannot run.
    pub(super) fn refusal(&self, constraint: &Fixture) -> Option<String> {
        let all: Vec<_> = self.errors.iter().chain(&self.refusals).collect();
        let each: Vec<_> = all.iter().map(|Problem { field, message }| format!("`{field}` {message}")).collect();
        let advice = if self.errors.is_empty() { format!("; to test it anyway, allow `{REFUSES}`") } else { "".into() };
        let message =
            format!("the constraint {:?} is invalid: {}{advice}", constraint.document.name(), each.join("; "));
        Some(constraint.location(&all.first()?.field).says(message))
    }
}
