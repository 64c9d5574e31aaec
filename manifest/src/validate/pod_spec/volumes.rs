//! Volumes, and their mounts.

use serde_json::Value;

use crate::validate::forms::{DNS_LABEL, Form};
use crate::validate::seen::Seen;
use crate::validate::{Field, persistent_volume_claim};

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
    ("quobyte", &[]),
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

const NO_PARENT: Form = Form { test: |path| !path.split('/').any(|part| part == ".."), advice: "may not hold '..'" };
const RELATIVE: Form = Form { test: |path| !path.starts_with('/'), advice: "must be relative: remove the first '/'" };
const ABSOLUTE: Form = Form { test: |path| path.starts_with('/'), advice: "must start with '/'" };

/// Gives the names that can be mounted: those of the volumes and claim templates that have no fault.
pub(super) fn check<'a>(volumes: &Field<'a>, claims: &'a [Value]) -> Seen<&'a str> {
    let name_of = |holder: &'a Value| holder["name"].as_str().unwrap_or_default();
    let (mut names, mut claimed, mut index) = (Seen::new(), Seen::new(), 0);
    // The API server puts a volume for each claim template first, in place of any of the same name.
    for name in claims.iter().map(|claim| name_of(&claim["metadata"])).filter(|name| claimed.insert(*name)) {
        let volume = volumes.item(index);
        if name.is_empty() {
            volume.get("name").required("give each of volumeClaimTemplates a metadata.name");
            volume.get("persistentVolumeClaim.claimName").required("it is the name of a claim template");
        } else if (DNS_LABEL.test)(name) {
            names.insert(name);
        } else {
            volume.get("name").invalid_text(name, format_args!("in a claim template's name, {}", DNS_LABEL.advice));
        }
        index += 1;
    }
    for (index, value) in (index..).zip(volumes.list().iter().filter(|volume| !claimed.contains(name_of(volume)))) {
        let is_valid = volumes.item(index).with(value).passes(|volume| {
            one_source(volume);
            volume.get("name").require_form(DNS_LABEL);
            if names.contains(name_of(value)) {
                volume.get("name").duplicate("give each volume its own name");
            }
        });
        if is_valid {
            names.insert(name_of(value));
        }
    }
    names
}

fn one_source(volume: &Field<'_>) {
    // Defaulting has given it at least one.
    let count = volume.entries().filter(|(key, _)| *key != "name").count();
    let mut given = SOURCES.iter().filter(|(name, _)| volume.value.get(name).is_some()).take(count);
    let Some(&(first, required)) = given.next() else { return };
    let source = volume.get(first);
    for name in required {
        source.get(name).require("this kind of volume needs it");
    }
    check_source(first, &source);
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
        "projected" => source.each("sources", projection),
        "ephemeral" => {
            source.given("volumeClaimTemplate").inspect(|it| persistent_volume_claim::spec(&it.get("spec")));
        }
        _ => {}
    }
}

fn projection(projection: &Field<'_>) {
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
    source.each("items", |item| file(&source.with(item.value)));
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

pub(super) fn mounts(container: &Field<'_>, volume_names: &Seen<&str>) {
    let (mounts, mut paths) = (container.get("volumeMounts"), Seen::new());
    for mount in mounts.items() {
        let (name, path) = (mount.get("name"), mount.get("mountPath"));
        name.require("name one of the pod's volumes");
        if !volume_names.contains(name.text()) {
            name.not_found("the pod has no valid volume of this name");
        }
        path.require("give the path in the container");
        if !paths.insert(mount.text_of("mountPath")) {
            path.invalid("another of the container's mounts has this path");
        }
        if mount.get("subPath").is_set() && mount.get("subPathExpr").is_set() {
            mount.get("subPathExpr").invalid("may not stand beside subPath: remove one of them");
        }
        // These paths have no index.
        let unindexed = mounts.with(mount.value);
        descending_path(&unindexed.get("subPath"));
        descending_path(&unindexed.get("subPathExpr"));
        unindexed.get("mountPropagation").one_of(&["Bidirectional", "HostToContainer", "None"]);
    }
}
