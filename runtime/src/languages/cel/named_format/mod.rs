//! Named formats, such as `format.dns1123Label()`. A format points to its check, so a binary links only those it names.

pub(crate) mod names;
pub(in crate::languages) mod openapi;

use bumpalo::collections::Vec;

use super::cost;
use crate::languages::context::Context;
use crate::values::opaque::Complaints;
pub use crate::values::opaque::Format;
use crate::values::{Fault, Opaque, Value};

macro_rules! formats {
    ($($name:literal => $module:ident::$check:ident, $pattern_size:literal;)*) => {
        $(
            #[doc = concat!("`format.", $name, "()`.")]
            pub fn $check<'a>(_: &Context<'a>) -> Result<Value<'a>, Fault<'a>> {
                static FORMAT: Format = Format { name: $name, pattern_size: $pattern_size, check: $module::$check };
                static OPAQUE: Opaque<'static> = Opaque::Format(&FORMAT);
                Ok(Value::Opaque(&OPAQUE))
            }
        )*

        /// `format.named(name)`.
        pub fn named<'a>(cx: &Context<'a>, name: &str) -> Result<Option<&'a Value<'a>>, Fault<'a>> {
            Ok(match name {
                $($name => Some(cx.keep($check(cx)?)),)*
                _ => None,
            })
        }
    };
}

formats! {
    "dns1123Label" => names::dns1123_label, 30;
    "dns1123Subdomain" => names::dns1123_subdomain, 60;
    "dns1035Label" => names::dns1035_label, 30;
    "qualifiedName" => names::qualified_name, 60;
    "dns1123LabelPrefix" => names::dns1123_label_prefix, 30;
    "dns1123SubdomainPrefix" => names::dns1123_subdomain_prefix, 60;
    "dns1035LabelPrefix" => names::dns1035_label_prefix, 30;
    "labelValue" => names::label_value, 40;
    "uri" => openapi::uri, 1103;
    "uuid" => openapi::uuid, 70;
    "byte" => openapi::byte, 84;
    "date" => openapi::date, 71;
    "datetime" => openapi::datetime, 71;
}

/// `format.validate(text)`: the complaints, if there are any.
pub fn validate<'a>(cx: &Context<'a>, format: &Format, text: &'a str) -> Result<Option<&'a Value<'a>>, Fault<'a>> {
    cx.reserve(text.len())?;
    let mut complaints =
        Complaints { arena: cx.arena(), printer: &|text| cx.print(text), texts: Vec::new_in(cx.arena()) };
    (format.check)(text, &mut complaints);
    Ok((!complaints.texts.is_empty()).then(|| cx.keep(Value::List(complaints.texts.into_bump_slice()))))
}

/// The cost of `validate`: that of matching the format's regular expression.
pub fn validate_cost(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    match args {
        [Value::Opaque(Opaque::Format(format)), _] => cost::regex(cost::library_size(args, 1), format.pattern_size),
        _ => 1,
    }
}
