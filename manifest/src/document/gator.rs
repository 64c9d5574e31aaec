//! Reads files as `gator verify` does. It uses go-yaml v3, where `yes` is a string and a date is a time, and it takes
//! a `List` for one object.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use jiff::civil::DateTime;
use serde_json::Value;

use super::origin::{Chunk, Syntax};
use super::yaml::{self, Dialect};
use super::{Document, Error, ErrorKind, MAX_FILE_BYTES, Origin, Piece, pieces, plain};

/// Whether an object is a suite of gator's.
pub fn is_suite(document: &Document) -> bool {
    document.kind() == "Suite" && document.api_version().starts_with("test.gatekeeper.sh/")
}

/// The first object of a file, as gator reads a template or a constraint.
pub fn read_first(path: &Path) -> Result<Option<Document>, Error> {
    pieces_of(path)?.find_map(|piece| piece.and_then(|piece| document(&piece, piece.text())).transpose()).transpose()
}

/// The objects of a file, as gator reads a case's object or inventory. It first drops each line that is blank or starts
/// with `#`, even from a block scalar.
pub fn read_objects(path: &Path) -> Result<Vec<Document>, Error> {
    let read = |piece| {
        let is_kept = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        document(&piece, &piece.text().split_inclusive('\n').filter(is_kept).collect::<String>())
    };
    pieces_of(path)?.filter_map(|piece| piece.and_then(read).transpose()).collect()
}

/// The value that gator gives an object which was read by kubectl's rules. `None` for an item of a `List`.
pub fn reread(document: &Document) -> Option<Value> {
    let node = yaml::parse_as(Dialect::Gator, &document.file.text, document.origin.whole_range()?).ok()?;
    Some(node.into_value(&mut String::new(), &mut Vec::new()))
}

fn pieces_of(path: &Path) -> Result<impl Iterator<Item = Result<Piece, Error>>, Error> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|cause| Error::in_file(&name, ErrorKind::Io(cause)))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES as u64) {
        return Err(Error::in_file(name, ErrorKind::TooLarge));
    }
    Ok(pieces(&name, file))
}

/// The object that `text` spells, with the positions of the piece that `text` was taken from.
fn document(piece: &Piece, text: &str) -> Result<Option<Document>, Error> {
    let Chunk { file, range, .. } = &*piece.chunk;
    let node = yaml::parse_as(Dialect::Gator, text, 0..text.len()).map_err(|fault| {
        // kubectl's reading finds the same fault, at its true place.
        piece.read().errors.into_iter().next().unwrap_or_else(|| Error::at(file, range.start, fault.kind))
    })?;
    let origin = Origin::new(&Chunk::new(file, range.clone(), Syntax::Yaml), "");
    let (at, mut duplicate_keys) = (origin.key_range("").start, Vec::new());
    match node.into_value(&mut String::new(), &mut duplicate_keys) {
        Value::Null => Ok(None),
        value @ Value::Object(_) => {
            Ok(Some(Document { value, file: Arc::clone(file), line: file.line(at), duplicate_keys, origin }))
        }
        _ => Err(Error::at(file, at, ErrorKind::NotAnObject)),
    }
}

/// What an unquoted scalar means, unless it means its own text.
pub(super) fn resolve(text: &str) -> Option<Value> {
    timestamp(text).map(Value::String).or_else(|| plain::resolve(text).filter(Value::is_number))
}

/// A date or a time, as Go writes it in JSON: `2024-1-2` is `2024-01-02T00:00:00Z`.
pub(super) fn timestamp(text: &str) -> Option<String> {
    let (date, clock, zone) = match (text.split_once(['T', 't']), text.split_once(' ')) {
        (Some((date, time)), _) => {
            let (clock, zone) = time.split_at(time.find(['Z', '+', '-'])?);
            (date, clock, zone)
        }
        (None, Some((date, clock))) => (date, clock.trim_start_matches(' '), "Z"),
        (None, None) => (text, "0:0:0", "Z"),
    };
    let (year, rest) = date.split_once('-')?;
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let ([month, day], [hour, minute, second]) = (numbers(rest, '-')?, numbers(clock, ':')?);
    if year.len() != 4 || !is_digits(year) || !is_digits(fraction) {
        return None;
    }
    let nanoseconds = format!("{fraction:0<9.9}").parse().ok()?;
    let time = DateTime::new(year.parse().ok()?, month, day, hour, minute, second, nanoseconds).ok()?;
    match zone {
        "Z" | "+00:00" | "-00:00" => Some(format!("{time}Z")),
        _ => (zone.len() == 6 && numbers::<2>(zone.strip_prefix(['+', '-'])?, ':').is_some())
            .then(|| format!("{time}{zone}")),
    }
}

/// Exactly `N` numbers of one or two digits.
fn numbers<const N: usize>(text: &str, separator: char) -> Option<[i8; N]> {
    let number = |digits: &str| digits.parse().ok().filter(|_| digits.len() <= 2 && is_digits(digits));
    text.split(separator).map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
