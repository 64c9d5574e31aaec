//! Makes an object that can be judged of one that SOPS encrypted, by putting a stand-in for each encrypted value.

use serde_json::Value;

use super::Marks;

pub(in crate::check) const NO_HEADER: &str = "skipped, since SOPS encrypted them and no header can be read";
/// It passes for a name, a quantity and base64 alike.
pub(super) const STAND_IN: &str = "10000001";
/// The stand-in for the object's own name and namespace, which reports show.
const NAME: &str = "encrypted";

pub(in crate::check) fn is_encrypted(object: &Value) -> bool {
    object.get("sops").is_some_and(|sops| ["mac", "version", "lastmodified"].iter().any(|key| sops.get(key).is_some()))
        // An operator decrypts this kind inside the cluster, so it is sent as written.
        && object["kind"] != "SopsSecret"
}

pub(super) fn hides_header(object: &Value) -> bool {
    ["apiVersion", "kind"].iter().any(|key| type_of(&object[key]).is_some())
}

/// Also drops the `sops` key, as decrypting does.
pub(in crate::check) fn put_stand_ins(object: &mut Value) -> Marks {
    if let Some(fields) = object.as_object_mut() {
        fields.remove("sops");
    }
    let mut marks = replace(object, "");
    for field in ["metadata.name", "metadata.namespace"].into_iter().filter(|field| marks.find(field).is_some()) {
        if let Some(name) = object.pointer_mut(&format!("/{}", field.replace('.', "/"))) {
            *name = NAME.into();
        }
    }
    if object["kind"] == "Secret" {
        marks.merge_string_data();
    }
    marks
}

/// The type that `ENC[AES256_GCM,data:…,iv:…,tag:…,type:str]` gives for its value.
fn type_of(value: &Value) -> Option<&str> {
    let inner = value.as_str()?.strip_prefix("ENC[")?.trim_end().strip_suffix(']')?;
    Some(inner.rsplit_once(",type:").map_or("str", |(_, name)| name))
}

fn replace(value: &mut Value, key: &str) -> Marks {
    let mut marks = Marks::default();
    if let Some(name) = type_of(value) {
        *value = match name {
            "int" | "float" => 1.into(),
            "bool" => false.into(),
            _ if name == "time" || key.ends_with("Timestamp") => "2000-01-01T00:00:00Z".into(),
            _ => STAND_IN.into(),
        };
        return Marks::at_value(String::new());
    }
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| marks.add(key, replace(value, key))),
        Value::Array(items) => {
            // SOPS writes a comment in a list as an item.
            items.retain(|item| type_of(item) != Some("comment"));
            items.iter_mut().enumerate().for_each(|(index, item)| marks.add(&index, replace(item, key)));
        }
        _ => {}
    }
    marks
}
