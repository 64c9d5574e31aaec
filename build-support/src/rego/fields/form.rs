//! What a value may be, and what stands under each of its keys.

use celadmit::__private::Value;
use celadmit::__private::rego;
use celadmit_manifest::schema::{Field, Kind, OpenApi, Schemas, Type};

use super::Host;
use super::targets::{Served, Target};

/// More forms than this, nested ones included, are taken for anything.
const MAX_WEIGHT: usize = 64;

/// It is empty for a value that the kind never gets to.
pub(super) type Forms<'a> = Vec<Form<'a>>;

#[derive(Clone, PartialEq)]
pub(super) enum Form<'a> {
    /// It may have any key.
    Any,
    /// It says nothing for or against a key: a scalar, or what follows a missing field.
    Plain,
    Constant(Constant<'a>),
    /// The name of a kind that no target names.
    OtherKind,
    Envelope(Envelope),
    /// The request's own object.
    Reviewed,
    /// A part of an object, and that object's kind.
    Typed(Type, Option<&'a str>),
    /// A part of the parameters, by its schema.
    Parameter(&'a OpenApi),
    /// The keys from `data`, short of an object. Those that are not constant are `None`.
    Stored(Vec<Option<&'a str>>),
    /// A set that the rules made, by its members.
    Set(Forms<'a>),
    /// The same for an array or an object.
    Holding(Forms<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Constant<'a>(pub Value<'a>);

impl PartialEq for Constant<'_> {
    fn eq(&self, other: &Self) -> bool {
        rego::equal(&self.0, &other.0)
    }
}

/// The parts of `input` around the object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Envelope {
    TemplateInput,
    OpaInput,
    Review,
    Request,
    Kind,
    RequestKind,
    Resource,
    User,
}

impl Envelope {
    pub fn fields(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Envelope::TemplateInput => "parameters review",
            Envelope::OpaInput => "apiVersion kind request",
            Envelope::Review | Envelope::Request => {
                "dryRun kind name namespace object oldObject operation options requestKind requestResource \
                 requestSubResource resource subResource uid userInfo"
            }
            Envelope::Kind | Envelope::RequestKind => "group kind version",
            Envelope::Resource => "group resource version",
            Envelope::User => "extra groups uid username",
        };
        names.split(' ')
    }
}

impl<'a> Form<'a> {
    pub fn constant(value: Value<'a>) -> Self {
        Form::Constant(Constant(value))
    }

    pub fn text(&self) -> Option<&'a str> {
        if let Form::Constant(Constant(value)) = self { value.as_str() } else { None }
    }

    fn weight(&self) -> usize {
        match self {
            Form::Set(members) | Form::Holding(members) => 1 + members.iter().map(Form::weight).sum::<usize>(),
            _ => 1,
        }
    }
}

pub(super) fn union<'a>(forms: impl IntoIterator<Item = Form<'a>>) -> Forms<'a> {
    let (mut all, mut weight) = (Vec::new(), 0);
    for form in forms {
        if !all.contains(&form) {
            weight += form.weight();
            all.push(form);
        }
        if weight > MAX_WEIGHT {
            return vec![Form::Any];
        }
    }
    all
}

/// All that is settled while rules are followed for one kind.
#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub host: Host<'a>,
    pub schemas: &'a Schemas,
    pub target: &'a Target<'a>,
    pub targets: &'a [Target<'a>],
}

impl<'a> World<'a> {
    /// Whether two values are equal, if that is certain.
    pub fn equal(&self, left: &Form<'a>, right: &Form<'a>) -> Option<bool> {
        match (left, right) {
            (Form::Constant(left), Form::Constant(right)) => Some(left == right),
            (Form::OtherKind, other) | (other, Form::OtherKind) => {
                let name = other.text()?;
                self.targets.iter().any(|target| target.kind == Some(name)).then_some(false)
            }
            _ => None,
        }
    }

