//! What remains of a subtree, as HTML.

use std::io::{self, Write};

use html5ever::serialize::{Serialize, SerializeOpts, Serializer, TraversalScope};
use html5ever::{QualName, ns};

use super::Node;

impl Node<'_> {
    pub fn to_html(self) -> String {
        self.to_html_keeping(|_, _| true)
    }

    /// With only the attributes whose name and value pass `keeps`.
    pub fn to_html_keeping(self, keeps: fn(&str, &str) -> bool) -> String {
        let mut html = Vec::new();
        // With scripting off, the text inside `<noscript>` is escaped like any other.
        let options = SerializeOpts { scripting_enabled: false, ..SerializeOpts::default() };
        let written = html5ever::serialize(&mut html, &Filtered(self, keeps), options).and_then(|()| html.flush());
        debug_assert!(written.is_ok(), "writing to memory cannot fail");
        String::from_utf8(html).unwrap_or_default()
    }
}

struct Filtered<'a>(Node<'a>, fn(&str, &str) -> bool);

impl Serialize for Filtered<'_> {
    fn serialize<S: Serializer>(&self, out: &mut S, scope: TraversalScope) -> io::Result<()> {
        let Self(node, keeps) = *self;
        if let Some(text) = node.as_text() {
            return out.write_text(text);
        }
        let children =
            |out: &mut S| node.children().try_for_each(|child| Self(child, keeps).serialize(out, scope.clone()));
        if node.parent().is_none() {
            return children(out);
        }
        let name = QualName::new(None, ns!(html), node.name().into());
        let attributes: Vec<_> = node
            .attributes()
            .filter(|(name, value)| keeps(name, value))
            .map(|(name, value)| (QualName::new(None, ns!(), name.into()), value))
            .collect();
        // A formatting element is reopened in each block, so its attributes can outgrow the page.
        crate::budget::count_output(attributes.iter().map(|(_, value)| value.len()).sum());
        out.start_elem(name.clone(), attributes.iter().map(|(name, value)| (name, *value)))?;
        children(out)?;
        out.end_elem(name)
    }
}
