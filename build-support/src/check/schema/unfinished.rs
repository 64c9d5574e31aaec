//! What a mutating policy's `object` may lack, though every object that validating admission sees has it.

use super::facts::{Step, Symbol};
use super::logic::Cond;
use super::walk::Walk;

impl Walk<'_, '_> {
    /// Where the API server fills this field only after the policy has run.
    pub(super) fn filled_later(&mut self, field: Symbol) -> Cond {
        let target = self.inputs.target;
        if !self.inputs.is_mutating || !matches!(self.facts.origin(field), Some(("object", _))) {
            return Cond::NEVER;
        }
        let is_node_port = matches!(self.facts.step(field), Some(Step::Field(_, name)) if &**name == "nodePort");
        let path = self.facts.path(field).unwrap_or_default();
        // The others are filled when an object is created. A client may leave these out of an update too.
        let in_updates = match (target.kind().unwrap_or_default(), path.get(1..).unwrap_or_default()) {
            (_, ["metadata", "creationTimestamp" | "generation" | "uid"])
            | ("Service", ["spec", "clusterIP" | "clusterIPs" | "ipFamilies" | "ipFamilyPolicy"])
            | ("Pod", ["status", "phase" | "qosClass"])
            | ("CertificateSigningRequest", ["spec", "username"]) => true,
            ("Service", _) if is_node_port => true,
            (_, ["metadata", "name"]) if target.subresource.is_none() => false,
            ("Job", ["spec", "selector"]) => false,
            _ => return Cond::NEVER,
        };
        if in_updates { Cond::ALWAYS } else { self.operation_in(&["CREATE"]) }
    }
}
