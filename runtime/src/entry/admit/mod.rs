//! One call for all that the API server does with a request, in its order.

mod outcome;
mod schema;
mod write;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::outcome::{Admitted, Refusal};
use self::schema::Schema;
use self::write::Write;
use super::router::Routing;
use super::{Evaluator, PolicySet, Request};
use crate::decoding::Planner;
use crate::values::{Admission, Error, Operation, Scratch, Value, write_json};

impl PolicySet {
    /// Does with a request what a cluster would, with the embedded bindings and params, and gives the resulting object.
    ///
    /// The object is decoded and gets its defaults. The stock admission plugins and the mutating policies change it. A
    /// custom resource is held to its CRD's schema and rules. Then Pod Security, if the set has it, and the validating
    /// policies judge it. A deletion meets only the last two, and a write to `status` changes only the status.
    ///
    /// The fields of a built-in kind are not validated, so a cluster can still refuse a negative `replicas`. Only the
    /// command `celadmit check` looks for such mistakes. The stock plugins deny only what a mutation has made, so a
    /// cluster can also refuse a Pod that is over its LimitRange or quota, or whose ServiceAccount does not exist.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// # let policies = celadmit::PolicySet::empty();
    /// let spec = json!({"containers": [{"name": "app", "image": "shop/app:1.0"}]});
    /// let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec});
    /// let pod = policies.admit(&celadmit::Request::create(&pod))?.object;
    /// assert_eq!(pod["spec"]["restartPolicy"], "Always");
    /// assert_eq!(pod["spec"]["serviceAccountName"], "default");
    /// # Ok::<(), celadmit::Refusal>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a cluster would refuse the request. [`Refusal::Failed`] means that there is no verdict: for the reasons of
    /// [`PolicySet::validate`], for a subresource other than `status`, if the result is no `T`, or if a rule of the CRD
    /// applies and was not compiled with `validate_crds`.
    pub fn admit<T: Serialize + DeserializeOwned>(&self, request: &Request<'_, T>) -> Result<Admitted<T>, Refusal> {
        self.evaluator(self.embedded()).admit(request, &mut Scratch::new())
    }
}

impl<'a> Evaluator<'a> {
    /// As [`PolicySet::admit`], with this cluster state.
    ///
    /// The stock plugins read the ServiceAccounts, LimitRanges, PriorityClasses, RuntimeClasses, StorageClasses and
    /// IngressClasses that were [applied](crate::MemoryCluster::apply). A CRD that was applied replaces the set's own,
    /// unless that was compiled with `validate_crds`.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// # let policies = celadmit::PolicySet::empty();
    /// let (mut cluster, mut scratch) = (policies.cluster(), celadmit::Scratch::new());
    /// let version = "scheduling.k8s.io/v1";
    /// cluster.apply(&json!({"apiVersion": version, "kind": "PriorityClass", "metadata": {"name": "high"}, "value": 9}))?;
    ///
    /// let spec = json!({"priorityClassName": "high", "containers": [{"name": "app", "image": "shop/app:1.0"}]});
    /// let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec});
    /// let admitted = policies.evaluator(&cluster).admit(&celadmit::Request::create(&pod), &mut scratch)?;
    /// assert_eq!(admitted.object["spec"]["priority"], 9);
    /// # Ok::<(), celadmit::Refusal>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`PolicySet::admit`], and if a lookup is pending or the bindings cannot be read.
    pub fn admit<T: Serialize + DeserializeOwned>(
        self,
        request: &Request<'_, T>,
        scratch: &'a mut Scratch,
    ) -> Result<Admitted<T>, Refusal> {
        scratch.reset();
        let scratch = &*scratch;
        let (admission, _) = request.decode(&scratch.arena, Routing { is_whole: true, ..self.routing })?;
        let Admitted { object, warnings, audit_annotations } = self.admit_decoded(scratch, admission)?;
        Ok(Admitted { object: typed(&object)?, warnings, audit_annotations })
    }

    fn admit_decoded(self, scratch: &'a Scratch, mut admission: Admission<'a>) -> Result<Admitted<Value<'a>>, Refusal> {
        if !matches!((admission.subresource, admission.operation), ("", _) | ("status", Operation::Update)) {
            let advice =
                "of subresources, `admit` takes only an update of `status`; use `validate` for the policies alone";
            return Err(
                Error::invalid(format!("cannot admit this request for `{}`: {advice}", admission.subresource)).into()
            );
        }
        let (schema, given_old, mut warnings) = (Schema::find(self, &admission)?, *admission.old_object, Vec::new());
        if !given_old.is_null() {
            admission.old_object = scratch.arena.alloc(schema.read_back(scratch, admission.kind, &given_old)?);
        }
        let object = if admission.operation == Operation::Delete {
            *admission.old_object
        } else {
            Write { evaluator: self, scratch, schema, given_old }.run(&mut admission, &mut warnings)?
        };
        let (route, _) = Routing { is_whole: true, ..self.routing }.find(&admission);
        let decision = self.decide(scratch, (admission, route), scratch.used())?.into_result()?;
        warnings.extend(decision.warnings().map(ToString::to_string));
        let audit_annotations = decision.audit_annotations().map(|(key, value)| (key.into(), value.into())).collect();
        Ok(Admitted { object, warnings, audit_annotations })
    }
}

fn typed<T: DeserializeOwned>(object: &Value<'_>) -> Result<T, Error> {
    let mut json = Vec::new();
    write_json(&mut json, object);
    // Not serde's own text, which can quote a Secret's value.
    serde_json::from_slice(&json).map_err(|error| {
        let (name, at) = (std::any::type_name::<T>(), error.column());
        Error::invalid(format!("the admitted object cannot be read as {name}, at byte {at} of its JSON"))
    })
}
