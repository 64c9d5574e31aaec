//! The workflow commands by which GitHub Actions annotates files.

use celadmit_manifest::escape::push_visible;

use super::{Annotation, Level};

/// Appends the annotation as one line.
pub fn command(annotation: &Annotation<'_>, out: &mut String) {
    out.extend(["::", if annotation.level == Level::Note { "notice" } else { annotation.level.name() }, " "]);
    if let Some(file) = annotation.file {
        out.push_str("file=");
        escape(file.strip_prefix("./").unwrap_or(file), true, out);
        out.push(',');
    }
    out.extend(annotation.line.map(|line| format!("line={line},")));
    out.extend(annotation.column.map(|column| format!("col={column},")));
    out.push_str("title=");
    escape(annotation.rule, true, out);
    out.push_str("::");
    escape(&annotation.message, false, out);
    out.push('\n');
}

fn escape(text: &str, is_property: bool, out: &mut String) {
    for letter in text.chars() {
        match letter {
            '%' => out.push_str("%25"),
            '\r' => out.push_str("%0D"),
            '\n' => out.push_str("%0A"),
            ':' if is_property => out.push_str("%3A"),
            ',' if is_property => out.push_str("%2C"),
            _ => push_visible(letter, out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_are_escaped() {
        let (file, message) = (Some("./a,b:100%\r\n"), "a,b:\n\u{1b}".to_owned());
        let mut line = String::new();
        command(&Annotation { rule: "r", level: Level::Note, message, file, line: Some(2), column: None }, &mut line);
        assert_eq!(line, "::notice file=a%2Cb%3A100%25%0D%0A,line=2,title=r::a,b:%0A\\u{1b}\n");
    }
}
