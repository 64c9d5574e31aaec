//! The outcome of mutation: the object, its patch, or a denial.

use std::fmt;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};
use serde::de::DeserializeOwned;

use super::response::{ALLOWED_BY_WEBHOOK, open, put, status};
use super::{Denied, RequestInfo};
use crate::decoding::object_text;
use crate::engines::mutation::{MutationFailure, MutationTrace, Report, write_patch};
use crate::values::{Admission, Error, Value, escape, write_json};

/// What the mutating policies made of a request: a new object, the same one, or a denial.
///
/// From an [`Evaluator`](crate::Evaluator) it borrows the scratch; from a [`PolicySet`](crate::PolicySet) it is
/// `Mutated<'static>` and owns its text.
///
/// It displays as the API server's message for a denial, or as `changed` or `unchanged`. It serializes as `allowed`, `code`,
/// `reason`, `message`, `violations` and `changed`. Neither shows the object, which may be a Secret.
///
/// ```
/// # let policies = celadmit::PolicySet::empty();
/// let settings = serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}});
/// let mutated = policies.mutate(&celadmit::Request::create(&settings))?.into_result()?;
/// if mutated.is_changed() {
///     println!("{}", mutated.patch());
/// }
/// # assert_eq!(mutated.to_string(), "unchanged");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a denial is no `Err`: call `into_result()`, ask `allowed()`, or write the answer"]
pub struct Mutated<'a>(Held<'a>);

enum Held<'a> {
    Borrowed(&'a Outcome<'a>),
    Owned(OwnedOutcome),
}

self_cell!(
    struct OwnedOutcome {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Outcome,
    }
);

#[derive(Clone, Copy)]
struct Outcome<'a> {
    report: Report<'a>,
    given: Given<'a>,
}

/// What a patch starts from.
#[derive(Clone, Copy)]
pub(super) enum Given<'a> {
    /// An object as it was serialized, before it got any default.
    Struct(&'a Value<'a>),
    /// A review, and what was decoded of its object. That is all of it if it has changed.
    Review(&'a [u8], &'a Value<'a>),
    /// An owned copy has the results as text.
    Written { object: &'a [u8], patch: &'a [u8] },
}

impl<'a> Mutated<'a> {
    pub(super) fn new(arena: &'a Bump, report: Report<'a>, given: Given<'a>) -> Self {
        Mutated(Held::Borrowed(arena.alloc(Outcome { report, given })))
    }

    /// About the memory that writing the answer takes: a message with its escapes, or a patch beside its base64.
    pub(super) fn answer_size(report: &Report<'_>) -> usize {
        report.denial.map_or(if report.is_changed { 3 * report.size } else { 0 }, |denial| 6 * denial.message.len())
    }

