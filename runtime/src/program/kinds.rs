//! The kinds that are built into Kubernetes. A test of the compiler holds this table equal to its schemas.

use std::ops::RangeInclusive;

/// One served version of a kind.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Kind {
    /// Empty for the core group.
    pub group: &'static str,
    /// Such as `v1`.
    pub version: &'static str,
    /// Such as `Pod`.
    pub kind: &'static str,
    /// Such as `pods`.
    pub resource: &'static str,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
    /// Whether its CRD has no conversion webhook, so that converting it changes `apiVersion` alone.
    pub relabels: bool,
}

impl Kind {
    /// `names` are its group, version, kind and resource.
    pub const fn new(names: [&'static str; 4], namespaced: bool, relabels: bool) -> Self {
        let [group, version, kind, resource] = names;
        Kind { group, version, kind, resource, namespaced, relabels }
    }
}

/// The built-in kinds of a minor version.
pub(crate) fn built_in(minor: u8) -> impl Iterator<Item = &'static Kind> + Clone {
    BUILT_IN.iter().filter(move |(_, minors)| minors.contains(&minor)).map(|(kind, _)| kind)
}

/// The regular resource of a kind whose CRD is not known.
pub fn regular_plural(kind: &str) -> String {
    let singular = kind.to_ascii_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => format!("{singular}es"),
        _ => format!("{singular}s"),
    }
}

const NAMESPACED: bool = true;
const CLUSTER: bool = false;

/// A kind ends with the minor versions that serve it, unless all do.
macro_rules! kinds {
    (@served) => { 1..=u8::MAX };
    (@served $first:literal $last:literal) => { $first..=$last };
    ($($group:literal $version:literal: $($kind:ident $resource:ident $scope:ident $($first:literal..=$last:literal)?),+;)+) => {
        &[$($((
            Kind::new([$group, $version, stringify!($kind), stringify!($resource)], $scope, false),
            kinds!(@served $($first $last)?),
        ),)+)+]
    };
}

