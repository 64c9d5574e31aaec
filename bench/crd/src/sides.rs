//! celadmit and kube-cel, each prepared for one kind.

use celadmit::validation::Definition;
use celadmit::{PolicySet, Scratch};
use kube_cel::{CompiledSchema, Validator, compile_schema};

use crate::work::{Failure, Kind};

pub struct Ours(Definition);

impl Ours {
    pub fn new(policies: &PolicySet, kind: &Kind) -> Result<Ours, Failure> {
        Ok(Ours(policies.definition(&kind.group, &kind.kind).ok_or("a kind's CRD is not compiled in")?.clone()))
    }

    /// Why the object is refused, if it is. Fails if anything was not evaluated.
    pub fn refusal(&self, object: &[u8], scratch: &mut Scratch) -> Result<Option<String>, Failure> {
        let report = self.0.check_json(object, None, scratch)?;
        if !report.not_evaluated().is_empty() {
            return Err(format!("celadmit did not evaluate {:?}", report.not_evaluated()).into());
        }
        Ok((!report.causes().is_empty()).then(|| report.message()))
    }
}

pub struct Peer(CompiledSchema);

impl Peer {
    pub fn new(kind: &Kind) -> Peer {
        Peer(compile_schema(&kind.schema))
    }

    /// The first reason for which the object is refused, if it is.
    pub fn refusal(&self, object: &[u8], validator: &Validator) -> Result<Option<String>, Failure> {
        let errors = validator.validate_compiled(&self.0, &serde_json::from_slice(object)?, None).err();
        Ok(errors.and_then(|errors| errors.first().map(ToString::to_string)))
    }
}
