//! Follows a JSONPatch's `path` or `from` through a kind's schema, as far as it is known.

use celadmit_manifest::schema::Type as Schema;

use super::built::{Built, Form, Piece, Position};
use super::findings::Fault;
use super::place::{Place, Step};
use super::scalars::describe;
use crate::diagnostic::Code;

const NO_SLASH: &str = "start the path with `/`: the API server ignores what comes before the first";

/// A longer path is not followed.
const MAX_SEGMENTS: usize = 128;

/// What lies between two slashes.
pub(super) struct Segment<'a> {
    pub at: Position<'a>,
    /// Unescaped. `None` if it is computed.
    pub name: Option<String>,
    /// Whether it may hold slashes itself.
    is_open: bool,
}

/// A path. The API server ignores its `lead`, which comes before the first slash.
pub(super) struct Pointer<'a> {
    pub lead: Segment<'a>,
    pub segments: Vec<Segment<'a>>,
}

impl<'a> Pointer<'a> {
    /// `None` unless it is known where the path starts.
    pub(super) fn read(path: &Built<'a>) -> Option<Pointer<'a>> {
        let Form::Text(pieces) = &path.form else { return None };
        let empty = |at: Position<'a>| Segment { at, name: Some(String::new()), is_open: false };
        let (mut done, mut last) = (Vec::new(), empty(path.at.clone()));
        for piece in pieces {
            let (text, at) = match piece {
                Piece::Known(text, at) => (text, at),
                Piece::Segment(at) | Piece::Unknown(at) => {
                    let is_open = last.is_open || matches!(piece, Piece::Unknown(_));
                    last = Segment { at: at.clone(), name: None, is_open };
                    continue;
                }
            };
            let (mut offset, start) = (0, start_of(text, at));
            for (index, part) in text.split('/').enumerate() {
                let exact = start.filter(|_| !part.is_empty()).map(|start| start + offset..start + offset + part.len());
                let own = Position { source: at.source, span: exact.unwrap_or_else(|| at.span.clone()) };
                offset += part.len() + 1;
                if index > 0 {
                    done.push(std::mem::replace(&mut last, empty(own)));
                } else if last.name.as_ref().is_some_and(String::is_empty) {
                    last.at = own;
                }
                last.name.iter_mut().for_each(|name| name.push_str(part));
            }
        }
        done.push(last);
        for name in done.iter_mut().filter_map(|segment| segment.name.as_mut()) {
            *name = name.replace("~1", "/").replace("~0", "~");
        }
        let mut segments = done.into_iter();
        Some(Pointer { lead: segments.next().filter(|lead| !lead.is_open)?, segments: segments.collect() })
    }

    pub(super) fn has_lead(&self) -> bool {
        self.lead.name.as_deref() != Some("")
    }

    /// Whether it is `other`, or leads into it.
    pub(super) fn is_within(&self, other: &Pointer<'_>) -> bool {
        self.segments.len() >= other.segments.len()
            && self.segments.iter().zip(&other.segments).all(|(a, b)| a.name == b.name)
    }

    /// Where it leads. `Ok(None)` if only a part of it can be followed. With `may_append`, it may end in `-`.
    pub(super) fn follow<'p>(&self, root: &Place<'p>, may_append: bool) -> Result<Option<Place<'p>>, (usize, Fault)> {
        let mut place = root.clone();
        for (index, segment) in self.segments.iter().enumerate() {
            let is_last = index + 1 == self.segments.len();
            let invalid = |message: String, help: &str| (index, Fault::new(Code::InvalidPatch, message, help));
            place = match (&place.schema, segment.name.as_deref()) {
                (Schema::List(_), Some("-")) if is_last && may_append => place.item(Step::End),
                (Schema::List(_), Some("-")) => {
                    let message = format!("`-` stands for the end of `{place}`, where there is no item");
                    return Err(invalid(message, "write an index; `-1` is the last item"));
                }
                (Schema::List(_), Some(name)) => match name.parse() {
                    Ok(number) => place.item(Step::Index(number)),
                    Err(_) => {
                        let help =
                            "write an index, or `-` to append; `transformList(i, item, …)` gives each item's index";
                        return Err(invalid(format!("`{place}` is a list, and `{name}` is not an index"), help));
                    }
                },
                (Schema::List(_), None) => place.item(Step::Each),
                (Schema::Any, Some("-")) if is_last => place.item(Step::End),
                (Schema::Any | Schema::Map(_) | Schema::Object(_), Some(name)) => {
                    place.field(name).map_err(|fault| (index, self.with_hint(fault, index)))?
                }
                (Schema::Any | Schema::Map(_) | Schema::Object(_), None) => place.element(),
                _ => {
                    let message = format!("`{place}` is {}, so a path cannot go on into it", describe(&place.schema));
                    let help = match place.is_in_map {
                        true => "write a `/` in a key as `~1`, or pass the key through `jsonpatch.escapeKey`",
                        false => "end the path there",
                    };
                    return Err(invalid(message, help));
                }
            };
            // Under a scalar there is nothing that a slash in the segment could lead to.
            if (segment.is_open && !place.is_scalar()) || index >= MAX_SEGMENTS {
                return Ok(None);
            }
        }
        Ok(Some(place))
    }

    fn with_hint(&self, fault: Fault, index: usize) -> Fault {
        match fault {
            Fault::UnknownField { field, objects, .. } if index == 0 && self.has_lead() => {
                Fault::UnknownField { field, objects, hint: Some(NO_SLASH.to_owned()) }
            }
            other => other,
        }
    }
}

/// Where a text starts in the source, if it stands there in quotes and as it is.
fn start_of(text: &str, at: &Position<'_>) -> Option<usize> {
    let written = at.source.text.get(at.span.clone())?;
    (written.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])? == text).then_some(at.span.start + 1)
}
