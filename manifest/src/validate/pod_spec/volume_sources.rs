//! Where a volume's files come from.

use super::downward_api;
use crate::validate::forms::{DNS_SUBDOMAIN, Form};
use crate::validate::{Field, labels, persistent_volume_claim};

/// Each source with its required fields, in the API server's order: of two sources, it refuses the later.
const SOURCES: &[(&str, &[&str])] = &[
    ("emptyDir", &[]),
    ("hostPath", &["path"]),
    ("gitRepo", &["repository"]),
    ("gcePersistentDisk", &[]),
    ("awsElasticBlockStore", &["volumeID"]),
    ("secret", &["secretName"]),
    ("nfs", &["server", "path"]),
    ("iscsi", &["targetPortal", "iqn"]),
    ("glusterfs", &["endpoints", "path"]),
    ("flocker", &[]),
    ("persistentVolumeClaim", &["claimName"]),
    ("rbd", &["monitors", "image"]),
    ("cinder", &["volumeID"]),
    ("cephfs", &["monitors"]),
    ("quobyte", &["registry", "volume"]),
    ("downwardAPI", &[]),
    ("fc", &[]),
    ("flexVolume", &["driver"]),
    ("configMap", &["name"]),
    ("azureFile", &["secretName", "shareName"]),
    ("vsphereVolume", &["volumePath"]),
    ("photonPersistentDisk", &["pdID"]),
    ("portworxVolume", &["volumeID"]),
    ("azureDisk", &["diskName", "diskURI"]),
    ("storageos", &["volumeName"]),
    ("projected", &[]),
    ("scaleIO", &["gateway", "system", "volumeName"]),
    ("csi", &["driver"]),
    ("ephemeral", &["volumeClaimTemplate"]),
    ("image", &[]),
];

const HOST_PATH_TYPES: &[&str] =
    &["", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"];

const DRIVER: Form = Form {
    test: |name| (DNS_SUBDOMAIN.test)(name) || (DNS_SUBDOMAIN.test)(&name.to_lowercase()),
    advice: "give a driver's name, such as secrets-store.csi.k8s.io",
};
const NO_PARENT: Form = Form { test: |path| !path.split('/').any(|part| part == ".."), advice: "may not hold '..'" };
const RELATIVE: Form = Form { test: |path| !path.starts_with('/'), advice: "must be relative: remove the first '/'" };
const ABSOLUTE: Form = Form { test: |path| path.starts_with('/'), advice: "must start with '/'" };

pub(super) fn check(volume: &Field<'_>) {
    // Defaulting has given it at least one.
    let count = volume.entries().filter(|(key, _)| *key != "name").count();
    let mut given = SOURCES.iter().filter(|(name, _)| volume.value.get(name).is_some()).take(count);
    let Some(&(first, required)) = given.next() else { return };
    let source = volume.get(first);
    for name in required {
        source.get(name).require("this kind of volume needs it");
    }
    match first {
        "gcePersistentDisk" => {
            volume.get("persistentDisk").with(source.value).get("pdName").require("this kind of volume needs it");
        }
        _ => check_source(first, &source),
    }
    for (name, _) in given {
        let spelt = match *name {
            "cephfs" => "cephFS",
            "downwardAPI" => "downwarAPI",
            name => name,
        };
        volume.get(spelt).forbidden(format_args!("may not stand beside {first}: make a volume for each source"));
    }
}

fn check_source(name: &str, source: &Field<'_>) {
    mode(&source.get("defaultMode"));
    match name {
        "hostPath" if !source.get("path").is_empty() => {
            source.get("path").form(NO_PARENT);
            source.get("type").one_of(HOST_PATH_TYPES);
        }
        "nfs" => source.get("path").form(ABSOLUTE),
        "secret" | "configMap" => source.each("items", key_to_path),
        "downwardAPI" => downward_files(source),
        "projected" => source.each("sources", |it| projection(it, source)),
        "emptyDir" if source.get("sizeLimit").nanos().is_some_and(i128::is_negative) => {
            source.get("sizeLimit").forbidden("must be 0 or more");
        }
        "csi" => source.get("driver").form(DRIVER),
        "ephemeral" => {
            let Some(template) = source.given("volumeClaimTemplate") else { return };
            labels::check(&template.get("metadata.labels"));
            labels::annotations(&template.get("metadata.annotations"));
            persistent_volume_claim::spec(&template.get("spec"));
        }
        _ => {}
    }
}

fn projection(projection: &Field<'_>, projected: &Field<'_>) {
    if let Some(token) = projection.given("serviceAccountToken") {
        file(&projected.with(token.value));
    }
    for source in ["secret", "configMap"].into_iter().filter_map(|name| projection.given(name)) {
        source.get("name").require("name the object to read");
        source.each("items", key_to_path);
    }
    downward_files(&projection.get("downwardAPI"));
    if projection.entries().count() > 1 {
        projection.forbidden("may have only one source: start another item for another");
    }
}

fn key_to_path(item: &Field<'_>) {
    item.get("key").require("name the key to write to this file");
    file(item);
}

/// Their paths have no index.
fn downward_files(source: &Field<'_>) {
    source.each("items", |item| {
        let item = source.with(item.value);
        file(&item);
        match (item.given("fieldRef"), item.given("resourceFieldRef")) {
            (Some(_), Some(_)) => item.invalid("a file has only one of fieldRef and resourceFieldRef"),
            (Some(field), None) => downward_api::field_ref(&field, downward_api::IN_FILES),
            (None, Some(resource)) if resource.get("containerName").require("name the container to read") => {
                downward_api::resource_ref(&resource);
            }
            (None, Some(_)) => {}
            (None, None) => item.required("give each file a fieldRef or a resourceFieldRef"),
        }
    });
}

fn file(item: &Field<'_>) {
    let path = item.get("path");
    path.require("give the file's path within the volume");
    descending_path(&path);
    if path.text().starts_with("..") && !path.text().starts_with("../") {
        path.invalid("may not start with '..'");
    }
    mode(&item.get("mode"));
}

fn mode(mode: &Field<'_>) {
    if !(0..=0o777).contains(&mode.number()) {
        mode.invalid(
            "must be from 0 to 0777, which is 511: a number with no leading 0 is decimal, so write 0644 or 420",
        );
    }
}

pub(super) fn descending_path(path: &Field<'_>) {
    path.form(RELATIVE);
    path.form(NO_PARENT);
}
