//! The `eval` command: prints the value that a CEL expression has in a policy.

mod json;

use std::io::IsTerminal;
use std::process::ExitCode;

use celadmit::__private::Value;
use celadmit::Scratch;
use celadmit_build::driver::{self, Query};
use celadmit_manifest::document;
use celadmit_manifest::escape::{push_json, visible};

use crate::failure::Failure;
use crate::policies::{self, Settings};

#[derive(clap::Args)]
#[command(mut_arg("gatekeeper_engine", |engine| engine.hide(true)))]
#[command(mut_arg("conftest", |flag| flag.hide(true)), mut_arg("data", |flag| flag.hide(true)))]
pub(crate) struct Arguments {
    /// A CEL expression, or `-` to read one from standard input
    #[arg(allow_hyphen_values = true, value_parser = expression)]
    expression: String,
    #[command(flatten)]
    request: celadmit_app::eval::Arguments,
    /// Print the API server's cost of the evaluation to standard error
    #[arg(long)]
    cost: bool,
    /// Use the functions and variables of Kyverno's policies
    #[arg(long, conflicts_with = "params", hide = cfg!(not(feature = "kyverno")))]
    kyverno: bool,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let stopped = |why: String| Failure::Stopped(visible(&why));
    if arguments.kyverno && cfg!(not(feature = "kyverno")) {
        return Err(stopped("--kyverno needs a celadmit that was built with the feature `kyverno`".into()));
    }
    let inputs = arguments.request.read().map_err(stopped)?;
    let expression = arguments.expression.as_str();
    let query = Query {
        expression,
        object: inputs.subject(),
        operation: inputs.operation(),
        params: inputs.params.as_ref(),
        definitions: inputs.definitions(),
        is_kyverno: arguments.kyverno,
    };
    let (diagnostics, set) = driver::expression(&query, &arguments.settings.options());
    policies::show(&diagnostics);
    let set = set.ok_or_else(|| stopped("the expression was not evaluated".into()))?;
    if inputs.subject().is_none() && set.program().policies.iter().any(|policy| policy.reads_request) {
        return Err(stopped("the expression reads the request, and there is none without --object or --old".into()));
    }
    let prepared = inputs.prepare(&set).map_err(stopped)?;

    let mut scratch = Scratch::new();
    let evaluated = set.evaluator(&prepared.cluster).expression(prepared.review.as_deref(), &mut scratch);
    let (value, cost) = evaluated.map_err(|error| stopped(prepared.error(&error.to_string(), expression)))?;
    let status = if let Value::Error(fault) = value {
        let error = prepared.error(&fault.to_string(), expression);
        crate::tell(&visible(&format!("error: expression '{expression}' resulted in error: {error}")));
        let absent = [("object", "--object", query.object.is_none()), ("params", "--params", query.params.is_none())];
        for (name, option, _) in absent.iter().filter(|(name, _, is_absent)| *is_absent && expression.contains(name)) {
            crate::tell(&format!("note: `{name}` is null without {option}"));
        }
        ExitCode::FAILURE
    } else {
        let json = json::of(&value, &|text| prepared.text(text))?;
        let mut out = String::new();
        push_json(&if std::io::stdout().is_terminal() { format!("{json:#}\n") } else { format!("{json}\n") }, &mut out);
        crate::print(&out)?;
        ExitCode::SUCCESS
    };
    if arguments.cost {
        crate::tell(&format!("cost: {cost}"));
    }
    Ok(status)
}

/// `-1` is an expression, but a misspelt option is not.
fn expression(text: &str) -> Result<String, String> {
    match text.strip_prefix("--") {
        Some(rest) if rest.starts_with(char::is_alphabetic) => Err("there is no such option".into()),
        _ if text == "-" => {
            let mut input = std::io::Read::take(std::io::stdin(), (1 << 20) + 1);
            match document::read_to_string(&mut input) {
                _ if input.limit() == 0 => Err("standard input holds more than 1 MiB".into()),
                Ok(text) => Ok(text.trim_end().into()),
                Err(cause) => Err(format!("cannot read standard input: {cause}")),
            }
        }
        _ => Ok(text.into()),
    }
}
