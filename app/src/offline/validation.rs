//! The API server's own validation of an object: by its CRD, or by the rules of its built-in kind.

use celadmit::Error;
use celadmit::validation::Report;
use celadmit_manifest::admit::Admitted;
use celadmit_manifest::validate::validate;
use serde_json::Value;

use super::ClusterState;
use super::definitions::{Crd, Rules};

/// The field of a cause that has none.
pub(crate) const NO_FIELD: &str = "<nil>";

#[derive(Default)]
pub(crate) struct Validation<'s> {
    /// What the API server would say.
    pub(crate) report: Report,
    pub(crate) unevaluated: Option<Unevaluated>,
    /// The name and the first error of a CRD that is used though it has errors.
    pub(crate) faulty_crd: Option<(&'s str, &'s str)>,
}

/// What the API server would check in an object, and celadmit did not.
pub(crate) struct Unevaluated {
    /// `None` if the kind has no CRD.
    pub(crate) crd: Option<String>,
    /// Empty if the schema was left out too.
    pub(crate) rules: Vec<String>,
    /// A whole sentence, with the cause and what to do.
    pub(crate) message: String,
}

impl ClusterState {
    /// Validates a new object, or the update of `old`.
    pub(crate) fn validate(&self, admitted: &Admitted, old: Option<&Value>) -> Result<Validation<'_>, Error> {
        let Admitted { group, kind, object, .. } = admitted;
        if !admitted.known_kind {
            let message = format!("the kind {kind} has no known schema, so it was not validated; give its CRD");
            // Gatekeeper's own kinds need no CRD here.
            let unevaluated = Some(Unevaluated { crd: None, rules: Vec::new(), message });
            return Ok(Validation {
                unevaluated: unevaluated.filter(|_| !group.ends_with(".gatekeeper.sh")),
                ..Validation::default()
            });
        }
        if let Some(crd) = self.definitions.find(group, kind) {
            return custom(crd, object, old);
        }
        let causes = validate(admitted, old);
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let report = if causes.is_empty() { Report::default() } else { Report::new(group, kind, name, causes) };
        Ok(Validation { report, ..Validation::default() })
    }
}

fn custom<'s>(crd: &'s Crd, object: &Value, old: Option<&Value>) -> Result<Validation<'s>, Error> {
    let name = &crd.name;
    let unevaluated = |rules, message| Unevaluated { crd: Some(name.clone()), rules, message };
    let report = match &crd.definition {
        Ok(definition) => definition.check(object, old)?,
        Err(why) => {
            let message = format!("the schema and rules of the CRD {name} were not evaluated: {why}");
            return Ok(Validation { unevaluated: Some(unevaluated(Vec::new(), message)), ..Validation::default() });
        }
    };
    let unevaluated = report.not_evaluated().first().map(|first| {
        let why = match &crd.rules {
            Rules::Compiled => format!("{}: {}", first.what, first.why),
            Rules::Faulty(error) => format!("it has errors ({error}); `celadmit lint` lists them"),
            Rules::TypesOnly => "it was compiled in for its types alone; build with `validate_crds`".into(),
            Rules::Learnt => {
                "this binary was not built with it; add it to the build, or use the `celadmit` command".into()
            }
        };
        let rules = report.not_evaluated().iter().map(|skipped| skipped.what.clone()).collect();
        unevaluated(rules, format!("rules of the CRD {name} were not evaluated: {why}"))
    });
    let faulty_crd = match &crd.rules {
        Rules::Faulty(error) if unevaluated.is_none() => Some((name.as_str(), error.as_str())),
        _ => None,
    };
    Ok(Validation { report, unevaluated, faulty_crd })
}
