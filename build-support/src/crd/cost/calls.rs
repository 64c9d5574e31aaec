//! What the API server expects each function to cost, and how large its result. Those not named here cost one unit.

use super::estimator::{NEW_LIST, total};
use super::size::Size;
use crate::functions::{Overload, Type};
use crate::parse::ast::{Expr, ExprKind, Literal};

/// An argument or the receiver of a call.
pub(super) struct Argument<'e> {
    pub expr: &'e Expr,
    pub ty: &'e Type,
    pub size: Option<Size>,
    /// The libraries look once more for a size that is unknown, by a path that a later argument may have changed.
    pub library_size: Size,
    /// The size of its items, which only the schema can give.
    pub item_size: Size,
}

impl Argument<'_> {
    fn size(&self) -> Size {
        self.size.unwrap_or(Size::UNKNOWN)
    }

    fn integer(&self) -> Option<i64> {
        if let ExprKind::Literal(Literal::Int(value)) = self.expr.kind { Some(value) } else { None }
    }

    /// A literal count, of which a negative one is 0.
    fn count_or(&self, default: u64) -> u64 {
        self.integer().map_or(default, |count| count.try_into().unwrap_or(0))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Charge {
    /// Without the arguments' own.
    pub cost: u64,
    /// That of the result.
    pub size: Option<Size>,
}

impl Charge {
    pub fn of(cost: u64) -> Charge {
        Charge { cost, size: None }
    }

    fn giving(cost: u64, size: Size) -> Charge {
        Charge { cost, size: Some(size) }
    }

    /// For a call that may run either of two overloads.
    pub fn union(self, other: Charge) -> Charge {
        Charge { cost: self.cost.max(other.cost), size: self.size.into_iter().chain(other.size).reduce(Size::union) }
    }
}

/// A receiver is the first of the arguments.
pub(super) fn charge(overload: &Overload, arguments: &[Argument<'_>]) -> Charge {
    (language(overload, arguments))
        .or_else(|| strings(overload, arguments))
        .or_else(|| lists(overload, arguments))
        .or_else(|| parsers(overload, arguments).map(Charge::of))
        .unwrap_or(Charge::of(1))
}

/// The functions that cel-go's own estimate knows.
fn language(overload: &Overload, arguments: &[Argument<'_>]) -> Option<Charge> {
    Some(match (overload.function, overload.params.as_slice(), arguments) {
        ("dyn", _, [value]) => Charge { cost: 1, size: value.size },
        ("_==_", _, [left, right]) => Charge::of(library_equality(left, right).unwrap_or(comparison(left, right))),
        ("_!=_", _, [left, right])
        | ("_<_" | "_<=_" | "_>_" | "_>=_", [Type::String | Type::Bytes, _], [left, right]) => {
            Charge::of(comparison(left, right))
        }
        ("_+_", [Type::List(_), _], [left, right]) => Charge::giving(1, left.size().plus(right.size())),
        ("_+_", [Type::String | Type::Bytes, _], [left, right]) => {
            let size = left.size().plus(right.size());
            Charge::giving(size.scan(), size)
        }
        ("@in", [_, Type::List(_)], [_, list]) => Charge::of(list.size().cost(1.0)),
        ("startsWith" | "endsWith", _, [_, text]) | ("format", _, [text, _]) => Charge::of(text.size().scan()),
        ("contains", _, [text, part]) => Charge::of(text.size().scan().saturating_mul(part.size().scan())),
        ("matches", _, [text, pattern]) if overload.method => Charge::of(search(text.size(), pattern.size())),
        // These sizes overflow in the API server too.
        ("bytes", [Type::String], [text]) => {
            Charge::giving(text.size().scan(), Size { max: text.size().max.wrapping_mul(4), ..text.size() })
        }
        ("strings.quote", _, [text]) => {
            let Size { min, max } = text.size();
            let size = Size { min: min.wrapping_add(2), max: max.wrapping_mul(2).wrapping_add(2) };
            Charge::giving(text.size().scan(), size)
        }
        ("string", [Type::Bytes], [bytes]) => {
            Charge::giving(bytes.size().scan(), Size { min: bytes.size().min / 4, ..bytes.size() })
        }
        _ => return None,
    })
}

fn comparison(left: &Argument<'_>, right: &Argument<'_>) -> u64 {
    left.size().scan().min(right.size().scan())
}

/// Only `==` knows the libraries' types. For `!=` their size is unknown.
fn library_equality(left: &Argument<'_>, right: &Argument<'_>) -> Option<u64> {
    match left.ty {
        _ if left.ty != right.ty => None,
        Type::Opaque { variant: "Url", .. } => Some(right.size.map_or(1, Size::scan)),
        Type::Opaque { variant: "Format", .. } => Some(Size::up_to(64).scan()),
        Type::Opaque { .. } => Some(1),
        _ => None,
    }
}

fn search(text: Size, pattern: Size) -> u64 {
    text.plus(Size::exactly(1)).scan().saturating_mul(pattern.cost(0.25))
}

fn strings(overload: &Overload, arguments: &[Argument<'_>]) -> Option<Charge> {
    let (first, rest) = arguments.split_first()?;
    let size = first.library_size;
    Some(match (overload.function, rest) {
        ("lowerAscii" | "upperAscii" | "substring" | "trim" | "url", _) => Charge::giving(size.scan(), size),
        ("replace", [old, new, ..]) => {
            Charge::giving(size.cost(0.2), replaced(size, old.library_size, new.library_size))
        }
        ("split", _) => {
            let most_parts = rest.get(1).and_then(Argument::integer).map_or(size.max, i64::cast_unsigned);
            Charge::giving(size.cost(0.2), Size::up_to(most_parts))
        }
        ("find" | "findAll", [pattern, ..]) => {
            Charge::giving(search(size, pattern.library_size), Size::up_to(size.max))
        }
        ("join", _) => {
            let items = if matches!(first.ty, Type::List(_)) { size.times(first.item_size) } else { Size::exactly(0) };
            let gaps = Size { min: size.min.saturating_sub(1), max: size.max.saturating_sub(1) };
            let joined = rest.first().map_or(items, |separator| items.plus(separator.library_size.times(gaps)));
            Charge::giving(joined.scan(), joined)
        }
        _ => return None,
    })
}

/// The size of a text in which `new` takes the place of each `old`.
fn replaced(text: Size, old: Size, new: Size) -> Size {
    let extreme = |text: u64, old: u64, new: u64, keeps_size: bool| match old {
        0 => text.saturating_add(1).saturating_mul(new).saturating_add(text),
        _ if keeps_size => text,
        _ => ((text as f64 / old as f64).ceil() as u64).saturating_mul(new),
    };
    Size {
        min: extreme(text.min, old.max, new.min, old.max <= new.min),
        max: extreme(text.max, old.min, new.max, new.max <= old.min),
    }
}

fn lists(overload: &Overload, arguments: &[Argument<'_>]) -> Option<Charge> {
    let (first, rest) = arguments.split_first()?;
    let size = first.library_size;
    Some(match (overload.function, rest) {
        ("isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf", _) => {
            Charge::of(match first.ty.parts().next() {
                Some(Type::String | Type::Bytes) => size.max.saturating_mul(first.item_size.scan() + 1),
                Some(_) => size.max,
                None => size.scan(),
            })
        }
        ("sets.contains" | "sets.intersects" | "sets.equivalent", [other]) => {
            let passes = if overload.function == "sets.equivalent" { 2.0 } else { 1.0 };
            Charge::of(size.times(other.library_size).cost(passes).saturating_add(1))
        }
        ("slice", [start, end]) => new_list(Size::exactly(end.count_or(size.max).wrapping_sub(start.count_or(0))), 1.0),
        ("lists.range", []) => new_list(Size::exactly(first.count_or(u64::MAX)), 1.0),
        ("reverse" | "flatten", []) => new_list(size, 1.0),
        ("flatten", [depth]) => new_list(size, depth.count_or(u64::MAX) as f64),
        ("distinct" | "sort", []) => sort(overload, size),
        _ => return None,
    })
}

/// A call that compares each pair of a list's items. Its result is taken to have an item for each pair.
pub(super) fn sort(overload: &Overload, list: Size) -> Charge {
    let compared = overload.params.last().and_then(|list| list.parts().next());
    new_list(list.times(list), if matches!(compared, Some(Type::String | Type::Bytes)) { 2.1 } else { 2.0 })
}

fn new_list(size: Size, factor: f64) -> Charge {
    Charge::giving(total([size.cost(factor), 1, NEW_LIST]), size)
}

/// The functions that read a text as an address, a quantity, a version or a named format.
fn parsers(overload: &Overload, arguments: &[Argument<'_>]) -> Option<u64> {
    let text = arguments.get(usize::from(overload.method))?.library_size;
    let parsing = if overload.params.last() == Some(&Type::String) { text.scan() } else { 0 };
    Some(match overload.function {
        "ip" | "isIP" | "cidr" | "isCIDR" | "quantity" | "isQuantity" | "semver" | "isSemver" => text.scan(),
        "ip.isCanonical" => text.cost(0.2),
        // Comparing two addresses of 16 bytes takes 4 units, and masking one takes 3.
        "containsIP" => 4 + parsing,
        "containsCIDR" => 7 + parsing,
        // A format counts as a pattern of 128 characters.
        "validate" => Size::up_to(text.scan()).cost(32.0),
        _ => return None,
    })
}
