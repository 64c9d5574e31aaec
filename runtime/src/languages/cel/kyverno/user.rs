//! The service account that a user name stands for.

use crate::languages::context::Context;
use crate::values::{Fault, Map, Value};

/// `parseServiceAccount(name)`. Both fields are empty for any other user.
pub fn parse_service_account<'a>(cx: &Context<'a>, user: &'a str) -> Result<&'a Map<'a>, Fault<'a>> {
    let account = user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
    let (namespace, name) = account.unwrap_or_default();
    let fields = [("Name", name), ("Namespace", namespace)];
    Ok(Map::build(cx.arena(), &fields.map(|(field, text)| (Value::text(field), Value::text(text)))))
}
