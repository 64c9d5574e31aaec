//! One request against Gatekeeper's constraints and OPA's rules: which apply, and what follows from their results.

use bumpalo::collections::Vec;

use super::{Evaluation, Stop};
use crate::admission::{Admission, Qualified};
use crate::binding::{Action, Operation, Reason};
use crate::cluster::Lookup;
use crate::context::Halt;
use crate::decision::{Course, Step, Voice};
use crate::error::{Error, ErrorKind};
use crate::program::Reads;
use crate::rego::{
    self, ADMISSION, CONSTRAINTS, Constraint, Engine, Entry, Env, Held, Home, Identity, Lane, Occasion, Point,
    RegoData, SUBRESOURCES, Shown, Template, input,
};
use crate::value::{EMPTY_MAP, Value};

/// A message, and whether it tells of an error.
pub(super) type Told<'a> = (&'a str, bool);

/// What the constraints of one request share.
struct Round<'a> {
    state: &'a RegoData,
    lane: &'a Lane,
    occasion: Occasion,
    /// Whether Gatekeeper's `Config` leaves out the request's namespace.
    is_excluded: bool,
    review: Option<Value<'a>>,
    data: Option<Value<'a>>,
    told: Vec<'a, Told<'a>>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn rego(&mut self, state: Option<&'a RegoData>, occasion: Occasion) -> Result<(), Error> {
        const NO_STATE: &str = "the Cluster has no constraints for this policy set: implement Cluster::rego";
        let state: &'a RegoData = state.ok_or_else(|| Error::new(ErrorKind::Cluster, NO_STATE))?;
        let admission: &'a Admission<'a> = self.admission;
        if !self.answers_for(admission.request_resource) {
            return Ok(());
        } else if admission.kind.name.is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "request.kind is required, since constraints match by kind"));
        }
        let (lane, told): (&'a Lane, Vec<'a, Told<'a>>) =
            (state.lane(admission.kind.name), Vec::new_in(self.cx.arena()));
        let is_excluded: bool = !lane.constraints.is_empty() && self.is_excluded(state, occasion.point);
        let mut round: Round<'a> = Round { state, lane, occasion, is_excluded, review: None, data: None, told };
        for held in &lane.constraints {
            let (policy, constraint): (&'static str, &'a Constraint<'a>) = (held.template.name, held.get());
            let actions: &[Action] = constraint.actions[occasion.point as usize];
            let outcome: Result<(), Stop<'a>> = match actions {
                [] => Err(Stop::Skipped("it has no action at this enforcement point")),
                _ => self.constraint(held, &mut round),
            };
            self.conclude(outcome, &mut round.told, (Voice::Constraint, policy, Some(constraint.name)), actions)?;
        }
        if let Some((entry, operations)) = &state.bundle.admission {
            let outcome: Result<(), Stop<'a>> = self.deny_rules(entry, operations, &mut round);
            self.conclude(outcome, &mut round.told, (Voice::Rules, ADMISSION, None), &[Action::Deny])?;
        }
        Ok(())
    }

    #[inline]
    fn is_excluded(&self, state: &RegoData, point: Point) -> bool {
        let Admission { object, old_object, kind, namespace, .. }: &Admission<'a> = self.admission;
        let process: &str = match point {
            Point::Webhook => "webhook",
            Point::Audit => "audit",
            // It reads no `Config`.
            Point::Gator => return false,
        };
        let object: &Value<'a> = if object.is_null() { old_object } else { object };
        let (Home::Own(name) | Home::In(name)): Home<'a> = Home::of(object, *kind, namespace);
        state.excludes(process, name)
    }

    fn conclude(
        &mut self,
        outcome: Result<(), Stop<'a>>,
        told: &mut Vec<'a, Told<'a>>,
        (voice, policy, binding): (Voice, &'static str, Option<&'a str>),
        actions: &[Action],
    ) -> Result<(), Error> {
        let course: Course<'a> = match outcome {
            Err(Stop::Undecided(error)) => return Err(error),
            Err(Stop::Skipped(why)) => Course::Skipped(why),
            Err(Stop::Misconfigured(why)) => {
                told.clear();
                told.push((why, true));
                Course::Stopped(why)
            }
            Ok(()) if self.recorder.tracing => {
                let expression: &'static str = if binding.is_some() { "violation" } else { "deny" };
                let step = |&(message, is_error): &Told<'a>| Step { expression, failure: Some(message), is_error };
                let passed: Option<Step<'a>> =
                    told.is_empty().then_some(Step { expression, failure: None, is_error: false });
                Course::Ran(Vec::from_iter_in(told.iter().map(step).chain(passed), self.cx.arena()).into_bump_slice())
            }
            Ok(()) => Course::Ran(&[]),
        };
        self.recorder.note_named(policy, binding, course);
        for &(message, is_error) in told.iter() {
            for &action in actions {
                self.recorder.add(voice, policy, binding, (action, Reason::Forbidden), message, is_error);
            }
        }
        told.clear();
        Ok(())
    }

    fn constraint(&mut self, held: &'a Held, round: &mut Round<'a>) -> Result<(), Stop<'a>> {
        let (template, constraint): (&'static Template, &'a Constraint<'a>) = (held.template, held.get());
        let Admission { kind, operation, .. }: Admission<'a> = *self.admission;
        let is_sent: bool = match round.occasion {
            Occasion { as_registered: true, .. } => self.is_registered(template.operations),
            Occasion { point: Point::Webhook, .. } if template.declares_operations => {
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
        let entry: &Entry = match &template.engine {
            Engine::Cel(policy) => return self.native_validation(policy, constraint, &mut round.told),
            Engine::Rego(entry) => entry,
        };
        let review: Value<'a> = match round.review {
            Some(review) => review,
            None => *round.review.insert(self.review(round)?),
        };
        let input: Value<'a> = rego::object(
            &self.cx,
            &[(Value::Str("review", 6), review), (Value::Str("parameters", 10), *constraint.parameters)],
        );
        let results: Option<Value<'a>> = self.run(entry, input, round)?;
        results.map_or(Ok(()), |results: Value<'a>| self.violations(&results, &mut round.told))
    }

    /// Whether a webhook that is registered for these operations would be sent the request.
    fn is_registered(&self, operations: &[Operation]) -> bool {
        let Admission { resource, subresource, operation, .. }: &Admission<'a> = self.admission;
        operations.contains(operation)
            && (subresource.is_empty() || SUBRESOURCES.contains(&(resource.name, subresource)))
    }

    fn match_either_object(&self, constraint: &Constraint<'a>, round: &Round<'a>) -> Result<(), Stop<'a>> {
        let Admission { object, old_object, kind, namespace, operation, .. }: &Admission<'a> = self.admission;
        if *operation == Operation::Delete && old_object.is_null() {
            return Err(Stop::Misconfigured("unable to match constraints: a DELETE request has no oldObject"));
        }
        let mut outcome: Result<(), Stop<'a>> =
            Err(Stop::Misconfigured("unable to match constraints: the request has no object"));
        for object in [*object, *old_object].into_iter().filter(|object: &&Value<'a>| !object.is_null()) {
            let home: Home<'a> = Home::of(object, *kind, namespace);
            let why: &'static str = match constraint.criteria.mismatch(object, home) {
                Some(why) => why,
                None if constraint.criteria.namespace_labels.is_empty() => return Ok(()),
                None => match home {
                    Home::In("") => return Ok(()),
                    Home::Own(_) if constraint.criteria.namespace_labels.selects(object) => return Ok(()),
                    Home::In(name) if constraint.criteria.namespace_labels.selects(self.labelled(name, round)?) => {
                        return Ok(());
                    }
                    _ => "the namespaceSelector does not match",
                },
            };
            outcome = Err(Stop::Skipped(why));
        }
        outcome
    }

    /// The Namespace that a selector is held against. gator knows only those of a case's inventory.
    fn labelled(&self, name: &'a str, round: &Round<'a>) -> Result<&'a Value<'a>, Stop<'a>> {
        if round.occasion.point == Point::Gator
            && matches!(self.cluster.namespace(name), Lookup::Found(unlisted) if unlisted.value().is_null())
        {
            return Err(Stop::Misconfigured(
                "unable to match constraints: namespace selector for namespace-scoped object but missing Namespace",
            ));
        }
        self.stored_namespace(name)
    }

    fn review(&self, round: &Round<'a>) -> Result<Value<'a>, Stop<'a>> {
        let admission: &Admission<'a> = self.admission;
        let has_namespace: bool = !admission.namespace.is_empty() && !admission.is_for_namespace();
        let shown: input::Shown<'a> = input::Shown {
            object: if admission.operation == Operation::Delete { admission.old_object } else { admission.object },
            operation: if round.occasion.is_bare_object { "" } else { admission.operation.as_str() },
            namespace: Some(match round.lane.review.has_namespace_object() && has_namespace {
                true => self.namespace()?.0,
                false => &Value::Null,
            }),
        };
        Ok(round.lane.review.build(&self.cx, admission, shown))
    }

    fn deny_rules(&mut self, entry: &Entry, operations: &[Operation], round: &mut Round<'a>) -> Result<(), Stop<'a>> {
        let admission: &Admission<'a> = self.admission;
        if round.occasion.point == Point::Gator || (round.occasion.as_registered && !self.is_registered(operations)) {
            return Err(Stop::Skipped("the rules are not for this operation or subresource"));
        }
        let shown: input::Shown<'a> =
            input::Shown { object: admission.object, operation: admission.operation.as_str(), namespace: None };
        let input: [(Value<'a>, Value<'a>); 3] = [
            ("request".into(), round.lane.request.build(&self.cx, admission, shown)),
            ("apiVersion".into(), admission.api_version.into()),
            ("kind".into(), "AdmissionReview".into()),
        ];
        match self.run(entry, rego::object(&self.cx, &input), round)? {
            None | Some(Value::Bool(false)) => {}
            Some(Value::Bool(true)) => round.told.push(("denied by data.kubernetes.admission.deny", false)),
            Some(results) => {
                let text = |message: &Value<'a>| {
                    message.as_str().unwrap_or_else(|| self.cx.print(format_args!("{}", Shown(message))))
                };
                round.told.extend(self.each_result(&results).iter().map(|message: &Value<'a>| (text(message), false)));
            }
        }
        Ok(())
    }

    fn run(&self, entry: &Entry, input: Value<'a>, round: &mut Round<'a>) -> Result<Option<Value<'a>>, Stop<'a>> {
        self.cluster.inventory_gap(entry).map_or(Ok(()), |why: &'a str| Err(Stop::Misconfigured(why)))?;
        let data: Value<'a> = match (&entry.data, round.data) {
            (Reads::Parts([], None), _) => EMPTY_MAP,
            (_, Some(data)) => data,
            (_, None) => *round.data.insert(self.data(round)),
        };
        let value: Option<Value<'a>> = if self.cx.is_too_late() {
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
        let Admission { kind: kind @ Qualified { name: kind_name, .. }, namespace, name, operation, .. }: Admission<
            'a,
        > = *self.admission;
        let mut data: Value<'a> = *round.state.tree();
        if round.occasion.counts_itself && operation == Operation::Create {
            let api_version: String = kind.api_version().to_string();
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
                let keys = rego::members_in_order(&self.cx, results).map(|(key, _): (Value<'a>, &Value<'a>)| key);
                Vec::from_iter_in(keys, self.cx.arena()).into_bump_slice()
            }
            _ => std::slice::from_ref(self.cx.keep(*results)),
        }
    }

    /// Results with one message and equal details are one violation.
    fn violations(&self, results: &Value<'a>, told: &mut Vec<'a, Told<'a>>) -> Result<(), Stop<'a>> {
        let mut found: Vec<'a, (&'a str, &'a Value<'a>)> = Vec::new_in(self.cx.arena());
        for result in self.each_result(results) {
            let message: &'a str =
                result.at("msg").as_str().ok_or(Stop::Misconfigured("a violation has no `msg` that is a string"))?;
            found.push((message, rego::get(result, &Value::Str("details", 7)).unwrap_or(&EMPTY_MAP)));
        }
        found.sort_unstable_by(|a: &(&str, &Value<'a>), b: &(&str, &Value<'a>)| {
            a.0.cmp(b.0).then_with(|| rego::compare(a.1, b.1))
        });
        found.dedup_by(|a: &mut (&str, &Value<'a>), b: &mut (&str, &Value<'a>)| a.0 == b.0 && rego::equal(a.1, b.1));
        told.extend(found.iter().map(|&(message, _): &(&'a str, &Value<'a>)| (message, false)));
        Ok(())
    }
}
