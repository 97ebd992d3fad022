//! Hands html5gum's tokens to html5ever's tree builder. With html5ever's own tokenizer, parsing takes twice as long.

use std::ops::Range;

use foldhash::HashMap;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::TreeBuilder;
use html5ever::{Attribute, LocalName, QualName, ns};
use html5gum::{Emitter, State, Tokenizer};

use super::linked::Sink;
use crate::budget::checkpoint;
use crate::dom::DomError;

/// Only this many attributes are checked for duplicates, to avoid quadratic time. Look-ups find the first anyway.
const CHECKED_FOR_REPEATS: usize = 64;

pub fn feed(html: &str, tree: &TreeBuilder<u32, Sink>) -> Result<(), DomError> {
    let html = html.strip_prefix('\u{FEFF}').unwrap_or(html);
    let emitter = TreeEmitter {
        source: Source { bytes: html.as_bytes(), shared: html.into() },
        tree,
        text: TextBuffer::default(),
        tag: Vec::new(),
        is_end_tag: false,
        is_self_closing: false,
        last_start_tag: Vec::new(),
        attributes: Vec::new(),
        attribute: Vec::new(),
        value: TextBuffer::default(),
        names: HashMap::default(),
        doctype: Default::default(),
        forces_quirks: false,
        refusal: None,
    };
    Tokenizer::new_with_emitter(html, emitter).flatten().next().map_or(Ok(()), Err)
}

struct Source<'a> {
    bytes: &'a [u8],
    shared: StrTendril,
}

/// Text that is a span of the source for as long as no entity or line ending has changed it. Most is never copied.
#[derive(Default)]
struct TextBuffer {
    span: Range<usize>,
    changed: Vec<u8>,
}

impl TextBuffer {
    #[inline]
    fn push(&mut self, bytes: &[u8], source: &Source) {
        if self.changed.is_empty() {
            let offset = bytes.as_ptr().addr().wrapping_sub(source.bytes.as_ptr().addr());
            if self.span.is_empty() && offset < source.bytes.len() {
                return self.span = offset..offset + bytes.len();
            }
            if offset == self.span.end || source.bytes[self.span.end..].starts_with(bytes) {
                return self.span.end += bytes.len();
            }
            self.changed.extend(&source.bytes[std::mem::take(&mut self.span)]);
        }
        self.changed.extend(bytes);
    }

    fn take(&mut self, source: &Source) -> StrTendril {
        let span = std::mem::take(&mut self.span);
        if self.changed.is_empty() {
            return source.shared.try_subtendril(span.start as u32, span.len() as u32).unwrap_or_default();
        }
        let text = tendril(&self.changed);
        self.changed.clear();
        text
    }
}

fn tendril(bytes: &[u8]) -> StrTendril {
    StrTendril::try_from_byte_slice(bytes).unwrap_or_default()
}

/// Interning a name takes a slow hash and, for a custom one, a lock.
fn intern(name: &[u8], known: &mut HashMap<Box<[u8]>, LocalName>) -> LocalName {
    known.get(name).cloned().unwrap_or_else(|| {
        let interned = LocalName::from(String::from_utf8_lossy(name));
        known.insert(name.into(), interned.clone());
        interned
    })
}

struct TreeEmitter<'a> {
    source: Source<'a>,
    tree: &'a TreeBuilder<u32, Sink>,
    text: TextBuffer,
    tag: Vec<u8>,
    is_end_tag: bool,
    is_self_closing: bool,
    last_start_tag: Vec<u8>,
    attributes: Vec<Attribute>,
    attribute: Vec<u8>,
    value: TextBuffer,
    names: HashMap<Box<[u8]>, LocalName>,
    /// Its name, public id and system id, which decide how a table closes a paragraph.
    doctype: [Option<Vec<u8>>; 3],
    forces_quirks: bool,
    refusal: Option<DomError>,
}

impl TreeEmitter<'_> {
    fn send(&mut self, token: Token) -> Option<State> {
        checkpoint();
        let next = self.tree.process_token(token, 1);
        self.refusal = self.tree.sink.excess();
        match next {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        }
    }

    fn send_text(&mut self) {
        if !self.text.span.is_empty() || !self.text.changed.is_empty() {
            let text = self.text.take(&self.source);
            self.send(Token::CharacterTokens(text));
        }
    }

    fn begin_tag(&mut self, is_end_tag: bool) {
        (self.is_end_tag, self.is_self_closing) = (is_end_tag, false);
        self.tag.clear();
    }

    fn end_attribute(&mut self) {
        if self.attribute.is_empty() {
            return;
        }
        checkpoint();
        let (name, value) = (intern(&self.attribute, &mut self.names), self.value.take(&self.source));
        self.attribute.clear();
        if !self.attributes.iter().take(CHECKED_FOR_REPEATS).any(|earlier| earlier.name.local == name) {
            self.attributes.push(Attribute { name: QualName::new(None, ns!(), name), value });
        }
    }

    fn push_doctype(&mut self, part: usize, bytes: &[u8]) {
        self.doctype[part].get_or_insert_default().extend(bytes);
    }
}

