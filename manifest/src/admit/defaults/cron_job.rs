//! A CronJob's defaults. Its job template does not get those of a Job's own spec.

use serde_json::Value;

use crate::admit::edit::{fill, within};

pub(super) fn apply(cron_job: &mut Value) {
    within(cron_job, "spec", |spec| {
        fill(spec, "concurrencyPolicy", "Allow");
        fill(spec, "suspend", false);
        fill(spec, "successfulJobsHistoryLimit", 3);
        fill(spec, "failedJobsHistoryLimit", 1);
    });
}
