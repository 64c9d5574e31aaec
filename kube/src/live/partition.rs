//! Which policies a webhook entry answers for.
//!
//! Only the API server can convert an object between versions that differ. Where rules name several, each version has
//! an entry of its own, and a policy is evaluated at the entry that receives the version by which it matched. The path
//! says which that is, so that a binary and a registration of different ages still leave no policy out.

use super::stage::Stage;

/// The part of a stage's policies that one path answers for. Each path has its like under `/mutate`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Partition {
    /// `/validate`: every policy.
    #[default]
    All,
    /// `/validate/only/VERSION`: those that match by this version.
    Only(String),
    /// `/validate/except/RESOURCE.VERSION.GROUP/…`: all but those that match by one of these.
    Except(Vec<Versioned>),
}

/// A resource in one version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Versioned {
    /// Empty for the core group.
    pub group: String,
    /// Such as `v1`.
    pub version: String,
    /// Such as `pods`.
    pub resource: String,
}

impl Partition {
    /// What answers at a path.
    pub fn at(path: &str) -> Option<(Stage, Self)> {
        Stage::BOTH.into_iter().find_map(|stage| Some((stage, Partition::below(path.strip_prefix(stage.root())?)?)))
    }

    fn below(rest: &str) -> Option<Self> {
        if let Some(version) = rest.strip_prefix("/only/") {
            return (!version.is_empty() && !version.contains('/')).then(|| Partition::Only(version.into()));
        }
        let Some(listed) = rest.strip_prefix("/except/") else { return rest.is_empty().then_some(Partition::All) };
        let versioned = |segment: &str| {
            let (resource, rest) = segment.split_once('.')?;
            let (version, group) = rest.split_once('.').unwrap_or((rest, ""));
            Some(Versioned { group: group.into(), version: version.into(), resource: resource.into() })
        };
        listed.split('/').map(versioned).collect::<Option<Vec<Versioned>>>().map(Partition::Except)
    }

    /// The inverse of [`Partition::at`].
    pub fn path(&self, stage: Stage) -> String {
        let root = stage.root();
        match self {
            Partition::All => root.into(),
            Partition::Only(version) => format!("{root}/only/{version}"),
            Partition::Except(listed) => listed.iter().fold(format!("{root}/except"), |path, of| {
                format!("{path}/{}.{}.{}", of.resource, of.version, of.group).trim_end_matches('.').into()
            }),
        }
    }

    /// Whether it answers for a policy that matched by this group, version and resource.
    pub fn covers(&self, [group, version, resource]: [&str; 3]) -> bool {
        match self {
            Partition::All => true,
            Partition::Only(only) => only == version,
            Partition::Except(listed) => {
                !listed.iter().any(|of| of.group == group && of.version == version && of.resource == resource)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Partition;

    #[test]
    fn a_path_gives_back_its_partition() {
        let except = "/validate/except/widgets.v1.example.com/pods.v1";
        for path in ["/validate", "/validate/only/v2", except, "/mutate", "/mutate/only/v2"] {
            let (stage, partition) = Partition::at(path).unwrap();
            assert_eq!(partition.path(stage), path);
        }
        for path in ["/", "/validated", "/validate/", "/validate/only/", "/validate/only/v1/x", "/validate/except/pods"]
        {
            assert_eq!(Partition::at(path), None, "{path}");
        }
    }

    #[test]
    fn entries_divide_the_versions_between_them() {
        let (rest, v1) = (Partition::at("/validate/except/widgets.v1.a.io").unwrap().1, Partition::Only("v1".into()));
        assert!(v1.covers(["a.io", "v1", "widgets"]) && !rest.covers(["a.io", "v1", "widgets"]));
        assert!(!v1.covers(["a.io", "v2", "widgets"]) && rest.covers(["a.io", "v2", "widgets"]));
        assert!(rest.covers(["b.io", "v1", "widgets"]));
    }
}
