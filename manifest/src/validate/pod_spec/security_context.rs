//! The security contexts of a pod and of its containers.

use crate::validate::Field;

pub(super) fn of_pod(context: &Field<'_>) {
    identity_and_seccomp(context);
    id(&context.get("fsGroup"));
    context.each("supplementalGroups", id);
}

pub(super) fn of_container(context: &Field<'_>) {
    identity_and_seccomp(context);
    if context.value["allowPrivilegeEscalation"] == false {
        if context.value["privileged"] == true {
            context
                .invalid("a privileged container can always escalate: remove privileged or allowPrivilegeEscalation");
        }
        if context.get("capabilities.add").list().iter().any(|name| name == "CAP_SYS_ADMIN") {
            context.invalid("CAP_SYS_ADMIN can always escalate: remove it or allowPrivilegeEscalation");
        }
    }
}

fn identity_and_seccomp(context: &Field<'_>) {
    id(&context.get("runAsUser"));
    id(&context.get("runAsGroup"));
    let Some(profile) = context.given("seccompProfile") else { return };
    profile.get("type").require_one_of(&["Localhost", "RuntimeDefault", "Unconfined"]);
    let file = profile.get("localhostProfile");
    match (profile.text_of("type"), file.is_set()) {
        ("Localhost", false) => file.required("name the profile's file when the type is Localhost"),
        ("Localhost", true) => super::volume_sources::descending_path(&file),
        (_, true) => file.invalid("may be set only when the type is Localhost"),
        (_, false) => {}
    }
}

fn id(id: &Field<'_>) {
    id.within(0..=i32::MAX.into());
}
