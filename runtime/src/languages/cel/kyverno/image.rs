//! Image references, as go-containerregistry reads them. It is laxer than a container runtime.

use crate::languages::cel::url::is_host;
use crate::languages::context::Context;
pub use crate::values::opaque::Image;
use crate::values::{Fault, Opaque, Test, Value};

const DOCKER_HUB: &str = "index.docker.io";
const LONGEST_REPOSITORY: usize = 255;
const LONGEST_TAG: usize = 128;

fn is_tag(text: &str) -> bool {
    (1..=LONGEST_TAG).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it))
}

fn is_repository(text: &str) -> bool {
    (2..=LONGEST_REPOSITORY).contains(&text.len())
        && text.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b'/'))
}

fn is_digest(text: &str) -> bool {
    let is_hash = |hex: &str| hex.len() == 64 && hex.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
    text.strip_prefix("sha256:").is_some_and(is_hash)
}

fn read<'a>(cx: &Context<'a>, text: &'a str) -> Option<Image<'a>> {
    let (tagged, digest) = text.split_once('@').map_or((text, None), |(tagged, digest)| (tagged, Some(digest)));
    // A colon before a slash belongs to the registry's port.
    let (name, tag) = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, "latest"));
    let (registry, path) = match name.split_once('/') {
        Some(("docker.io", path)) => (DOCKER_HUB, path),
        Some((host, path)) if host == "localhost" || host.contains(['.', ':']) => (host, path),
        _ => (DOCKER_HUB, name),
    };
    (is_tag(tag) && is_repository(path) && is_host(cx.arena(), registry)).then_some(())?;
    let is_official = registry == DOCKER_HUB && !path.contains('/');
    let repository = if is_official { cx.print(format_args!("library/{path}")) } else { path };
    let Some(digest) = digest else { return Some(Image { text, registry, repository, tag, digest: "" }) };
    // Only with a digest does `library/` count towards the length.
    (is_digest(digest) && is_repository(repository)).then_some(Image { text, registry, repository, tag: "", digest })
}

/// `image(text)` and `parseImageReference(text)`.
pub fn parse<'a>(cx: &Context<'a>, text: &'a str) -> Result<Value<'a>, Fault<'a>> {
    cx.reserve(text.len())?;
    let image = read(cx, text).ok_or_else(|| cx.fault(format_args!("could not parse reference: {text}")))?;
    Ok(cx.opaque(Opaque::Image(cx.arena().alloc(image))))
}

/// `isImage(text)`.
pub fn is_image<'a>(cx: &Context<'a>, text: &'a str) -> Test<'a> {
    cx.reserve(text.len())?;
    Ok(read(cx, text).is_some())
}

/// `image.containsDigest()`.
pub fn contains_digest<'a>(_: &Context<'a>, image: &Image<'a>) -> Test<'a> {
    Ok(!image.digest.is_empty())
}

/// `image.registry()`.
pub fn registry<'a>(_: &Context<'a>, image: &Image<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(image.registry)
}

/// `image.repository()`.
pub fn repository<'a>(_: &Context<'a>, image: &Image<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(image.repository)
}

/// `image.identifier()`: the digest, or else the tag.
pub fn identifier<'a>(_: &Context<'a>, image: &Image<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(if image.digest.is_empty() { image.tag } else { image.digest })
}

/// `image.tag()`.
pub fn tag<'a>(_: &Context<'a>, image: &Image<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(image.tag)
}

/// `image.digest()`.
pub fn digest<'a>(_: &Context<'a>, image: &Image<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(image.digest)
}
