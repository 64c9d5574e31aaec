//! Gets what a pending evaluation waits for, within the request's time.

use std::time::{Duration, Instant};

use celadmit::{Lookup, Need};
use tokio::time::{timeout, timeout_at};

use super::Decider;
use super::kinds::Watched;
use super::store::{Availability, Snapshot};
use super::view::Fetched;

/// The API server's own limit.
const LISTING_PODS: Duration = Duration::from_secs(1);
const TIMED_OUT: &str = "the API server did not answer in time";

impl Decider {
    pub(super) async fn fetch(
        &self,
        need: Option<&Need>,
        deadline: Instant,
        fetched: &mut Fetched,
    ) -> Result<(), String> {
        let fetcher = self.0.fetcher.as_ref().ok_or("there is no cluster")?;
        // Boxed, since the client's futures are large and few requests come here.
        match need {
            Some(Need::Namespace(name)) if fetched.namespace.is_none() => {
                let found = timeout_at(deadline.into(), Box::pin(fetcher.namespace(&self.0.policies, name))).await;
                match found.or(Err(TIMED_OUT))? {
                    // The API server would have had it, so `failurePolicy: Ignore` must not absorb this.
                    Lookup::Failed(why) => return Err(why),
                    found => fetched.namespace = Some(found),
                }
            }
            Some(Need::Pods(namespace)) if fetched.pods.is_none() => {
                let allowed = LISTING_PODS.min(deadline.saturating_duration_since(Instant::now()) / 2);
                let pods = (timeout(allowed, Box::pin(fetcher.pods(&self.0.policies, namespace))).await)
                    .unwrap_or_else(|_| Err(TIMED_OUT.into()));
                // Pods only ever give warnings, so a failure is one too, as in the API server.
                if let Err(error) = &pods {
                    tracing::warn!(namespace, error, "cannot list pods");
                }
                fetched.pods = Some(pods);
            }
            Some(Need::Authorization(check)) => {
                let answer = timeout_at(deadline.into(), Box::pin(fetcher.authorize(check))).await;
                fetched.answers.push(((**check).clone(), answer.or(Err(TIMED_OUT))??));
            }
            Some(&Need::Params { api_version, kind }) => {
                let listed = self.listed(|snapshot| snapshot.availability(Watched { api_version, kind }));
                timeout_at(deadline.into(), listed).await.or(Err(TIMED_OUT))??;
            }
            Some(Need::Objects { api_version, resource }) => {
                let listed = self.listed(|snapshot| snapshot.lookup_availability(api_version, resource));
                timeout_at(deadline.into(), listed).await.or(Err(TIMED_OUT))??;
            }
            _ => return Err("it cannot be fetched".into()),
        }
        Ok(())
    }

    /// Waits for the first list of a kind that the cluster has gained.
    async fn listed(&self, availability: impl Fn(&Snapshot) -> Availability) -> Result<(), String> {
        loop {
            let changed = self.0.store.changed.notified();
            let availability = availability(&self.0.store.published.load());
            match availability {
                Availability::Whole | Availability::Missing => return Ok(()),
                Availability::Broken(why) => return Err(why),
                Availability::Coming => changed.await,
            }
        }
    }
}
