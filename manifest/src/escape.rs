//! Keeps users' names and text from commanding a terminal or a CI runner, wherever they are printed.

/// The text on one line, with whatever could act as a command escaped.
pub fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_text(text, &mut out);
    out
}

/// Appends each character as [`push_visible`] does.
pub fn push_text(text: &str, out: &mut String) {
    // With no early exit, this is a loop over vectors.
    let is_harmless = text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte) & (byte != b'#'));
    if is_harmless && !out.ends_with("##") {
        out.push_str(text);
    } else {
        text.chars().for_each(|letter| push_visible(letter, out));
    }
}

/// Appends a character, or its escape if it could command a terminal, end a line or reorder the text around it.
pub fn push_visible(letter: char, out: &mut String) {
    match letter {
        '\t' => out.push(letter),
        // GitHub's runner takes `##[` for a command anywhere in a line.
        '[' if out.ends_with("##") => out.push_str("\\["),
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.extend(letter.escape_default()),
        _ if is_unsafe_in_json(letter) => out.extend(letter.escape_default()),
        _ => out.push(letter),
    }
}

/// Appends JSON in which those characters are escaped too. They can stand only inside its strings.
pub fn push_json(json: &str, out: &mut String) {
    if json.is_ascii() && !json.contains('\u{7f}') && !json.contains("##[") {
        return out.push_str(json);
    }
    for letter in json.chars() {
        if is_unsafe_in_json(letter) || (letter == '[' && out.ends_with("##")) {
            out.push_str(&format!("\\u{:04x}", u32::from(letter)));
        } else {
            out.push(letter);
        }
    }
}

/// The controls, separators and direction marks that a JSON writer leaves as they are.
fn is_unsafe_in_json(letter: char) -> bool {
    matches!(letter, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    const TEXT: &str = "é\t\u{1b}[2J\r\n\u{9b}\u{202e}##[error]";

    #[test]
    fn commands_become_text() {
        assert_eq!(super::visible(TEXT), "é\t\\u{1b}[2J\\r\\n\\u{9b}\\u{202e}##\\[error]");
    }

    #[test]
    fn escaped_json_reads_back_the_same() {
        for text in [TEXT, "##[error]"] {
            let mut json = String::new();
            super::push_json(&serde_json::json!(text).to_string(), &mut json);
            assert_eq!(super::visible(&json), json);
            assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
