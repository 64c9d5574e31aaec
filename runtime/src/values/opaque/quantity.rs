//! A resource quantity, in the two forms in which the API server holds one.

use std::cmp::Ordering;
use std::fmt;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::decimal::Decimal;
use super::scaled::Scaled;

/// A resource quantity.
#[derive(Clone, Copy, Debug)]
pub struct Quantity<'a> {
    pub(crate) amount: &'a Amount,
    /// The text that it was read from; `None` for a sum or difference.
    pub(crate) text: Option<&'a str>,
}

#[derive(Debug)]
pub(crate) struct Amount {
    scaled: Scaled,
    /// Once set, it replaces `scaled`. Values must be `Sync`, hence the locks, which nothing contends for.
    decimal: OnceLock<Mutex<Decimal>>,
}

impl Amount {
    #[inline]
    pub(crate) fn new(scaled: Scaled) -> Self {
        Amount { scaled, decimal: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn as_scaled(&self) -> Option<Scaled> {
        self.decimal.get().is_none().then_some(self.scaled)
    }

    /// Turns it into a decimal, for good.
    pub(crate) fn promote(&self) -> MutexGuard<'_, Decimal> {
        self.decimal.get_or_init(|| Mutex::new(self.scaled.into())).lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn to_decimal(&self) -> Decimal {
        self.as_scaled().map_or_else(|| self.promote().clone(), Decimal::from)
    }

    #[inline]
    pub(crate) fn compare(&self, other: &Amount) -> Ordering {
        match (self.as_scaled(), other.as_scaled()) {
            (Some(a), Some(b)) => a.compare(b),
            _ => self.compare_as_decimal(other),
        }
    }

    #[inline(never)]
    pub(crate) fn compare_as_decimal(&self, other: &Amount) -> Ordering {
        // Copied first, since both may be one amount.
        let other = other.to_decimal();
        self.promote().compare(&other)
    }
}

impl Quantity<'_> {
    pub(super) fn go_type(&self) -> &'static str {
        if self.text.is_some() { "cel.Quantity" } else { "*cel.Quantity" }
    }

    /// A sum or difference has another Go type, which the API server does not accept on the right of `==`.
    pub(super) fn equals(&self, other: &Quantity<'_>) -> Option<bool> {
        other.text?;
        Some(match (self.amount.as_scaled(), other.amount.as_scaled()) {
            (Some(a), Some(b)) => a.compare(b).is_eq(),
            _ => self.amount.to_decimal().compare(&other.amount.to_decimal()).is_eq(),
        })
    }
}

impl fmt::Display for Quantity<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text {
            Some(text) => out.write_str(text),
            None => write!(out, "{}", self.amount.to_decimal().to_float()),
        }
    }
}
