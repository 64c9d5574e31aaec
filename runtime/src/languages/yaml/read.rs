//! Builds a value from the events of the text's first document.

use std::cell::Cell;
use std::collections::HashMap;

use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use libyaml_safer::{Encoding, Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use super::scalar::{Scalar, is_timestamp, resolve};
use crate::languages::context::Context;
use crate::values::{GoFloat, Map, Value};

const MAX_DEPTH: usize = 256;
/// Go takes any bits after the last whole byte.
static BINARY: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));
/// How much text the aliases of one document may repeat.
const MAX_ALIASED_BYTES: usize = 64 << 20;
/// The parser panics if the text ends inside a block scalar's line or an escape. So this line break is added, which
/// unlike `\n` can be told from the text's own.
const LAST_BREAK: char = '\u{2028}';
/// It also panics at a tag that a comma follows. So it is given this noncharacter for each `!` that could start one.
const MASK: &str = "\u{fdd0}";
/// It lacks go-yaml's escape `\'`. So it is given this between the two characters: within double quotes the backslashes
/// then make an escape, and everywhere a backslash and this noncharacter are left to take out.
const FILLER: &str = "\\\u{fdd1}";
/// How far a key's `:` may be from its start. go-yaml counts characters, and the parser bytes.
const MAX_KEY_LENGTH: usize = 1024;
/// go-yaml decodes this many bytes at a time, and none after the first document.
const DECODED_BYTES: usize = 512;
const ODD_TAG: &str = "the YAML parser cannot read a tag with a comma or a bracket in it or directly after it";

/// Why a text gave no value.
pub(crate) enum Unread {
    /// go-yaml refuses it too, or the evaluation has halted.
    Invalid,
    /// go-yaml may take it.
    Unsupported(&'static str),
}

/// A language's value for an integer or a float; `None` for one that JSON cannot hold.
type ToNumber<'a> = fn(&Context<'a>, Scalar<'a>) -> Option<Value<'a>>;

#[derive(Clone, Copy)]
enum Node<'a> {
    Scalar(Scalar<'a>),
    /// The key `<<`.
    Merge,
    Collection(Value<'a>),
}

/// How much has been read, with each alias counted as what it stands for.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    bytes: usize,
}

struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    to_number: ToNumber<'a>,
    unsupported: Cell<Option<&'static str>>,
    parser: Parser<&'c [u8]>,
    /// What the parser reads, short of [`LAST_BREAK`].
    source: &'c str,
    /// Whether brackets or braces are open.
    is_in_flow: bool,
    is_masked: bool,
    /// Each name's latest position in `anchored`.
    anchors: HashMap<String, usize>,
    /// `None` until the node ends, so that it cannot hold itself.
    anchored: Vec<Option<(Node<'a>, Size)>>,
    total: Size,
    aliased: Size,
}

pub(crate) fn read<'a>(cx: &Context<'a>, text: &str, to_number: ToNumber<'a>) -> Result<Value<'a>, Unread> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // What go-yaml makes of it depends on where its buffer happens to start.
    if text.contains('\u{feff}') {
        return Err(Unread::Unsupported("the YAML parser cannot read a byte order mark after the start of the text"));
    }
    // The parser holds a copy with four bytes for each character.
    cx.reserve(text.len().saturating_mul(8)).or(Err(Unread::Invalid))?;
    let mut given = masked(text);
    let (end, is_masked) = (given.len(), given.len() > text.len());
    let may_be_escaped = || text.to_ascii_lowercase().split('\\').skip(1).any(spells_mask);
    if is_masked && (text.contains(['\u{fdd0}', '\u{fdd1}']) || may_be_escaped()) {
        return Err(Unread::Unsupported(
            "the YAML parser cannot read this text, which may hold the noncharacter U+FDD0 or U+FDD1",
        ));
    }
    given.push(LAST_BREAK);
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    parser.set_input(given.as_bytes());
    let (anchors, anchored, total, aliased) = Default::default();
    let (source, unsupported) = (&given[..end], Cell::new(None));
    let mut reader = Reader {
        cx,
        to_number,
        unsupported,
        parser,
        source,
        is_in_flow: false,
        is_masked,
        anchors,
        anchored,
        total,
        aliased,
    };
    reader.document().ok_or_else(|| match reader.unsupported.get() {
        Some(why) => Unread::Unsupported(why),
        None if cx.halt.get().is_none() && opens_with_empty_brackets(text) => {
            Unread::Unsupported("the YAML parser cannot read a text that goes on after an opening `[]` or `{}`")
        }
        None => Unread::Invalid,
    })
}

