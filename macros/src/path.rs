//! Reads a path argument: a string, or what `concat!` and `env!` make of strings.
//!
//! rustc hands a macro its arguments unexpanded, so these two are evaluated here.

use std::env::{self, VarError};

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Ident, LitStr, Result, Token, braced, bracketed, parenthesized, token};

const EXPECTED: &str = r#"a path is a string, or is made of strings by `concat!` and `env!`, as in `concat!(env!("OUT_DIR"), "/crd.json")`"#;

/// Each level is a call here, and no path needs more.
const MAX_DEPTH: usize = 16;

/// A path, as far as it has been read.
pub(crate) struct PathArgument {
    pub(crate) text: String,
    /// Of its last string, which as a rule names the file.
    pub(crate) span: Span,
    /// The environment variables that it reads.
    pub(crate) variables: Vec<String>,
}

impl PathArgument {
    /// Whether a path comes next, and not an option.
    pub(crate) fn is_next(input: ParseStream<'_>) -> bool {
        input.peek(LitStr) || input.peek(Token![::]) || input.peek2(Token![!]) || input.peek2(Token![::])
    }

    pub(crate) fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut path = Self { text: String::new(), span: input.span(), variables: Vec::new() };
        path.append(input, 0)?;
        Ok(path)
    }

    fn append(&mut self, input: ParseStream<'_>, depth: usize) -> Result<()> {
        if let Some(literal) = input.parse::<Option<LitStr>>()? {
            self.text += &literal.value();
            self.span = literal.span();
            return Ok(());
        }
        let name = macro_name(input).map_err(|error| Error::new(error.span(), EXPECTED))?;
        let inner;
        if input.peek(token::Bracket) {
            bracketed!(inner in input);
        } else if input.peek(token::Brace) {
            braced!(inner in input);
        } else {
            parenthesized!(inner in input);
        }
        match name.to_string().as_str() {
            "env" => self.append_variable(&inner),
            "concat" if depth == MAX_DEPTH => Err(Error::new(name.span(), "`concat!` is nested too deeply")),
            "concat" => {
                while !inner.is_empty() {
                    self.append(&inner, depth + 1)?;
                    if !inner.is_empty() {
                        inner.parse::<Token![,]>()?;
                    }
                }
                Ok(())
            }
            _ => Err(Error::new(name.span(), format!("cannot expand `{name}!`: {EXPECTED}"))),
        }
    }

    /// `input` holds the variable's name and, as `env!` allows, a message for when it is not set.
    fn append_variable(&mut self, input: ParseStream<'_>) -> Result<()> {
        let literal: LitStr = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        let own_message: Option<LitStr> = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        let name = literal.value();
        let message = match (env::var(&name), own_message) {
            (Ok(value), _) => {
                self.text += &value;
                self.variables.push(name);
                return Ok(());
            }
            (Err(VarError::NotUnicode(_)), _) => format!("the environment variable `{name}` is not UTF-8"),
            (_, Some(message)) => message.value(),
            _ if name == "OUT_DIR" => "`OUT_DIR` is not set: Cargo sets it only for a crate that has a build.rs".into(),
            _ => format!("the environment variable `{name}` is not set at compile time"),
        };
        Err(Error::new(literal.span(), message))
    }
}

/// The last name in `concat!` or `::std::concat!`.
fn macro_name(input: ParseStream<'_>) -> Result<Ident> {
    input.parse::<Option<Token![::]>>()?;
    let mut name = Ident::parse_any(input)?;
    while input.parse::<Option<Token![::]>>()?.is_some() {
        name = input.parse()?;
    }
    input.parse::<Token![!]>().map_err(|_| Error::new(name.span(), EXPECTED))?;
    Ok(name)
}

#[cfg(test)]
mod tests {
    use syn::parse::Parser;

    use super::*;

    #[test]
    fn concat_and_env_are_evaluated() {
        let cases = [
            (r#""a.yaml""#, "a.yaml", 0),
            (r#"concat!(env!("CARGO_PKG_NAME"), "/crd.json")"#, "celadmit-macros/crd.json", 1),
            (
                r#"::std::concat!["a", concat!("/", "b",), core::env!("CARGO_PKG_NAME", "no",)]"#,
                "a/bceladmit-macros",
                1,
            ),
        ];
        for (source, text, variables) in cases {
            let path = PathArgument::parse.parse_str(source).unwrap();
            assert_eq!((path.text.as_str(), path.variables.len()), (text, variables));
        }
    }

    #[test]
    fn each_mistake_is_named() {
        let deep = format!("{}{}", "concat!(".repeat(20), ")".repeat(20));
        let cases = [
            (r#"concat!(env!("OUT_DIR"), "/crd.json")"#, "a crate that has a build.rs"),
            (r#"env!("CELADMIT_UNSET")"#, "`CELADMIT_UNSET` is not set"),
            (r#"env!("CELADMIT_UNSET", "set it")"#, "set it"),
            (r#"format!("{}", 1)"#, "cannot expand `format!`"),
            (r#"concat!(FOLDER, "/a")"#, "a path is a string"),
            (&deep, "nested too deeply"),
        ];
        for (source, part) in cases {
            let error = PathArgument::parse.parse_str(source).err().unwrap().to_string();
            assert!(error.contains(part), "{source}: {error}");
        }
    }
}