    fn outcome(&self) -> &Outcome<'_> {
        match &self.0 {
            Held::Borrowed(outcome) => outcome,
            Held::Owned(owned) => owned.borrow_dependent(),
        }
    }

    /// Whether the request may go on.
    #[must_use]
    pub fn allowed(&self) -> bool {
        self.denial().is_none()
    }

    /// Why the request is denied. Of several errors it is the first, and one of configuration before any other.
    #[must_use]
    pub fn denial(&self) -> Option<&MutationFailure<'_>> {
        self.outcome().report.denial.as_ref()
    }

    /// Makes a denial an error, for `?`.
    ///
    /// # Errors
    ///
    /// If the request is denied.
    pub fn into_result(self) -> Result<Self, Denied> {
        match self.denial() {
            None => Ok(self),
            Some(it) => Err(Denied::new(it.code, it.reason, it.message, it.violation().as_slice())),
        }
    }

    /// The HTTP status: 200, or the denial's.
    pub fn code(&self) -> u16 {
        self.denial().map_or(200, |denial| denial.code)
    }

    /// The denial's reason.
    pub fn reason(&self) -> Option<&str> {
        self.denial().map(|denial| denial.reason)
    }

    /// The denial's message.
    pub fn message(&self) -> Option<&str> {
        self.denial().map(|denial| denial.message)
    }

    /// Whether the request is allowed with another object than the first policy saw.
    pub fn is_changed(&self) -> bool {
        self.outcome().report.is_changed
    }

    /// The mutated object: a k8s-openapi struct, a kube-derived one, or a `serde_json::Value`.
    ///
    /// # Errors
    ///
    /// If the request is denied, so that a denial cannot be overlooked. Also if the object is no `T`.
    pub fn object<T: DeserializeOwned>(&self) -> Result<T, Error> {
        if let Some(denial) = self.denial() {
            return Err(Error::invalid(denial.message));
        }
        let mut json = Vec::new();
        self.write_object(&mut json);
        // Not serde's own text, which can quote a Secret's value.
        serde_json::from_slice(&json).map_err(|error| {
            let (name, at) = (std::any::type_name::<T>(), error.column());
            Error::invalid(format!("the mutated object cannot be read as {name}, at byte {at} of its JSON"))
        })
    }

    /// Appends the mutated object as JSON. After a denial it is the object that the first policy saw, and for a request with
    /// no object it is `null`.
    pub fn write_object(&self, out: &mut Vec<u8>) {
        let Outcome { report, given } = self.outcome();
        match given {
            Given::Written { object, .. } => out.extend_from_slice(object),
            Given::Review(review, _) if !report.is_changed => {
                out.extend_from_slice(object_text(review, &Bump::new()).unwrap_or("null").as_bytes());
            }
            _ => write_json(out, report.admission.object),
        }
    }

    /// The JSON Patch that turns the object as it was given into the mutated one. For a request made of structs, it thus
    /// holds the defaults too. After a denial it is empty.
    pub fn patch(&self) -> String {
        let mut json = Vec::new();
        self.write_patch(&mut json);
        String::from_utf8_lossy(&json).into_owned()
    }

    /// Appends [`Mutated::patch`].
    pub fn write_patch(&self, out: &mut Vec<u8>) {
        let Outcome { report, given } = self.outcome();
        match given {
            Given::Written { patch, .. } => out.extend_from_slice(patch),
            Given::Struct(before) if report.denial.is_none() => write_patch(out, before, report.admission.object),
            Given::Review(_, before) if report.is_changed => write_patch(out, before, report.admission.object),
            _ => out.extend_from_slice(b"[]"),
        }
    }

    /// Appends a mutating webhook's answering AdmissionReview, as one line of JSON with no line end. It has a patch only if
    /// the object has changed.
    pub fn write_review(&self, out: &mut Vec<u8>) {
        self.write_answer(out, as_base64);
    }

    /// Like [`Mutated::write_review`], with the patch as an array of bytes. kube-rs writes it so, and its `AdmissionReview`
    /// cannot read the base64 that Kubernetes documents. The API server reads both.
    pub fn write_kube_review(&self, out: &mut Vec<u8>) {
        self.write_answer(out, as_array);
    }

    fn write_answer(&self, out: &mut Vec<u8>, encode_from: fn(&mut Vec<u8>, usize)) {
        let report = &self.outcome().report;
        open(out, report.admission.api_version, report.admission.uid);
        match report.denial {
            Some(denial) => {
                status(out, denial.code, denial.reason);
                escape(out, denial.message, false);
                put(out, &[r#""}}}"#]);
            }
            None if report.is_changed => {
                put(out, &[ALLOWED_BY_WEBHOOK, r#","patchType":"JSONPatch","patch":"#]);
                let start = out.len();
                self.write_patch(out);
                encode_from(out, start);
                put(out, &["}}"]);
            }
            None => put(out, &[ALLOWED_BY_WEBHOOK, "}}"]),
        }
    }

    /// The cost of all expressions that were run in both passes, in the API server's units.
    pub fn cost(&self) -> u64 {
        self.outcome().report.cost
    }

    /// What became of each mutating policy that has a rule for the resource, if the evaluator was `traced`. In each pass,
    /// those that did not match come first, and then the others as they ran. An owned copy has none.
    pub fn trace(&self) -> &[MutationTrace<'_>] {
        self.outcome().report.trace
    }

    /// What the request was about. An owned copy has none.
    pub fn request_info(&self) -> Option<RequestInfo<'_>> {
        let Held::Borrowed(outcome) = self.0 else { return None };
        Some(RequestInfo::of(outcome.report.admission))
    }

    /// A copy that borrows nothing.
    pub fn into_owned(self) -> Mutated<'static> {
        match self.0 {
            Held::Borrowed(_) => self.copied(),
            Held::Owned(owned) => Mutated(Held::Owned(owned)),
        }
    }

    fn copied(&self) -> Mutated<'static> {
        let Outcome { report, given } = *self.outcome();
        Mutated(Held::Owned(OwnedOutcome::new(MutBorrow::new(Bump::new()), |arena| {
            let arena = &*arena.borrow_mut();
            let given = match given {
                Given::Review(review, _) if !report.is_changed => {
                    Given::Review(arena.alloc_slice_copy(review), &Value::Null)
                }
                _ => {
                    let mut text = Vec::new();
                    self.write_object(&mut text);
                    let end = text.len();
                    self.write_patch(&mut text);
                    let (object, patch) = arena.alloc_slice_copy(&text).split_at(end);
                    Given::Written { object, patch }
                }
            };
            Outcome { report: copy_into(arena, &report), given }
        })))
    }
}