/// go-yaml may take those for the whole document, and not look at what follows.
fn opens_with_empty_brackets(text: &str) -> bool {
    let lines = text.split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']).filter(|line| !line.starts_with('%'));
    let uncommented = lines.filter_map(|line| line.strip_prefix("---").unwrap_or(line).split('#').next());
    let mut letters = uncommented.flat_map(str::chars).filter(|letter| !letter.is_whitespace());
    matches!(letters.next().zip(letters.next()), Some(('[', ']') | ('{', '}')))
}

fn masked(text: &str) -> String {
    let mut masked = String::with_capacity(text.len() + LAST_BREAK.len_utf8());
    for word in text.split_inclusive([' ', '\t', '\r', '\n']) {
        let (before, after) = word.split_at(word.rfind(',').unwrap_or(0));
        for part in [&before.replace('!', MASK), after].into_iter().flat_map(|part| part.split_inclusive('\'')) {
            let Some(head) = part.strip_suffix('\'') else {
                masked.push_str(part);
                continue;
            };
            let is_escaped = head.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
            masked.extend([head, if is_escaped { FILLER } else { "" }, "'"]);
        }
    }
    masked
}

/// Whether the lower-case text after a backslash is the escape of a noncharacter that masks.
fn spells_mask(escape: &str) -> bool {
    escape.starts_with("ufdd") || escape.starts_with("u0000fdd")
}

