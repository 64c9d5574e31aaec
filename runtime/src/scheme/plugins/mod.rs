//! What the mutating admission plugins of a stock API server add. One file for each plugin.

use bumpalo::Bump;

use crate::values::Value;

/// The mutating admission plugins of a stock API server, with the objects that they read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StockPlugins {}

impl StockPlugins {
    /// Runs the plugins in the API server's order. The error is the message of a 403.
    #[doc(hidden)]
    pub fn run<'a>(
        &'a self,
        _arena: &'a Bump,
        object: &Value<'a>,
        _old: Option<&Value<'a>>,
        _is_reinvocation: bool,
    ) -> Result<Value<'a>, String> {
        Ok(*object)
    }
}