static BUILT_IN: &[(Kind, RangeInclusive<u8>)] = kinds! {
    "admissionregistration.k8s.io" "v1": MutatingAdmissionPolicy mutatingadmissionpolicies CLUSTER 36..=37,
        MutatingAdmissionPolicyBinding mutatingadmissionpolicybindings CLUSTER 36..=37,
        MutatingWebhookConfiguration mutatingwebhookconfigurations CLUSTER,
        ValidatingAdmissionPolicy validatingadmissionpolicies CLUSTER,
        ValidatingAdmissionPolicyBinding validatingadmissionpolicybindings CLUSTER,
        ValidatingWebhookConfiguration validatingwebhookconfigurations CLUSTER;
    "admissionregistration.k8s.io" "v1alpha1": MutatingAdmissionPolicy mutatingadmissionpolicies CLUSTER,
        MutatingAdmissionPolicyBinding mutatingadmissionpolicybindings CLUSTER;
    "admissionregistration.k8s.io" "v1beta1": MutatingAdmissionPolicy mutatingadmissionpolicies CLUSTER 34..=37,
        MutatingAdmissionPolicyBinding mutatingadmissionpolicybindings CLUSTER 34..=37,
        ValidatingAdmissionPolicy validatingadmissionpolicies CLUSTER 33..=33,
        ValidatingAdmissionPolicyBinding validatingadmissionpolicybindings CLUSTER 33..=33;
    "apiextensions.k8s.io" "v1": CustomResourceDefinition customresourcedefinitions CLUSTER;
    "apiregistration.k8s.io" "v1": APIService apiservices CLUSTER;
    "apps" "v1": ControllerRevision controllerrevisions NAMESPACED, DaemonSet daemonsets NAMESPACED,
        Deployment deployments NAMESPACED, ReplicaSet replicasets NAMESPACED, StatefulSet statefulsets NAMESPACED;
    "authentication.k8s.io" "v1": SelfSubjectReview selfsubjectreviews CLUSTER, TokenReview tokenreviews CLUSTER;
    "authorization.k8s.io" "v1": LocalSubjectAccessReview localsubjectaccessreviews NAMESPACED,
        SelfSubjectAccessReview selfsubjectaccessreviews CLUSTER,
        SelfSubjectRulesReview selfsubjectrulesreviews CLUSTER, SubjectAccessReview subjectaccessreviews CLUSTER;
    "autoscaling" "v1": HorizontalPodAutoscaler horizontalpodautoscalers NAMESPACED;
    "autoscaling" "v2": HorizontalPodAutoscaler horizontalpodautoscalers NAMESPACED;
    "batch" "v1": CronJob cronjobs NAMESPACED, Job jobs NAMESPACED;
    "certificates.k8s.io" "v1": CertificateSigningRequest certificatesigningrequests CLUSTER,
        ClusterTrustBundle clustertrustbundles CLUSTER 37..=37,
        PodCertificateRequest podcertificaterequests NAMESPACED 37..=37;
    "certificates.k8s.io" "v1alpha1": ClusterTrustBundle clustertrustbundles CLUSTER 33..=36,
        PodCertificateRequest podcertificaterequests NAMESPACED 34..=34;
    "certificates.k8s.io" "v1beta1": ClusterTrustBundle clustertrustbundles CLUSTER,
        PodCertificateRequest podcertificaterequests NAMESPACED 35..=37;
    "coordination.k8s.io" "v1": Lease leases NAMESPACED;
    "coordination.k8s.io" "v1alpha2": LeaseCandidate leasecandidates NAMESPACED;
    "coordination.k8s.io" "v1beta1": LeaseCandidate leasecandidates NAMESPACED;
    "discovery.k8s.io" "v1": EndpointSlice endpointslices NAMESPACED;
    "events.k8s.io" "v1": Event events NAMESPACED;
    "flowcontrol.apiserver.k8s.io" "v1": FlowSchema flowschemas CLUSTER,
        PriorityLevelConfiguration prioritylevelconfigurations CLUSTER;
    "internal.apiserver.k8s.io" "v1alpha1": StorageVersion storageversions CLUSTER;
    "lifecycle.k8s.io" "v1alpha1": Eviction evictions NAMESPACED 37..=37,
        EvictionRequest evictionrequests NAMESPACED 37..=37;
    "networking.k8s.io" "v1": IPAddress ipaddresses CLUSTER, Ingress ingresses NAMESPACED,
        IngressClass ingressclasses CLUSTER, NetworkPolicy networkpolicies NAMESPACED, ServiceCIDR servicecidrs CLUSTER;
    "networking.k8s.io" "v1beta1": IPAddress ipaddresses CLUSTER 33..=36, ServiceCIDR servicecidrs CLUSTER 33..=36;
    "node.k8s.io" "v1": RuntimeClass runtimeclasses CLUSTER;
    "policy" "v1": PodDisruptionBudget poddisruptionbudgets NAMESPACED;
    "rbac.authorization.k8s.io" "v1": ClusterRole clusterroles CLUSTER, ClusterRoleBinding clusterrolebindings CLUSTER,
        Role roles NAMESPACED, RoleBinding rolebindings NAMESPACED;
    "resource.k8s.io" "v1": DeviceClass deviceclasses CLUSTER 34..=37, DeviceTaintRule devicetaintrules CLUSTER 37..=37,
        ResourceClaim resourceclaims NAMESPACED 34..=37,
        ResourceClaimTemplate resourceclaimtemplates NAMESPACED 34..=37, ResourceSlice resourceslices CLUSTER 34..=37;
    "resource.k8s.io" "v1alpha3": DeviceClass deviceclasses CLUSTER 33..=33, DeviceTaintRule devicetaintrules CLUSTER,
        ResourceClaim resourceclaims NAMESPACED 33..=33,
        ResourceClaimTemplate resourceclaimtemplates NAMESPACED 33..=33,
        ResourcePoolStatusRequest resourcepoolstatusrequests CLUSTER 36..=37,
        ResourceSlice resourceslices CLUSTER 33..=33;
    "resource.k8s.io" "v1beta1": DeviceClass deviceclasses CLUSTER, ResourceClaim resourceclaims NAMESPACED,
        ResourceClaimTemplate resourceclaimtemplates NAMESPACED, ResourceSlice resourceslices CLUSTER;
    "resource.k8s.io" "v1beta2": DeviceClass deviceclasses CLUSTER, DeviceTaintRule devicetaintrules CLUSTER 36..=37,
        ResourceClaim resourceclaims NAMESPACED, ResourceClaimTemplate resourceclaimtemplates NAMESPACED,
        ResourceSlice resourceslices CLUSTER;
    "scheduling.k8s.io" "v1": PriorityClass priorityclasses CLUSTER;
    "scheduling.k8s.io" "v1alpha1": Workload workloads NAMESPACED 35..=35;
    "scheduling.k8s.io" "v1alpha2": PodGroup podgroups NAMESPACED 36..=36, Workload workloads NAMESPACED 36..=36;
    "scheduling.k8s.io" "v1alpha3": CompositePodGroup compositepodgroups NAMESPACED 37..=37,
        PodGroup podgroups NAMESPACED 37..=37, Workload workloads NAMESPACED 37..=37;
    "scheduling.k8s.io" "v1beta1": PodGroup podgroups NAMESPACED 37..=37, Workload workloads NAMESPACED 37..=37;
    "storage.k8s.io" "v1": CSIDriver csidrivers CLUSTER, CSINode csinodes CLUSTER,
        CSIStorageCapacity csistoragecapacities NAMESPACED, StorageClass storageclasses CLUSTER,
        VolumeAttachment volumeattachments CLUSTER, VolumeAttributesClass volumeattributesclasses CLUSTER 34..=37;
    "storage.k8s.io" "v1alpha1": VolumeAttributesClass volumeattributesclasses CLUSTER 33..=34;
    "storage.k8s.io" "v1beta1": VolumeAttributesClass volumeattributesclasses CLUSTER 33..=36;
    "storagemigration.k8s.io" "v1": StorageVersionMigration storageversionmigrations CLUSTER 37..=37;
    "storagemigration.k8s.io" "v1alpha1": StorageVersionMigration storageversionmigrations CLUSTER 33..=34;
    "storagemigration.k8s.io" "v1beta1": StorageVersionMigration storageversionmigrations CLUSTER 35..=37;
    "" "v1": Binding bindings NAMESPACED, ComponentStatus componentstatuses CLUSTER, ConfigMap configmaps NAMESPACED,
        Endpoints endpoints NAMESPACED, Event events NAMESPACED, LimitRange limitranges NAMESPACED,
        Namespace namespaces CLUSTER, Node nodes CLUSTER, PersistentVolume persistentvolumes CLUSTER,
        PersistentVolumeClaim persistentvolumeclaims NAMESPACED, Pod pods NAMESPACED,
        PodTemplate podtemplates NAMESPACED, ReplicationController replicationcontrollers NAMESPACED,
        ResourceQuota resourcequotas NAMESPACED, Secret secrets NAMESPACED, Service services NAMESPACED,
        ServiceAccount serviceaccounts NAMESPACED;
};