impl<'a> Reader<'_, 'a> {
    fn refuse<T>(&self, why: &'static str) -> Option<T> {
        self.unsupported.set(Some(why));
        None
    }

    fn binary(&self, text: &str) -> Option<&'a str> {
        let bytes = BINARY.decode(text.replace(['\r', '\n'], "")).ok()?;
        let text = str::from_utf8(&bytes).ok().or_else(|| self.refuse("decoded bytes are not UTF-8"))?;
        Some(self.cx.arena().alloc_str(text))
    }

    fn next(&mut self) -> Option<Event> {
        let error = match self.parser.parse() {
            Ok(event) => return (!self.go_refuses(&event)).then_some(event),
            Err(error) => error,
        };
        let Some(mark) = error.problem_mark() else {
            return match self.source.len() > DECODED_BYTES {
                true => self.refuse("the YAML parser cannot read a long text with a control character in it"),
                false => None,
            };
        };
        let (before, rest) = self.source.split_at_checked(mark.index as usize)?;
        let line = before.rsplit(['\n', '\r']).next()?;
        match error.context().unwrap_or_default() {
            _ if line.len() > MAX_KEY_LENGTH && !line.is_ascii() => {
                self.refuse("the YAML parser cannot read a line of over 1,024 bytes that may start with a key")
            }
            "while scanning a tag" | "while parsing a tag" if rest.starts_with(['[', ']']) => self.refuse(ODD_TAG),
            _ if error.problem() == "found unexpected ':'" => self
                .refuse("the YAML parser cannot read unquoted text that ends in a colon before a comma or a bracket"),
            _ => None,
        }
    }

    /// Whether it uses one of the things that YAML 1.2 added.
    fn go_refuses(&self, event: &Event) -> bool {
        match &event.data {
            EventData::DocumentStart { version_directive: Some(version), .. } => version.minor != 1,
            EventData::Scalar { style: ScalarStyle::Plain, value, .. } => self.is_in_flow && value.contains('?'),
            EventData::Scalar { style: ScalarStyle::DoubleQuoted, .. } => {
                let written = self.source.get(event.start_mark.index as usize..event.end_mark.index as usize);
                written.is_some_and(|written| written.split(r"\\").any(|part| part.contains(r"\/")))
            }
            _ => false,
        }
    }

    fn document(&mut self) -> Option<Value<'a>> {
        self.next()?;
        if self.next()?.data == EventData::StreamEnd {
            return Some(Value::Null);
        }
        self.total.nodes += 1;
        let event = self.next()?;
        let root = self.node(event, 0)?;
        self.next()?;
        self.value(root)
    }

    fn node(&mut self, event: Event, depth: usize) -> Option<Node<'a>> {
        self.cx.round()?;
        if depth >= MAX_DEPTH {
            return self.refuse("the YAML parser cannot read a text that nests this deeply");
        }
        let (depth, before) = (depth + 1, self.total);
        self.total.nodes += 1;
        let (EventData::Scalar { anchor, .. }
        | EventData::SequenceStart { anchor, .. }
        | EventData::MappingStart { anchor, .. }) = &event.data
        else {
            let EventData::Alias { anchor } = &event.data else { return None };
            return self.alias(anchor);
        };
        self.check_aliasing()?;
        let position = anchor.clone().map(|name| {
            self.anchors.insert(name, self.anchored.len());
            self.anchored.push(None);
            self.anchored.len() - 1
        });
        let was_in_flow = self.is_in_flow;
        self.is_in_flow |= matches!(
            event.data,
            EventData::SequenceStart { style: SequenceStyle::Flow, .. }
                | EventData::MappingStart { style: MappingStyle::Flow, .. }
        );
        let node = match event.data {
            EventData::Scalar { tag, mut value, style, .. } => {
                if event.end_mark.index > self.source.len() as u64 && value.ends_with(LAST_BREAK) {
                    if self.source.chars().rev().take_while(|last| last.is_whitespace()).any(|last| last == LAST_BREAK)
                    {
                        return self.refuse("the YAML parser cannot read a block of text that ends in U+2028");
                    }
                    value.pop();
                }
                self.scalar(&value, tag.as_deref(), style == ScalarStyle::Plain)?
            }
            EventData::SequenceStart { .. } => Node::Collection(self.sequence(depth)?),
            _ => Node::Collection(self.mapping(depth)?),
        };
        self.is_in_flow = was_in_flow;
        if let Some(position) = position {
            let size = Size { nodes: self.total.nodes - before.nodes, bytes: self.total.bytes - before.bytes };
            self.anchored[position] = Some((node, size));
        }
        Some(node)
    }

    fn alias(&mut self, name: &str) -> Option<Node<'a>> {
        let (node, size) = self.anchored[*self.anchors.get(name)?]?;
        for sum in [&mut self.total, &mut self.aliased] {
            *sum = Size { nodes: sum.nodes + size.nodes, bytes: sum.bytes + size.bytes };
        }
        self.check_aliasing()?;
        if self.aliased.bytes > MAX_ALIASED_BYTES {
            return self.refuse("the aliases in a YAML text repeat more than 64 MiB");
        }
        Some(if let Node::Merge = node { Node::Scalar(Scalar::Text("<<")) } else { node })
    }

    /// go-yaml lets aliases make up 99% of up to 400,000 nodes, falling to 10% of 4,000,000.
    fn check_aliasing(&self) -> Option<()> {
        let (total, aliased) = (self.total.nodes as f64, self.aliased.nodes as f64);
        let share = (0.99 - 0.89 * (total - 400_000.0) / 3_600_000.0).clamp(0.1, 0.99);
        (total <= 1000.0 || aliased / total <= share).then_some(())
    }

    fn scalar(&mut self, text: &str, tag: Option<&str>, is_plain: bool) -> Option<Node<'a>> {
        self.total.bytes += text.len();
        self.cx.reserve(text.len()).ok()?;
        let text = match self.is_masked {
            true if is_plain && text.starts_with(MASK) => return self.refuse(ODD_TAG),
            true => self.cx.arena().alloc_str(&text.replace(MASK, "!").replace(FILLER, "")),
            false => self.cx.arena().alloc_str(text),
        };
        let kind = match tag {
            None if is_plain => None,
            Some("!") if text == "<<" => None,
            _ => Some(tag.and_then(|tag| tag.strip_prefix("tag:yaml.org,2002:")).unwrap_or("str")),
        };
        Some(Node::Scalar(match kind {
            None | Some("merge") if text == "<<" => return Some(Node::Merge),
            None => resolve(text),
            Some(kind @ ("null" | "bool" | "int" | "float")) => match (kind, resolve(text)) {
                ("float", Scalar::Integer(number)) => Scalar::Float(i64::try_from(number).ok()? as f64),
                ("null", scalar @ Scalar::Null)
                | ("bool", scalar @ Scalar::Bool(_))
                | ("int", scalar @ Scalar::Integer(_))
                | ("float", scalar @ Scalar::Float(_)) => scalar,
                _ => return None,
            },
            Some("timestamp") if !is_timestamp(text) => return None,
            Some("binary") => Scalar::Text(self.binary(text)?),
            Some(_) => Scalar::Text(text),
        }))
    }

    fn sequence(&mut self, depth: usize) -> Option<Value<'a>> {
        let mut items = bumpalo::collections::Vec::new_in(self.cx.arena());
        loop {
            let event = self.next()?;
            if event.data == EventData::SequenceEnd {
                return Some(Value::List(items.into_bump_slice()));
            }
            let item = self.node(event, depth)?;
            self.cx.scratch.push(&mut items, self.value(item)?);
        }
    }

    /// Of two entries with one key the later wins, also if it comes from `<<`.
    fn mapping(&mut self, depth: usize) -> Option<Value<'a>> {
        let mut entries = Vec::new();
        loop {
            let event = self.next()?;
            if event.data == EventData::MappingEnd {
                self.cx.reserve(size_of_val(entries.as_slice())).ok()?;
                return Some(Value::Map(Map::build(self.cx.arena(), &entries)));
            }
            let (key, event) = (self.node(event, depth)?, self.next()?);
            let is_sequence = matches!(event.data, EventData::SequenceStart { .. });
            let node = self.node(event, depth)?;
            let value = self.value(node)?;
            match key {
                Node::Scalar(key) => entries.push((Value::text(self.name(key)?), value)),
                // Of several maps, the first has the last word.
                Node::Merge => {
                    for source in if is_sequence { value.items() } else { std::slice::from_ref(&value) }.iter().rev() {
                        let Value::Map(source) = source else { return None };
                        entries.extend(source.entries());
                    }
                }
                Node::Collection(_) => return None,
            }
        }
    }

    fn name(&self, key: Scalar<'a>) -> Option<&'a str> {
        Some(match key {
            Scalar::Null => return None,
            Scalar::Bool(truth) => self.cx.print(format_args!("{truth}")),
            Scalar::Integer(number) => self.cx.print(format_args!("{}", i64::try_from(number).ok()?)),
            // A key keeps only the digits of a 32-bit float.
            Scalar::Float(number) => match number as f32 {
                f32::INFINITY => ".inf",
                f32::NEG_INFINITY => "-.inf",
                short if short.is_nan() => ".nan",
                short => self.cx.print(format_args!("{}", GoFloat(short.to_string().parse().ok()?))),
            },
            Scalar::Text(text) => text,
        })
    }

    fn value(&self, node: Node<'a>) -> Option<Value<'a>> {
        match node {
            Node::Collection(value) => Some(value),
            Node::Merge => Some(Value::text("<<")),
            Node::Scalar(Scalar::Null) => Some(Value::Null),
            Node::Scalar(Scalar::Bool(truth)) => Some(Value::Bool(truth)),
            Node::Scalar(number @ (Scalar::Integer(_) | Scalar::Float(_))) => (self.to_number)(self.cx, number),
            Node::Scalar(Scalar::Text(text)) => Some(Value::text(text)),
        }
    }
}
