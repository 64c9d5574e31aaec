//! Takes a resource through a suite's policies as Kyverno's CLI does: all mutations, and then each validation by itself.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::SystemTime;

use celadmit::Scratch;
use celadmit::host::{Detail, KyvernoMode, Outcome, PolicyName};
use serde_json::{Value, json};

use super::mutate;
use super::policies::{Policies, Tested};
use super::resource::Request;
use super::setting::Setting;
use super::status::{Answer, Status};
use crate::offline::ClusterState;
use crate::report::evidence::Evidence;
use crate::report::secrets::Censor;
use crate::suite::coverage::Coverage;
use crate::suite::model::Fixture;
use crate::suite::results::evidence_lines;

/// Who Kyverno tells a policy of Kubernetes' is asking, where the suite does not say.
const NOBODY: &str = "system:kyverno:background-scan";

/// A resource after all mutating policies.
pub(super) struct Mutated {
    pub(super) object: Value,
    pub(super) answers: Vec<Answer>,
    /// It knows the Secrets of the state, and the resource before and after.
    pub(super) censor: Censor,
}

pub(super) struct Engine<'s> {
    pub(super) policies: Policies,
    pub(super) state: ClusterState,
    pub(super) coverage: Coverage,
    setting: &'s Setting,
    now: SystemTime,
    /// The `userInfo` for Kyverno's policies, and that for Kubernetes'.
    users: [Value; 2],
    /// By the position of the resource, and the operation.
    mutated: HashMap<(usize, &'static str), Rc<Mutated>>,
}

impl<'s> Engine<'s> {
    pub(super) fn new(policies: Policies, state: ClusterState, setting: &'s Setting, now: SystemTime) -> Self {
        let mut filled = setting.user.clone();
        for (key, value) in [("username", json!(NOBODY)), ("uid", json!(NOBODY)), ("groups", json!([NOBODY]))] {
            filled.entry(key).or_insert(value);
        }
        let (coverage, users) = (Coverage::new(&policies.set), [setting.user.clone().into(), filled.into()]);
        Engine { policies, state, coverage, setting, now, users, mutated: HashMap::new() }
    }

    /// The resource after its mutations, and the answer of each policy of this name that matches it.
    pub(super) fn answers(
        &mut self,
        policy: &str,
        (position, resource): (usize, &Fixture),
        operation: Option<&'static str>,
    ) -> Result<(Rc<Mutated>, Vec<Answer>), String> {
        let operation = operation.or(self.setting.operation).unwrap_or("CREATE");
        let mutated = match self.mutated.get(&(position, operation)) {
            Some(known) => Rc::clone(known),
            None => Rc::new(self.mutate(resource, operation)?),
        };
        self.mutated.insert((position, operation), Rc::clone(&mutated));
        let mut answers = Vec::from_iter(mutated.answers.iter().filter(|answer| answer.policy == policy).cloned());
        for tested in self.policies.tested.iter().filter(|own| own.name == policy && !own.kind.is_mutating()) {
            let review =
                self.request(tested, resource, operation).review(&mutated.object, &mutated.object, &self.state);
            let (chosen, mut scratch) = (|own: PolicyName<'_>| own.policy == policy, Scratch::default());
            let evaluator = self.state.evaluator(false).kyverno_mode(KyvernoMode::Test).at(self.now);
            let evaluator = evaluator.explained(Detail::Values).only_policies(&chosen);
            let decision = (evaluator.review(&review, &mut scratch))
                .map_err(|error| resource.location("").says(mutated.censor.mask(&error.to_string())))?;
            self.coverage.record(decision.trace());
            let own = decision.trace().iter().filter(|traced| traced.policy == policy);
            // One of Kubernetes' may have the name of one of Kyverno's.
            let own = own.filter(|traced| traced.kyverno_result().is_some() == tested.kind.is_kyvernos());
            let mut own =
                Vec::from_iter(own.filter_map(|traced| self.answer(tested, traced.outcome, resource, &mutated.censor)));
            // Of several bindings, Kyverno keeps the last one's answer.
            answers.extend(own.drain(if tested.kind.is_kyvernos() { 0 } else { own.len().saturating_sub(1) }..));
        }
        Ok((mutated, answers))
    }

    /// Kyverno asks a policy of Kubernetes' only about creations, and never about a subresource.
    fn request<'r>(&'r self, tested: &Tested, resource: &'r Fixture, operation: &'static str) -> Request<'r> {
        let (resource, [own, filled]) = (&resource.document, &self.users);
        match tested.kind.is_kyvernos() {
            true => Request { resource, operation, user: own, subresources: &self.setting.subresources },
            false => Request { resource, operation: "CREATE", user: filled, subresources: &[] },
        }
    }

    fn mutate(&mut self, resource: &Fixture, operation: &'static str) -> Result<Mutated, String> {
        let written = &resource.document.value;
        let censor = Censor::of([written]).and(&self.state.secrets);
        let (mut object, mut answers) = (written.clone(), Vec::new());
        for tested in self.policies.tested.iter().filter(|own| own.kind.is_mutating()) {
            let review = self.request(tested, resource, operation).review(&object, written, &self.state);
            let evaluator = self.state.evaluator(false).kyverno_mode(KyvernoMode::Test).at(self.now);
            let own = mutate::run(tested, (evaluator, &review), &mut object, &censor, &mut self.coverage);
            answers.extend(own.map_err(|error| resource.location("").says(censor.mask(&error.to_string())))?);
        }
        let censor = Censor::of([written, &object]).and(&self.state.secrets);
        Ok(Mutated { object, answers, censor })
    }

    fn answer(&self, tested: &Tested, outcome: Outcome<'_>, resource: &Fixture, censor: &Censor) -> Option<Answer> {
        let (set, policy) = (&self.policies.set, tested.name);
        let (status, message, evidence) = match outcome {
            Outcome::Skipped(why) => (Status::of_skip(why)?, Some(why), None),
            Outcome::Stopped(error) => (Status::Error, Some(error), None),
            Outcome::Ran(steps) => match steps.iter().find(|step| step.failure.is_some()) {
                None => (Status::Pass, None, None),
                Some(step) if step.is_error => (Status::Error, step.failure, step.evidence),
                Some(step) => (if tested.is_scored { Status::Fail } else { Status::Warn }, step.failure, step.evidence),
            },
        };
        let evidence = Evidence::of(evidence, &censor.for_policy(set, policy));
        let message = message.map(|message| format!("  {:?}", censor.message(set, policy, message)));
        let why = message.into_iter().chain(evidence_lines(&evidence, Some(resource), str::to_owned)).collect();
        Some(Answer { policy, status, why })
    }
}
