//! The answering AdmissionReview, written straight into the caller's buffer.

use std::fmt;
use std::io::Write;

use super::decision::Decision;
use crate::engines::Violation;
use crate::values::{Error, ErrorKind, escape};

/// What follows the `uid` of an allowed request.
pub(super) const ALLOWED: &str = r#"","allowed":true"#;
/// The same from a webhook. kube-rs reads no response without a `status`, and the API server ignores it.
pub(super) const ALLOWED_BY_WEBHOOK: &str = r#"","status":{},"allowed":true"#;

#[inline(always)]
pub(super) fn put(out: &mut Vec<u8>, pieces: &[&str]) {
    for piece in pieces {
        out.extend_from_slice(piece.as_bytes());
    }
}

fn format(out: &mut Vec<u8>, text: fmt::Arguments<'_>) {
    // Writing to a vector cannot fail.
    let _ = out.write_fmt(text);
}

pub(super) fn open(out: &mut Vec<u8>, api_version: &str, uid: &str) {
    put(out, &[r#"{"apiVersion":""#, api_version, r#"","kind":"AdmissionReview","response":{"uid":""#]);
    escape(out, uid, false);
}

/// Names need no escaping: they are DNS subdomains, or they would have been refused.
#[inline]
fn sentence(out: &mut Vec<u8>, violation: &Violation<'_>) {
    violation.introduce(|piece| out.extend_from_slice(piece.as_bytes()));
    escape(out, violation.message, violation.plain);
}

pub(super) fn own_key(out: &mut Vec<u8>, key: &str) {
    escape(out, key, false);
}

/// A key is a qualified name, so it is ASCII, and its prefix has no `_` to be confused with.
pub(super) fn webhook_key(out: &mut Vec<u8>, key: &str) {
    const LONGEST: usize = 63;
    let kept = if key.len() <= LONGEST { LONGEST } else { LONGEST - "-00000000".len() };
    out.extend(key.bytes().take(kept).map(|byte| if byte == b'/' { b'_' } else { byte }));
    if key.len() > LONGEST {
        let fnv = key.bytes().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        format(out, format_args!("-{fnv:08x}"));
    }
}

pub(super) fn write_review(
    decision: &Decision<'_>,
    allowed: &str,
    write_key: fn(&mut Vec<u8>, &str),
    out: &mut Vec<u8>,
) {
    let findings = &decision.findings().recorded;
    open(out, findings.api_version, findings.uid);
    match decision.denial() {
        None => put(out, &[allowed]),
        Some(denial) => {
            status(out, denial.reason.code(), denial.reason.as_str());
            sentence(out, denial);
            for (separator, further) in decision.further_denials() {
                escape(out, separator, false);
                sentence(out, further);
            }
            put(out, &[r#""}"#]);
        }
    }
    let mut first = true;
    for warning in decision.warnings() {
        if std::mem::take(&mut first) {
            put(out, &[r#","warnings":[""#])
        } else {
            put(out, &[r#"",""#])
        }
        sentence(out, warning);
    }
    if !first {
        put(out, &[r#""]"#]);
    }
    for (position, (key, value)) in findings.annotations.iter().enumerate() {
        put(out, &[if position == 0 { r#","auditAnnotations":{""# } else { r#"",""# }]);
        write_key(out, key);
        put(out, &[r#"":""#]);
        escape(out, value, false);
    }
    if !findings.annotations.is_empty() {
        put(out, &[r#""}"#]);
    }
    put(out, &["}}"]);
}

/// A code has three digits.
pub(super) fn status(out: &mut Vec<u8>, code: u16, reason: &str) {
    put(out, &[r#"","allowed":false,"status":{"status":"Failure","code":"#]);
    out.extend_from_slice(&[100, 10, 1].map(|place| b'0' + (code / place % 10) as u8));
    put(out, &[r#","reason":""#, reason, r#"","message":""#]);
}

impl Error {
    /// Appends an AdmissionReview that denies the request and names the cause. It has the request's `uid` if that
    /// could be read.
    pub fn write_review(&self, out: &mut Vec<u8>) {
        let (api_version, uid) = self.review();
        open(out, api_version, uid);
        match self.kind() {
            ErrorKind::Malformed | ErrorKind::Invalid => status(out, 400, "BadRequest"),
            ErrorKind::TooLarge => status(out, 413, "RequestEntityTooLarge"),
            ErrorKind::Cluster | ErrorKind::Pending | ErrorKind::Unavailable => status(out, 500, "InternalError"),
        }
        escape(out, &self.to_string(), false);
        put(out, &[r#""}}}"#]);
    }
}
