//! OpenAPI's string formats, as loosely as the API server checks them.

use crate::languages::cel::url::check_request;
use crate::values::opaque::Complaints;
use crate::values::timestamp::first_day;

pub(super) fn uri<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    if let Err(why) = check_request(complaints.arena, text) {
        complaints.print(format_args!("{why}"));
    }
}

pub(super) fn uuid<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    complaints.unless(is_uuid(text), "does not match the UUID format");
}

pub(super) fn byte<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    complaints.unless(is_base64(text), "invalid base64");
}

pub(super) fn date<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    complaints.unless(is_date(text), "invalid date");
}

pub(super) fn datetime<'a>(text: &'a str, complaints: &mut Complaints<'_, 'a>) {
    complaints.unless(is_datetime(text), "invalid datetime");
}

/// Each dash is optional.
pub(in crate::languages) fn is_uuid(text: &str) -> bool {
    let rest = [8, 4, 4, 4, 12].into_iter().try_fold(text.as_bytes(), |rest, width| {
        let rest = if width == 8 { rest } else { rest.strip_prefix(b"-").unwrap_or(rest) };
        let (group, after) = rest.split_at_checked(width)?;
        group.iter().all(u8::is_ascii_hexdigit).then_some(after)
    });
    rest.is_some_and(<[u8]>::is_empty)
}

/// Padded standard base64, and not empty.
pub(in crate::languages) fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    let is_padded = !text.is_empty() && text.len().is_multiple_of(4) && text.len() - digits.len() <= 2;
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    is_padded && digits.bytes().all(is_digit)
}

/// Whatever follows a second `T` is ignored.
pub(in crate::languages) fn is_datetime(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    parts.next().is_some_and(is_date) && parts.next().is_some_and(is_time)
}

/// The numbers that make up `text`, if they have these widths.
fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[u32; N]> {
    let mut fields = text.split(separator);
    let mut values: [u32; N] = [0; N];
    for (value, width) in values.iter_mut().zip(widths) {
        *value = fields.next().filter(|field| field.len() == width && is_digits(field))?.parse().ok()?;
    }
    fields.next().is_none().then_some(values)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(in crate::languages) fn is_date(text: &str) -> bool {
    let Some([year, month @ 1..=12, day]) = numbers(text, '-', [4, 2, 2]).map(|all| all.map(i64::from)) else {
        return false;
    };
    (1..=first_day(year, month + 1) - first_day(year, month)).contains(&day)
}

/// The offset may be out of range, and any character but a newline may stand for the decimal point.
fn is_time(text: &str) -> bool {
    let local = text.strip_suffix(['Z', 'z']).or_else(|| {
        let (local, offset) = text.rsplit_once(['+', '-'])?;
        numbers(offset, ':', [2, 2]).and(Some(local))
    });
    let Some((clock, fraction)) = local.and_then(|local| local.split_at_checked(8)) else { return false };
    matches!(numbers(clock, ':', [2, 2, 2]), Some([0..24, 0..60, 0..60]))
        && (fraction.is_empty() || fraction.strip_prefix(|point| point != '\n').is_some_and(is_digits))
}