    /// The request's object, with no constants in it.
    pub fn reviewed(&self) -> Form<'a> {
        match &self.target.served {
            Some(served) => Form::Typed(served.schema.clone(), self.target.kind),
            None => Form::Typed(self.schemas.unknown_kind(), None),
        }
    }

    /// What stands under a key. `None` if a schema rules the key out.
    pub fn under(&self, form: &Form<'a>, key: &Form<'a>) -> Option<Forms<'a>> {
        let name = key.text();
        let found = match (form, name) {
            (Form::Constant(Constant(collection)), _) => {
                let members =
                    rego::members(collection).filter(|(own, _)| self.equal(&Form::constant(*own), key) != Some(false));
                return Some(union(members.map(|(_, member)| Form::constant(*member))));
            }
            (Form::Set(members) | Form::Holding(members), _) => return Some(members.clone()),
            (Form::Stored(path), _) => return Some(self.stored([&path[..], &[name]].concat())),
            (Form::Plain | Form::OtherKind, _) => Form::Plain,
            (Form::Envelope(part), Some(name)) => self.envelope(*part, name)?,
            (Form::Reviewed, Some(name @ ("kind" | "apiVersion"))) => self.own_name(name),
            (Form::Reviewed, _) => return self.under(&self.reviewed(), key),
            (Form::Typed(of, kind), _) => typed(of, name, *kind)?,
            (Form::Parameter(schema), _) => parameter(schema, name)?,
            (Form::Any | Form::Envelope(_), _) => Form::Any,
        };
        Some(vec![found])
    }

    /// Any member of any of these.
    pub fn members(&self, forms: &[Form<'a>]) -> Forms<'a> {
        union(forms.iter().filter_map(|form| self.under(form, &Form::Any)).flatten())
    }

    fn own_name(&self, field: &str) -> Form<'a> {
        let text = match (field, self.target.kind, &self.target.served) {
            ("kind", Some(kind), _) => kind,
            ("kind", None, _) => return Form::OtherKind,
            ("group", _, Some(Served { group, .. })) => group,
            ("version", _, Some(Served { version, .. })) => version,
            ("apiVersion", _, Some(Served { api_version, .. })) => api_version,
            _ => return Form::Plain,
        };
        Form::constant(Value::text(text))
    }

    fn envelope(&self, part: Envelope, name: &str) -> Option<Form<'a>> {
        part.fields().find(|own| *own == name)?;
        Some(match (part, name) {
            (Envelope::Kind, _) | (Envelope::RequestKind, "kind") => self.own_name(name),
            (Envelope::Review | Envelope::Request, "kind") => Form::Envelope(Envelope::Kind),
            (Envelope::Review | Envelope::Request, "resource" | "requestResource") => {
                Form::Envelope(Envelope::Resource)
            }
            (_, "review") => Form::Envelope(Envelope::Review),
            (_, "request") => Form::Envelope(Envelope::Request),
            (_, "requestKind") => Form::Envelope(Envelope::RequestKind),
            (_, "userInfo") => Form::Envelope(Envelope::User),
            (_, "object" | "oldObject") => Form::Reviewed,
            (_, "parameters") => match self.host {
                Host::Gatekeeper(Some(schema), _) => Form::Parameter(schema),
                _ => Form::Any,
            },
            (_, "options" | "extra") => Form::Any,
            _ => Form::Plain,
        })
    }

    /// What stands at a path under `data`.
    fn stored(&self, path: Vec<Option<&'a str>>) -> Forms<'a> {
        let kinds = self.schemas.kinds();
        let found = match path[..] {
            [Some("inventory"), Some("cluster"), api_version, kind, _]
            | [Some("inventory"), Some("namespace"), _, api_version, kind, _] => kinds
                .filter(|of| kind == Some(&of.kind))
                .filter(|of| api_version.is_none_or(|named| named == of.api_version()))
                .collect(),
            [Some("kubernetes"), Some(resource), ref rest @ ..] => {
                let found: Vec<_> = kinds.filter(|of| of.resource == resource).collect();
                let Some(is_namespaced) = found.first().map(|of| of.namespaced) else { return vec![Form::Any] };
                if found.iter().any(|of| of.namespaced != is_namespaced) {
                    return vec![Form::Any];
                } else if rest.len() <= usize::from(is_namespaced) {
                    return vec![Form::Stored(path)];
                }
                found
            }
            [Some("inventory" | "kubernetes")] | [Some("inventory"), Some("cluster" | "namespace"), ..] => {
                return vec![Form::Stored(path)];
            }
            _ => return vec![Form::Any],
        };
        let unknown = found.is_empty().then(|| Form::Typed(self.schemas.unknown_kind(), None));
        union(found.into_iter().map(whole).chain(unknown))
    }
}

fn whole(kind: &Kind) -> Form<'_> {
    Form::Typed(kind.schema.clone(), Some(&kind.kind))
}

fn typed<'a>(of: &Type, name: Option<&str>, kind: Option<&'a str>) -> Option<Form<'a>> {
    match (of, name) {
        (Type::Nullable(inner), _) => typed(inner, name, kind),
        (Type::List(_), Some(_)) => None,
        (Type::List(member) | Type::Map(member), _) => Some(Form::Typed(Type::clone(member), kind)),
        (Type::Object(object), Some(name)) => match object.field(name) {
            Some(Field { schema, .. }) => Some(Form::Typed(schema.clone(), kind)),
            // The same rules may serve clusters of several versions.
            None => (object.preserves_unknown_fields() || !object.versions_with(name).is_empty()).then_some(Form::Any),
        },
        (Type::Object(_) | Type::Any, _) => Some(Form::Any),
        _ => Some(Form::Plain),
    }
}

fn parameter<'a>(schema: &'a OpenApi, name: Option<&str>) -> Option<Form<'a>> {
    let inner = match (schema.type_name.as_str(), name) {
        ("array", Some(_)) => return None,
        ("array", None) => schema.element(),
        (_, Some(name)) if let Some(property) = schema.property(name) => Some(property),
        _ if schema.preserves_unknown_fields => None,
        _ if schema.properties.is_none() => schema.element(),
        (_, Some(_)) if schema.element().is_none() => return None,
        _ => None,
    };
    Some(inner.map_or(Form::Any, Form::Parameter))
}
