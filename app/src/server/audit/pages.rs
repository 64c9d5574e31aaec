//! Lists a resource's objects, a page at a time.

use celadmit_kube::host::explain;
use kube::Client;
use kube::api::ListParams;
use serde_json::Value;

use super::scope::Listing;

/// How often a request is sent again with a new token.
const RETRIES: u32 = 5;

pub(super) struct Pages<'a> {
    client: &'a Client,
    listing: &'a Listing,
    path: String,
    /// What asks for the next page; `None` after the last.
    next: Option<ListParams>,
}

impl<'a> Pages<'a> {
    pub(super) fn new(client: &'a Client, listing: &'a Listing, namespace: Option<&str>, size: u32) -> Self {
        let within = namespace.map(|name| format!("/namespaces/{name}")).unwrap_or_default();
        let path = format!("{}{within}/{}", listing.root(), listing.resource);
        Pages { client, listing, path, next: Some(ListParams::default().limit(size)) }
    }

    /// Nothing follows an error.
    pub(super) async fn next(&mut self) -> Option<Result<Vec<Value>, String>> {
        let asked = self.next.take()?;
        Some(self.page(asked).await)
    }

    async fn page(&mut self, mut asked: ListParams) -> Result<Vec<Value>, String> {
        let mut renewals: u32 = 0;
        let mut page = loop {
            let request = (kube::core::Request::new(&self.path).list(&asked)).map_err(|error| explain(&error))?;
            match get(self.client, &request.uri().to_string()).await {
                Ok(page) => break page,
                Err(error) => match renewed_token(&error) {
                    Some(token) if renewals < RETRIES => asked.continue_token = Some(token),
                    _ => return Err(explain(&error)),
                },
            }
            renewals += 1;
        };
        let mut objects = match page.get_mut("items").map(Value::take) {
            Some(Value::Array(objects)) => objects,
            Some(Value::Null) => Vec::new(),
            _ => return Err("the API server's answer is not a list".into()),
        };
        // The items of a built-in kind's list come without these.
        for object in objects.iter_mut().filter_map(Value::as_object_mut) {
            object.insert("apiVersion".into(), self.listing.api_version().into());
            object.insert("kind".into(), self.listing.kind.as_str().into());
        }
        let token = page["metadata"]["continue"].as_str().filter(|token| !token.is_empty());
        self.next = token.map(|token| asked.continue_token(token));
        Ok(objects)
    }
}

/// When a token has expired, the API server offers one that goes on after the same object, in its present state.
fn renewed_token(error: &kube::Error) -> Option<String> {
    match error {
        kube::Error::Api(status) if status.code == 410 => {
            status.metadata.as_ref()?.continue_.clone().filter(|token| !token.is_empty())
        }
        _ => None,
    }
}

pub(super) async fn get(client: &Client, path: &str) -> Result<Value, kube::Error> {
    client.request(hyper::Request::get(path).body(Vec::new()).map_err(kube::Error::HttpError)?).await
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use serde_json::{Value, json};

    use super::{Listing, Pages};

    /// Lists from a server that gives these answers in turn: each object's name or the error, and the tokens sent.
    async fn list(answers: Vec<Value>) -> (Vec<String>, Vec<String>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let (sender, tokens) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            for (answer, stream) in answers.iter().zip(listener.incoming().flatten()) {
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                let token = head[0].split(['&', ' ']).find_map(|part| part.strip_prefix("continue="));
                sender.send(token.unwrap_or_default().to_owned()).unwrap();
                let code = answer["code"].as_u64().unwrap_or(200);
                write!(&stream, "HTTP/1.1 {code} \r\nconnection: close\r\n\r\n{answer}").unwrap();
            }
        });
        let mut config = kube::Config::new(address.parse().unwrap());
        config.default_retry = false;
        let client = celadmit_kube::host::retrying(kube::Client::try_from(config).unwrap());
        let listing = Listing { version: "v1".into(), resource: "pods".into(), ..Listing::default() };
        let (mut pages, mut seen) = (Pages::new(&client, &listing, None, 1), Vec::new());
        while let Some(page) = pages.next().await {
            seen.push(page.map_or_else(|why| why, |objects| objects[0]["name"].as_str().unwrap().into()));
        }
        (seen, tokens.try_iter().collect())
    }

    #[tokio::test]
    async fn a_list_goes_on_where_the_api_server_offers_a_way_and_otherwise_fails() {
        let page = |name, token| json!({"items": [{"name": name}], "metadata": {"continue": token}});
        let refusal = |code, token| json!({"code": code, "message": "no", "metadata": {"continue": token}});
        for (second, seen, tokens) in [
            (refusal(410, "new"), ["a", "b"], &["", "old", "new"][..]),
            (refusal(429, ""), ["a", "b"], &["", "old", "old"]),
            (refusal(410, ""), ["a", "no (410)"], &["", "old"]),
            (refusal(403, ""), ["a", "no (403)"], &["", "old"]),
            (json!({}), ["a", "the API server's answer is not a list"], &["", "old"]),
        ] {
            let listed = list(vec![page("a", "old"), second, page("b", "")]).await;
            assert_eq!(listed.0, seen);
            assert_eq!(listed.1, tokens);
        }
    }
}
