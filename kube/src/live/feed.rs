//! Lists and watches a resource as text.
//!
//! kube's watcher refuses JSON that nests deeper than 128 levels, and the API server stores up to 10,000. Whoever can
//! write one object of a kind could then freeze what is known of all the others.

use std::io;

use futures_util::{AsyncBufReadExt, Stream};
use kube::Client;
use kube::api::{ListParams, WatchParams};
use kube::core::Request;

use super::explain;

/// A page is held whole while it is pruned, so its size sets the peak of memory.
pub(super) const PAGE: u32 = 100;
/// How long the API server keeps one watch open.
pub(super) const WATCH_SECONDS: u32 = 60;
pub(super) const UNREADABLE: &str = "the API server's answer cannot be read";

/// The objects of one resource, in all namespaces.
pub(super) struct Feed<'a> {
    pub(super) client: &'a Client,
    pub(super) request: Request,
    pub(super) labels: Option<String>,
}

impl Feed<'_> {
    /// One page of the most recent state.
    pub(super) async fn page(&self, continue_token: Option<String>) -> Result<String, String> {
        let label_selector = self.labels.clone();
        let params = ListParams { label_selector, limit: Some(PAGE), continue_token, ..ListParams::default() };
        let request = self.request.list(&params).map_err(|error| explain(&error))?;
        self.client.request_text(request).await.map_err(|error| explain(&error))
    }

    /// The events after a resource version, one a line.
    pub(super) async fn events(&self, version: &str) -> Result<impl Stream<Item = io::Result<String>> + use<>, String> {
        let params =
            WatchParams { label_selector: self.labels.clone(), timeout: Some(WATCH_SECONDS), ..WatchParams::default() };
        let request = self.request.watch(&params, version).map_err(|error| explain(&error))?;
        Ok(self.client.request_stream(request).await.map_err(|error| explain(&error))?.lines())
    }
}
