//! The pieces of [`Live`](crate::Live) and [`Webhook`](crate::Webhook), for `celadmit-app`'s `serve`, `audit` and
//! `manifests`. They change with that crate, which depends on an exact version of this one.

pub use crate::live::DEFAULT_NAME;
pub use crate::live::access::Access;
pub use crate::live::decide::{Question, Unanswered};
pub use crate::live::decider::{Decider, Settings, WatchSummary};
pub use crate::live::explain::{Explained, explain};
pub use crate::live::json::Json;
pub use crate::live::memory::{Memory, MemoryBudget};
pub use crate::live::partition::{Partition, Versioned};
pub use crate::live::retry::retrying;
pub use crate::live::stage::Stage;
pub use crate::webhook::budget::{Budget, Claim};
pub use crate::webhook::outcome::{Answer, HttpResponse, OUTCOMES, RequestOutcome, reply, text_reply};
pub use crate::webhook::request::{is_json, read_body, time_allowed};
