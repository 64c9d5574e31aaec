//! Turns the compiler's output into tokens: the policy set, its diagnostics, and the files to watch.

use std::path::{self, Path, PathBuf};

use celadmit_build::driver::{self, Runtime};
use celadmit_build::{Diagnostic, Severity};
use proc_macro2::{LexError, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Error;

use crate::arguments::Arguments;

pub(crate) fn expand(mut arguments: Arguments) -> TokenStream {
    arguments.options.runtime = Runtime::of_calling_crate();
    // The compiler builds tokens on a thread of its own, where rustc's tokens cannot be made.
    proc_macro2::fallback::force();
    let (report, code) = driver::compile_unformatted(&arguments.inputs, &arguments.options);
    proc_macro2::fallback::unforce();
    let watched: TokenStream = report.files.iter().map(PathBuf::as_path).filter_map(watch).collect();
    let diagnostics: TokenStream = report
        .diagnostics
        .iter()
        .map(|diagnostic| show(diagnostic, arguments.span_of(diagnostic.file.as_deref())))
        .collect();
    let set = match code {
        Some(code) => code.parse().unwrap_or_else(|error: LexError| failed(error.into())),
        None => stub(),
    };
    // rustc tells Cargo of each variable that `env!` reads, so a new value rebuilds the crate.
    let variables = &arguments.variables;
    quote!({ #watched #(const _: &str = ::core::env!(#variables);)* #diagnostics #set })
}

pub(crate) fn failed(error: Error) -> TokenStream {
    let (error, stub) = (error.into_compile_error(), stub());
    quote!({ #error #stub })
}

/// Stands beside an error, so that the code around the macro still type-checks and one mistake gives one error.
fn stub() -> TokenStream {
    let runtime = Runtime::of_calling_crate();
    quote!(#runtime::PolicySet::empty())
}

/// rustc tells Cargo of each file included. The constant is unused, so the bytes do not reach the binary.
fn watch(file: &Path) -> Option<TokenStream> {
    // The compiler has reported a file that cannot be read, and rustc would again.
    std::fs::read(file).ok()?;
    let file = path::absolute(file).ok()?;
    let file = file.to_str()?;
    Some(quote!(
        const _: &[u8] = ::core::include_bytes!(#file);
    ))
}

fn show(diagnostic: &Diagnostic, span: Span) -> TokenStream {
    let text = diagnostic.render();
    // rustc writes the severity itself.
    let text = text.strip_prefix(diagnostic.severity.name()).unwrap_or(&text).trim_end();
    if diagnostic.severity != Severity::Warning {
        return Error::new(span, text).into_compile_error();
    }
    // Stable Rust has no other way for a macro to warn.
    let usage = quote_spanned!(span=> policy_warning);
    quote!(const _: () = {
        #[deprecated(note = #text)]
        const policy_warning: () = ();
        #usage
    };)
}
