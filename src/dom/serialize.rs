//! What remains of a subtree, as HTML.

use std::io::{self, Write};

use html5ever::serialize::{Serialize, SerializeOpts, Serializer, TraversalScope};
use html5ever::{QualName, ns};

use super::Node;

impl Node<'_> {
    pub fn to_html(self) -> String {
        let mut html = Vec::new();
        // With scripting off, the text inside `<noscript>` is escaped like any other.
        let options = SerializeOpts { scripting_enabled: false, ..SerializeOpts::default() };
        let written = html5ever::serialize(&mut html, &self, options).and_then(|()| html.flush());
        debug_assert!(written.is_ok(), "writing to memory cannot fail");
        String::from_utf8_lossy(&html).into_owned()
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, out: &mut S, scope: TraversalScope) -> io::Result<()> {
        if let Some(text) = self.as_text() {
            return out.write_text(text);
        }
        let children = |out: &mut S| self.children().try_for_each(|child| child.serialize(out, scope.clone()));
        if self.parent().is_none() {
            return children(out);
        }
        let name = QualName::new(None, ns!(html), self.name().into());
        let attributes: Vec<_> =
            self.attributes().map(|(name, value)| (QualName::new(None, ns!(), name.into()), value)).collect();
        out.start_elem(name.clone(), attributes.iter().map(|(name, value)| (name, *value)))?;
        children(out)?;
        out.end_elem(name)
    }
}
