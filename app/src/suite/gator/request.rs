//! The request of a case, which gator passes on as it is written: nothing is taken from its object, and nothing added.

use serde_json::{Map, Value, json};

use crate::offline::{self, submission::Submission};
use crate::suite::model::Fixture;

const KIND: &[&str] = &["group", "version", "kind"];
const RESOURCE: &[&str] = &["group", "version", "resource"];
const USER: &[&str] = &["username", "uid", "groups", "extra"];

/// How Go decodes a field of an AdmissionRequest, and writes it again.
#[derive(Clone, Copy)]
enum Form {
    Text,
    Flag,
    /// A struct whose strings are all written, even if empty.
    Names(&'static [&'static str]),
    User,
    Object,
}

/// Each field, its form, and whether it is written when it is not given.
const FIELDS: [(&str, Form, bool); 15] = [
    ("uid", Form::Text, true),
    ("kind", Form::Names(KIND), true),
    ("resource", Form::Names(RESOURCE), true),
    ("subResource", Form::Text, false),
    ("requestKind", Form::Names(KIND), false),
    ("requestResource", Form::Names(RESOURCE), false),
    ("requestSubResource", Form::Text, false),
    ("name", Form::Text, false),
    ("namespace", Form::Text, false),
    ("operation", Form::Text, true),
    ("userInfo", Form::User, true),
    ("object", Form::Object, true),
    ("oldObject", Form::Object, true),
    ("dryRun", Form::Flag, false),
    ("options", Form::Object, true),
];

/// An AdmissionRequest as Go writes it. It has an object or an old object.
pub(super) struct Request(Value);

/// The field that is wrong, and a sentence that says how.
type Mistake = (String, String);

pub(super) fn is_review(fixture: &Fixture) -> bool {
    (offline::group(&fixture.document), fixture.document.kind()) == ("admission.k8s.io", "AdmissionReview")
}

