//! Follows one kind: finds its resource, lists it in pages and watches it, and after any failure starts again.

use std::collections::BTreeSet;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use kube::core::{ApiResource, DynamicObject, Request};
use kube::{Client, Resource};
use tokio::sync::watch::Receiver;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::feed::{Feed, PAGE, UNREADABLE, WATCH_SECONDS};
use super::json::Json;
use super::kinds::Watched;
use super::store::{Key, Store, WatchStatus};
use super::{BINDING_LABEL, explain, retry};

/// A watch that is silent for longer has lost its connection.
const SILENCE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 10);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// Many clusters will never serve an optional kind, and one gains it only when its API server restarts.
const OPTIONAL_PAUSE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub(super) struct Watches {
    pub(super) client: Client,
    pub(super) store: Arc<Store>,
    /// The value of [`BINDING_LABEL`] on this webhook's bindings.
    pub(super) name: String,
    /// It closes when nothing can read the store any more.
    pub(super) owner: Receiver<()>,
}

struct Watch {
    shared: Watches,
    kind: Watched,
    held: BTreeSet<Key>,
    /// During a list: what was held before it, and has not come again yet.
    unconfirmed: BTreeSet<Key>,
    /// The least time to wait before the next try, such as the error that ended the watch asked for.
    retry_after: Option<Duration>,
}

impl Watches {
    pub(super) fn start(&self, kind: Watched) {
        let (held, unconfirmed) = (BTreeSet::new(), BTreeSet::new());
        let watch = Watch { shared: self.clone(), kind, held, unconfirmed, retry_after: None };
        tokio::spawn(watch.run());
    }

    pub(super) fn publish(&self) {
        self.store.publish().into_iter().for_each(|kind| self.start(kind));
    }

    /// Waits until nothing syncs the kind any more.
    async fn unwanted(&self, kind: Watched) {
        loop {
            let changed = self.store.changed.notified();
            if !self.store.published.load().keeps(kind) {
                return;
            }
            changed.await;
        }
    }
}

/// The resource of a kind, if the cluster serves it in this version.
pub(super) async fn served(client: &Client, kind: Watched) -> Result<Option<APIResource>, String> {
    let listed = match kind.group() {
        "" => client.list_core_api_resources(kind.api_version).await,
        _ => client.list_api_group_resources(kind.api_version).await,
    };
    let is_meant = |of: &APIResource| (of.kind == kind.kind || of.name == kind.kind) && !of.name.contains('/');
    match listed {
        Ok(list) => Ok(list.resources.into_iter().find(is_meant)),
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
        Err(error) => Err(explain(&error)),
    }
}

impl Watch {
    async fn run(mut self) {
        let (shared, kind) = (self.shared.clone(), self.kind);
        let mut owner = shared.owner.clone();
        tokio::select! {
            _ = owner.changed() => return,
            () = self.keep_up() => {}
            () = shared.unwanted(kind) => {}
        }
        let mut draft = shared.store.edit();
        self.held.union(&self.unconfirmed).for_each(|key| draft.remove(kind, key));
        draft.watches.remove(&kind);
        drop(draft);
        tracing::info!(kind = kind.kind, "no longer watching");
        // If the kind is wanted again by now, this starts a new watch.
        shared.publish();
    }

