//! One request against Gatekeeper's constraints and OPA's rules: which apply, and what follows from their results.

use bumpalo::collections::Vec;

use super::explain::explain;
use super::native;
use crate::decoding::Reads;
use crate::engines::{Evaluation, Outcome, Step, Stop, Wording};
use crate::languages::context::Halt;
use crate::languages::rego::{self, Documents, Env, Shown};
use crate::program::gatekeeper::{CONSTRAINTS, EnforcementPoint, ReviewOptions};
use crate::program::rego::input::RequestView;
use crate::program::rego::{ADMISSION, Constraint, Criteria, Entrypoint, Home, SUBRESOURCES, TemplateEngine};
use crate::state::Identity;
use crate::state::rego::{Candidate, InventoryView, KindEntry, RegoData, StoredConstraint};
use crate::values::{Action, Admission, EMPTY_MAP, Error, ErrorKind, Evidence, Lookup, Operation, Reason, Value};

/// A violation or an error, before any action applies.
#[derive(Clone, Copy)]
pub(super) struct Message<'a> {
    pub text: &'a str,
    pub is_error: bool,
    pub evidence: Option<&'a Evidence<'a>>,
    /// For a template's CEL, the index of the validation and its fields.
    pub validation: (Option<usize>, &'static str),
}

impl<'a> Message<'a> {
    pub fn error(text: &'a str) -> Self {
        Message { is_error: true, ..Message::of_rule(text, None) }
    }

    fn of_rule(text: &'a str, evidence: Option<&'a Evidence<'a>>) -> Self {
        Message { text, is_error: false, evidence, validation: (None, "") }
    }
}