impl Emitter for TreeEmitter<'_> {
    /// The tokenizer yields only when parsing must be abandoned.
    type Token = DomError;

    fn pop_token(&mut self) -> Option<DomError> {
        self.refusal.clone()
    }

    #[inline]
    fn emit_string(&mut self, bytes: &[u8]) {
        if bytes != b"\0" {
            return self.text.push(bytes, &self.source);
        }
        self.send_text();
        self.send(Token::NullCharacterToken);
    }

    fn init_start_tag(&mut self) {
        self.begin_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.begin_tag(true);
    }

    fn push_tag_name(&mut self, bytes: &[u8]) {
        self.tag.extend(bytes);
    }

    fn set_self_closing(&mut self) {
        self.is_self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.end_attribute();
    }

    fn push_attribute_name(&mut self, bytes: &[u8]) {
        self.attribute.extend(bytes);
    }

    #[inline]
    fn push_attribute_value(&mut self, bytes: &[u8]) {
        self.value.push(bytes, &self.source);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.send_text();
        self.end_attribute();
        let tag = Tag {
            kind: if self.is_end_tag { TagKind::EndTag } else { TagKind::StartTag },
            name: intern(&self.tag, &mut self.names),
            self_closing: self.is_self_closing,
            #[expect(
                clippy::drain_collect,
                reason = "the buffer keeps its room, and the tag gets no more than it needs"
            )]
            attrs: self.attributes.drain(..).collect(),
            had_duplicate_attributes: false,
        };
        if !self.is_end_tag {
            std::mem::swap(&mut self.last_start_tag, &mut self.tag);
        }
        self.send(Token::TagToken(tag))
    }

    fn set_last_start_tag(&mut self, name: Option<&[u8]>) {
        self.last_start_tag = name.unwrap_or_default().into();
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.tag == self.last_start_tag
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.send_text();
        self.tree.adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn emit_current_comment(&mut self) {
        self.send_text();
        self.send(Token::CommentToken(StrTendril::new()));
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn init_doctype(&mut self) {
        (self.doctype, self.forces_quirks) = Default::default();
    }

    fn push_doctype_name(&mut self, bytes: &[u8]) {
        self.push_doctype(0, bytes);
    }

    fn set_doctype_public_identifier(&mut self, bytes: &[u8]) {
        self.push_doctype(1, bytes);
    }

    fn push_doctype_public_identifier(&mut self, bytes: &[u8]) {
        self.push_doctype(1, bytes);
    }

    fn set_doctype_system_identifier(&mut self, bytes: &[u8]) {
        self.push_doctype(2, bytes);
    }

    fn push_doctype_system_identifier(&mut self, bytes: &[u8]) {
        self.push_doctype(2, bytes);
    }

    fn set_force_quirks(&mut self) {
        self.forces_quirks = true;
    }

    fn emit_current_doctype(&mut self) {
        self.send_text();
        let [name, public_id, system_id] = self.doctype.each_ref().map(|part| part.as_deref().map(tendril));
        self.send(Token::DoctypeToken(Doctype { name, public_id, system_id, force_quirks: self.forces_quirks }));
    }

    fn emit_eof(&mut self) {
        self.send_text();
        self.send(Token::EOFToken);
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn emit_error(&mut self, _: html5gum::Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
}

#[cfg(test)]
mod tests {
    use html5ever::tendril::TendrilSink;

    use super::super::linked::Sink;
    use super::super::{Builder, lay_out};
    use crate::dom::Dom;

    #[test]
    fn the_tree_is_the_one_that_html5ever_builds_alone() {
        let pieces: Vec<&str> = "<p>|</p>|<b x=1 x=2>|</b>|<A HREF='a&amp;b&c=é'>|</a>|<table>|<tr>|<td>|</table>|<pre>|\n|\r\n|\r|\0\
            |text é|語|&amp;|&notit;|&#x41|&|<|</|>|\"|<!-- a -->|<!--|-->|<script>|</script>|</scripts>|</SCRIPT >|<style>\
            |</style>|<textarea>|</textarea>|<title>|</title>|<svg>|</svg>|<![CDATA[a<b]]>|<math>|<br/>|<i a b = \"c\" d=é/>\
            |<select>|<option>|<template>|</template>|<noscript>|</noscript>|<body id=a>|<!doctype html>|<xmp>| "
            .split('|')
            .collect();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3_000 {
            let html: String = (0..random.usize(1..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let mut builder = Builder::new(false, 0, 0);
            lay_out(html5ever::parse_document(Sink::new(0), Default::default()).one(&*html), 0, 0, &mut builder)
                .unwrap();
            assert_eq!(Dom::parse(&html).unwrap().root().to_html(), builder.finish().root().to_html(), "{html:?}");
        }
    }
}
