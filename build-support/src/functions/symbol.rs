//! A function of the runtime's library, in a form that can be both printed and called.

use std::fmt;
use std::net::IpAddr;

use celadmit::__private::library::{Opaque, Pattern, Timestamp, authorizer, cidr, named_format, quantity, semver, url};
use celadmit::__private::{Context, Fault, Map, Value};

/// An entry point, on arguments that are no errors. `None` if it cannot take values of their types.
pub(crate) type EntryFn = for<'a> fn(&Context<'a>, &[&Value<'a>]) -> Option<Value<'a>>;
/// An entry point whose second argument is a compiled regular expression.
pub(crate) type PatternFn = for<'a> fn(&Context<'a>, &[&Value<'a>], &Pattern) -> Value<'a>;
/// What a call costs, from its arguments and its result. Any of them may be an error.
pub(crate) type CostFn = fn(&[&Value<'_>], &Value<'_>) -> u64;
/// The same from the arguments alone. It may end the expression.
pub(crate) type AbortingCostFn = for<'a> fn(&Context<'a>, &[&Value<'a>]) -> u64;

/// Made by the macros below, so that a path which names no function of the right shape does not compile.
#[derive(Clone, Copy)]
pub(crate) struct Symbol<F> {
    /// Below the runtime's `library` module.
    pub path: &'static str,
    pub call: F,
}

impl<F> PartialEq for Symbol<F> {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl<F> fmt::Debug for Symbol<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.path)
    }
}

/// A `Symbol<EntryFn>`.
macro_rules! entry {
    ($($path:tt)+) => {{
        use celadmit::__private::library;
        const CALL: $crate::functions::EntryFn =
            |cx, args| $crate::functions::symbol::Callable::call_with(library::$($path)+, cx, args);
        $crate::functions::Symbol { path: stringify!($($path)+), call: CALL }
    }};
}

/// An `Entry::Typed`.
macro_rules! typed {
    ($($path:tt)+) => { $crate::functions::Entry::Typed($crate::functions::symbol::entry!($($path)+)) };
}

/// An `Entry::Dynamic`.
macro_rules! dynamic {
    ($($path:tt)+) => { $crate::functions::Entry::Dynamic($crate::functions::symbol::entry!($($path)+)) };
}

/// An `Entry::Regex`, from two functions of the module `regex`, and the position of an argument after the pattern.
macro_rules! regex {
    ($computed:ident, $literal:ident $(, $at:literal)?) => {{
        use celadmit::__private::{Value, library};
        const CALL: $crate::functions::PatternFn =
            |cx, args, pattern| Value::of(library::regex::$literal(cx, args[0], pattern $(, args[$at])?));
        let literal = $crate::functions::Symbol { path: concat!("regex::", stringify!($literal)), call: CALL };
        $crate::functions::Entry::Regex { computed: $crate::functions::symbol::entry!(regex::$computed), literal }
    }};
}

/// The `Cost` of this variant.
macro_rules! cost {
    ($variant:ident, $($path:tt)+) => {{
        let call = celadmit::__private::library::$($path)+ as _;
        $crate::functions::Cost::$variant($crate::functions::Symbol { path: stringify!($($path)+), call })
    }};
}

pub(super) use {cost, dynamic, entry, regex, typed};

/// A function whose parameters, after the context, are `Params`.
pub(super) trait Callable<'v, 'a, Params> {
    fn call_with(self, cx: &'v Context<'a>, args: &[&'v Value<'a>]) -> Option<Value<'a>>;
}

macro_rules! callable {
    ($($arg:ident: $param:ident),*) => {
        impl<'v, 'a: 'v, F, R, $($param: Param<'v, 'a>),*> Callable<'v, 'a, ($($param,)*)> for F
        where
            F: FnOnce(&'v Context<'a>, $($param),*) -> Result<R, Fault<'a>>,
            R: Into<Value<'a>>,
        {
            fn call_with(self, cx: &'v Context<'a>, args: &[&'v Value<'a>]) -> Option<Value<'a>> {
                let &[$($arg),*] = args else { return None };
                Some(Value::of(self(cx, $($param::of($arg)?),*)))
            }
        }
    };
}

callable!();
callable!(a: A);
callable!(a: A, b: B);
callable!(a: A, b: B, c: C);
callable!(a: A, b: B, c: C, d: D);

/// A type in which an entry point takes an argument.
trait Param<'v, 'a>: Sized {
    fn of(value: &'v Value<'a>) -> Option<Self>;
}

impl<'v, 'a> Param<'v, 'a> for &'v Value<'a> {
    fn of(value: &'v Value<'a>) -> Option<Self> {
        Some(value)
    }
}

macro_rules! params {
    ($it:ident; $($native:ty: $pattern:pat,)+) => {$(
        impl<'a> Param<'_, 'a> for $native {
            fn of(value: &Value<'a>) -> Option<Self> {
                if let $pattern = *value { Some($it) } else { None }
            }
        }
    )+};
}

params! {
    it;
    bool: Value::Bool(it),
    i64: Value::Int(it) | Value::Duration(it),
    u64: Value::Uint(it),
    f64: Value::Double(it),
    &'a str: Value::Str(it, _),
    &'a [u8]: Value::Bytes(it),
    Timestamp: Value::Timestamp(it),
    &'a [Value<'a>]: Value::List(it),
    &'a Map<'a>: Value::Map(it),
    Option<&'a Value<'a>>: Value::Optional(it),
    &'a quantity::Quantity<'a>: Value::Opaque(Opaque::Quantity(it)),
    &'a url::Url<'a>: Value::Opaque(Opaque::Url(it)),
    &'a IpAddr: Value::Opaque(Opaque::Ip(it)),
    &'a cidr::Cidr: Value::Opaque(Opaque::Cidr(it)),
    &'a named_format::Format: Value::Opaque(Opaque::Format(it)),
    &'a semver::Semver<'a>: Value::Opaque(Opaque::Semver(it)),
    &'a authorizer::Answer<'a>: Value::Opaque(Opaque::Decision(it)),
    &'a authorizer::Question<'a>: Value::Opaque(
        Opaque::Authorizer(it) | Opaque::PathCheck(it) | Opaque::GroupCheck(it) | Opaque::ResourceCheck(it)
    ),
}

#[cfg(feature = "kyverno")]
params! {
    it;
    &'a celadmit::__private::library::kyverno::image::Image<'a>: Value::Opaque(Opaque::Image(it)),
}
