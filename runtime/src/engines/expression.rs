//! Evaluates one expression for its value, with the inputs that a validation would have.

use super::validator::{Abort, explain};
use super::{Evaluation, Stop, variables};
use crate::languages::context::{Authorize, ValueCode};
use crate::values::{AccessCheck, Error, ErrorKind, Value};

impl<'a> Evaluation<'a> {
    /// The value, which may be an error, and its cost.
    pub fn expression(self, code: &ValueCode, params: &'a Value<'a>) -> Result<(Value<'a>, u64), Error> {
        let Evaluation { cx, admission, cluster, .. } = &self;
        let cluster = *cluster;
        let authorize: Authorize<'a> = cx.arena().alloc(move |check: &AccessCheck| cluster.authorize(check));
        cx.inputs.authorizer.set(Some((authorize, *admission)));
        cx.inputs.params.set(params);
        cx.inputs.request.set(variables::request(cx.arena(), admission, admission.resource));
        if !admission.namespace.is_empty() && !admission.is_for_namespace() {
            match self.namespace() {
                Ok((_, shown)) => cx.inputs.namespace.set(shown),
                Err(Stop::Misconfigured(why) | Stop::Skipped(why)) => return Err(Error::new(ErrorKind::Cluster, why)),
                Err(Stop::Undecided(error)) => return Err(error),
            }
        }
        let value = cx.metered(|cx| *code.run(cx)).unwrap_or_else(Value::Error);
        if cx.halt.get().is_some() {
            explain(cx, Abort::Halted)?;
        }
        Ok((value, cx.meter.spent()))
    }
}
