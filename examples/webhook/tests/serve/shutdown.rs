//! What follows SIGTERM.

use crate::authority::Authority;
use crate::process::wait_for;
use crate::{TRUSTED, body, plain, secure};

#[test]
fn it_turns_unready_goes_on_accepting_and_then_drains() {
    let (authority, review) = (Authority::new(), body(TRUSTED));
    let server = secure(&authority, &["--shutdown-grace", "3600", "--read-timeout", "3600"]);
    let client = || authority.http1(&server, None);
    assert_eq!(client().get("/readyz").status, 200);
    let http2 = authority.http2(&server);
    assert!(http2.post("/validate", &review).allowed());

    server.terminate();
    server.event("shutting down");
    assert_eq!([client().get("/readyz").status, client().get("/healthz").status], [503, 200]);
    let reply = client().post("/validate", &review);
    assert!(reply.allowed() && reply.head.contains("connection: close"), "{reply:?}");
    wait_for("GOAWAY", || http2.sender.is_closed().then_some(()));

    let mut begun = client().begin("/validate?timeout=30s", &review);
    // A second signal ends the grace period.
    server.terminate();
    server.event("draining");
    assert!(begun.send(&review).unwrap().allowed());
    assert_eq!(server.event("stopped")["abandoned_connections"], 0);
    server.finish();
}

#[test]
fn the_grace_period_ends_by_itself_and_an_idle_connection_holds_nothing_up() {
    let server = plain(&["--shutdown-grace", "0.1"]);
    let mut idle = server.client();
    assert!(idle.post("/validate", &body(TRUSTED)).allowed());
    server.terminate();
    assert!(idle.closes());
    assert_eq!(server.event("stopped")["abandoned_connections"], 0);
    server.finish();
}
