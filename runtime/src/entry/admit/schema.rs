//! Finds the schema of a request's kind, and decodes and validates objects by it.

use bumpalo::Bump;

use super::Refusal;
use crate::engines::crd;
use crate::entry::Evaluator;
use crate::entry::router::Routing;
use crate::program::crd::Crd;
use crate::scheme::prepare::{self, Status, stored};
use crate::scheme::{CustomSchemas, Decoder, GoType, Mode, Node, from_request};
use crate::state::Object;
use crate::state::convert::Definition;
use crate::values::validation::Report;
use crate::values::{Admission, Error, ErrorKind, Json, Qualified, Scratch, Value};

/// What is known of a kind.
#[derive(Clone, Copy)]
pub(super) enum Schema<'a> {
    /// With the cluster's minor version.
    BuiltIn(&'a GoType, u8),
    Custom(&'a Crd<'a>),
    /// A custom kind with no CRD.
    Unknown,
}

impl<'a> Schema<'a> {
    /// A CRD that was compiled with its rules comes first, since no other has code for them. Then comes the cluster's,
    /// and then the set's own.
    pub fn find(evaluator: Evaluator<'a>, admission: &Admission<'_>) -> Result<Self, Refusal> {
        let (Routing { router, cluster, .. }, Admission { kind, resource, .. }) = (evaluator.routing, *admission);
        let program = router.engines.program();
        let minor = program.minor;
        if let Some(go_type) = Node::of_kind(minor, kind.group, kind.version, kind.name).and_then(Node::go_type) {
            return Ok(Schema::BuiltIn(go_type, minor));
        }
        let held = || {
            let by_kind = cluster.in_memory().and_then(|it| it.applied_definition("kind", (kind.group, kind.name)));
            let defines = |crd: &&Object| Definition::of(crd).name("kind") == (kind.group, kind.name);
            cluster.definition(resource.group, resource.name).filter(defines).or(by_kind)
        };
        let crd = if let Some(compiled) = evaluator.crds.crd(kind.group, kind.name) {
            Some(compiled?)
        } else if let Some(held) = held() {
            let read = || CustomSchemas::read(&Json(held.value()).to_string(), minor);
            let schemas = held.schemas.as_ref().and_then(|schemas| schemas.get_or_init(read).as_ref());
            Some(schemas.ok_or_else(|| malformed(kind))?.crd())
        } else {
            let read = || program.definitions.iter().filter_map(|json| CustomSchemas::read(json, minor)).collect();
            let mut own = router.schemas.get_or_init(read).iter().map(CustomSchemas::crd);
            own.rfind(|crd| (crd.group, crd.kind) == (kind.group, kind.name))
        };
        match crd {
            Some(crd) if crd.versions.iter().any(|it| it.name == kind.version && it.is_served) => {
                Ok(Schema::Custom(crd))
            }
            Some(_) => Err(Refusal::not_found()),
            None if program.custom_kinds.iter().any(|it| (it.group, it.kind) == (kind.group, kind.name)) => {
                Err(malformed(kind).into())
            }
            // A CRD's group has a dot. Taken for a custom kind, a misspelt or removed one would match no rule and pass.
            None if !kind.group.contains('.') || program.kind_in_group(kind.group, kind.name).is_some() => {
                Err(Refusal::not_found())
            }
            None => Ok(Schema::Unknown),
        }
    }

    pub fn kind(self, kind: Qualified<'a>) -> prepare::Kind<'a> {
        let built_into = if let Schema::BuiltIn(_, minor) = self { Some(minor) } else { None };
        prepare::Kind { group: kind.group, version: kind.version, name: kind.name, built_into }
    }

    /// Who writes the status.
    pub fn status(self, arena: &'a Bump, kind: Qualified<'_>) -> Status<'a> {
        match self {
            Schema::BuiltIn(go_type, minor) => {
                let node = Node::of_kind(minor, kind.group, kind.version, kind.name);
                // A review is never stored.
                if node.and_then(|node| node.field("status")).is_none() || kind.name.ends_with("Review") {
                    return Status::Inline;
                }
                Status::Subresource(Decoder::new(arena, Mode::Manifest).empty_field(go_type, "status"))
            }
            Schema::Custom(crd) if crd.versions.iter().any(|it| it.name == kind.version && it.has_status) => {
                Status::Subresource(None)
            }
            Schema::Custom(_) | Schema::Unknown => Status::Inline,
        }
    }

