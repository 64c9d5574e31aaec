//! Parses the macro's arguments into the compiler's inputs and options.

use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use celadmit_build::driver::{Input, Level, Options};
use proc_macro2::Span;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Ident, LitBool, LitStr, Result, Token, bracketed};

use crate::path::PathArgument;

const EXPECTED: &str = r#"expected a path, `yaml = "..."`, `kubernetes = "1.N"`, `allow = ["..."]`, `deny = ["..."]`, `gatekeeper_engine = "..."` or `validate_crds = true`"#;

#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) inputs: Vec<Input>,
    pub(crate) options: Options,
    /// The environment variables that the paths read.
    pub(crate) variables: Vec<String>,
    /// Each input's name in diagnostics, and the literal that gave it.
    literals: Vec<(PathBuf, Span)>,
}

impl Arguments {
    /// The argument that brought in `file`.
    pub(crate) fn span_of(&self, file: Option<&str>) -> Span {
        self.literals
            .iter()
            .find(|(name, _)| file.is_some_and(|file| Path::new(file).starts_with(name)))
            .map_or_else(Span::call_site, |(_, span)| *span)
    }

    fn add_path(&mut self, argument: PathArgument) -> Result<()> {
        let path = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(&argument.text);
        let is_generated = argument.variables.iter().any(|name| name == "OUT_DIR");
        if is_generated && !path.exists() {
            return Err(Error::new(argument.span, missing_output(&argument.text)));
        }
        // rustc names files relative to its working folder, and editors follow such names.
        let path = path.strip_prefix(env::current_dir().unwrap_or_default()).unwrap_or(&path);
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        self.literals.push((path.to_owned(), argument.span));
        self.inputs.push(Input::Path(path.to_owned()));
        self.options.generated.extend(is_generated.then(|| path.to_owned()));
        self.variables.extend(argument.variables);
        Ok(())
    }

    fn add_inline(&mut self, literal: &LitStr) {
        let name = format!("<inline YAML {}>", self.inputs.len() + 1);
        self.literals.push((name.clone().into(), literal.span()));
        self.inputs.push(Input::Inline { name, text: literal.value() });
    }

    fn add_option(&mut self, input: ParseStream<'_>) -> Result<()> {
        let name: Ident = input.parse().map_err(|error| Error::new(error.span(), EXPECTED))?;
        input.parse::<Token![=]>().map_err(|_| Error::new(name.span(), EXPECTED))?;
        match name.to_string().as_str() {
            "yaml" => self.add_inline(&input.parse()?),
            "kubernetes" => self.options.kubernetes = parsed(&input.parse()?)?,
            "gatekeeper_engine" => self.options.gatekeeper_engine = parsed(&input.parse()?)?,
            "validate_crds" => self.options.validates_crds = input.parse::<LitBool>()?.value,
            "allow" => self.options.allow.extend(codes(input, Level::Allow)?),
            "deny" => self.options.deny.extend(codes(input, Level::Deny)?),
            _ => return Err(Error::new(name.span(), EXPECTED)),
        }
        Ok(())
    }
}

fn missing_output(path: &str) -> String {
    let folder = env::var("OUT_DIR").unwrap_or_default();
    match path.strip_prefix(&folder) {
        Some(name) if !name.starts_with(std::path::is_separator) => {
            format!("`OUT_DIR` does not end in a slash: write {:?}", format!("/{name}"))
        }
        _ => format!("the build script did not write {path:?}"),
    }
}

fn parsed<T: FromStr<Err: Display>>(literal: &LitStr) -> Result<T> {
    literal.value().parse().map_err(|cause| Error::new(literal.span(), cause))
}

fn codes(input: ParseStream<'_>, level: Level) -> Result<Vec<String>> {
    let list;
    bracketed!(list in input);
    let checked = |code: &LitStr| {
        level.check(&code.value()).map(|()| code.value()).map_err(|cause| Error::new(code.span(), cause))
    };
    Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?.iter().map(checked).collect()
}

impl Parse for Arguments {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut arguments = Self::default();
        while !input.is_empty() {
            match PathArgument::is_next(input) {
                true => arguments.add_path(PathArgument::parse(input)?)?,
                false => arguments.add_option(input)?,
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if arguments.inputs.is_empty() {
            return Err(Error::new(Span::call_site(), r#"no policies given: pass a path or `yaml = "..."`"#));
        }
        Ok(arguments)
    }
}
