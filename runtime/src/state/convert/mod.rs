//! Converts objects between the versions of their kind, wherever the API server does so with no webhook.

mod autoscaler;
mod definition;
mod event;
mod schema;

use bumpalo::Bump;

use crate::program::split_api_version;
use crate::values::{Json, Value, with};

pub(crate) use self::autoscaler::rewritten;
pub(crate) use self::definition::{CompiledCrds, Definition};

/// The two groups that serve Events from one store: the only equivalent resources that differ in group.
pub(crate) const EVENT_GROUPS: [&str; 2] = ["", "events.k8s.io"];

/// An autoscaler's resource and group.
pub(crate) const AUTOSCALERS: (&str, &str) = ("horizontalpodautoscalers", "autoscaling");

/// How an object gets from one version to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conversion {
    /// Only `apiVersion` changes. For a request, the API server neither prunes nor defaults by the other schema.
    Relabel,
    EventToCore,
    EventFromCore,
    AutoscalerToV1,
    AutoscalerToV2,
}

impl Conversion {
    /// The conversion of a built-in kind between two values of `apiVersion`.
    pub fn built_in(kind: &str, from: &str, to: &str) -> Option<Self> {
        match (kind, from, to) {
            ("Event", "events.k8s.io/v1", "v1") => Some(Self::EventToCore),
            ("Event", "v1", "events.k8s.io/v1") => Some(Self::EventFromCore),
            ("HorizontalPodAutoscaler", "autoscaling/v2", "autoscaling/v1") => Some(Self::AutoscalerToV1),
            ("HorizontalPodAutoscaler", "autoscaling/v1", "autoscaling/v2") => Some(Self::AutoscalerToV2),
            _ => None,
        }
    }

    /// Unless it only relabels, it needs the whole object, not what a read plan keeps.
    pub fn apply<'a>(self, arena: &'a Bump, object: &Value<'a>, api_version: &'a str) -> Value<'a> {
        let converted = match self {
            Self::Relabel => *object,
            Self::EventToCore => event::convert(arena, object, true),
            Self::EventFromCore => event::convert(arena, object, false),
            Self::AutoscalerToV1 => autoscaler::to_v1(arena, object),
            Self::AutoscalerToV2 => autoscaler::to_v2(arena, object),
        };
        with(arena, &converted, &[("apiVersion", api_version.into())])
    }
}

/// Whether converting an object of this group and kind moves its fields about.
pub(crate) fn needs_whole_object(group: &str, kind: &str) -> bool {
    (group, kind) == (AUTOSCALERS.1, "HorizontalPodAutoscaler") || (kind == "Event" && EVENT_GROUPS.contains(&group))
}

/// An object as it is read in `api_version` once it has been written to storage. `None` if that takes a conversion that
/// only the API server can make, or if it takes none at all.
pub(crate) fn through_storage<'a>(
    arena: &'a Bump,
    object: &Value<'a>,
    api_version: &'a str,
    definition: Option<Definition<'a>>,
) -> Option<Value<'a>> {
    let (kind, written) = (object.str_at("kind"), object.str_at("apiVersion"));
    if let Some(definition) = definition.filter(|definition| definition.relabels()) {
        let (storage, storage_schema) = definition.storage()?;
        let wanted = split_api_version(api_version).1;
        if (written, wanted) == (api_version, storage) {
            return None;
        }
        // The storage version prunes and defaults. The version that is read only prunes.
        let held = schema::pruned_and_defaulted(arena, object, storage_schema)?;
        let read = schema::pruned(arena, &held, definition.schema(wanted)?)?;
        return Some(Conversion::Relabel.apply(arena, &read, api_version));
    }
    if (kind, written) == ("HorizontalPodAutoscaler", "autoscaling/v1") {
        // It is stored as v2, and gets that version's defaults.
        let held = autoscaler::with_default_behavior(arena, &autoscaler::to_v2(arena, object));
        let conversion = match api_version {
            "autoscaling/v2" => Conversion::Relabel,
            _ => Conversion::built_in(kind, "autoscaling/v2", api_version)?,
        };
        return Some(conversion.apply(arena, &held, api_version));
    }
    Some(Conversion::built_in(kind, written, api_version)?.apply(arena, object, api_version))
}

/// The JSON of a manifest as admission sees it after the API server's internal form, if that changes it. It does so for
/// an autoscaler of v1, whose annotations are read and written anew.
pub fn normalized(object: &impl serde::Serialize) -> Option<String> {
    let arena = Bump::new();
    let object = crate::decoding::decode_struct(object, &arena).ok()?;
    Some(Json(&rewritten(&arena, &object)?).to_string())
}
