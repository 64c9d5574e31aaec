//! Reads what an admission request says: its content type, its timeout and its body.

use std::time::Duration;

use bytes::Bytes;
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use http_body::Body;
use http_body_util::BodyExt;

use super::budget::Claim;
use super::outcome::RequestOutcome;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(30);
/// The most memory that is set aside on the word of `Content-Length`, until that much has arrived.
const LARGEST_RESERVATION: usize = 32 << 10;

/// Whether the content type is `application/json`.
pub fn is_json(headers: &HeaderMap) -> bool {
    (headers.get(CONTENT_TYPE))
        .and_then(|value| value.as_bytes().split(|byte| *byte == b';').next())
        .is_some_and(|media| media.trim_ascii().eq_ignore_ascii_case(b"application/json"))
}

/// The time to answer in: the API server's `timeout`, less a tenth so that the answer arrives before it gives up.
pub fn time_allowed(query: Option<&str>) -> Duration {
    let timeout = (query.unwrap_or_default().split('&'))
        .find_map(|pair| pair.strip_prefix("timeout=")?.parse::<kube::core::Duration>().ok())
        .filter(|timeout| !timeout.is_negative())
        .map(Duration::from)
        .filter(|timeout| !timeout.is_zero())
        .map_or(DEFAULT_TIMEOUT, |timeout| timeout.min(LONGEST_TIMEOUT));
    timeout - timeout / 10
}

/// Bytes are claimed as they arrive, so that announcing a large body takes nothing from other requests.
pub async fn read_body(
    body: impl Body<Data = Bytes>,
    limit: usize,
    claim: &mut Claim<'_>,
) -> Result<Bytes, RequestOutcome> {
    let mut body = std::pin::pin!(body);
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if announced > limit {
        return Err(RequestOutcome::TooLarge);
    }
    let mut whole = Vec::new();
    while let Some(frame) = body.frame().await {
        let Ok(piece) = frame.or(Err(RequestOutcome::BadRequest))?.into_data() else { continue };
        if whole.len() + piece.len() > limit {
            return Err(RequestOutcome::TooLarge);
        }
        claim.grow(piece.len())?;
        if whole.is_empty() {
            if body.is_end_stream() {
                return Ok(piece);
            }
            whole.reserve(announced.min(LARGEST_RESERVATION));
        } else if whole.len() + piece.len() > whole.capacity() && announced > whole.len() {
            // Growing by steps would leave freed copies with the allocator. Pages count only once they are written.
            whole.reserve_exact(announced - whole.len());
        }
        whole.extend_from_slice(&piece);
    }
    Ok(whole.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_time_allowed_is_a_little_less_than_the_timeout() {
        for (query, millis) in [
            (None, 9000),
            (Some("timeout=2s"), 1800),
            (Some("a=b&timeout=500ms"), 450),
            (Some("timeout=1.5s"), 1350),
            (Some("timeout=1m0s"), 27_000),
            (Some("timeout=1000h"), 27_000),
            // Too large to be a duration.
            (Some("timeout=99999999999999999999999999h"), 9000),
            (Some("timeout=0s"), 9000),
            (Some("timeout=-1s"), 9000),
            (Some("timeout=soon"), 9000),
            (Some("timeout="), 9000),
        ] {
            assert_eq!(super::time_allowed(query).as_millis(), millis, "{query:?}");
        }
    }
}
