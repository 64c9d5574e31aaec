//! A pod's tolerations.

use crate::validate::Field;
use crate::validate::forms::{LABEL_VALUE, QUALIFIED_NAME};

pub(super) fn check(toleration: &Field<'_>) {
    let [key, operator, value, effect] = ["key", "operator", "value", "effect"].map(|name| toleration.get(name));
    key.form(QUALIFIED_NAME);
    if key.is_empty() && operator.text() != "Exists" {
        operator.invalid_text(operator.text(), "must be Exists when there is no key, which tolerates every taint");
    }
    if toleration.get("tolerationSeconds").is_set() && effect.text() != "NoExecute" {
        effect.invalid_text(effect.text(), "must be NoExecute when tolerationSeconds is set");
    }
    match operator.text() {
        "" | "Equal" => operator.text_form(value.text(), LABEL_VALUE),
        "Exists" if value.is_empty() => {}
        "Exists" => operator.invalid("takes no value: remove the value, or use Equal"),
        "Gt" | "Lt" if toleration.since(35) => {}
        _ => operator.unsupported(&["Equal", "Exists"]),
    }
    effect.one_of(&["NoSchedule", "PreferNoSchedule", "NoExecute"]);
}
