//! Puts the API server's own validation before the policies, and takes down what it finds.

use std::collections::HashSet;

use celadmit::Scratch;
use celadmit::validation::Report;
use celadmit_manifest::admit::Admitted;
use serde_json::{Value, json};

use super::judge::{Judge, Request};
use crate::offline::pipeline::Prepared;
use crate::offline::validation::{NO_FIELD, Validation};
use crate::report::Format;
use crate::report::assumptions::{Assumption, Topic};
use crate::report::record::{Cause, Finding, Record};
use crate::report::secrets::{Censor, MASK};

/// The most causes of a Secret whose messages are searched for its values. Each search reads all the values, so the
/// messages of further causes are hidden whole.
const MAX_MASKED: usize = 64;

impl Judge<'_> {
    /// The policies judge an invalid object too, so that one run shows all there is to mend.
    pub(super) fn validate_and_decide(&self, request: &Request<'_>, scratch: &mut Scratch, record: &mut Record) {
        let Request { prepared: Prepared { admitted, mutations, .. }, old, causes, censor, .. } = *request;
        if !self.arguments.validates() || mutations.denial.is_some() {
            return self.decide(request, scratch, record);
        }
        let Validation { mut report, unevaluated, faulty_crd } = match self.state.validate(admitted, old) {
            Ok(validation) => validation,
            Err(error) => return record.findings.push(Finding::error(record.line, censor.mask(&error.to_string()))),
        };
        if !causes.is_empty() {
            let name = admitted.object["metadata"]["name"].as_str().unwrap_or_default();
            report = Report::new(&admitted.group, &admitted.kind, name, [causes, report.causes()].concat());
        }
        report = request.known_causes(report, record);
        if censor.hides_values() && !report.causes().is_empty() {
            report = masked(&report, admitted, censor);
        }
        record.findings.extend(findings(&report, record.line));
        record.unevaluated = unevaluated;
        record.assumptions.extend(faulty_crd.map(|(name, error)| Assumption {
            topic: Topic::Crd,
            name: name.into(),
            cause: error.into(),
            line: record.line,
        }));
        self.decide(request, scratch, record);
        let Some(verdict) = &mut record.verdict else { return };
        verdict.is_validated = true;
        if self.detail.format == Format::Json {
            amend(&mut verdict.response, &report);
        }
    }

    /// Whether a request that is not reported itself would pass validation.
    pub(super) fn is_valid(&self, admitted: &Admitted, old: Option<&Value>) -> bool {
        !self.arguments.validates()
            || self.state.validate(admitted, old).is_ok_and(|found| found.report.causes().is_empty())
    }
}

fn masked(report: &Report, secret: &Admitted, censor: &Censor) -> Report {
    let mut causes = report.causes().to_vec();
    for (position, cause) in causes.iter_mut().enumerate() {
        cause.message = if position < MAX_MASKED { censor.cause(&cause.message) } else { MASK.into() };
    }
    Report::new(&secret.group, &secret.kind, secret.object["metadata"]["name"].as_str().unwrap_or_default(), causes)
}

fn findings(report: &Report, line: Option<usize>) -> impl Iterator<Item = Finding> {
    // The API server lists some causes twice.
    let mut seen = HashSet::new();
    let causes = report.causes().iter().filter(move |cause| seen.insert(*cause)).map(move |cause| Finding {
        line,
        message: if cause.field == NO_FIELD { cause.message.clone() } else { cause.to_string() },
        cause: Cause::Invalid {
            field: cause.field.clone(),
            reason: cause.reason.as_str(),
            detail: cause.message.clone(),
        },
    });
    let warning = move |warning: &String| Finding { line, message: warning.clone(), cause: Cause::Tolerated };
    causes.chain(report.warnings().iter().map(warning))
}

/// Makes the policies' response that of an API server which validates first.
fn amend(response: &mut Value, report: &Report) {
    if !report.causes().is_empty() {
        let mut status = Vec::new();
        report.write_status(&mut status);
        let status: Value = serde_json::from_slice(&status).unwrap_or_default();
        *response = json!({"uid": response["uid"], "allowed": false, "status": status});
    }
    if !report.warnings().is_empty() {
        let later = response["warnings"].as_array().cloned().unwrap_or_default();
        response["warnings"] =
            report.warnings().iter().map(|warning| warning.as_str().into()).chain(later).collect::<Vec<Value>>().into();
    }
}