    async fn keep_up(&mut self) {
        let mut pause = FIRST_PAUSE;
        loop {
            let started = Instant::now();
            let outcome = match self.discover().await {
                Ok(Some(resource)) => self.follow(&resource).await,
                Ok(None) => {
                    self.forget();
                    self.retry_after = self.kind.is_optional().then_some(OPTIONAL_PAUSE);
                    Ok(())
                }
                Err(error) => Err(error),
            };
            if let Err(error) = outcome {
                self.report(error);
            }
            pause = if started.elapsed() > LONGEST_PAUSE * 10 { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            sleep(pause.max(self.retry_after.take().unwrap_or_default())).await;
        }
    }

    /// `None` if the cluster has no such kind.
    async fn discover(&self) -> Result<Option<ApiResource>, String> {
        if let Some(resource) = self.look_up().await? {
            return Ok(Some(resource));
        }
        // An API server that is starting does not list its custom kinds yet. Believing it would drop their objects, so
        // only an answer given after it is ready counts.
        let request = http::Request::get("/readyz").body(Vec::new()).map_err(|error| error.to_string())?;
        let holds_none = self.held.is_empty() && self.unconfirmed.is_empty();
        match self.shared.client.request_text(request).await {
            // The cluster's owner may have taken this right away, but a server that is starting refuses too.
            Err(kube::Error::Api(status)) if status.is_forbidden() && holds_none => self.look_up().await,
            Err(_) => Err("the API server is not ready".into()),
            Ok(_) => self.look_up().await,
        }
    }

    async fn look_up(&self) -> Result<Option<ApiResource>, String> {
        for candidate in self.kind.candidates() {
            if let Some(resource) = self.look_up_version(candidate).await? {
                return Ok(Some(resource));
            }
        }
        Ok(None)
    }

    async fn look_up_version(&self, candidate: Watched) -> Result<Option<ApiResource>, String> {
        let Some(found) = served(&self.shared.client, candidate).await? else { return Ok(None) };
        let is_new = {
            let mut draft = self.shared.store.edit();
            draft.cluster.declare_resource(self.kind.group(), &found.name, &found.kind, found.namespaced);
            !std::mem::replace(&mut draft.status(self.kind).exists, true)
        };
        if is_new {
            self.shared.publish();
        }
        Ok(Some(ApiResource { plural: found.name, ..candidate.resource() }))
    }

    /// Returns without an error when its place in the history has expired, which is routine.
    async fn follow(&mut self, resource: &ApiResource) -> Result<(), String> {
        let client = self.shared.client.clone();
        let stage = self.shared.store.published.load().bound_by(self.kind);
        let feed = Feed {
            client: &client,
            request: Request::new(DynamicObject::url_path(resource, None)),
            labels: stage.map(|_| format!("{BINDING_LABEL}={}", self.shared.name)),
        };
        let mut version = self.list(&feed).await?;
        loop {
            let started = Instant::now();
            // Publishing copies the state's index, so events that are at hand together are published together.
            let mut batches = pin!(feed.events(&version).await?.ready_chunks(PAGE as usize));
            while let Some(batch) = timeout(SILENCE, batches.next()).await.or(Err("the watch fell silent"))? {
                let outcome = self.take(batch, &mut version);
                self.shared.publish();
                if !outcome? {
                    return Ok(());
                }
            }
            sleep_until(started + FIRST_PAUSE).await;
        }
    }

    /// Returns the resource version to watch from.
    async fn list(&mut self, feed: &Feed<'_>) -> Result<String, String> {
        self.unconfirmed.append(&mut self.held);
        let mut next = None;
        let version = loop {
            let page = feed.page(next).await?;
            for item in Json(&page).at("items").and_then(Json::items).ok_or(UNREADABLE)? {
                self.change(item, true)?;
            }
            let metadata = Json(&page).at("metadata").ok_or(UNREADABLE)?;
            next = metadata.string_at("continue").filter(|token| !token.is_empty());
            if next.is_none() {
                break metadata.string_at("resourceVersion").ok_or(UNREADABLE)?;
            }
        };
        let mut draft = self.shared.store.edit();
        for key in std::mem::take(&mut self.unconfirmed) {
            draft.remove(self.kind, &key);
        }
        let objects = self.held.len();
        *draft.status(self.kind) = WatchStatus { settled: true, exists: true, listed: true, objects, error: None };
        drop(draft);
        tracing::info!(kind = self.kind.kind, objects, "watching");
        self.shared.publish();
        Ok(version)
    }

    /// Returns whether the watch can go on.
    fn take(&mut self, events: Vec<io::Result<String>>, version: &mut String) -> Result<bool, String> {
        for event in events {
            let event = event.map_err(|error| explain(&error))?;
            let object = Json(&event).at("object").ok_or(UNREADABLE)?;
            match Json(&event).string_at("type").as_deref() {
                Some("ADDED" | "MODIFIED") => self.change(object, true)?,
                Some("DELETED") => self.change(object, false)?,
                Some("BOOKMARK") => {}
                _ if object.at("code").is_some_and(|code| code.0 == "410") => return Ok(false),
                _ => {
                    self.retry_after = object.at("details").and_then(|of| retry::delay(of.at("retryAfterSeconds")?.0));
                    return Err(object.string_at("message").unwrap_or_else(|| UNREADABLE.into()));
                }
            }
            *version = object.at("metadata").and_then(|of| of.string_at("resourceVersion")).ok_or(UNREADABLE)?;
        }
        Ok(true)
    }

    fn change(&mut self, object: Json<'_>, exists: bool) -> Result<(), String> {
        let metadata = object.at("metadata").ok_or(UNREADABLE)?;
        let key = (metadata.string_at("namespace").unwrap_or_default(), metadata.string_at("name").ok_or(UNREADABLE)?);
        let mut draft = self.shared.store.edit();
        self.unconfirmed.remove(&key);
        if exists {
            draft.apply(self.kind, &key, object);
            self.held.insert(key);
        } else {
            draft.remove(self.kind, &key);
            self.held.remove(&key);
        }
        draft.status(self.kind).objects = self.held.len() + self.unconfirmed.len();
        Ok(())
    }

    /// The cluster has no such kind.
    fn forget(&mut self) {
        let store = &self.shared.store;
        let mut draft = store.edit();
        let was = std::mem::replace(draft.status(self.kind), WatchStatus { settled: true, ..WatchStatus::default() });
        if was.settled && !was.exists && was.error.is_none() {
            return;
        }
        let Watched { api_version, kind } = self.kind;
        if self.kind.is_optional() && !was.exists {
            tracing::info!(kind, "the cluster does not serve this kind; only objects given at the start count");
        } else {
            tracing::warn!(kind, api_version, "the cluster has no such kind");
        }
        for key in std::mem::take(&mut self.held).into_iter().chain(std::mem::take(&mut self.unconfirmed)) {
            draft.remove(self.kind, &key);
        }
        drop(draft);
        self.shared.publish();
    }

    fn report(&self, error: String) {
        let earlier = self.shared.store.edit().status(self.kind).error.replace(error.clone());
        if earlier.as_ref() != Some(&error) {
            tracing::warn!(kind = self.kind.kind, error, "cannot watch; the last state stays in use");
            self.shared.publish();
        }
    }
}
