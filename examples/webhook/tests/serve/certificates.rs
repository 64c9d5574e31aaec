//! Client certificates, and changes of the server's own.

use std::process::Command;

use crate::authority::{Authority, Identity};
use crate::process::{Server, wait_for};
use crate::{BINARY, TRUSTED, body, secure};

/// Whether a new connection, which must get its verdict, is shown this certificate.
fn presents(server: &Server, authority: &Authority, identity: &Identity) -> bool {
    let mut client = authority.http1(server, None);
    assert!(client.post("/validate", &body(TRUSTED)).allowed());
    client.0.get_ref().conn.peer_certificates().unwrap()[0] == *identity.certificate.der()
}

#[test]
fn reviews_need_a_certificate_of_the_client_ca_and_probes_do_not() {
    let (authority, clients) = (Authority::new(), Authority::new());
    let server = secure(&authority, &["--client-ca", &clients.path("ca.crt")]);
    assert!(authority.http1(&server, Some(&clients.issue())).post("/validate", &body(TRUSTED)).allowed());

    assert_eq!(authority.http1(&server, None).post("/validate", &body(TRUSTED)).status, 403);
    assert_eq!(authority.http2(&server).post("/validate", &body(TRUSTED)).status, 403);
    for path in ["/healthz", "/readyz", "/metrics"] {
        assert_eq!(authority.http1(&server, None).get(path).status, 200);
    }
    for refused in [authority.issue(), clients.issue_until(2000)] {
        assert!(authority.http1(&server, Some(&refused)).send("GET /healthz HTTP/1.1\r\n\r\n").is_err());
    }
}

#[test]
fn a_new_certificate_is_taken_up_and_open_connections_go_on() {
    let authority = Authority::new();
    let server = secure(&authority, &[]);
    let (review, http2) = (body(TRUSTED), authority.http2(&server));
    assert!(http2.post("/validate", &review).allowed());
    let mut begun = authority.http1(&server, None).begin("/validate?timeout=30s", &review);

    let next = authority.issue();
    authority.install(&next);
    wait_for("the new certificate", || presents(&server, &authority, &next).then_some(()));
    assert!(begun.send(&review).unwrap().allowed());
    assert!(http2.post("/validate", &review).allowed());
}

#[test]
fn a_bad_new_certificate_leaves_the_old_in_use() {
    let authority = Authority::new();
    let server = secure(&authority, &[]);
    let good = authority.issue();
    authority.install(&good);
    wait_for("the good certificate", || presents(&server, &authority, &good).then_some(()));

    let failures = || authority.http1(&server, None).metric(r#"certificate_reloads_total{result="failure"}"#).unwrap();
    let (other, expired) = (authority.issue(), authority.issue_until(2000));
    let changes: [&dyn Fn(); 5] = [
        &|| authority.write("tls.crt", &other.certificate.pem()),
        &|| authority.write("tls.crt", &other.certificate.pem()[..200]),
        &|| std::fs::remove_file(authority.path("tls.crt")).unwrap(),
        &|| authority.write("tls.crt", &expired.certificate.pem()),
        &|| authority.write("tls.key", &expired.key.serialize_pem()),
    ];
    for change in changes {
        let before = failures();
        change();
        wait_for("a failed reload", || (failures() > before).then_some(()));
        assert!(presents(&server, &authority, &good));
    }
    authority.install(&other);
    wait_for("the mended certificate", || presents(&server, &authority, &other).then_some(()));
}

#[test]
fn a_server_with_no_usable_certificate_does_not_start() {
    let authority = Authority::new();
    authority.install(&authority.issue_until(2000));
    let (cert, key) = (authority.path("tls.crt"), authority.path("tls.key"));
    let cases: [(&[&str], &str); 3] = [
        (&["--tls-cert", "Cargo.toml", "--tls-key", "Cargo.toml"], "--tls-cert holds no"),
        (&["--tls-cert", &cert, "--tls-key", &key], "--tls-cert has expired"),
        (&["--client-ca", "Cargo.toml"], "--tls-cert"),
    ];
    for (flags, words) in cases {
        let serve = ["serve", "--standalone", "--listen", "127.0.0.1:0"];
        let output = Command::new(BINARY).args(serve).args(flags).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{flags:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{flags:?}");
    }
}
