//! The AdmissionReview envelope. Its `resource` and `kind` pick the plan by which the objects are read.

use bumpalo::Bump;

use super::json::Decoder;
use super::scanner::Scanner;
use super::{Plan, RequestPlan};
use crate::values::{Admission, Error, Operation, Qualified, REVIEW_V1, REVIEW_V1BETA1, Scratch, Value, same};

/// Gives the plan for a request, once its resource and kind are known.
pub(crate) trait Planner<'r>: Copy {
    /// What else it finds for the request.
    type Route: Copy;

    fn find(self, admission: &Admission<'_>) -> (Self::Route, &'r RequestPlan);
}

/// Decodes a review, and finds the route of its resource.
pub(crate) fn decode_review<'a, 'r, P: Planner<'r>>(
    bytes: &'a [u8],
    scratch: &'a Scratch,
    planner: P,
) -> Result<(Admission<'a>, P::Route), Error> {
    let mut reader = Reader::new(bytes, scratch, planner, None)?;
    reader.read().map_err(|error| error.answering(&reader.admission))?;
    match reader.planned {
        Some(Planned { subject, route, .. }) if subject == subject_of(&reader.admission) => {
            Ok((reader.admission, route))
        }
        _ => {
            // The API server writes both once and before the objects. Anyone else costs a second pass.
            let planned = Planned::new(planner, &reader.admission);
            let mut again = Reader::new(bytes, scratch, planner, Some(planned))?;
            again.read().map_err(|error| error.answering(&reader.admission))?;
            Ok((again.admission, planned.route))
        }
    }
}

/// Refuses a request that would match no policy, and so be allowed, only because something is missing.
#[inline]
pub(super) fn complete(admission: &mut Admission<'_>, operation: &str) -> Result<(), Error> {
    admission.operation = Operation::named(operation).ok_or_else(|| {
        Error::invalid(format!("request.operation is {operation:?}, not CREATE, UPDATE, DELETE or CONNECT"))
    })?;
    if admission.request_resource == Qualified::default() {
        admission.request_resource = admission.resource;
    }
    if admission.request_kind == Qualified::default() {
        admission.request_kind = admission.kind;
    }
    for (field, resource) in [("resource", admission.resource), ("requestResource", admission.request_resource)] {
        if resource.name.is_empty() || resource.version.is_empty() {
            return Err(Error::invalid(format!("request.{field} needs a version and a resource")));
        }
    }
    if admission.request_resource.name != admission.resource.name {
        return Err(Error::invalid("request.resource and request.requestResource name different resources"));
    }
    if matches!(admission.operation, Operation::Create | Operation::Update) && admission.object.is_null() {
        return Err(Error::invalid(format!("a {operation} request needs request.object")));
    }
    Ok(())
}

/// The text of a review's `request.object`.
pub(crate) fn object_text<'a>(review: &'a [u8], arena: &'a Bump) -> Option<&'a str> {
    let member = |json: &'a [u8], name: &str| {
        let (mut scanner, mut found) = (Scanner::new(json, arena).ok()?, None);
        let mut more = scanner.peek() == b'{' && scanner.open(b'}').ok()?;
        while more {
            let (key, text) = (scanner.key().ok()?, scanner.raw().ok()?);
            found = (key == name).then_some(text).or(found);
            more = scanner.more(b'}').ok()?;
        }
        found
    };
    member(member(review, "request")?.as_bytes(), "object")
}

/// The resource and the kind that were known when a plan was first needed, and what they led to.
#[derive(Clone, Copy)]
struct Planned<'a, 'r, P: Planner<'r>> {
    subject: (Qualified<'a>, &'a str),
    route: P::Route,
    plan: &'r RequestPlan,
}

impl<'a, 'r, P: Planner<'r>> Planned<'a, 'r, P> {
    fn new(planner: P, admission: &Admission<'a>) -> Self {
        let (route, plan) = planner.find(admission);
        Planned { subject: subject_of(admission), route, plan }
    }
}

fn subject_of<'a>(admission: &Admission<'a>) -> (Qualified<'a>, &'a str) {
    (admission.resource, admission.kind.name)
}

struct Reader<'a, 'r, P: Planner<'r>> {
    decoder: Decoder<'a>,
    planner: P,
    admission: Admission<'a>,
    operation: &'a str,
    planned: Option<Planned<'a, 'r, P>>,
}

