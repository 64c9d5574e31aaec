//! Plugs Gatekeeper's templates and OPA's rules into a set.

use super::PolicySet;
use super::engines::{Engines, Gatekeeper};
use crate::program::Program;
use crate::program::rego::Bundle;

impl PolicySet {
    #[doc(hidden)]
    pub fn with_rego(program: &'static Program, rego: &'static Bundle) -> Self {
        Self::with(Engines { gatekeeper: Some(Gatekeeper(rego)), ..Engines::new(program) }, false)
    }

    /// A set of these templates and nothing else, as in `gator verify`. It knows no kind, so it gives no object a namespace.
    pub fn for_gator(rego: &'static Bundle) -> Self {
        Self::with_rego(const { &Program::empty(0) }, rego)
    }

    /// Its templates and OPA's rules, if it has any.
    pub fn rego(&self) -> Option<&'static Bundle> {
        self.router().engines.gatekeeper.map(|engine| engine.0)
    }
}