/// All of a report but its objects and its trace.
fn copy_into<'b>(arena: &'b Bump, report: &Report<'_>) -> Report<'b> {
    let text = |text: &str| -> &'b str { arena.alloc_str(text) };
    let Report { admission, is_changed, size, denial, cost, .. } = *report;
    let denial = denial.map(|MutationFailure { policy, binding, code, reason, message, cause }| MutationFailure {
        policy,
        binding: binding.map(text),
        code,
        reason,
        message: text(message),
        cause: text(cause),
    });
    let (api_version, uid) = (text(admission.api_version), text(admission.uid));
    let admission = arena.alloc(Admission { api_version, uid, ..Admission::BLANK });
    Report { admission, is_changed, size, denial, cost, trace: &[] }
}

/// Replaces the end of a buffer with a JSON string of its base64.
fn as_base64(out: &mut Vec<u8>, start: usize) {
    let end = out.len();
    out.resize(end + (end - start).div_ceil(3) * 4, 0);
    let (plain, room) = out.split_at_mut(end);
    // The room is exactly what it needs.
    let _ = STANDARD.encode_slice(&plain[start..], room);
    out.splice(start..end, [b'"']);
    out.push(b'"');
}

/// Replaces the end of a buffer with a JSON array of its bytes.
fn as_array(out: &mut Vec<u8>, start: usize) {
    let plain = out.split_off(start);
    out.push(b'[');
    for (position, byte) in plain.iter().enumerate() {
        // Writing to a vector cannot fail.
        let _ = write!(out, "{}{byte}", if position == 0 { "" } else { "," });
    }
    out.push(b']');
}

impl Clone for Mutated<'_> {
    fn clone(&self) -> Self {
        match self.0 {
            Held::Borrowed(outcome) => Mutated(Held::Borrowed(outcome)),
            Held::Owned(_) => self.copied(),
        }
    }
}

impl fmt::Display for Mutated<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.message().unwrap_or(if self.is_changed() { "changed" } else { "unchanged" }))
    }
}

impl fmt::Debug for Mutated<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Not the object: it may be a Secret.
        out.debug_struct("Mutated")
            .field("denial", &self.denial())
            .field("is_changed", &self.is_changed())
            .finish_non_exhaustive()
    }
}
