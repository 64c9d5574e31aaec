//! Why a policy failed, in a form that may be printed: Secrets' data is left out, and long values are shortened.

use std::ops::Range;

use celadmit::host;

use super::secrets::PolicyCensor;

/// The most characters of a value that are shown.
const VALUE_CHARACTERS: usize = 120;
/// The most fields that a line names.
const NAMED_FIELDS: usize = 3;

#[derive(Default)]
pub(crate) struct Evidence {
    pub(crate) fields: Vec<String>,
    pub(crate) excerpts: Vec<Excerpt>,
}

/// The expression that failed, or a variable through which it did.
pub(crate) struct Excerpt {
    pub(crate) variable: Option<String>,
    pub(crate) text: String,
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) parts: Vec<Part>,
}

pub(crate) struct Part {
    /// Its bytes in the excerpt's text.
    pub(crate) range: Range<usize>,
    /// JSON, unless it is an error, was shortened or is masked.
    pub(crate) value: String,
    pub(crate) is_error: bool,
    pub(crate) decides: bool,
    pub(crate) field: Option<String>,
}

impl Evidence {
    pub(crate) fn of(found: Option<&host::Evidence<'_>>, censor: &PolicyCensor<'_>) -> Self {
        let excerpts = found.iter().flat_map(|found| found.excerpts).map(|excerpt| Excerpt::of(excerpt, censor));
        Evidence { fields: fields(found, censor), excerpts: excerpts.collect() }
    }

    /// Each excerpt, with its deciding clauses underlined.
    pub(crate) fn lines(&self, colour: bool) -> Vec<String> {
        self.excerpts.iter().flat_map(|excerpt| super::snippet::lines(excerpt, colour)).collect()
    }
}

impl Excerpt {
    fn of(excerpt: &host::Excerpt<'_>, censor: &PolicyCensor<'_>) -> Self {
        let parts = excerpt.parts.iter().filter(|part| excerpt.text.get(part.range.clone()).is_some());
        let parts = parts.map(|part| Part {
            range: part.range.clone(),
            value: shortened(&censor.value(excerpt, part), VALUE_CHARACTERS),
            is_error: part.is_error,
            decides: part.decides,
            field: part.field.filter(|field| censor.public_path(field) == *field).map(|field| censor.field(field)),
        });
        Excerpt {
            variable: excerpt.variable.map(String::from),
            text: excerpt.text.into(),
            file: excerpt.file.into(),
            line: excerpt.line,
            parts: parts.collect(),
        }
    }

    pub(crate) fn source(&self, part: &Part) -> &str {
        self.text.get(part.range.clone()).unwrap_or_default()
    }
}

pub(crate) fn fields(found: Option<&host::Evidence<'_>>, censor: &PolicyCensor<'_>) -> Vec<String> {
    let mut fields = Vec::new();
    for path in found.iter().flat_map(|found| found.fields).map(|path| censor.field(censor.public_path(path))) {
        if !path.is_empty() && !fields.contains(&path) {
            fields.push(path);
        }
    }
    fields
}

/// `at spec.hostPID`, or `None` if there are no fields.
pub(crate) fn at(fields: &[String]) -> Option<String> {
    (!fields.is_empty()).then(|| format!("at {}", listed(fields, NAMED_FIELDS)))
}

/// The first names, and how many more there are.
pub(crate) fn listed(names: &[String], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

pub(crate) fn shortened(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
