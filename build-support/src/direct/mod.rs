//! The `direct` stage loads a linked program into this process. Each node of an expression becomes a closure that calls
//! what the code from `emit` would call, so both give the same answers at the same cost.
//!
//! Without the feature `direct` it loads only a CRD's rules, which the compiler runs on the CRD's defaults.

mod calls;
mod comprehensions;
pub(crate) mod crds;
#[cfg(feature = "direct")]
pub(crate) mod eval;
#[cfg(feature = "direct")]
mod evidence;
mod expression;
mod function;
mod literals;
#[cfg(all(feature = "direct", feature = "mutation"))]
mod mutations;
mod node;
mod paths;
#[cfg(feature = "direct")]
mod policy;
#[cfg(feature = "direct")]
mod program;
mod statics;

#[cfg(feature = "direct")]
pub(crate) use self::program::load;
pub(crate) use self::statics::Statics;
