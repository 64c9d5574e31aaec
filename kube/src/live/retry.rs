//! Sends a request again when the API server is busy, and no sooner than it asks.

use std::time::Duration;

use http::header::RETRY_AFTER;
use http::{Request, Response, StatusCode};
use kube::Client;
use kube::client::Body;
use tokio::time::sleep;

const RETRIES: u32 = 5;
/// After a 429 that names no time. It doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// One mistaken header must not stop a watch for good.
const LONGEST_DELAY: Duration = Duration::from_secs(300);

/// The client, with retries for every request.
pub fn retrying(client: Client) -> Client {
    let namespace = client.default_namespace().to_owned();
    Client::new(tower::service_fn(move |request| send(client.clone(), request)), namespace)
}

/// The time to wait when the API server asks for this many seconds.
pub(super) fn delay(seconds: &str) -> Option<Duration> {
    Some(Duration::from_secs(seconds.trim().parse().ok()?).min(LONGEST_DELAY))
}

async fn send(client: Client, request: Request<Body>) -> Result<Response<Body>, kube::Error> {
    let (head, body) = request.into_parts();
    let body = body.collect_bytes().await?;
    let mut retries = 0;
    loop {
        let response = client.send(Request::from_parts(head.clone(), body.clone().into())).await?;
        let (status, backoff) = (response.status(), FIRST_PAUSE * (1 << retries));
        let is_throttled = status == StatusCode::TOO_MANY_REQUESTS;
        let asked = response.headers().get(RETRY_AFTER).and_then(|value| delay(value.to_str().ok()?));
        let pause = match asked {
            Some(asked) if is_throttled || status.is_server_error() => asked.max(FIRST_PAUSE),
            None if is_throttled && retries < RETRIES => backoff,
            _ => return Ok(response),
        };
        tracing::warn!(status = status.as_u16(), seconds = pause.as_secs_f64(), "the API server is busy; waiting");
        // The last refusal is waited out too, since the caller may start again.
        sleep(pause).await;
        if retries == RETRIES {
            return Ok(response);
        }
        retries += 1;
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::sync::{Arc, Mutex};

    use tokio::time::Instant;

    use super::*;

    /// The clock is simulated.
    #[tokio::test(start_paused = true)]
    async fn a_request_is_sent_again_no_sooner_than_asked() {
        // The status, the header and the number of refusals; then the seconds of each request and of the result.
        for (status, header, refusals, seconds, succeeds) in [
            (429, "5", 2, &[0, 5, 10, 10][..], true),
            (503, "7", 1, &[0, 7, 7], true),
            (429, "99999999", 1, &[0, 300, 300], true),
            (429, "2", 9, &[0, 2, 4, 6, 8, 10, 12], false),
            (429, "soon", 9, &[0, 0, 0, 1, 3, 7, 7], false),
            (503, "", 1, &[0, 0], false),
            (403, "5", 1, &[0, 0], false),
        ] {
            let (began, seen) = (Instant::now(), Arc::new(Mutex::new(Vec::new())));
            let log = seen.clone();
            let server = tower::service_fn(move |request: Request<Body>| {
                let mut log = log.lock().unwrap();
                log.push(began.elapsed().as_secs());
                let status = if log.len() > refusals { 200 } else { status };
                let echo = Response::builder().status(status).header(RETRY_AFTER, header).body(request.into_body());
                std::future::ready(Ok::<_, Infallible>(echo.unwrap()))
            });
            let request = Request::post("/").body(b"the body".to_vec()).unwrap();
            let answer = retrying(Client::new(server, "")).request_text(request).await;
            seen.lock().unwrap().push(began.elapsed().as_secs());
            assert_eq!(*seen.lock().unwrap(), seconds, "{status} {header}");
            assert_eq!(answer.ok().as_deref(), succeeds.then_some("the body"), "{status} {header}");
        }
    }
}
