//! A Secret: its keys, and what its type requires. No message quotes its data.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::forms::CONFIG_KEY;
use super::{Field, config_map};

pub(super) fn check(secret: &Field<'_>, old: Option<&Value>) {
    let (data, secret_type) = (secret.get("data"), secret.get("type"));
    for (key, entry) in data.entries() {
        match key.split_once([':', '=']) {
            // In `{password:hunter2}`, the rest of the key is the value.
            Some((name, _)) if entry.is_empty() => data.key(name).invalid_text(name, "put ': ' before the key's value"),
            _ => entry.text_form(key, CONFIG_KEY),
        }
    }
    let has = |key: &str| data.value.get(key).is_some();
    let require = |key: &str| {
        if !has(key) {
            data.key(key).required(format_args!("a Secret of type {} needs this key", secret_type.text()));
        }
    };
    let require_json = |key: &str| {
        require(key);
        if has(key) && !is_json_object(data.key(key).text()) {
            let advice =
                "must be a JSON object: encode it in base64 once under `data`, or not at all under `stringData`";
            data.key(key).invalid_text("<secret contents redacted>", advice);
        }
    };
    match secret_type.text() {
        "kubernetes.io/tls" => ["tls.crt", "tls.key"].into_iter().for_each(require),
        "kubernetes.io/dockercfg" => require_json(".dockercfg"),
        "kubernetes.io/dockerconfigjson" => require_json(".dockerconfigjson"),
        "kubernetes.io/basic-auth" if !has("username") && !has("password") => {
            for key in ["username", "password"] {
                data.key(key).required("a Secret of type kubernetes.io/basic-auth needs a username or a password");
            }
        }
        "kubernetes.io/ssh-auth" => {
            data.key("ssh-privatekey").require("a Secret of type kubernetes.io/ssh-auth needs a private key here");
        }
        "kubernetes.io/service-account-token" => {
            let annotations = secret.get("metadata.annotations");
            annotations
                .key("kubernetes.io/service-account.name")
                .require("name the ServiceAccount that the token is for");
        }
        _ => {}
    }
    if let Some(old) = old {
        secret_type.immutable(&old["type"]);
    }
    config_map::frozen(secret, old, &["data"]);
}

/// Go also reads `null` into a map, and takes strings that are not UTF-8.
fn is_json_object(encoded: &str) -> bool {
    let Ok(bytes) = STANDARD.decode(encoded) else { return true };
    let text = String::from_utf8_lossy(&bytes);
    text.trim_start().starts_with(['{', 'n']) && serde_json::from_str::<IgnoredAny>(&text).is_ok()
}
