//! The flags of `serve`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;

use super::logs;
use crate::failure::Failure;
use crate::server::live;

const PORT: u16 = 8443;
/// The most that the decoder takes.
const LARGEST_BODY: usize = 16 << 20;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The IP address and port to listen on [default: 0.0.0.0:8443, or 127.0.0.1:8443 without TLS]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// The certificate chain, in PEM. It is read again when it changes
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub(super) tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub(super) tls_key: Option<PathBuf>,
    /// Take reviews only from clients with a certificate of this CA. Probes and metrics need none
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub(super) client_ca: Option<PathBuf>,
    /// Watch no cluster: use only what is embedded and --cluster files
    #[arg(long, conflicts_with = "kubeconfig")]
    pub(super) standalone: bool,
    #[command(flatten)]
    pub(super) live: live::Arguments,
    /// How long to go on accepting after SIGTERM, while the Service stops sending requests here
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    pub(super) shutdown_grace: Duration,
    #[command(flatten)]
    pub(super) logs: logs::Arguments,
    #[command(flatten)]
    pub(super) limits: Limits,
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct Limits {
    /// The largest review, up to 16 MiB
    #[arg(long, value_name = "BYTES", default_value_t = LARGEST_BODY, value_parser = up_to(LARGEST_BODY))]
    pub(super) max_body_bytes: usize,
    /// The most that the reviews and answers in flight may hold together
    #[arg(long, value_name = "BYTES", default_value_t = 64 << 20, value_parser = up_to(usize::MAX >> 1))]
    pub(super) max_buffered_bytes: usize,
    /// The time for each of a TLS handshake, a connection's first headers, and a body
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = positive_seconds)]
    pub(super) read_timeout: Duration,
    /// How long a connection may wait for its next request. The API server gives one up after 90
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = positive_seconds)]
    pub(super) idle_timeout: Duration,
    /// The most open connections. At the limit, an idle or stalled one makes way for a new one
    #[arg(long, value_name = "COUNT", default_value_t = 1000, value_parser = up_to(1 << 20))]
    pub(super) max_connections: usize,
    /// The most reviews in flight
    #[arg(long, value_name = "COUNT", default_value_t = 1000, value_parser = up_to(1 << 20))]
    pub(super) max_requests: usize,
}

impl Arguments {
    /// Where to listen. Reviews hold Secrets, so they never cross a network in the clear.
    pub(super) fn address(&self) -> Result<SocketAddr, Failure> {
        match (self.listen, self.tls_cert.is_some()) {
            (None, true) => Ok((Ipv4Addr::UNSPECIFIED, PORT).into()),
            (None, false) => Ok((Ipv4Addr::LOCALHOST, PORT).into()),
            (Some(address), false) if !address.ip().is_loopback() => Err(Failure::cannot(
                format!("serve plain HTTP on {address}"),
                "reviews can hold secrets; give --tls-cert and --tls-key, or listen on a loopback address",
            )),
            (Some(address), _) => Ok(address),
        }
    }
}

fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    (text.parse().ok())
        .filter(|seconds| *seconds <= 86_400.0)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds, up to 86400")
}

fn positive_seconds(text: &str) -> Result<Duration, &'static str> {
    Some(seconds(text)?).filter(|time| !time.is_zero()).ok_or("give more than 0 seconds")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        arguments: super::Arguments,
    }

    #[test]
    fn plain_http_stays_on_loopback() {
        for (flags, expected) in [
            ("serve", Some("127.0.0.1:8443")),
            ("serve --listen [::1]:1", Some("[::1]:1")),
            ("serve --listen 0.0.0.0:1", None),
            ("serve --tls-cert a --tls-key b", Some("0.0.0.0:8443")),
        ] {
            let address = Command::parse_from(flags.split(' ')).arguments.address().ok();
            assert_eq!(address.map(|address| address.to_string()).as_deref(), expected, "{flags}");
        }
    }
}
