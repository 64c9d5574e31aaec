//! The versions of built-in kinds that Kubernetes has removed, and what replaces them.

use super::kind::split_api_version;
use super::{Kind, Origin, Schemas, Version};

const RBAC: &[&str] = &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"];
const FLOW_CONTROL: &[&str] = &["FlowSchema", "PriorityLevelConfiguration"];
const CLAIMS: &[&str] = &["ResourceClaim", "ResourceClaimTemplate"];

/// An `apiVersion`, kinds of it, and the first minor release without them. What was removed after [`Version::OLDEST`]
/// is found by comparing the schemas.
const REMOVED: &[(&str, &[&str], u8)] = &[
    ("admissionregistration.k8s.io/v1alpha1", &["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"], 32),
    ("admissionregistration.k8s.io/v1beta1", &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"], 22),
    ("apiextensions.k8s.io/v1beta1", &["CustomResourceDefinition"], 22),
    ("apiregistration.k8s.io/v1beta1", &["APIService"], 22),
    ("apps/v1beta1", &["ControllerRevision", "Deployment", "ReplicaSet", "StatefulSet"], 16),
    ("apps/v1beta2", &["ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"], 16),
    ("auditregistration.k8s.io/v1alpha1", &["AuditSink"], 19),
    ("authentication.k8s.io/v1alpha1", &["SelfSubjectReview"], 32),
    ("authentication.k8s.io/v1beta1", &["SelfSubjectReview"], 33),
    ("authentication.k8s.io/v1beta1", &["TokenReview"], 22),
    ("authorization.k8s.io/v1beta1", &["LocalSubjectAccessReview", "SubjectAccessReview"], 22),
    ("authorization.k8s.io/v1beta1", &["SelfSubjectAccessReview", "SelfSubjectRulesReview"], 22),
    ("autoscaling/v2beta1", &["HorizontalPodAutoscaler"], 25),
    ("autoscaling/v2beta2", &["HorizontalPodAutoscaler"], 26),
    ("batch/v1beta1", &["CronJob"], 25),
    ("batch/v2alpha1", &["CronJob"], 21),
    ("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 22),
    ("coordination.k8s.io/v1alpha1", &["LeaseCandidate"], 32),
    ("coordination.k8s.io/v1beta1", &["Lease"], 22),
    ("discovery.k8s.io/v1alpha1", &["EndpointSlice"], 21),
    ("discovery.k8s.io/v1beta1", &["EndpointSlice"], 25),
    ("events.k8s.io/v1beta1", &["Event"], 25),
    ("extensions/v1beta1", &["DaemonSet", "Deployment", "NetworkPolicy", "PodSecurityPolicy", "ReplicaSet"], 16),
    ("extensions/v1beta1", &["Ingress"], 22),
    ("flowcontrol.apiserver.k8s.io/v1alpha1", FLOW_CONTROL, 21),
    ("flowcontrol.apiserver.k8s.io/v1beta1", FLOW_CONTROL, 26),
    ("flowcontrol.apiserver.k8s.io/v1beta2", FLOW_CONTROL, 29),
    ("flowcontrol.apiserver.k8s.io/v1beta3", FLOW_CONTROL, 32),
    ("networking.k8s.io/v1alpha1", &["ClusterCIDR"], 29),
    ("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], 22),
    ("node.k8s.io/v1alpha1", &["RuntimeClass"], 24),
    ("node.k8s.io/v1beta1", &["RuntimeClass"], 25),
    ("policy/v1beta1", &["PodDisruptionBudget", "PodSecurityPolicy"], 25),
    ("rbac.authorization.k8s.io/v1alpha1", RBAC, 23),
    ("rbac.authorization.k8s.io/v1beta1", RBAC, 22),
    ("resource.k8s.io/v1alpha1", CLAIMS, 27),
    ("resource.k8s.io/v1alpha2", CLAIMS, 31),
    ("scheduling.k8s.io/v1alpha1", &["PriorityClass"], 23),
    ("scheduling.k8s.io/v1beta1", &["PriorityClass"], 22),
    ("settings.k8s.io/v1alpha1", &["PodPreset"], 20),
    ("storage.k8s.io/v1alpha1", &["CSIStorageCapacity", "VolumeAttachment"], 24),
    ("storage.k8s.io/v1beta1", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"], 22),
    ("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 27),
];

impl Schemas {
    /// For a kind that these schemas lack: a sentence that says when it was removed and what replaces it, if it was.
    pub fn removal(&self, api_version: &str, kind: &str) -> Option<String> {
        let listed = REMOVED.iter().find(|row| row.0 == api_version && row.1.contains(&kind)).map(|row| row.2);
        let minor = listed.or_else(|| {
            let earlier = Version::all().filter(|version| *version < self.version);
            let has_it = |version: &Version| Schemas::new(*version).find(api_version, kind).is_some();
            Some(earlier.filter(has_it).last()?.minor() + 1)
        })?;
        let advice = match self.successor(api_version, kind) {
            Some(successor) => format!("use {}", successor.api_version()),
            None if kind == "PodSecurityPolicy" => "use Pod Security admission or a ValidatingAdmissionPolicy".into(),
            None => "nothing replaces it".into(),
        };
        Some(format!("{kind} of {api_version} was removed in Kubernetes 1.{minor}; {advice}"))
    }

    /// The most stable version of the kind, and of those the latest. Only the kinds of `extensions` changed their group.
    fn successor(&self, api_version: &str, kind: &str) -> Option<&Kind> {
        let group = split_api_version(api_version).0;
        (self.kinds())
            .filter(|known| known.origin == Origin::BuiltIn && known.kind == kind)
            .filter(|known| known.group == group || group == "extensions")
            .max_by_key(|known| (!known.version.contains("alpha"), !known.version.contains("beta"), &known.version))
    }
}

#[cfg(test)]
mod tests {
    use super::{REMOVED, Schemas, Version};

    #[test]
    fn a_removed_version_names_its_release_and_its_successor() {
        for (api_version, kind, end) in [
            ("extensions/v1beta1", "Ingress", "1.22; use networking.k8s.io/v1"),
            ("extensions/v1beta1", "Deployment", "1.16; use apps/v1"),
            ("batch/v1beta1", "CronJob", "1.25; use batch/v1"),
            ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "1.26; use autoscaling/v2"),
            ("events.k8s.io/v1beta1", "Event", "1.25; use events.k8s.io/v1"),
            ("policy/v1beta1", "PodSecurityPolicy", "1.25; use Pod Security admission or a ValidatingAdmissionPolicy"),
            ("settings.k8s.io/v1alpha1", "PodPreset", "1.20; nothing replaces it"),
            ("resource.k8s.io/v1alpha3", "DeviceClass", "1.34; use resource.k8s.io/v1"),
        ] {
            let expected = format!("{kind} of {api_version} was removed in Kubernetes {end}");
            assert_eq!(Schemas::new(Version::default()).removal(api_version, kind), Some(expected));
        }
        assert_eq!(Schemas::new(Version::default()).removal("batch/v1beta1", "Job"), None);
    }

    #[test]
    fn nothing_that_is_listed_has_a_schema() {
        for schemas in Version::all().map(Schemas::new) {
            for (api_version, kinds, _) in REMOVED {
                assert!(kinds.iter().all(|kind| schemas.find(api_version, kind).is_none()), "{api_version}");
            }
        }
    }
}
