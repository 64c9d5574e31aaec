//! Packs a static binary as an OCI image, in a tar file that is also what `docker save` writes. Its bytes depend only
//! on the binary and the name.

mod executable;
mod reference;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::{EntryType, Header};

pub(super) use self::reference::Reference;
use crate::failure::Failure;

/// The user and group that the Deployment of `manifests` asks for.
const USER: u32 = 65532;
const ENTRY_POINT: &str = "admit";
const CREATED: &str = "1970-01-01T00:00:00Z";
const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

pub(super) struct Image {
    architecture: &'static str,
    layer: Blob,
}

impl Image {
    pub(super) fn of(binary: &[u8]) -> Result<Self, Failure> {
        let refused = |cause: String| Failure::Stopped(format!("cannot make an image: {cause}"));
        let architecture = executable::architecture(binary).map_err(refused)?;
        let layer = root(binary).map_err(|cause| refused(cause.to_string()))?;
        Ok(Image { architecture, layer: Blob::new("application/vnd.oci.image.layer.v1.tar", layer) })
    }

    pub(super) fn platform(&self) -> String {
        format!("linux/{}", self.architecture)
    }

    pub(super) fn write(&self, out: impl Write, name: &Reference) -> io::Result<()> {
        let Image { architecture, layer } = self;
        let config = json!({
            "architecture": architecture,
            "os": "linux",
            "created": CREATED,
            // Numbers, so that the kubelet can tell that the user is not root.
            "config": {
                "User": format!("{USER}:{USER}"),
                "Entrypoint": [format!("/{ENTRY_POINT}")],
                "ExposedPorts": {"8443/tcp": {}},
                "WorkingDir": "/",
            },
            "rootfs": {"type": "layers", "diff_ids": [layer.digest()]},
            "history": [{"created": CREATED, "created_by": "celadmit build"}],
        });
        let config = Blob::new("application/vnd.oci.image.config.v1+json", text(config));
        let manifest = json!({
            "schemaVersion": 2, "mediaType": MANIFEST, "config": config.descriptor(), "layers": [layer.descriptor()],
        });
        let manifest = Blob::new(MANIFEST, text(manifest));

        let mut entry = manifest.descriptor();
        entry["platform"] = json!({"architecture": architecture, "os": "linux"});
        entry["annotations"] =
            json!({"io.containerd.image.name": name.to_string(), "org.opencontainers.image.ref.name": name.tag()});
        let index =
            json!({"schemaVersion": 2, "mediaType": "application/vnd.oci.image.index.v1+json", "manifests": [entry]});
        let for_docker = json!([{"Config": config.path(), "RepoTags": [name.to_string()], "Layers": [layer.path()]}]);

        let mut archive = Archive(tar::Builder::new(out));
        archive.file("oci-layout", 0o644, &text(json!({"imageLayoutVersion": "1.0.0"})))?;
        archive.file("index.json", 0o644, &text(index))?;
        archive.file("manifest.json", 0o644, &text(for_docker))?;
        archive.folder("blobs/", 0o755)?;
        archive.folder("blobs/sha256/", 0o755)?;
        for blob in [&manifest, &config, layer] {
            archive.file(&blob.path(), 0o644, &blob.bytes)?;
        }
        archive.0.into_inner()?.flush()
    }
}

/// The image's files. Time zones are in the binary, and it trusts only the CAs that it is given.
fn root(binary: &[u8]) -> io::Result<Vec<u8>> {
    let mut root = Archive(tar::Builder::new(Vec::new()));
    root.file(ENTRY_POINT, 0o755, binary)?;
    root.folder("etc/", 0o755)?;
    root.file("etc/group", 0o644, format!("nonroot:x:{USER}:\n").as_bytes())?;
    // A static glibc has these two built in, and can load no other.
    root.file("etc/nsswitch.conf", 0o644, b"passwd: files\ngroup: files\nhosts: files dns\n")?;
    root.file("etc/passwd", 0o644, format!("nonroot:x:{USER}:{USER}::/:/sbin/nologin\n").as_bytes())?;
    // `check` and `audit` hold some input and output there.
    root.folder("tmp/", 0o1777)?;
    root.0.into_inner()
}

/// A feature of serde_json that another crate turns on would change the order of keys.
fn text(mut document: Value) -> Vec<u8> {
    document.sort_all_objects();
    document.to_string().into_bytes()
}

struct Blob {
    media_type: &'static str,
    sha256: String,
    bytes: Vec<u8>,
}

impl Blob {
    fn new(media_type: &'static str, bytes: Vec<u8>) -> Self {
        Blob { media_type, sha256: format!("{:x}", Sha256::digest(&bytes)), bytes }
    }

    fn digest(&self) -> String {
        format!("sha256:{}", self.sha256)
    }

    fn path(&self) -> String {
        format!("blobs/sha256/{}", self.sha256)
    }

    fn descriptor(&self) -> Value {
        json!({"mediaType": self.media_type, "digest": self.digest(), "size": self.bytes.len()})
    }
}

/// A tar file whose entries belong to root and date from 1970.
struct Archive<W: Write>(tar::Builder<W>);

impl<W: Write> Archive<W> {
    fn file(&mut self, path: &str, mode: u32, bytes: &[u8]) -> io::Result<()> {
        self.append(EntryType::Regular, path, mode, bytes)
    }

    fn folder(&mut self, path: &str, mode: u32) -> io::Result<()> {
        self.append(EntryType::Directory, path, mode, &[])
    }

    fn append(&mut self, kind: EntryType, path: &str, mode: u32, bytes: &[u8]) -> io::Result<()> {
        let mut header = Header::new_ustar();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        header.set_size(bytes.len() as u64);
        self.0.append_data(&mut header, path, bytes)
    }
}
