//! The `audit` command: the verdict on each object that a cluster holds, were it created now as it is stored.

mod pages;
mod scope;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use celadmit::host::Policy;
use celadmit::{Decision, Error, PolicySet};
use celadmit_kube::host::{Decider, Question, Stage, Unanswered};
use serde_json::Value;
use tokio::runtime::Builder;

use self::pages::Pages;
use self::scope::Listing;
use crate::failure::Failure;
use crate::offline::submission::{Submission, user_info};
use crate::report::decision::{Detail, subject};
use crate::report::fail_on::FailOn;
use crate::report::record::{Finding, Record};
use crate::report::secrets::Censor;
use crate::report::{Format, Rendered, Report, Style, explain};
use crate::server::live;

/// For one object. It is the longest that an API server waits for a webhook.
const TIME_ALLOWED: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    live: live::Arguments,
    /// Judge only the objects in this namespace, and no cluster-scoped ones
    #[arg(long, short, value_parser = namespace)]
    namespace: Option<String>,
    /// How many objects to fetch and hold at a time
    #[arg(long, value_name = "COUNT", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    page_size: u32,
    /// The user whom policies see as creating the objects [default: admin, of system:masters]
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// A group of that user (repeatable)
    #[arg(long = "as-group", value_name = "GROUP")]
    groups: Vec<String>,
    /// The mildest action of a binding that fails the run
    #[arg(long, value_enum, value_name = "ACTION", default_value = "deny")]
    fail_on: FailOn,
    /// Name all that the closing notes count, and give the counts for each policy even after a small run
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    explain: explain::Arguments,
}

fn namespace(name: &str) -> Result<String, &'static str> {
    celadmit::host::is_dns_subdomain(name).then(|| name.into()).ok_or("it must be a namespace's name")
}

pub(crate) fn run(policies: &PolicySet, arguments: &Arguments) -> Result<ExitCode, Failure> {
    let policies = &arguments.live.enforced(policies)?;
    if policies.has_mutations() {
        crate::tell(format_args!(
            "note: `audit` does not mutate: it judges objects as they are stored, and runs no mutating policy"
        ));
    }
    let is_left_out = |policy: &&&Policy| !policy.is_generated() && policy.kyverno.is_some_and(|own| !own.background);
    let left_out = Vec::from_iter(policies.program().policies.iter().filter(is_left_out).map(|policy| policy.name));
    if !left_out.is_empty() {
        let names = left_out.join(", ");
        crate::tell(format_args!("note: policies whose evaluation.background is disabled do not run: {names}"));
    }
    // The worker keeps the watches going while this thread judges and prints.
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
    runtime.map_err(Failure::thread)?.block_on(audit(policies, arguments))
}

async fn audit(policies: &PolicySet, arguments: &Arguments) -> Result<ExitCode, Failure> {
    let live = arguments.live.connect(policies, &[Stage::Validating]).await?;
    live.synced().await?;
    live.unsynced().iter().for_each(|sentence| crate::tell(format_args!("warning: {sentence}")));
    let constrained = |group: &str, kind: Option<&str>| live.constrains(group, kind);
    let client = live.client().ok_or(Failure::cannot("audit", "there is no cluster"))?;
    let (listings, failures) =
        scope::discover(client, &scope::bound(policies, &live).await, policies.pod_security().is_some(), &constrained)
            .await;
    let judge = Judge {
        policies,
        live: &live,
        user: user_info(arguments.user.as_deref(), &arguments.groups),
        detail: Detail { format: arguments.format, explain: arguments.explain.resolve(policies)? },
    };
    let style = Style::new(arguments.format).verbose(arguments.verbose);
    let mut report = Report::begin(style, policies)?;
    let mut print = |records: Vec<Record>| {
        let mut rendered = Rendered::default();
        for mut record in records {
            arguments.fail_on.mark(&mut record);
            rendered.add(&record, style);
        }
        report.add(rendered)
    };
    print(failures)?;
    let namespace = arguments.namespace.as_deref();
    for listing in listings.iter().filter(|listing| listing.namespaced || namespace.is_none()) {
        let mut pages = Pages::new(client, listing, namespace, arguments.page_size);
        while let Some(page) = pages.next().await {
            print(match page {
                Ok(objects) => judge.page(listing, objects).await,
                Err(why) => vec![Record::error(&listing.to_string(), None, format!("cannot be listed: {why}"))],
            })?;
        }
    }
    let place = namespace.map_or("the cluster".into(), |name| format!("the namespace {name}"));
    report.finish(policies, &format!("{place} holds no object of a resource whose creation is judged"))
}

struct Judge<'a> {
    policies: &'a PolicySet,
    live: &'a Decider,
    user: Value,
    detail: Detail,
}

impl Judge<'_> {
    async fn page(&self, listing: &Listing, objects: Vec<Value>) -> Vec<Record> {
        let mut records = Vec::new();
        for object in objects {
            let record = self.object(listing, &object).await;
            records.push(Record { file: listing.to_string(), subject: subject(&object), ..record });
        }
        records
    }

    async fn object(&self, listing: &Listing, object: &Value) -> Record {
        let question = Question {
            review: creation(listing, object, &self.user).into(),
            partition: listing.partition.clone(),
            deadline: Instant::now() + TIME_ALLOWED,
            traced: true,
            detail: Some(self.detail.explain.detail()),
            is_stored: true,
        };
        let censor = Censor::new(self.policies.program().policies, std::iter::once(object));
        let (policies, detail) = (self.policies.clone(), self.detail.clone());
        let read = move |decision: Result<&Decision<'_>, &Error>| {
            let mut record = Record::default();
            match decision {
                Ok(decision) => {
                    record.verdict = Some(detail.verdict(&policies, decision, "CREATE", &censor, &mut record))
                }
                Err(error) => record.findings.push(Finding::error(None, censor.mask(&error.to_string()))),
            }
            record
        };
        self.live.decide(question, read).await.unwrap_or_else(|why| {
            let message = match &why {
                Unanswered::OutOfMemory(message) => message,
                Unanswered::Overloaded => "its evaluation did not start in time",
                Unanswered::Panicked => "its evaluation panicked",
                Unanswered::TimedOut => "its evaluation did not end in time",
            };
            Record::error("", None, message.into())
        })
    }
}

/// The AdmissionReview for creating an object.
fn creation(listing: &Listing, object: &Value, user: &Value) -> Vec<u8> {
    let Listing { group, version, resource, kind, .. } = listing;
    let (kind, resource) = ([&**group, version, kind], [&**group, version, resource]);
    let [name, namespace] = ["name", "namespace"].map(|key| object["metadata"][key].as_str().unwrap_or_default());
    Submission { operation: "CREATE", kind, resource, name, namespace, object, old: None, user }.review()
}