/// The group, version and kind of an object.
pub(super) fn kind_of(object: &Value) -> [&str; 3] {
    let api_version = text(&object["apiVersion"]);
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    [group, version, text(&object["kind"])]
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Request {
    /// That of an object with no review around it.
    pub(super) fn of_object(object: &Value) -> Result<Self, String> {
        let ([group, version, kind], metadata) = (kind_of(object), &object["metadata"]);
        let written = json!({
            "kind": {"group": group, "version": version, "kind": kind},
            "name": text(&metadata["name"]),
            "namespace": text(&metadata["namespace"]),
            "object": object,
        });
        Self::read(&written).map_err(|(_, message)| message)
    }

    pub(super) fn of_review(review: &Fixture) -> Result<Self, String> {
        Self::read(&review.document.value["request"]).map_err(|(field, message)| review.location(&field).says(message))
    }

    fn read(written: &Value) -> Result<Self, Mistake> {
        let refuse = |message: &str| Err(("request".to_owned(), message.to_owned()));
        if written.is_null() {
            return refuse("the AdmissionReview has no request");
        }
        only(written, "request", &FIELDS.map(|(name, ..)| name))?;
        let mut fields = Map::new();
        for (name, form, is_always_written) in FIELDS {
            let given = &written[name];
            let value = form.read(given, &format!("request.{name}"))?;
            if is_always_written || !(given.is_null() || given == "") {
                fields.insert(name.into(), value);
            }
        }
        let mut request = Request(fields.into());
        let objects = [&request.0["object"], &request.0["oldObject"]];
        if objects.iter().all(|object| object.is_null()) {
            return refuse("the request needs an `object` or an `oldObject`");
        } else if objects.iter().any(|object| !object.is_null() && text(&object["kind"]).is_empty()) {
            return refuse("its object needs a `kind`");
        } else if request.is_delete() {
            if request.0["oldObject"].is_null() {
                return refuse("a DELETE request needs an `oldObject`");
            }
            request.0["object"] = request.0["oldObject"].clone();
        }
        Ok(request)
    }

    fn is_delete(&self) -> bool {
        self.0["operation"] == "DELETE"
    }

    /// The object by whose kind and namespace constraints are matched.
    fn subject(&self) -> &Value {
        if self.0["object"].is_null() { &self.0["oldObject"] } else { &self.0["object"] }
    }

    /// The namespace that the request names, which may not be its object's.
    pub(super) fn namespace(&self) -> &str {
        text(&self.0["namespace"])
    }

    /// Says where the request contradicts its object, as no API server's would.
    pub(super) fn contradiction(&self) -> Option<(&'static str, String)> {
        let subject = self.subject();
        [
            ("request.kind.kind", text(&self.0["kind"]["kind"]), text(&subject["kind"])),
            ("request.namespace", self.namespace(), text(&subject["metadata"]["namespace"])),
        ]
        .into_iter()
        .find(|(_, given, own)| !given.is_empty() && !own.is_empty() && given != own)
        .map(|(field, given, own)| (field, format!("`{field}` is {given:?}, but the object's is {own:?}")))
    }

    /// Rego's `input.review`.
    pub(super) fn for_rego(&self) -> &Value {
        &self.0
    }

    /// CEL's `request`, which Kubernetes' own code builds anew.
    pub(super) fn for_cel(&self) -> Value {
        let written = &self.0;
        let operation = Some(text(&written["operation"]));
        let mut request = json!({
            "uid": "",
            "kind": written["kind"],
            "requestKind": written["kind"],
            "resource": written["resource"],
            "requestResource": written["resource"],
            "operation": operation.filter(|name| ["CREATE", "UPDATE", "DELETE", "CONNECT"].contains(name)).unwrap_or(""),
            "userInfo": written["userInfo"],
            "object": null,
            "oldObject": null,
            "dryRun": written["dryRun"] == true,
            "options": written["options"],
        });
        for (key, source) in [
            ("name", "name"),
            ("namespace", "namespace"),
            ("subResource", "subResource"),
            ("requestSubResource", "subResource"),
        ] {
            if let Some(value) = written.get(source) {
                request[key] = value.clone();
            }
        }
        request
    }

    /// An AdmissionReview that brings the objects to the evaluator, and matches as the request does in gator. Templates
    /// see nothing else of it.
    pub(super) fn for_matching(&self, has_namespace_object: bool) -> Vec<u8> {
        let (operation, object) = match &self.0["object"] {
            _ if self.is_delete() => ("DELETE", &Value::Null),
            // No other operation may lack an object.
            Value::Null => ("CONNECT", &Value::Null),
            object => ("UPDATE", object),
        };
        let own_namespace = text(&self.subject()["metadata"]["namespace"]);
        let submission = Submission {
            operation,
            kind: kind_of(self.subject()),
            resource: ["", "v1", "cases"],
            name: "",
            namespace: if has_namespace_object { self.namespace() } else { own_namespace },
            object,
            old: Some(&self.0["oldObject"]),
            user: &Value::Null,
        };
        submission.review()
    }
}

impl Form {
    fn read(self, given: &Value, path: &str) -> Result<Value, Mistake> {
        let refuse = |wanted| Err((path.to_owned(), format!("`{path}` must be {wanted}")));
        match (self, given) {
            (Form::Text, Value::Null | Value::String(_)) => Ok(text(given).into()),
            (Form::Text, _) => refuse("a string"),
            (Form::Flag, Value::Null | Value::Bool(_)) | (Form::Object, Value::Null | Value::Object(_)) => {
                Ok(given.clone())
            }
            (Form::Flag, _) => refuse("`true` or `false`"),
            (Form::Object, _) => refuse("an object"),
            (Form::Names(names), _) => {
                only(given, path, names)?;
                let read = |name: &&'static str| Ok((*name, Form::Text.read(&given[name], &format!("{path}.{name}"))?));
                names.iter().map(read).collect()
            }
            (Form::User, _) => {
                only(given, path, USER)?;
                let empty = [Value::Null, json!(""), json!([]), json!({})];
                let members = USER.iter().map(|name| (*name, given[name].clone()));
                Ok(members.filter(|(_, member)| !empty.contains(member)).collect())
            }
        }
    }
}

/// Refuses all but null, or an object with none but the `known` keys.
fn only(given: &Value, path: &str, known: &[&str]) -> Result<(), Mistake> {
    match given {
        Value::Null => Ok(()),
        Value::Object(members) => match members.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err((format!("{path}.{key}"), format!("unknown field `{path}.{key}`"))),
            None => Ok(()),
        },
        _ => Err((path.to_owned(), format!("`{path}` must be an object"))),
    }
}