/// The results of a rule, and the evidence for each if there is any.
type Results<'a> = (&'a [Value<'a>], &'a [Evidence<'a>]);

/// A message, with the constraint that gave it and that one's position among those for the kind.
type Finding<'a> = (Message<'a>, usize, &'a StoredConstraint);

/// What the constraints of one request share.
pub(super) struct Review<'e, 'a> {
    evaluation: &'e mut Evaluation<'a>,
    state: &'a RegoData,
    of_kind: &'a KindEntry,
    options: ReviewOptions,
    /// Whether Gatekeeper's `Config` leaves out the request's namespace.
    is_excluded: bool,
    view: RequestView<'a>,
    /// What a template's Rego has as `input.review`, and its CEL as `request`.
    review: Option<Value<'a>>,
    request: Option<&'a Value<'a>>,
    messages: Vec<'a, Message<'a>>,
}

impl<'e, 'a> Review<'e, 'a> {
    #[inline]
    pub fn new(evaluation: &'e mut Evaluation<'a>, state: &'a RegoData) -> Self {
        let (admission, options, arena) = (evaluation.admission, evaluation.options.gatekeeper, evaluation.cx.arena());
        let (of_kind, written) = (state.for_kind(admission.kind.name), state.written_request.as_ref());
        Review {
            evaluation,
            state,
            of_kind,
            options,
            is_excluded: state.has_configs()
                && !of_kind.constraints.is_empty()
                && is_excluded(admission, state, options.point),
            view: RequestView::to_templates(arena, admission, options),
            review: written.map(|[review, _]| *review.get().value),
            request: written.map(|[_, request]| request.get().value),
            messages: Vec::new_in(arena),
        }
    }

    pub fn judge(&mut self) -> Result<(), Error> {
        let Review { state, of_kind, options, .. } = *self;
        let mut findings = Vec::new_in(self.evaluation.cx.arena());
        for (position, candidate @ Candidate { stored, .. }) in of_kind.constraints.iter().enumerate() {
            let outcome = match stored.get().actions[options.point as usize] {
                [] => Err(Stop::Skipped("it has no action at this enforcement point")),
                _ => self.constraint(candidate),
            };
            if outcome.is_err() || self.evaluation.recorder.tracing {
                self.conclude(outcome, stored.template.name, Some(stored.get().name))?;
            }
            if !self.messages.is_empty() {
                make_room(&mut findings, self.messages.len());
                self.messages.iter().for_each(|&message| findings.push((message, position, stored)));
                self.messages.clear();
            }
        }
        if !findings.is_empty() {
            self.record_findings(&mut findings, options.point);
        }
        if let Some((entry, operations)) = &state.bundle.admission {
            let outcome = self.deny_rules(entry, operations);
            self.conclude(outcome, ADMISSION, None)?;
            let recorder = &mut self.evaluation.recorder;
            for &Message { text, is_error, evidence, .. } in &self.messages {
                recorder.add(Wording::Rules, ADMISSION, None, (Action::Deny, Reason::Forbidden), text, is_error);
                recorder.explain_last(evidence);
            }
        }
        Ok(())
    }

    /// Gatekeeper's order is by `enforcementAction` and message, and only then by kind and constraint.
    fn record_findings(&mut self, findings: &mut [Finding<'a>], point: EnforcementPoint) {
        findings.sort_unstable_by_key(|&(message, position, stored)| {
            (stored.get().enforcement_action, message.text, position)
        });
        let recorder = &mut self.evaluation.recorder;
        for &(Message { text, is_error, evidence, validation }, _, stored) in &*findings {
            let (policy, constraint) = (stored.template.name, stored.get());
            for &action in constraint.actions[point as usize] {
                let answer = (action, Reason::Forbidden);
                recorder.add(Wording::Constraint, policy, Some(constraint.name), answer, text, is_error);
                recorder.locate_last(validation);
                recorder.explain_last(evidence);
            }
        }
    }

    /// Traces an outcome. An error takes the place of all earlier messages.
    fn conclude(
        &mut self,
        outcome: Result<(), Stop<'a>>,
        policy: &'static str,
        binding: Option<&'a str>,
    ) -> Result<(), Error> {
        let outcome = match outcome {
            Err(Stop::Undecided(error)) => return Err(error),
            Err(Stop::Skipped(why)) => Outcome::Skipped(why),
            Err(Stop::Misconfigured(why)) => {
                self.messages.clear();
                self.messages.push(Message::error(why));
                Outcome::Stopped(why)
            }
            Ok(()) if self.evaluation.recorder.tracing => {
                let expression = if binding.is_some() { "violation" } else { "deny" };
                let step = |&Message { text, is_error, evidence, .. }| Step {
                    expression,
                    failure: Some(text),
                    is_error,
                    evidence,
                };
                let passed = self.messages.is_empty().then_some(Step {
                    expression,
                    failure: None,
                    is_error: false,
                    evidence: None,
                });
                Outcome::Ran(
                    Vec::from_iter_in(self.messages.iter().map(step).chain(passed), self.evaluation.cx.arena())
                        .into_bump_slice(),
                )
            }
            Ok(()) => Outcome::Ran(&[]),
        };
        self.evaluation.recorder.note_named(policy, binding, outcome);
        Ok(())
    }

    fn constraint(&mut self, candidate: &'a Candidate) -> Result<(), Stop<'a>> {
        let (template, constraint) = (candidate.stored.template, candidate.stored.get());
        self.evaluation.require_chosen(template.name, Some(constraint.name), false)?;
        let Admission { kind, operation, .. } = *self.evaluation.admission;
        let is_sent = match self.options {
            // A template's `operations` bind only the webhook.
            ReviewOptions { point: EnforcementPoint::Audit, .. } => true,
            ReviewOptions { as_registered: true, .. } => self.is_registered(template.operations),
            ReviewOptions { point: EnforcementPoint::Webhook, .. } if template.declares_operations => {
                template.operations.contains(&operation)
            }
            _ => true,
        };
        let is_certain = candidate.is_certain(kind.group);
        if !is_sent {
            return Err(Stop::Skipped("the template is not for this operation or subresource"));
        } else if !is_certain && !constraint.criteria.names(kind.group, kind.name) {
            return Err(Stop::Skipped("it does not name the kind"));
        } else if self.is_excluded {
            return Err(Stop::Skipped("Gatekeeper's Config excludes the namespace"));
        }
        match constraint.flaw {
            Some(_) if kind.group == CONSTRAINTS => {
                return Err(Stop::Skipped("an invalid constraint must not block its repair"));
            }
            Some(flaw) => return Err(Stop::Misconfigured(flaw)),
            None if is_certain && !self.view.admission.object.is_null() => {}
            None => self.match_either_object(constraint)?,
        }
        let entry = match &template.engine {
            TemplateEngine::Cel(policy) => {
                if policy.reads_request {
                    self.evaluation.cx.inputs.request.set(
                        self.request.get_or_insert_with(|| native::request(self.evaluation.cx.arena(), self.view)),
                    );
                }
                return native::validate(self.evaluation, policy, constraint, self.view.admission, &mut self.messages);
            }
            TemplateEngine::Rego(entry) => entry,
        };
        let review = *self.review.get_or_insert_with(|| self.of_kind.review.build(&self.evaluation.cx, &self.view));
        let input = rego::object(
            &self.evaluation.cx,
            &[(Value::Str("review", 6), review), (Value::Str("parameters", 10), *constraint.parameters)],
        );
        let value = self.run(template.name, entry, input)?;
        match value {
            None | Some(Value::Set([])) => Ok(()),
            Some(value) => self.violations(self.results(entry, input, &value)),
        }
    }

    /// Whether Gatekeeper's webhook, registered for these operations, would be sent the request.
    fn is_registered(&self, operations: &[Operation]) -> bool {
        let Admission { resource, subresource, operation, .. } = self.evaluation.admission;
        operations.contains(operation)
            && (subresource.is_empty() || SUBRESOURCES.contains(&(resource.name, subresource)))
    }

    #[inline(never)]
    fn match_either_object(&self, constraint: &Constraint<'a>) -> Result<(), Stop<'a>> {
        const NO_OBJECT: &str =
            "unable to match constraints: invalid request object: neither object nor old object are defined";
        let Admission { object, old_object, operation, .. } = self.view.admission;
        if *operation == Operation::Delete && old_object.is_null() {
            return Err(Stop::Misconfigured("unable to match constraints: a DELETE request has no oldObject"));
        }
        let mut outcome = Err(Stop::Misconfigured(NO_OBJECT));
        for object in [*object, *old_object].into_iter().filter(|object| !object.is_null()) {
            outcome = self.match_object(&constraint.criteria, object, self.options.point);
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
        let home = Home::of(object, self.evaluation.admission.kind, self.evaluation.admission.namespace);
        if let Some(why) = criteria.mismatch(object, home) {
            return Err(Stop::Skipped(why));
        }
        let is_selected = match (criteria.namespace_labels, home) {
            (None, _) | (_, Home::In("")) => true,
            (Some(selector), Home::Own(_)) => selector.selects(object),
            (Some(_), Home::In(name)) if point == EnforcementPoint::Gator && self.is_unlisted(name) => {
                return Err(Stop::Misconfigured(self.evaluation.cx.print(format_args!(
                    "unable to match constraints: error matching the requested object: {} :failed to run Match \
                     criteria: namespace selector for namespace-scoped object but missing Namespace",
                    object.at("metadata").str_at("name")
                ))));
            }
            (Some(selector), Home::In(name)) => {
                self.evaluation.note_selector(selector);
                selector.is_empty() || selector.selects(self.evaluation.stored_namespace(name)?)
            }
        };
        let why =
            if is_selected { criteria.late_mismatch(object) } else { Some("the namespaceSelector does not match") };
        why.map_or(Ok(()), |why| Err(Stop::Skipped(why)))
    }

    /// gator knows only the Namespaces of a case's inventory.
    fn is_unlisted(&self, namespace: &str) -> bool {
        matches!(self.evaluation.cluster.namespace(namespace), Lookup::Found(assumed) if assumed.value().is_null())
    }

    /// OPA is usually registered for `*`, which matches no subresource, and a rule about every object counts on that: it
    /// must not deny the scheduler's Binding only because a template or a policy has it sent here.
    fn rules_are_asked(&self, operations: &[Operation]) -> bool {
        let Admission { subresource, operation, .. } = *self.evaluation.admission;
        match self.options {
            ReviewOptions { point: EnforcementPoint::Gator, .. } => false,
            ReviewOptions { as_registered: true, .. } => {
                self.is_registered(operations) && (subresource.is_empty() || operation == Operation::Connect)
            }
            _ => true,
        }
    }

    #[inline(never)]
    fn deny_rules(&mut self, entry: &Entrypoint, operations: &[Operation]) -> Result<(), Stop<'a>> {
        let admission = self.evaluation.admission;
        self.evaluation.require_chosen(ADMISSION, None, false)?;
        if !self.rules_are_asked(operations) {
            return Err(Stop::Skipped("the rules are not for this operation or subresource"));
        }
        let input = [
            ("request".into(), self.of_kind.request.build(&self.evaluation.cx, &RequestView::to_rules(admission))),
            ("apiVersion".into(), admission.api_version.into()),
            ("kind".into(), "AdmissionReview".into()),
        ];
        let input = rego::object(&self.evaluation.cx, &input);
        let Some(value) = self.run(ADMISSION, entry, input)?.filter(rego::is_truthy) else { return Ok(()) };
        let (results, evidence) = self.results(entry, input, &value);
        for (position, result) in results.iter().enumerate() {
            let text = match (value, result) {
                (Value::Bool(_), _) => "denied by data.kubernetes.admission.deny",
                (_, Value::Str(text, _)) => text,
                _ => self.evaluation.cx.print(format_args!("{}", Shown(result))),
            };
            self.messages.push(Message::of_rule(text, evidence.get(position)));
        }
        Ok(())
    }

    #[inline(always)]
    fn run(&mut self, name: &str, entry: &Entrypoint, input: Value<'a>) -> Result<Option<Value<'a>>, Stop<'a>> {
        self.evaluation.cluster.inventory_gap(name).map_or(Ok(()), |why| Err(Stop::Misconfigured(why)))?;
        let value = if self.evaluation.cx.is_too_late() {
            None
        } else {
            entry.code.run(&Env::over(&self.evaluation.cx, input, self.inventory(entry), entry.slots))
        };
        match self.evaluation.cx.halt.take() {
            None => Ok(value),
            Some(halt @ Halt::Memory) => Err(Error::new(ErrorKind::TooLarge, halt.text()).into()),
            Some(halt) => Err(Stop::Misconfigured(halt.text())),
        }
    }

    /// `None` for a rule that reads none of it.
    #[inline]
    fn inventory(&self, entry: &Entrypoint) -> Option<&'a dyn Documents> {
        if matches!(entry.data, Reads::Parts([], None)) {
            return None;
        }
        let is_stored = self.options.in_inventory && self.evaluation.admission.operation == Operation::Create;
        let hidden = if is_stored { self.own_places() } else { &[] };
        Some(self.evaluation.cx.arena().alloc(InventoryView { state: self.state, joins: entry.joins, hidden }))
    }

    /// The paths under `data` of the object under review.
    fn own_places(&self) -> &'a [&'a [&'a str]] {
        let (Admission { kind, namespace, name, .. }, arena) = (*self.evaluation.admission, self.evaluation.cx.arena());
        let api_version = kind.api_version().to_string();
        let paths =
            Identity { api_version: &api_version, kind: kind.name, namespace, name }.paths(self.evaluation.program);
        let stored = paths.iter().filter(|path| self.state.holds(path));
        let copies = stored.map(|path| &*arena.alloc_slice_fill_iter(path.iter().map(|key| &*arena.alloc_str(key))));
        Vec::from_iter_in(copies, arena).into_bump_slice()
    }

    /// `value` is what [`Review::run`] gave for this rule and input.
    #[inline]
    fn results(&self, entry: &Entrypoint, input: Value<'a>, value: &Value<'a>) -> Results<'a> {
        let results = self.each_result(value);
        if results.is_empty() || self.evaluation.options.detail.is_none() {
            return (results, &[]);
        }
        (results, explain(self.evaluation, entry, input, self.inventory(entry), results))
    }

    /// The members of a set or an array, the keys of an object, or else the value itself.
    fn each_result(&self, results: &Value<'a>) -> &'a [Value<'a>] {
        match *results {
            Value::Set(members) | Value::List(members) => members,
            Value::Map(_) => {
                let keys = rego::members_in_order(&self.evaluation.cx, results).map(|(key, _)| key);
                Vec::from_iter_in(keys, self.evaluation.cx.arena()).into_bump_slice()
            }
            _ => std::slice::from_ref(self.evaluation.cx.keep(*results)),
        }
    }

    /// Results with one message and equal details are one violation.
    fn violations(&mut self, (results, evidence): Results<'a>) -> Result<(), Stop<'a>> {
        let mut found = Vec::with_capacity_in(results.len(), self.evaluation.cx.arena());
        for (position, result) in results.iter().enumerate() {
            let message =
                result.at("msg").as_str().ok_or(Stop::Misconfigured("a violation has no `msg` that is a string"))?;
            found.push((message, result, position));
        }
        if found.len() > 1 {
            let details = |result| rego::get(result, &Value::Str("details", 7)).unwrap_or(&EMPTY_MAP);
            found.sort_unstable_by(|a, b| a.0.cmp(b.0).then_with(|| rego::compare(details(a.1), details(b.1))));
            found.dedup_by(|a, b| a.0 == b.0 && rego::equal(details(a.1), details(b.1)));
        }
        make_room(&mut self.messages, found.len());
        for &(text, _, position) in &found {
            self.messages.push(Message::of_rule(text, evidence.get(position)));
        }
        Ok(())
    }
}

/// `reserve`, which takes bumpalo several times as long as making a list with that capacity.
#[inline]
fn make_room<T>(list: &mut Vec<'_, T>, more: usize) {
    if list.capacity() == 0 { *list = Vec::with_capacity_in(more, list.bump()) } else { list.reserve(more) }
}

#[inline]
fn is_excluded(admission: &Admission<'_>, state: &RegoData, point: EnforcementPoint) -> bool {
    let Admission { object, old_object, kind, namespace, .. } = admission;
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
