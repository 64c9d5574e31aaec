//! Quantities as an object holds them: their canonical text, and the sums and comparisons that defaults need.

use std::fmt;

use serde_json::Value;

const ONE: i128 = 1_000_000_000;
const MILLI: i128 = 1_000_000;
/// From `10^-9`, in steps of `10^3`.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From `2^10`, in steps of `2^10`.
const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quantity {
    pub nanos: i128,
    notation: Notation,
}

impl Quantity {
    /// The quantity in a decoded field.
    pub fn of(value: &Value) -> Option<Quantity> {
        Literal::parse(value.as_str()?)?.quantity()
    }

    /// A sum is written in the notation of its first term that is not zero.
    pub fn plus(self, other: Quantity) -> Quantity {
        let notation = if self.nanos == 0 { other.notation } else { self.notation };
        Quantity { nanos: self.nanos.saturating_add(other.nanos), notation }
    }

    pub fn max(self, other: Quantity) -> Quantity {
        if other.nanos > self.nanos { other } else { self }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return formatter.write_str("0");
        }
        if self.notation == Notation::Binary && self.nanos % ONE == 0 && (self.nanos / ONE).abs() >= 1024 {
            let whole = self.nanos / ONE;
            let steps = (whole.trailing_zeros() as usize / 10).min(BINARY.len());
            let suffix = steps.checked_sub(1).map_or("", |step| BINARY[step]);
            return write!(formatter, "{}{suffix}", whole >> (10 * steps));
        }
        let (mut number, mut steps): (i128, usize) = (self.nanos, 0);
        while number % 1000 == 0 {
            (number, steps) = (number / 1000, steps + 1);
        }
        match DECIMAL.get(steps) {
            Some(suffix) if self.notation != Notation::Exponent || suffix.is_empty() => {
                write!(formatter, "{number}{suffix}")
            }
            _ => write!(formatter, "{number}e{}", steps as i64 * 3 - 9),
        }
    }
}

/// The text that the API server writes back, or `None` if this is no quantity. A list of resources rounds up to millis.
pub(super) fn canonical(text: &str, to_millis: bool) -> Option<String> {
    let text = text.trim();
    let literal = Literal::parse(text)?;
    // Beyond 10^29, which is of no use as a resource, the text stays as it is.
    let Some(mut quantity) = literal.quantity() else { return Some(text.to_owned()) };
    if to_millis && quantity.nanos % MILLI != 0 {
        quantity.nanos = (quantity.nanos / MILLI + quantity.nanos.signum()).saturating_mul(MILLI);
    } else if literal.looks_canonical() {
        return Some(text.to_owned());
    }
    Some(quantity.to_string())
}

struct Literal<'t> {
    negative: bool,
    /// Without leading zeros.
    whole: &'t str,
    fraction: &'t str,
    notation: Notation,
    /// Of two in the binary notation, else of ten.
    power: i64,
}

impl<'t> Literal<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let digits = |text: &'t str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let step = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let (notation, power) = match (step(&DECIMAL), step(&BINARY)) {
            (Some(step), _) => (Notation::Decimal, step as i64 * 3 - 9),
            (_, Some(step)) => (Notation::Binary, step as i64 * 10 + 10),
            _ => (Notation::Exponent, suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into()),
        };
        let whole = whole.trim_start_matches('0');
        (!text.is_empty()).then_some(Literal { negative: text.starts_with('-'), whole, fraction, notation, power })
    }

    /// The API server keeps the text of these, though some, such as `+1` and `1.500`, are not canonical.
    fn looks_canonical(&self) -> bool {
        let digits = self.whole.len() + self.fraction.len();
        if self.notation == Notation::Binary {
            let is_short = self.fraction.is_empty() && digits as i64 + self.power * 3 / 10 <= 14;
            return is_short && self.whole.parse().is_ok_and(|number: u64| !number.is_multiple_of(8));
        }
        let scale = self.power - self.fraction.len() as i64;
        let zeros = self.whole.bytes().chain(self.fraction.bytes()).rev().take_while(|digit| *digit == b'0').count();
        !self.whole.is_empty() && digits <= 18 && scale >= -9 && scale % 3 == 0 && zeros < 3
    }

    /// Rounded away from zero to nanos.
    fn quantity(&self) -> Option<Quantity> {
        let fraction = self.fraction.trim_end_matches('0');
        let append = |number: u128, digit| number.checked_mul(10)?.checked_add(u128::from(digit - b'0'));
        let number = self.whole.bytes().chain(fraction.bytes()).try_fold(0, append)?;
        let is_binary = self.notation == Notation::Binary;
        let (number, power): (u128, i64) =
            if is_binary { (number.checked_mul(1 << self.power)?, 0) } else { (number, self.power) };
        let places = power + 9 - fraction.len() as i64;
        let factor = u32::try_from(places.abs()).ok().and_then(|places| 10u128.checked_pow(places));
        let nanos: u128 = match places {
            _ if number == 0 => 0,
            0.. => number.checked_mul(factor?)?,
            _ => factor.map_or(1, |factor| number.div_ceil(factor)),
        };
        let nanos = i128::try_from(nanos).ok()?;
        let nanos = if is_binary { nanos.min(i128::from(i64::MAX) * ONE) } else { nanos };
        Some(Quantity { nanos: if self.negative { -nanos } else { nanos }, notation: self.notation })
    }
}
