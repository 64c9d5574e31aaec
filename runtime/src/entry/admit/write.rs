//! Takes the object of a create or an update from the request to where validating admission starts.

use std::sync::LazyLock;

use bumpalo::Bump;

use super::Refusal;
use super::schema::Schema;
use crate::engines::crd;
use crate::entry::Evaluator;
use crate::scheme::StockPlugins;
use crate::scheme::prepare::{self, Status};
use crate::state::convert::rewritten;
use crate::values::{Admission, Scratch, Value, remove, set, update};

/// For a `Cluster` that holds nothing in memory.
static WITHOUT_OBJECTS: LazyLock<StockPlugins> = LazyLock::new(StockPlugins::default);

/// A create or an update.
pub(super) struct Write<'a> {
    pub evaluator: Evaluator<'a>,
    pub scratch: &'a Scratch,
    pub schema: Schema<'a>,
    /// The old object in its own version, or null.
    pub given_old: Value<'a>,
}

impl<'a> Write<'a> {
    /// Leaves the request as validating admission sees it. The result is its object with no stand-in for what the API
    /// server assigns, which a cluster would refuse or, worse, take.
    pub fn run(&self, admission: &mut Admission<'a>, warnings: &mut Vec<String>) -> Result<Value<'a>, Refusal> {
        let (scratch, schema, kind) = (self.scratch, self.schema, admission.kind);
        let (arena, writes_status) = (&scratch.arena, !admission.subresource.is_empty());
        let mut request = self.request(admission)?;
        let given = schema.decode(scratch, kind, admission.object, warnings)?;
        let mut object = given;
        prepare::receive(arena, &mut request, &mut object);
        if !writes_status {
            object = (self.plugins().run(arena, admission.namespace, &object, request.old.as_ref(), false))
                .map_err(|message| Refusal::status(403, "Forbidden", &message))?;
        }
        admission.object = arena.alloc(object);
        if let Some(mutated) = self.mutate(admission)? {
            (object, request.shares_labels) = (mutated, false);
        }

        if let Some(old) = request.old.filter(|_| writes_status) {
            object = self.with_only_status(object, old);
        }
        let mut prepared = object;
        prepare::run(arena, &request, &mut prepared).map_err(|it| Refusal::status(it.code, it.reason, &it.message))?;
        if writes_status {
            let old = admission.old_object.at("metadata");
            update(arena, &mut prepared, "metadata", |metadata| copy(arena, metadata, "generation", old));
        }
        let given_old = Some(self.given_old).filter(|old| !old.is_null());
        warnings.extend(schema.validate(scratch, prepared, given_old, writes_status)?);
        if (kind.group, kind.version, kind.name) == ("autoscaling", "v1", "HorizontalPodAutoscaler") {
            prepared = rewritten(arena, &prepared).unwrap_or(prepared);
        }
        admission.object = arena.alloc(prepared);
        if admission.name.is_empty() {
            admission.name = prepared.at("metadata").str_at("name");
        }

        copy(arena, &mut object, "status", &prepared);
        update(arena, &mut object, "metadata", |metadata| {
            for key in ["namespace", "annotations"] {
                copy(arena, metadata, key, prepared.at("metadata"));
            }
        });
        if request.old.is_none() && (kind.group, kind.name) == ("", "Pod") {
            drop_assumed_priority(arena, &mut object, &given);
        }
        match schema {
            // Storage drops what a JSON Patch has added outside the schema.
            Schema::Custom(crd) => Ok(crd::decode(scratch, crd, object)?),
            _ => Ok(object),
        }
    }

    fn request(&self, admission: &Admission<'a>) -> Result<prepare::Request<'a>, Refusal> {
        let status = match (self.schema.status(&self.scratch.arena, admission.kind), self.schema) {
            (status, _) if admission.subresource.is_empty() => status,
            (Status::Subresource(_), _) | (_, Schema::Unknown) => Status::Inline,
            (Status::Inline, _) => return Err(Refusal::not_found()),
        };
        let old = Some(*admission.old_object).filter(|old| !old.is_null());
        // An update is addressed to the old object.
        if let Some(stored) = old.map(|old| old.at("metadata").str_at("name")).filter(|it| *it != admission.name) {
            let message =
                format!("the name of the object ({}) does not match the name on the URL ({stored})", admission.name);
            return Err(Refusal::status(400, "BadRequest", &message));
        }
        let namespace = Some(admission.namespace).filter(|it| !it.is_empty() && !admission.is_for_namespace());
        let stored = admission.old_object.at("metadata").str_at("namespace");
        if namespace.is_some_and(|namespace| !stored.is_empty() && stored != namespace) {
            let message = "the namespace of the provided object does not match the namespace sent on the request";
            return Err(Refusal::status(400, "BadRequest", message));
        }
        Ok(prepare::Request {
            kind: self.schema.kind(admission.kind),
            status,
            namespace,
            old,
            user: *admission.user,
            received: Value::Null,
            shares_labels: false,
        })
    }

    fn plugins(&self) -> &'a StockPlugins {
        self.evaluator.routing.cluster.in_memory().map_or(&WITHOUT_OBJECTS, |cluster| &cluster.plugins)
    }

    /// The new object, if any mutation has succeeded.
    #[cfg(feature = "mutation")]
    fn mutate(&self, admission: &Admission<'a>) -> Result<Option<Value<'a>>, Refusal> {
        let mutator = self.evaluator.routing.router.engines.mutator.as_deref();
        let evaluator = self.evaluator.with_stock_plugins(self.plugins());
        let report = evaluator.run(mutator, self.scratch, (*admission, self.scratch.used()))?;
        if let Some(it) = report.denial {
            return Err(crate::entry::Denied::new(it.code, it.reason, it.message, it.violation().as_slice()).into());
        }
        Ok((!std::ptr::eq(report.admission.object, admission.object)).then_some(*report.admission.object))
    }

    #[cfg(not(feature = "mutation"))]
    fn mutate(&self, _: &Admission<'a>) -> Result<Option<Value<'a>>, Refusal> {
        Ok(None)
    }

    /// A write to `status` changes nothing else of a custom resource. Of most built-in kinds it can change the metadata.
    fn with_only_status(&self, mut object: Value<'a>, mut old: Value<'a>) -> Value<'a> {
        if let Schema::BuiltIn(..) = self.schema {
            copy(&self.scratch.arena, &mut object, "spec", &old);
            return object;
        }
        copy(&self.scratch.arena, &mut old, "status", &object);
        old
    }
}

/// A class that is not known is taken to have the priority 0. A cluster refuses a pod that states another than its class.
fn drop_assumed_priority<'a>(arena: &'a Bump, pod: &mut Value<'a>, given: &Value<'a>) {
    update(arena, pod, "spec", |spec| {
        if matches!(spec.at("priority"), Value::Int(0)) {
            copy(arena, spec, "priority", given.at("spec"));
            copy(arena, spec, "preemptionPolicy", given.at("spec"));
        }
    });
}

/// Sets a field to another object's, or removes it if that has none.
fn copy<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, from: &Value<'a>) {
    match *from.at(key) {
        Value::Null => _ = remove(arena, object, key),
        value => set(arena, object, key, value),
    }
}
