//! Greets its argument with one template.

use askama::Template;

#[derive(Template)]
#[template(source = "Hello, {{ name }}!", ext = "html")]
struct Greeting {
    name: String,
}

fn main() {
    println!("{}", Greeting { name: std::env::args().nth(1).unwrap_or_default() });
}