impl<'a, 'r, P: Planner<'r>> Reader<'a, 'r, P> {
    fn new(
        bytes: &'a [u8],
        scratch: &'a Scratch,
        planner: P,
        planned: Option<Planned<'a, 'r, P>>,
    ) -> Result<Self, Error> {
        let decoder = Decoder::new(bytes, &scratch.arena)?.within(scratch);
        Ok(Reader { decoder, planner, admission: Admission::BLANK, operation: "", planned })
    }

    fn read(&mut self) -> Result<(), Error> {
        let (mut api_version, mut kind, mut has_request) = ("", "", false);
        self.members("the AdmissionReview", |reader, key| {
            match key {
                "apiVersion" => api_version = reader.text(key)?,
                "kind" => kind = reader.text(key)?,
                "request" => {
                    (reader.admission, reader.operation) = (Admission::BLANK, "");
                    has_request = reader.members("request", Self::request_member)?;
                }
                _ => reader.decoder.scanner.skip()?,
            }
            Ok(())
        })?;
        self.decoder.scanner.end()?;
        if !matches!(kind, "" | "AdmissionReview") {
            return Err(Error::invalid(format!("the input is of kind {kind:?}, not an AdmissionReview")));
        }
        if !has_request {
            return Err(Error::invalid("the AdmissionReview has no request"));
        }
        self.admission.api_version = match api_version {
            "" => REVIEW_V1,
            REVIEW_V1 | REVIEW_V1BETA1 => api_version,
            _ => return Err(Error::invalid(format!("the AdmissionReview has the unknown apiVersion {api_version:?}"))),
        };
        complete(&mut self.admission, self.operation)
    }

    #[inline]
    fn request_member(&mut self, key: &'a str) -> Result<(), Error> {
        match key {
            "uid" => self.admission.uid = self.text(key)?,
            "kind" => self.admission.kind = self.qualified(key, "kind")?,
            "resource" => self.admission.resource = self.qualified(key, "resource")?,
            "requestKind" => self.admission.request_kind = self.qualified(key, "kind")?,
            "requestResource" => self.admission.request_resource = self.qualified(key, "resource")?,
            "subResource" => self.admission.subresource = self.text(key)?,
            "name" => self.admission.name = self.text(key)?,
            "namespace" => self.admission.namespace = self.text(key)?,
            "operation" => self.operation = self.text(key)?,
            "dryRun" => match self.decoder.whole()? {
                Value::Bool(dry_run) => self.admission.dry_run = dry_run,
                Value::Null => self.admission.dry_run = false,
                _ => return Err(Error::invalid("dryRun must be true or false")),
            },
            "object" => self.admission.object = self.object(key, |plan| Some(&plan.object))?,
            "oldObject" => {
                self.admission.old_object = self.object(key, |plan| Some(&plan.old_object))?;
                self.admission.mentions_old_object = true;
            }
            "userInfo" => self.admission.user = self.object(key, |_| None)?,
            "options" => self.admission.options = self.object(key, |_| None)?,
            _ => self.decoder.scanner.skip()?,
        }
        Ok(())
    }

    /// Reads one of the objects, or, where `part` gives no plan, one of the request's details.
    fn object(&mut self, key: &str, part: fn(&RequestPlan) -> Option<&Plan>) -> Result<&'a Value<'a>, Error> {
        if !self.is_map(key)? {
            return Ok(&Value::Null);
        }
        let plan = self.planned.get_or_insert_with(|| Planned::new(self.planner, &self.admission)).plan;
        let value = match part(plan) {
            Some(plan) => self.decoder.value(plan)?,
            None if plan.details => self.decoder.whole()?,
            None => return self.decoder.scanner.skip().map(|()| &Value::Null),
        };
        Ok(self.decoder.scanner.arena.alloc(value))
    }

    /// Whether a map is next. A null is passed; anything else is an error.
    #[inline]
    fn is_map(&mut self, what: &str) -> Result<bool, Error> {
        if self.decoder.scanner.peek() == b'{' {
            return Ok(true);
        }
        if self.decoder.whole()?.is_null() {
            Ok(false)
        } else {
            Err(Error::invalid(format!("{what} must be a JSON object")))
        }
    }

    /// Visits a map's members, and says whether there was a map.
    #[inline]
    fn members(
        &mut self,
        what: &str,
        mut member: impl FnMut(&mut Self, &'a str) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let is_map = self.is_map(what)?;
        let mut more = is_map && self.decoder.scanner.open(b'}')?;
        while more {
            let key = self.decoder.scanner.key()?;
            member(self, key)?;
            more = self.decoder.scanner.more(b'}')?;
        }
        Ok(is_map)
    }

    fn qualified(&mut self, what: &str, name_key: &str) -> Result<Qualified<'a>, Error> {
        let mut qualified = Qualified::default();
        self.members(what, |reader, key| {
            match key {
                "group" => qualified.group = reader.text(key)?,
                "version" => qualified.version = reader.text(key)?,
                _ if same(key, name_key) => qualified.name = reader.text(key)?,
                _ => reader.decoder.scanner.skip()?,
            }
            Ok(())
        })?;
        Ok(qualified)
    }

    #[inline]
    fn text(&mut self, key: &str) -> Result<&'a str, Error> {
        if self.decoder.scanner.peek() == b'"' {
            return Ok(self.decoder.scanner.counted_string()?.0);
        }
        if self.decoder.whole()?.is_null() { Ok("") } else { Err(Error::invalid(format!("{key} must be a string"))) }
    }
}