    /// The object of a request, without its unknown fields.
    pub fn decode(
        self,
        scratch: &'a Scratch,
        kind: Qualified<'_>,
        object: &Value<'a>,
        warnings: &mut Vec<String>,
    ) -> Result<Value<'a>, Refusal> {
        let bad_request = |cause: String| {
            let Qualified { version, name, .. } = kind;
            let message = format!("{name} in version {version:?} cannot be handled as a {name}: {cause}");
            Refusal::status(400, "BadRequest", &message)
        };
        match self {
            Schema::BuiltIn(go_type, _) => from_request(&scratch.arena, go_type, object, warnings).map_err(bad_request),
            Schema::Custom(crd) => crd::decode(scratch, crd, *object).map_err(|error| match error.kind() {
                ErrorKind::Invalid => bad_request(error.to_string()),
                _ => error.into(),
            }),
            Schema::Unknown => {
                warnings.push(format!(
                    "the CRD of the kind {} in {:?} is not known, so the object got no defaults and was not validated: \
                     compile it with the policies and `validate_crds`",
                    kind.name, kind.group
                ));
                Ok(*object)
            }
        }
    }

    /// The old object, as a request for `kind` reads it from storage.
    pub fn read_back(self, scratch: &'a Scratch, kind: Qualified<'a>, old: &Value<'a>) -> Result<Value<'a>, Error> {
        let (arena, api_version) = (&scratch.arena, kind.api_version().to_string());
        match self {
            Schema::Custom(crd) => crd::read_back(scratch, crd, kind.version, *old),
            _ if (old.str_at("apiVersion"), old.str_at("kind")) != (&api_version, kind.name) => {
                Err(Error::invalid(format!("the old object must be a {} of {api_version} too", kind.name)))
            }
            Schema::BuiltIn(go_type, _) => {
                let decoded = Decoder::new(arena, Mode::Stored).decode(go_type, None, old);
                Ok(stored::read_back(arena, self.kind(kind), &decoded))
            }
            Schema::Unknown => Ok(*old),
        }
    }

    /// Holds a custom resource to its CRD, and gives the warnings. A check that is left out lets no object pass.
    pub fn validate(
        self,
        scratch: &'a Scratch,
        object: Value<'a>,
        old: Option<Value<'a>>,
        writes_status: bool,
    ) -> Result<Vec<String>, Refusal> {
        let Schema::Custom(crd) = self else { return Ok(Vec::new()) };
        let report = match old {
            Some(old) if writes_status => crd::validate_status(scratch, crd, object, old)?,
            _ => crd::validate(scratch, crd, object, old)?,
        };
        if !report.causes().is_empty() {
            return Err(Refusal::Invalid(report));
        }
        require_evaluated(crd, &report)?;
        Ok(report.warnings)
    }
}

fn require_evaluated(crd: &Crd<'_>, report: &Report) -> Result<(), Error> {
    let Some(first) = report.not_evaluated().first() else { return Ok(()) };
    let why = match first.what.starts_with("the rule") {
        true => {
            "it was not compiled. Compile the CRD with the policies, set `validate_crds`, and allow no error in its rules"
        }
        false => &first.why,
    };
    Err(Error::invalid(format!("the {} cannot be admitted, since {} was not evaluated: {why}", crd.kind, first.what)))
}

fn malformed(kind: Qualified<'_>) -> Error {
    Error::invalid(format!("the CRD of the kind {} in {:?} is malformed", kind.name, kind.group))
}
