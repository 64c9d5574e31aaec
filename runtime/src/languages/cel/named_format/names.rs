//! The formats of Kubernetes' names and labels, with the API server's complaints.

use bumpalo::collections::String;

use crate::values::is_word;
use crate::values::opaque::Complaints;

const LONGER_THAN_63: &str = "must be no more than 63 characters";
const LONGER_THAN_253: &str = "must be no more than 253 characters";
const LABEL: &str = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and must \
    start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
const SUBDOMAIN: &str = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or \
    '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";
const LABEL_1035: &str = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an \
    alphabetic character, and end with an alphanumeric character (e.g. 'my-name',  or 'abc-123', regex used for \
    validation is '[a-z]([-a-z0-9]*[a-z0-9])?')";
const NAME: &str = "must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an \
    alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is \
    '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";
const OPTIONAL_PREFIX: &str = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
const LABEL_VALUE: &str = "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or \
    '.', and must start and end with an alphanumeric character (e.g. 'MyValue',  or 'my_value',  or '12345', regex \
    used for validation is '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')";

fn is_label(text: &str) -> bool {
    is_word(text, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-")
}

fn is_dotted_labels(text: &str) -> bool {
    text.split('.').all(is_label)
}

fn is_name(text: &str) -> bool {
    is_word(text, u8::is_ascii_alphanumeric, b"-_.")
}

pub(crate) fn dns1123_label<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    complaints.unless(text.len() <= 63, LONGER_THAN_63);
    if !is_label(text) {
        complaints.add(if is_dotted_labels(text) { "must not contain dots" } else { LABEL });
    }
}

pub(crate) fn dns1123_subdomain<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    complaints.unless(text.len() <= 253, LONGER_THAN_253);
    complaints.unless(is_dotted_labels(text), SUBDOMAIN);
}

pub(crate) fn dns1035_label<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    complaints.unless(text.len() <= 63, LONGER_THAN_63);
    complaints.unless(is_label(text) && text.starts_with(|first: char| first.is_ascii_lowercase()), LABEL_1035);
}

pub(crate) fn dns1123_label_prefix<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    dns1123_label(completed(text, complaints), complaints);
}

pub(crate) fn dns1123_subdomain_prefix<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    dns1123_subdomain(completed(text, complaints), complaints);
}

pub(crate) fn dns1035_label_prefix<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    dns1035_label(completed(text, complaints), complaints);
}

/// The name that a prefix is checked as. The API server puts one letter in place of a final dash and of the byte
/// before it, so `a_-` passes.
fn completed<'a>(prefix: &'a str, complaints: &Complaints<'_, 'a>) -> &'a str {
    let [stem @ .., _, b'-'] = prefix.as_bytes() else { return prefix };
    let mut name = String::with_capacity_in(prefix.len(), complaints.arena);
    // The cut can split a character. No name holds one that is not ASCII, so any other wrong byte does as well.
    name.extend(stem.iter().map(|byte| if byte.is_ascii() { char::from(*byte) } else { '?' }));
    name.push('a');
    name.into_bump_str()
}

pub(crate) fn qualified_name<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    let name = match text.split_once('/') {
        None => text,
        Some((_, name)) if name.contains('/') => {
            return complaints.print(format_args!("a qualified name {NAME} {OPTIONAL_PREFIX}"));
        }
        Some(("", name)) => {
            complaints.add("prefix part must be non-empty");
            name
        }
        Some((prefix, name)) => {
            if prefix.len() > 253 {
                complaints.print(format_args!("prefix part {LONGER_THAN_253}"));
            }
            if !is_dotted_labels(prefix) {
                complaints.print(format_args!("prefix part {SUBDOMAIN}"));
            }
            name
        }
    };
    complaints.unless(!name.is_empty(), "name part must be non-empty");
    if name.len() > 63 {
        complaints.print(format_args!("name part {LONGER_THAN_63}"));
    }
    if !is_name(name) {
        complaints.print(format_args!("name part {NAME}"));
    }
}

pub(crate) fn label_value<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    complaints.unless(text.len() <= 63, LONGER_THAN_63);
    complaints.unless(text.is_empty() || is_name(text), LABEL_VALUE);
}
