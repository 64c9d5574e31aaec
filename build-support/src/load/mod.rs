//! The first stage: reads the inputs and sorts their objects into policies, bindings, params and CRDs.

mod model;

pub(crate) use model::{
    AuditAnnotation, FailurePolicy, Input, Loaded, MatchCondition, ParamKind, Policy, Reason, Source, Validation,
    Variable,
};
