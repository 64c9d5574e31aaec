//! One request against Gatekeeper's constraints and OPA's rules: which apply, and what follows from their results.

use bumpalo::collections::Vec;

use super::{Evaluation, Stop};
use crate::admission::{Admission, Qualified};
use crate::binding::{Action, Operation, Reason};
use crate::cluster::Lookup;
use crate::context::Halt;
use crate::decision::{Outcome, Step, Voice};
use crate::error::{Error, ErrorKind};
use crate::program::Reads;
use crate::rego::{
    self, ADMISSION, CONSTRAINTS, Constraint, Criteria, EnforcementPoint, Entrypoint, Env, Held, Home, Identity, Lane,
    RegoData, ReviewOptions, SUBRESOURCES, Shown, TemplateEngine, input,
};
use crate::value::{EMPTY_MAP, Value};

/// A message, and whether it tells of an error.
pub(super) type Told<'a> = (&'a str, bool);

/// A message, with the constraint that gave it and that one's position in its lane.
type Finding<'a> = (Told<'a>, usize, &'a Held);

/// What the constraints of one request share.
struct Round<'a> {
    state: &'a RegoData,
    lane: &'a Lane,
    options: ReviewOptions,
    /// Whether Gatekeeper's `Config` leaves out the request's namespace.
    is_excluded: bool,
    shown: input::Shown<'a>,
    /// What a template's Rego has as `input.review`, and its CEL as `request`.
    review: Option<Value<'a>>,
    request: Option<&'a Value<'a>>,
    data: Option<Value<'a>>,
    told: Vec<'a, Told<'a>>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn rego(&mut self, state: Option<&'a RegoData>, options: ReviewOptions) -> Result<(), Error> {
        const NO_STATE: &str = "the Cluster has no constraints for this policy set: implement Cluster::rego";
        let state = state.ok_or_else(|| Error::new(ErrorKind::Cluster, NO_STATE))?;
        let admission = self.admission;
        if !self.answers_for(admission.request_resource) {
            return Ok(());
        } else if admission.kind.name.is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "request.kind is required, since constraints match by kind"));
        }
        let (lane, told) = (state.lane(admission.kind.name), Vec::new_in(self.cx.arena()));
        let is_excluded = !lane.constraints.is_empty() && self.is_excluded(state, options.point);
        let shown = input::Shown::to_templates(self.cx.arena(), admission, options);
        let mut round =
            Round { state, lane, options, is_excluded, shown, review: None, request: None, data: None, told };
        if let Some([review, request]) = &state.written_request {
            (round.review, round.request) = (Some(*review.get().value), Some(request.get().value));
        }
        let mut findings = Vec::new_in(self.cx.arena());
        for (position, held) in lane.constraints.iter().enumerate() {
            let outcome = match held.get().actions[options.point as usize] {
                [] => Err(Stop::Skipped("it has no action at this enforcement point")),
                _ => self.constraint(held, &mut round),
            };
            self.conclude(outcome, &mut round.told, held.template.name, Some(held.get().name))?;
            findings.extend(round.told.drain(..).map(|told| (told, position, held)));
        }
        self.record_findings(&mut findings, options.point);
        if let Some((entry, operations)) = &state.bundle.admission {
            let outcome = self.deny_rules(entry, operations, &mut round);
            self.conclude(outcome, &mut round.told, ADMISSION, None)?;
            for &(message, is_error) in &round.told {
                self.recorder.add(Voice::Rules, ADMISSION, None, (Action::Deny, Reason::Forbidden), message, is_error);
            }
        }
        Ok(())
    }

    /// Gatekeeper's order is by `enforcementAction` and message, and only then by kind and constraint.
    fn record_findings(&mut self, findings: &mut [Finding<'a>], point: EnforcementPoint) {
        findings.sort_unstable_by_key(|&(told, position, held)| (held.get().enforcement_action, told.0, position));
        for &((message, is_error), _, held) in &*findings {
            let (policy, constraint) = (held.template.name, held.get());
            for &action in constraint.actions[point as usize] {
                let answer = (action, Reason::Forbidden);
                self.recorder.add(Voice::Constraint, policy, Some(constraint.name), answer, message, is_error);
            }
        }
    }

    #[inline]
    fn is_excluded(&self, state: &RegoData, point: EnforcementPoint) -> bool {
        let Admission { object, old_object, kind, namespace, .. } = self.admission;
        let process = match point {
            EnforcementPoint::Webhook => "webhook",
            EnforcementPoint::Audit => "audit",
            // It reads no `Config`.
            EnforcementPoint::Gator => return false,
        };
        let object = if object.is_null() { old_object } else { object };
        let (Home::Own(name) | Home::In(name)) = Home::of(object, *kind, namespace);
        state.excludes(process, name)
    }

    /// Traces an outcome. An error takes the place of all that was told.
    fn conclude(
        &mut self,
        outcome: Result<(), Stop<'a>>,
        told: &mut Vec<'a, Told<'a>>,
        policy: &'static str,
        binding: Option<&'a str>,
    ) -> Result<(), Error> {
        let outcome = match outcome {
            Err(Stop::Undecided(error)) => return Err(error),
            Err(Stop::Skipped(why)) => Outcome::Skipped(why),
            Err(Stop::Misconfigured(why)) => {
                told.clear();
                told.push((why, true));
                Outcome::Stopped(why)
            }
            Ok(()) if self.recorder.tracing => {
                let expression = if binding.is_some() { "violation" } else { "deny" };
                let step = |&(message, is_error)| Step { expression, failure: Some(message), is_error };
                let passed = told.is_empty().then_some(Step { expression, failure: None, is_error: false });
                Outcome::Ran(Vec::from_iter_in(told.iter().map(step).chain(passed), self.cx.arena()).into_bump_slice())
            }
            Ok(()) => Outcome::Ran(&[]),
        };
        self.recorder.note_named(policy, binding, outcome);
        Ok(())
    }

    fn constraint(&mut self, held: &'a Held, round: &mut Round<'a>) -> Result<(), Stop<'a>> {
        let (template, constraint) = (held.template, held.get());
        let Admission { kind, operation, .. } = *self.admission;
        let is_sent = match round.options {
            // A template's `operations` bind only the webhook.
            ReviewOptions { point: EnforcementPoint::Audit, .. } => true,
            ReviewOptions { as_registered: true, .. } => self.is_registered(template.operations),
            ReviewOptions { point: EnforcementPoint::Webhook, .. } if template.declares_operations => {
                template.operations.contains(&operation)
            }
            _ => true,
        };
        if !is_sent {
            return Err(Stop::Skipped("the template is not for this operation or subresource"));
        } else if !constraint.criteria.names(kind.group, kind.name) {
            return Err(Stop::Skipped("it does not name the kind"));
        } else if round.is_excluded {
            return Err(Stop::Skipped("Gatekeeper's Config excludes the namespace"));
        }
        match constraint.flaw {
            Some(_) if kind.group == CONSTRAINTS => {
                return Err(Stop::Skipped("an invalid constraint must not block its repair"));
            }
            Some(flaw) => return Err(Stop::Misconfigured(flaw)),
            None => self.match_either_object(constraint, round)?,
        }
        let entry = match &template.engine {
            TemplateEngine::Cel(policy) => {
                if policy.reads_request {
                    self.cx.inputs.request.set(round.request.get_or_insert_with(|| self.template_request(round.shown)));
                }
                return self.native_validation(policy, constraint, round.shown.admission, &mut round.told);
            }
            TemplateEngine::Rego(entry) => entry,
        };
        let review = *round.review.get_or_insert_with(|| round.lane.review.build(&self.cx, round.shown));
        let input = rego::object(
            &self.cx,
            &[(Value::Str("review", 6), review), (Value::Str("parameters", 10), *constraint.parameters)],
        );
        let results = self.run(template.name, entry, input, round)?;
        results.map_or(Ok(()), |results| self.violations(&results, &mut round.told))
    }

    /// Whether Gatekeeper's webhook, registered for these operations, would be sent the request.
    fn is_registered(&self, operations: &[Operation]) -> bool {
        let Admission { resource, subresource, operation, .. } = self.admission;
        operations.contains(operation)
            && (subresource.is_empty() || SUBRESOURCES.contains(&(resource.name, subresource)))
    }

    fn match_either_object(&self, constraint: &Constraint<'a>, round: &Round<'a>) -> Result<(), Stop<'a>> {
        const NO_OBJECT: &str =
            "unable to match constraints: invalid request object: neither object nor old object are defined";
        let Admission { object, old_object, operation, .. } = round.shown.admission;
        if *operation == Operation::Delete && old_object.is_null() {
            return Err(Stop::Misconfigured("unable to match constraints: a DELETE request has no oldObject"));
        }
        let mut outcome = Err(Stop::Misconfigured(NO_OBJECT));
        for object in [*object, *old_object].into_iter().filter(|object| !object.is_null()) {
            outcome = self.match_object(&constraint.criteria, object, round.options.point);
            if !matches!(outcome, Err(Stop::Skipped(_))) {
                break;
            }
        }
        outcome
    }

    #[inline]
    fn match_object(
        &self,
        criteria: &Criteria<'a>,
        object: &Value<'a>,
        point: EnforcementPoint,
    ) -> Result<(), Stop<'a>> {
        let home = Home::of(object, self.admission.kind, self.admission.namespace);
        if let Some(why) = criteria.mismatch(object, home) {
            return Err(Stop::Skipped(why));
        }
        let is_selected = match (criteria.namespace_labels, home) {
            (None, _) | (_, Home::In("")) => true,
            (Some(selector), Home::Own(_)) => selector.selects(object),
            (Some(_), Home::In(name)) if point == EnforcementPoint::Gator && self.is_unlisted(name) => {
                return Err(Stop::Misconfigured(self.cx.print(format_args!(
                    "unable to match constraints: error matching the requested object: {} :failed to run Match \
                     criteria: namespace selector for namespace-scoped object but missing Namespace",
                    object.at("metadata").str_at("name")
                ))));
            }
            (Some(selector), Home::In(name)) => {
                self.note_selector(selector);
                selector.is_empty() || selector.selects(self.stored_namespace(name)?)
            }
        };
        let why =
            if is_selected { criteria.late_mismatch(object) } else { Some("the namespaceSelector does not match") };
        why.map_or(Ok(()), |why| Err(Stop::Skipped(why)))
    }

    /// gator knows only the Namespaces of a case's inventory.
    fn is_unlisted(&self, namespace: &str) -> bool {
        matches!(self.cluster.namespace(namespace), Lookup::Found(assumed) if assumed.value().is_null())
    }

    /// OPA is usually registered for `*`, which matches no subresource, and a rule about every object counts on that: it
    /// must not deny the scheduler's Binding only because a template or a policy has it sent here.
    fn rules_are_asked(&self, operations: &[Operation], round: &Round<'a>) -> bool {
        let Admission { subresource, operation, .. } = *self.admission;
        match round.options {
            ReviewOptions { point: EnforcementPoint::Gator, .. } => false,
            ReviewOptions { as_registered: true, .. } => {
                self.is_registered(operations) && (subresource.is_empty() || operation == Operation::Connect)
            }
            _ => true,
        }
    }

    fn deny_rules(
        &mut self,
        entry: &Entrypoint,
        operations: &[Operation],
        round: &mut Round<'a>,
    ) -> Result<(), Stop<'a>> {
        let admission = self.admission;
        if !self.rules_are_asked(operations, round) {
            return Err(Stop::Skipped("the rules are not for this operation or subresource"));
        }
        let input = [
            ("request".into(), round.lane.request.build(&self.cx, input::Shown::to_rules(admission))),
            ("apiVersion".into(), admission.api_version.into()),
            ("kind".into(), "AdmissionReview".into()),
        ];
        match self.run(ADMISSION, entry, rego::object(&self.cx, &input), round)? {
            None | Some(Value::Bool(false)) => {}
            Some(Value::Bool(true)) => round.told.push(("denied by data.kubernetes.admission.deny", false)),
            Some(results) => {
                let text = |message: &Value<'a>| {
                    message.as_str().unwrap_or_else(|| self.cx.print(format_args!("{}", Shown(message))))
                };
                round.told.extend(self.each_result(&results).iter().map(|message| (text(message), false)));
            }
        }
        Ok(())
    }

    fn run(
        &self,
        name: &str,
        entry: &Entrypoint,
        input: Value<'a>,
        round: &mut Round<'a>,
    ) -> Result<Option<Value<'a>>, Stop<'a>> {
        self.cluster.inventory_gap(name).map_or(Ok(()), |why| Err(Stop::Misconfigured(why)))?;
        let data = match (&entry.data, round.data) {
            (Reads::Parts([], None), _) => EMPTY_MAP,
            (_, Some(data)) => data,
            (_, None) => *round.data.insert(self.data(round)),
        };
        let value = if self.cx.is_too_late() {
            None
        } else {
            (entry.code)(&Env::new(&self.cx, Some(input), data, entry.slots))
        };
        match self.cx.halt.take() {
            None => Ok(value),
            Some(halt @ Halt::Memory) => Err(Error::new(ErrorKind::TooLarge, halt.text()).into()),
            Some(halt) => Err(Stop::Misconfigured(halt.text())),
        }
    }

    fn data(&self, round: &Round<'a>) -> Value<'a> {
        let Admission { kind: kind @ Qualified { name: kind_name, .. }, namespace, name, operation, .. } =
            *self.admission;
        let mut data = *round.state.tree();
        if round.options.in_inventory && operation == Operation::Create {
            let api_version = kind.api_version().to_string();
            for path in (Identity { api_version: &api_version, kind: kind_name, namespace, name }).paths(self.program) {
                data = rego::without(&self.cx, &data, &path);
            }
        }
        data
    }

    /// The members of a set or an array, the keys of an object, or else the value itself.
    fn each_result(&self, results: &Value<'a>) -> &'a [Value<'a>] {
        match *results {
            Value::Set(members) | Value::List(members) => members,
            Value::Map(_) => {
                let keys = rego::members_in_order(&self.cx, results).map(|(key, _)| key);
                Vec::from_iter_in(keys, self.cx.arena()).into_bump_slice()
            }
            _ => std::slice::from_ref(self.cx.keep(*results)),
        }
    }

    /// Results with one message and equal details are one violation.
    fn violations(&self, results: &Value<'a>, told: &mut Vec<'a, Told<'a>>) -> Result<(), Stop<'a>> {
        let mut found = Vec::new_in(self.cx.arena());
        for result in self.each_result(results) {
            let message =
                result.at("msg").as_str().ok_or(Stop::Misconfigured("a violation has no `msg` that is a string"))?;
            found.push((message, rego::get(result, &Value::Str("details", 7)).unwrap_or(&EMPTY_MAP)));
        }
        found.sort_unstable_by(|a, b| a.0.cmp(b.0).then_with(|| rego::compare(a.1, b.1)));
        found.dedup_by(|a, b| a.0 == b.0 && rego::equal(a.1, b.1));
        told.extend(found.iter().map(|&(message, _)| (message, false)));
        Ok(())
    }
}
