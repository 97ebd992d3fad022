//! A small, bounded XML tree that borrows from its source. Entities that a DTD declares are never expanded.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::{resolve_html5_entity, unescape};
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesStart, Event};

use super::{DocumentError, Result};

/// Also bounds the recursion of everything that walks a tree.
const MAX_DEPTH: usize = 200;
const MAX_NODES: usize = 5_000_000;

#[derive(Default)]
pub struct Element<'a> {
    /// With its prefix, as written.
    pub qualified_name: &'a str,
    /// The start tag between its brackets. Attributes are parsed on demand.
    tag: &'a str,
    nodes: Vec<Node<'a>>,
    /// The markup between the tags, as written.
    pub inner_source: &'a str,
}

enum Node<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
}

fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

impl<'a> Element<'a> {
    pub fn name(&self) -> &'a str {
        local(self.qualified_name)
    }

    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        self.attribute_where(|key| local(key) == name)
    }

    /// An attribute such as `r:id`, which may stand beside a plain `id`.
    pub fn prefixed_attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        self.attribute_where(|key| key != name && local(key) == name)
    }

    fn attribute_where(&self, matches: impl Fn(&str) -> bool) -> Option<Cow<'a, str>> {
        let mut attributes = Attributes::new(self.tag, self.qualified_name.len());
        let value = attributes.with_checks(false).map_while(Result::ok).find(|found| matches(found.key.0))?.value;
        Some(if value.contains('&') { unescape(&value).map_or(value.to_string(), String::from).into() } else { value })
    }

    pub fn number<T: std::str::FromStr>(&self, attribute: &str) -> Option<T> {
        self.attribute(attribute)?.parse().ok()
    }

    pub fn flag(&self, attribute: &str) -> Option<bool> {
        self.attribute(attribute).map(|value| !matches!(&*value, "0" | "false" | "off"))
    }

    pub fn elements(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.nodes.iter().filter_map(|node| if let Node::Element(element) = node { Some(element) } else { None })
    }

    pub fn children(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.elements().filter(move |child| child.name() == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children(name).next()
    }

    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |element, name| element.child(name))
    }

    /// The outermost descendants with this name, in document order.
    pub fn find_all(&self, name: &str) -> Vec<&Self> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = self.elements().rev().collect();
        while let Some(element) = pending.pop() {
            if element.name() == name {
                found.push(element);
            } else {
                pending.extend(element.elements().rev());
            }
        }
        found
    }

    pub fn text(&self) -> String {
        let parts = self.nodes.iter().map(|node| match node {
            Node::Text(text) => Cow::Borrowed(&**text),
            Node::Element(element) => element.text().into(),
        });
        parts.collect()
    }
}

/// Decodes by the transport's charset, else by the XML declaration.
pub fn decode(bytes: &[u8], charset: Option<&str>) -> String {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declared = match Reader::from_str(head.trim_start()).read_event() {
        Ok(Event::Decl(declaration)) => declaration.encoding().and_then(Result::ok).map(String::from),
        _ => None,
    };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let declared = declared.filter(|label| !label.to_ascii_lowercase().starts_with("utf-16"));
    crate::text::decode(bytes, charset.or(declared.as_deref())).into_owned()
}

/// The name of the first element, if nothing but a prolog comes before it. The source may be cut short.
pub fn root_name(source: &str) -> Option<&str> {
    let mut rest = source;
    loop {
        rest = rest.trim_start().strip_prefix('<')?;
        if !rest.starts_with(['?', '!']) {
            let name = rest.split([' ', '\t', '\r', '\n', '>', '/']).next()?;
            return name.starts_with(char::is_alphabetic).then(|| local(name));
        }
        rest = rest.split_once(if rest.starts_with("!--") { "-->" } else { ">" })?.1;
    }
}

pub fn parse(source: &str) -> Result<Element<'_>> {
    parse_streaming(source, "", |_| Ok(()))
}

/// Hands each element called `streamed` to `visit` and leaves it out of the tree, so a long list costs no memory.
pub fn parse_streaming<'a>(
    source: &'a str,
    streamed: &str,
    mut visit: impl FnMut(&Element<'a>) -> Result<()>,
) -> Result<Element<'a>> {
    let source = source.trim_start_matches('\u{FEFF}');
    let mut reader = Reader::from_str(source);
    reader.config_mut().allow_dangling_amp = true;
    // Each open element, with where its content starts and how many nodes came before it.
    let mut open: Vec<(Element, usize, usize)> = Vec::new();
    let mut nodes = 0;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| DocumentError::damaged(format!("invalid XML ({error})")))?;
        let end = reader.buffer_position() as usize;
        let element = |tag: &BytesStart| {
            let text = &source[start + 1..][..tag.len()];
            Element { qualified_name: &text[..tag.name().0.len()], tag: text, ..Element::default() }
        };
        nodes += usize::from(!matches!(event, Event::End(_)));
        DocumentError::check_limit(nodes, MAX_NODES, "XML nodes")?;
        let node = match event {
            Event::Start(tag) => {
                open.push((element(&tag), end, nodes - 1));
                DocumentError::check_limit(open.len(), MAX_DEPTH, "levels of XML nesting")?;
                continue;
            }
            Event::Empty(tag) => Node::Element(element(&tag)),
            Event::End(_) => {
                let Some((mut element, content_start, nodes_before)) = open.pop() else { continue };
                element.inner_source = &source[content_start..start];
                if element.name() == streamed {
                    nodes = nodes_before;
                } else {
                    element.nodes.shrink_to_fit();
                }
                Node::Element(element)
            }
            Event::Text(text) => Node::Text(text.xml10_content()),
            Event::CData(text) => Node::Text(text.xml10_content()),
            Event::GeneralRef(reference) => Node::Text(match reference.resolve_char_ref() {
                Ok(Some(character)) => character.to_string().into(),
                _ => resolve_html5_entity(&reference).unwrap_or(&source[start..end]).into(),
            }),
            Event::Eof => return Err(DocumentError::damaged("the XML ends early")),
            _ => continue,
        };
        match (node, open.last_mut()) {
            (Node::Element(root), None) => return Ok(root),
            (Node::Element(element), _) if element.name() == streamed => visit(&element)?,
            (node, Some((parent, ..))) => parent.nodes.push(node),
            (Node::Text(_), None) => {}
        }
    }
}
