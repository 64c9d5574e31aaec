//! What Gatekeeper and OPA do around the language: matching, actions, parameters, engines and state.
#![cfg(test)]

mod actions;
mod engines;
mod failures;
mod inventory;
mod loading;
mod matching;
mod mixed;
mod parameters;
mod refusals;
mod requests;
mod slips;
mod subresources;
mod support;
mod test_rules;

use celadmit_macros::policies;
