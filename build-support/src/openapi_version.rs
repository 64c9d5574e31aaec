//! Finds the Kubernetes version that a crate's k8s-openapi is built for, which Cargo passes to its build script.

use std::ffi::OsString;

use celadmit_manifest::schema::Version;

/// The version to compile for, and a warning if that is not the one that k8s-openapi has.
pub(crate) fn follow(environment: impl IntoIterator<Item = (OsString, OsString)>) -> (Version, Option<String>) {
    // The variable's name holds the release of k8s-openapi, and a crate may depend on several. The oldest cluster
    // has the fewest fields.
    let oldest = (environment.into_iter())
        .filter_map(|(name, value)| {
            name.to_str()?.strip_prefix("DEP_K8S_OPENAPI_")?.strip_suffix("VERSION")?;
            value.to_str()?.parse().ok()
        })
        .min();
    let Some([_, major, minor, _]) = oldest.map(u32::to_be_bytes) else { return (Version::default(), None) };
    let nearest = Version::all().find(|version| (1, version.minor()) >= (major, minor)).unwrap_or(Version::NEWEST);
    let warning = ((1, nearest.minor()) != (major, minor)).then(|| {
        format!(
            "k8s-openapi is built for Kubernetes {major}.{minor}, for which celadmit has no schemas; \
             using {nearest}. Call `Builder::kubernetes` to choose"
        )
    });
    (nearest, warning)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_nearest_known_version_is_followed() {
        let ours = "DEP_K8S_OPENAPI_0.29.0_VERSION";
        let cases: [(&[_], _, _); 6] = [
            (&[], "1.34", false),
            (&[("DEP_OTHER_VERSION", 0x01_24_00)], "1.34", false),
            (&[(ours, 0x01_24_00)], "1.36", false),
            (&[(ours, 0x01_24_00), ("DEP_K8S_OPENAPI_0.28.0_VERSION", 0x01_23_00)], "1.35", false),
            (&[(ours, 0x01_1e_00)], "1.33", true),
            (&[(ours, 0x01_63_00)], "1.37", true),
        ];
        for (variables, expected, warns) in cases {
            let (version, warning) =
                super::follow(variables.iter().map(|(name, value)| (name.into(), value.to_string().into())));
            assert_eq!((version.to_string().as_str(), warning.is_some()), (expected, warns), "{variables:?}");
        }
    }
}
