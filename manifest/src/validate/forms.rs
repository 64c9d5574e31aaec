//! The forms of names and keys.

use celadmit::__private::{is_dns_label, is_dns_subdomain, is_label_value, is_path_segment, is_qualified_name};

/// A test of a string, and what to tell of one that fails it.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub test: fn(&str) -> bool,
    pub advice: &'static str,
}

pub(super) const DNS_SUBDOMAIN: Form = Form {
    test: is_dns_subdomain,
    advice: "use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end and beside each '.'",
};

pub(super) const DNS_LABEL: Form = Form {
    test: is_dns_label,
    advice: "use at most 63 lower-case letters, digits and '-', with a letter or digit at each end",
};

const DNS_1035_LABEL: Form = Form {
    test: |name| is_dns_label(name) && name.starts_with(|first: char| first.is_ascii_lowercase()),
    advice: "use at most 63 lower-case letters, digits and '-', starting with a letter and ending with a letter or digit",
};

pub(super) const PATH_SEGMENT: Form =
    Form { test: is_path_segment, advice: "use a name that holds no '/' or '%', and is not '.' or '..'" };

/// The key of a label, a taint and the like.
pub(super) const QUALIFIED_NAME: Form = Form {
    test: is_qualified_name,
    advice: "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, after an optional \
        prefix such as 'example.com/'",
};

pub(super) const LABEL_VALUE: Form = Form {
    test: is_label_value,
    advice: "a label's value has at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end",
};

pub(super) const PORT_NAME: Form = Form {
    test: |name| {
        name.len() <= 15
            && is_dns_label(name)
            && !name.contains("--")
            && name.bytes().any(|byte| byte.is_ascii_lowercase())
    },
    advice: "a port's name has at most 15 lower-case letters and digits, with at least one letter, and single '-' between them",
};

/// A key of a ConfigMap or a Secret.
pub(super) const CONFIG_KEY: Form = Form {
    test: |key| {
        (1..=253).contains(&key.len())
            && key != "."
            && !key.starts_with("..")
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    },
    advice: "a key has at most 253 letters, digits, '-', '_' and '.', is not '.', and does not start with '..'",
};

pub(super) const PROTOCOLS: &[&str] = &["SCTP", "TCP", "UDP"];

/// A Service's name. A feature gate lets it start with a digit, and may be on after Kubernetes 1.34.
pub(super) fn service_name(field: &super::Field<'_>) -> Form {
    if field.since(35) { DNS_LABEL } else { DNS_1035_LABEL }
}
