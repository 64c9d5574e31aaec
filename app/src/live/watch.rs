//! Follows one kind: finds its resource, lists it in pages and watches it, and after any failure starts again.

use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use futures_util::StreamExt;
use kube::core::{ApiResource, DynamicObject, TypeMeta};
use kube::runtime::watcher::{self, Event};
use kube::{Api, Client};

use super::access::{BINDINGS, NAMESPACES, Watched};
use super::store::{Snapshot, Standing, Store};
use super::{BINDING_LABEL, explain};

/// A page is held whole while it is pruned, so its size sets the peak of memory.
const PAGE: u32 = 100;
/// A connection that died unseen is noticed after about this many seconds.
const WATCH_SECONDS: u32 = 60;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// A namespace and a name.
type Key = (String, String);

#[derive(Clone)]
pub(super) struct Watches {
    pub(super) client: Client,
    pub(super) store: Arc<Store>,
    /// The value of [`BINDING_LABEL`] on this webhook's bindings.
    pub(super) name: String,
}

struct Watch {
    shared: Watches,
    kind: Watched,
    held: BTreeSet<Key>,
    /// During a list: what was held before it, and has not come again yet.
    unconfirmed: BTreeSet<Key>,
    is_listing: bool,
}

impl Watches {
    pub(super) fn start(&self, kind: Watched) {
        let watch: Watch = Watch {
            shared: self.clone(),
            kind,
            held: BTreeSet::new(),
            unconfirmed: BTreeSet::new(),
            is_listing: false,
        };
        tokio::spawn(watch.run());
    }

    pub(super) fn publish(&self) {
        if self.store.publish() {
            self.start(NAMESPACES);
        }
    }
}

impl Watch {
    async fn run(mut self) {
        let mut pause: Duration = FIRST_PAUSE;
        loop {
            let started: tokio::time::Instant = tokio::time::Instant::now();
            let outcome: Result<(), String> = match self.discover().await {
                Ok(Some(resource)) => self.follow(&resource).await,
                Ok(None) => {
                    self.forget();
                    Ok(())
                }
                Err(error) => Err(error),
            };
            if let Err(error) = outcome {
                self.report(error);
            }
            pause = if started.elapsed() > LONGEST_PAUSE * 10 { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            tokio::time::sleep(pause).await;
        }
    }

    /// `None` if the cluster has no such kind.
    async fn discover(&self) -> Result<Option<ApiResource>, String> {
        let Watched { api_version, kind }: Watched = self.kind;
        let client: &Client = &self.shared.client;
        let listed = match self.kind.group() {
            "" => client.list_core_api_resources(api_version).await,
            _ => client.list_api_group_resources(api_version).await,
        };
        let resources: Vec<_> = match listed {
            Ok(list) => list.resources,
            Err(kube::Error::Api(status)) if status.is_not_found() => Vec::new(),
            Err(error) => return Err(explain(&error)),
        };
        let Some(found) = resources.into_iter().find(|of: &_| of.kind == kind && !of.name.contains('/')) else {
            return self.confirm_missing().await.map(|()| None);
        };
        self.shared.store.edit().cluster.declare(self.kind.group(), kind, found.namespaced);
        Ok(Some(ApiResource { plural: found.name, ..self.kind.resource() }))
    }

    /// An API server that is starting does not list its custom kinds yet. Believing it would drop their objects.
    async fn confirm_missing(&self) -> Result<(), String> {
        let request: hyper::Request<Vec<u8>> =
            hyper::Request::get("/readyz").body(Vec::new()).map_err(|error: hyper::http::Error| error.to_string())?;
        match self.shared.client.request_text(request).await {
            // Every user may ask, unless the cluster's owner took that away.
            Err(kube::Error::Api(status)) if status.is_forbidden() => Ok(()),
            Err(_) => Err("the API server is not ready".into()),
            Ok(_) => Ok(()),
        }
    }

    async fn follow(&mut self, resource: &ApiResource) -> Result<(), String> {
        let mut config: watcher::Config = watcher::Config::default().page_size(PAGE).timeout(WATCH_SECONDS);
        if self.kind == BINDINGS {
            config = config.labels(&format!("{BINDING_LABEL}={}", self.shared.name));
        }
        let api: Api<DynamicObject> = Api::all_with(self.shared.client.clone(), resource);
        // Publishing copies the state's index, so events that are at hand together are published together.
        let mut batches = pin!(watcher::watcher(api, config).ready_chunks(PAGE as usize));
        while let Some(batch) = batches.next().await {
            let outcome: Result<(), watcher::Error> =
                batch.into_iter().try_for_each(|event: watcher::Result<Event<DynamicObject>>| {
                    event.map(|event: Event<DynamicObject>| self.take(event))
                });
            if !self.is_listing {
                self.shared.publish();
            }
            match outcome {
                // Its place in the history has expired, which is routine.
                Err(watcher::Error::WatchError(status)) if status.code == 410 => return Ok(()),
                outcome => outcome.map_err(|error: watcher::Error| explain(&error))?,
            }
        }
        Ok(())
    }

    fn take(&mut self, event: Event<DynamicObject>) {
        let key = |object: &DynamicObject| -> Key {
            (object.metadata.namespace.clone().unwrap_or_default(), object.metadata.name.clone().unwrap_or_default())
        };
        let (kind, store): (Watched, &Store) = (self.kind, &self.shared.store);
        let mut draft: MutexGuard<'_, Snapshot> = store.edit();
        match event {
            Event::Init => {
                self.unconfirmed.append(&mut self.held);
                self.is_listing = true;
            }
            Event::InitApply(mut object) | Event::Apply(mut object) => {
                // The items of a list do not say what they are.
                object.types = Some(TypeMeta { api_version: kind.api_version.into(), kind: kind.kind.into() });
                draft.apply(kind, &object);
                self.unconfirmed.remove(&key(&object));
                self.held.insert(key(&object));
            }
            Event::Delete(object) => {
                let gone: Key = key(&object);
                draft.remove(kind, &gone.0, &gone.1);
                self.held.remove(&gone);
            }
            Event::InitDone => {
                for (namespace, name) in std::mem::take(&mut self.unconfirmed) {
                    draft.remove(kind, &namespace, &name);
                }
                tracing::info!(kind = kind.kind, objects = self.held.len(), "watching");
                *draft.standing(kind) = Standing { settled: true, served: true, ..Standing::default() };
                self.is_listing = false;
            }
        }
        draft.standing(kind).objects = self.held.len() + self.unconfirmed.len();
    }

    /// The cluster has no such kind.
    fn forget(&mut self) {
        let store: &Store = &self.shared.store;
        let mut draft: MutexGuard<'_, Snapshot> = store.edit();
        let was: Standing =
            std::mem::replace(draft.standing(self.kind), Standing { settled: true, ..Standing::default() });
        if was.settled && !was.served && was.error.is_none() {
            return;
        }
        tracing::warn!(kind = self.kind.kind, api_version = self.kind.api_version, "the cluster has no such kind");
        for (namespace, name) in std::mem::take(&mut self.held).into_iter().chain(std::mem::take(&mut self.unconfirmed))
        {
            draft.remove(self.kind, &namespace, &name);
        }
        drop(draft);
        self.shared.publish();
    }

    fn report(&self, error: String) {
        let earlier: Option<String> = self.shared.store.edit().standing(self.kind).error.replace(error.clone());
        if earlier.as_ref() != Some(&error) {
            tracing::warn!(kind = self.kind.kind, error, "cannot watch; the last state stays in use");
            self.shared.publish();
        }
    }
}
