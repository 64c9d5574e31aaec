//! Go's layouts, which describe a form by showing `Mon Jan 2 15:04:05 MST 2006` in it.

pub(crate) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(crate) const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// The layout that OPA knows by this name, or else the text itself.
#[cfg(feature = "rego")]
pub(crate) fn named(text: &str) -> &str {
    match text {
        "ANSIC" => "Mon Jan _2 15:04:05 2006",
        "UnixDate" => "Mon Jan _2 15:04:05 MST 2006",
        "RubyDate" => "Mon Jan 02 15:04:05 -0700 2006",
        "RFC822" => "02 Jan 06 15:04 MST",
        "RFC822Z" => "02 Jan 06 15:04 -0700",
        "RFC850" => "Monday, 02-Jan-06 15:04:05 MST",
        "RFC1123" => "Mon, 02 Jan 2006 15:04:05 MST",
        "RFC1123Z" => "Mon, 02 Jan 2006 15:04:05 -0700",
        "RFC3339" => "2006-01-02T15:04:05Z07:00",
        "RFC3339Nano" => "2006-01-02T15:04:05.999999999Z07:00",
        _ => text,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Year,
    YearOfCentury,
    Month,
    Day,
    DayOfYear,
    Hour,
    HourOfTwelve,
    Minute,
    Second,
}

impl Unit {
    /// The most digits that it has.
    pub fn width(self) -> usize {
        match self {
            Unit::Year => 4,
            Unit::DayOfYear => 3,
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Padding {
    None,
    Zeros,
    Spaces,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Length {
    /// Three letters.
    Short,
    Full,
}

impl Length {
    pub fn of(self, name: &str) -> &str {
        name.get(..3).filter(|_| self == Length::Short).unwrap_or(name)
    }
}

/// A part of a layout that stands for a part of a time.
#[derive(Clone, Copy)]
pub(crate) enum Element {
    Number(Unit, Padding),
    Month(Length),
    Weekday(Length),
    /// The words for before and after noon.
    Noon([&'static str; 2]),
    /// Such as `CET`.
    Abbreviation,
    /// How many of hours, minutes and seconds it has, what stands between them, and whether UTC is `Z`.
    Offset {
        parts: usize,
        separator: &'static str,
        has_z: bool,
    },
    /// A fraction of a second. One that is not `fixed` drops its trailing zeros.
    Fraction {
        point: char,
        digits: usize,
        is_fixed: bool,
    },
}

/// Of two spellings that start alike, the longer comes first.
const SPELLINGS: &[(&str, Element)] = &[
    ("January", Element::Month(Length::Full)),
    ("Jan", Element::Month(Length::Short)),
    ("Monday", Element::Weekday(Length::Full)),
    ("Mon", Element::Weekday(Length::Short)),
    ("MST", Element::Abbreviation),
    ("PM", Element::Noon(["AM", "PM"])),
    ("pm", Element::Noon(["am", "pm"])),
    ("2006", Element::Number(Unit::Year, Padding::Zeros)),
    ("06", Element::Number(Unit::YearOfCentury, Padding::Zeros)),
    ("15", Element::Number(Unit::Hour, Padding::Zeros)),
    ("01", Element::Number(Unit::Month, Padding::Zeros)),
    ("1", Element::Number(Unit::Month, Padding::None)),
    ("02", Element::Number(Unit::Day, Padding::Zeros)),
    ("_2", Element::Number(Unit::Day, Padding::Spaces)),
    ("2", Element::Number(Unit::Day, Padding::None)),
    ("002", Element::Number(Unit::DayOfYear, Padding::Zeros)),
    ("__2", Element::Number(Unit::DayOfYear, Padding::Spaces)),
    ("03", Element::Number(Unit::HourOfTwelve, Padding::Zeros)),
    ("3", Element::Number(Unit::HourOfTwelve, Padding::None)),
    ("04", Element::Number(Unit::Minute, Padding::Zeros)),
    ("4", Element::Number(Unit::Minute, Padding::None)),
    ("05", Element::Number(Unit::Second, Padding::Zeros)),
    ("5", Element::Number(Unit::Second, Padding::None)),
];
const OFFSETS: [(&str, usize, &str); 5] =
    [("070000", 3, ""), ("07:00:00", 3, ":"), ("0700", 2, ""), ("07:00", 2, ":"), ("07", 1, "")];

/// The literal text at the start of a layout, the element after it unless the layout ends there, and the rest.
pub(crate) fn split(layout: &str) -> (&str, Option<Element>, &str) {
    let found = layout.char_indices().find_map(|(at, _)| {
        let (literal, rest) = layout.split_at(at);
        element(rest).map(|(element, rest)| (literal, Some(element), rest))
    });
    found.unwrap_or((layout, None, ""))
}

/// The element that the text starts with, and what follows it.
fn element(text: &str) -> Option<(Element, &str)> {
    let mut characters = text.chars();
    let (first, after) = (characters.next()?, characters.as_str());
    match first {
        '-' | 'Z' => OFFSETS.iter().find_map(|&(spelling, parts, separator)| {
            Some((Element::Offset { parts, separator, has_z: first == 'Z' }, after.strip_prefix(spelling)?))
        }),
        '.' | ',' => {
            let digit = after.chars().next().filter(|digit| matches!(digit, '0' | '9'))?;
            let rest = after.trim_start_matches(digit);
            let fraction = Element::Fraction { point: first, digits: after.len() - rest.len(), is_fixed: digit == '0' };
            (!rest.starts_with(|next: char| next.is_ascii_digit())).then_some((fraction, rest))
        }
        '_' if after.starts_with("2006") => None,
        _ => SPELLINGS.iter().find_map(|&(spelling, element)| {
            let rest = text.strip_prefix(spelling)?;
            // `Month` and `Janet` are words.
            let is_word = matches!(spelling, "Jan" | "Mon") && rest.starts_with(|next: char| next.is_ascii_lowercase());
            (!is_word).then_some((element, rest))
        }),
    }
}
