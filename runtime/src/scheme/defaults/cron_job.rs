//! A CronJob's defaults. Its job template does not get those of a Job's own spec.

use bumpalo::Bump;

use crate::scheme::edit::{fill, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, cron_job: &mut Value<'a>) {
    within(arena, cron_job, "spec", |spec| {
        fill(arena, spec, "concurrencyPolicy", "Allow");
        fill(arena, spec, "suspend", false);
        fill(arena, spec, "successfulJobsHistoryLimit", Value::Int(3));
        fill(arena, spec, "failedJobsHistoryLimit", Value::Int(1));
    });
}
