//! Regular expressions: the language's `matches`, and Kubernetes' `find` and `findAll`.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // The API server's cost model knows only the method.
    row("matches(string, string) -> bool", Entry::Regex { computed: "regex::matches", literal: "regex::matches_literal" }),
    row("string.matches(string) -> bool", Entry::Regex { computed: "regex::matches", literal: "regex::matches_literal" }).cost(Cost::Overload("cost::matches")),
    row("string.find(string) -> string", Entry::Regex { computed: "regex::find", literal: "regex::find_literal" }).cost(Cost::Function("cost::find")),
    row("string.findAll(string) -> list(string)", Entry::Regex { computed: "regex::find_all", literal: "regex::find_all_literal" }).cost(Cost::Function("cost::find")),
    row("string.findAll(string, int) -> list(string)", Entry::Regex { computed: "regex::find_first", literal: "regex::find_first_literal" }).cost(Cost::Function("cost::find")).variadic(),
];
