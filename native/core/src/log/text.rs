//! Keeps a page's text from becoming a second field or a second line.

use std::borrow::Cow;
use std::fmt::{self, Write};

use crate::limits::LOG_TEXT_MAX_BYTES;

/// Controls, line separators, and the marks that hide or reorder text in a viewer.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Makes any text safe to show in a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars().map(|c| if is_unprintable(c) { c.escape_unicode().to_string() } else { c.into() }).collect()
}

fn is_bare(c: char) -> bool {
    !(is_unprintable(c) || c.is_whitespace() || matches!(c, '"' | '\\' | '='))
}

/// A long text is cut, and ends in `…`.
pub fn shorten(text: &str) -> Cow<'_, str> {
    if text.len() <= LOG_TEXT_MAX_BYTES {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(LOG_TEXT_MAX_BYTES - '…'.len_utf8())]).into()
}

/// Writes a plain word as it is, and anything else as a JSON string, shortened.
pub fn write(out: &mut impl Write, text: &str) -> fmt::Result {
    let text = shorten(text);
    if !text.is_empty() && text.chars().all(is_bare) {
        return out.write_str(&text);
    }
    out.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' => write!(out, "\\{c}")?,
            '\n' => out.write_str("\\n")?,
            // With `=` escaped too, a search for `seq=` or for HiLog's `==LOGS` marker cannot match inside a text.
            _ if c == '=' || is_unprintable(c) => write!(out, "\\u{:04x}", u32::from(c))?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}

/// Splits at the first `mark`, which is left out. Keys and values are short, so a plain loop beats `split_once`.
#[inline]
pub fn split_at_byte(input: &str, mark: u8) -> Option<(&str, &str)> {
    let at = input.bytes().position(|byte| byte == mark)?;
    Some((&input[..at], &input[at + 1..]))
}

/// Reads the value at the start of `input`, and returns it with what follows the space after it.
#[inline]
pub fn read(input: &str) -> Option<(Cow<'_, str>, &str)> {
    let Some(quoted) = input.strip_prefix('"') else {
        return split_at_byte(input, b' ').map(|(word, rest)| (word.into(), rest));
    };
    let (text, rest) = match quoted.split_once('"')? {
        (text, rest) if !text.contains('\\') => (text.into(), rest),
        _ => {
            let mut strings = serde_json::Deserializer::from_str(input).into_iter::<String>();
            (strings.next()?.ok()?.into(), &input[strings.byte_offset()..])
        }
    };
    Some((text, rest.strip_prefix(' ')?))
}
