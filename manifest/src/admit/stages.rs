//! Admission in two halves, for a caller that runs mutating policies between them.

use std::ops::Deref;

use celadmit::host::StockPlugins;
use serde::Serialize;
use serde_json::Value;

use super::{Admitted, Admitter, Context, Problem};
use crate::document::Document;

/// An object as the first mutating policy sees it.
#[derive(Clone, Debug)]
pub struct Received {
    admitted: Admitted,
}

/// The API server's answer to a mutated object that it will not store.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The HTTP status.
    pub code: u16,
    /// Such as `BadRequest`.
    pub reason: &'static str,
    /// In the API server's words.
    pub message: String,
}

impl Deref for Received {
    type Target = Admitted;

    fn deref(&self) -> &Admitted {
        &self.admitted
    }
}

impl Received {
    /// Puts the result of the mutating policies in the object's place.
    pub fn replace(&mut self, object: Value) {
        self.admitted.object = object;
    }
}

#[doc(hidden)]
impl Admitter {
    /// What the API server does before the mutating policies.
    pub fn receive(&self, document: &Document, context: &Context<'_>) -> Result<Received, Vec<Problem>> {
        self.admit(document, context).map(|admitted| Received { admitted })
    }

    /// As `receive`, for a struct or any JSON.
    pub fn receive_value(&self, object: &impl Serialize, context: &Context<'_>) -> Result<Received, Vec<Problem>> {
        self.admit_value(object, context).map(|admitted| Received { admitted })
    }

    /// What the API server does between mutation and validation.
    pub fn prepare(&self, received: Received, _context: &Context<'_>) -> Result<Admitted, Refusal> {
        Ok(received.admitted)
    }

    /// The stock plugins, with what they have learnt.
    pub fn plugins(&self) -> &StockPlugins {
        &self.plugins
    }
}
