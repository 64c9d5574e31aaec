//! The limits on size, time, requests and connections.

use std::any::Any;
use std::io::Write;

use crate::authority::Authority;
use crate::client::head;
use crate::process::wait_for;
use crate::{TRUSTED, body, plain, secure};

const UNHURRIED: &str = "/validate?timeout=30s";

#[test]
fn a_body_past_the_limit_is_refused_however_it_is_sent() {
    let (authority, review) = (Authority::new(), body(TRUSTED));
    let server = secure(&authority, &["--max-body-bytes", &review.len().to_string()]);
    let longer = format!("{review} ");
    let chunked = head("/validate", "transfer-encoding: chunked") + &format!("{:x}\r\n{review}\r\n", review.len());
    let (http1, http2) = (|| authority.http1(&server, None), authority.http2(&server));

    assert_eq!(http1().post("/validate", &longer).status, 413);
    assert_eq!(http1().send(&head("/validate", "content-length: 99999999999")).unwrap().status, 413);
    assert_eq!(http1().send(&format!("{chunked}1\r\n \r\n0\r\n\r\n")).unwrap().status, 413);
    assert_eq!(http2.post("/validate", &longer).status, 413);

    assert!(http1().send(&format!("{chunked}0\r\n\r\n")).unwrap().allowed());
    assert!(http2.post("/validate", &review).allowed());
}

#[test]
fn a_client_that_stalls_is_cut_off() {
    let flags = ["--read-timeout", "3", "--idle-timeout", "3600"];
    let authority = Authority::new();
    let (server, secure) = (plain(&flags), secure(&authority, &flags));
    let (mut silent, mut in_handshake, mut in_headers) = (server.client(), secure.client(), server.client());
    in_headers.0.get_mut().write_all(b"POST /validate HTTP/1.1\r\n").unwrap();
    let mut in_body = server.client().begin(UNHURRIED, &body(TRUSTED));
    assert_eq!(in_body.reply().unwrap().status, 408);
    assert!(silent.closes() && in_handshake.closes() && in_headers.closes() && in_body.closes());
}

#[test]
fn an_idle_connection_is_closed() {
    let server = plain(&["--idle-timeout", "3"]);
    let mut client = server.client();
    assert_eq!(client.get("/healthz").status, 200);
    assert!(client.closes());
}

#[test]
fn the_timeout_in_the_query_bounds_its_own_request() {
    let (server, review) = (plain(&["--read-timeout", "3600"]), body(TRUSTED));
    // Under one timeout for both, the earlier would run out first.
    let mut earlier = server.client().begin(UNHURRIED, &review);
    let later = server.client().send(&head("/validate?timeout=100ms", "content-length: 1"));
    assert_eq!(later.unwrap().status, 408);
    assert!(earlier.send(&review).unwrap().allowed());
}

#[test]
fn a_request_too_many_is_refused_while_probes_are_answered() {
    let (server, review) = (plain(&["--max-requests", "1", "--read-timeout", "3600"]), body(TRUSTED));
    let mut begun = server.client().begin(UNHURRIED, &review);
    let refusal = server.client().post("/validate", &review);
    assert!(refusal.status == 503 && !refusal.head.contains("retry-after"), "{refusal:?}");
    assert_eq!(server.client().get("/readyz").status, 200);
    assert_eq!(server.client().metric("requests_in_flight"), Some(1.0));
    assert!(begun.send(&review).unwrap().allowed());
    assert!(server.client().post("/validate", &review).allowed());
}

#[test]
fn a_client_that_hangs_up_gives_back_its_bytes() {
    let review = body(TRUSTED);
    let server = plain(&["--max-buffered-bytes", &review.len().to_string(), "--read-timeout", "3600"]);
    // Either of two requests that overlap can be the one refused, so this tries until it is the second.
    let holder = wait_for("a refusal", || {
        let mut holder = server.client().begin(UNHURRIED, &review);
        holder.0.get_mut().write_all(b"{").unwrap();
        (server.client().post("/validate", &review).status == 503).then_some(holder)
    });
    drop(holder);
    wait_for("a verdict", || (server.client().post("/validate", &review).status == 200).then_some(()));
}

#[test]
fn at_the_limit_a_silent_connection_makes_way_and_a_busy_one_does_not() {
    let (server, review) = (plain(&["--max-connections", "2", "--read-timeout", "3600"]), body(TRUSTED));
    let mut busy = server.client().begin(UNHURRIED, &review);
    let mut silent = server.client();
    assert!(server.client().post("/validate", &review).allowed());
    assert!(silent.closes());
    assert!(busy.send(&review).unwrap().allowed());
}

#[test]
fn however_every_connection_stalls_probes_and_reviews_are_answered() {
    let (authority, review) = (Authority::new(), body(TRUSTED));
    let flags = ["--max-connections", "3", "--max-requests", "3", "--read-timeout", "3600", "--idle-timeout", "3600"];
    for stall in ["idle", "handshake", "headers", "body", "second body", "HTTP/2 body"] {
        let server = secure(&authority, &flags);
        let client = || authority.http1(&server, None);
        let hold = || -> Box<dyn Any> {
            match stall {
                "handshake" => {
                    let mut socket = server.socket();
                    socket.write_all(&[0x16, 3, 1, 2, 0]).unwrap();
                    Box::new(socket)
                }
                "headers" => {
                    let mut client = client();
                    client.0.get_mut().write_all(b"POST /validate HTTP/1.1\r\n").unwrap();
                    Box::new(client)
                }
                "body" => Box::new(client().begin(UNHURRIED, &review)),
                "HTTP/2 body" => Box::new(authority.stalled_http2(&server, UNHURRIED)),
                _ => {
                    let mut client = client();
                    assert!(client.post(UNHURRIED, &review).allowed());
                    Box::new(if stall == "idle" { client } else { client.begin(UNHURRIED, &review) })
                }
            }
        };
        let _held = [hold(), hold(), hold()];
        let mut newcomer = client();
        assert_eq!(newcomer.get("/healthz").status, 200, "{stall}");
        assert!(newcomer.post("/validate", &review).allowed(), "{stall}");
        // Room was made, and not waited for until a stalled request timed out.
        assert_eq!(newcomer.metric("connections_evicted_total"), Some(1.0), "{stall}");
        assert_eq!(newcomer.metric(r#"requests_total{outcome="slow_body"}"#).unwrap_or(0.0), 0.0, "{stall}");
    }
}
