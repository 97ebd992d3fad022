//! HTML into a [`Dom`]: html5ever builds a linked tree, which is then laid out as a person would see it.

mod linked;
mod tokens;

use std::collections::HashMap;
use std::mem::take;

use encoding_rs::Encoding;
use html5ever::buffer_queue::BufferQueue;
use html5ever::interface::TreeSink;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::Tokenizer;
use html5ever::tree_builder::TreeBuilder;
use html5ever::{TokenizerResult, local_name};

use self::linked::{LinkedTree, Sink};
use super::builder::Builder;
use super::{Dom, DomError, MAX_NODES};

const MAX_EMBEDDING: usize = 3;
/// The standard searches 1,024 bytes, but browsers also find a later declaration in a long `<head>`.
const BYTES_SEARCHED_FOR_ENCODING: usize = 16 << 10;

impl Dom {
    pub fn parse(html: &str) -> Result<Self, DomError> {
        let tree = parse(html)?;
        let mut builder = Builder::new(false, tree.nodes.len(), tree.attributes.len());
        lay_out(tree, 0, 0, &mut builder)?;
        Ok(builder.finish())
    }
}

/// The encoding that the first `<meta>` to name a known one declares.
pub fn declared_encoding(html: &[u8]) -> Option<&'static Encoding> {
    let input = BufferQueue::default();
    input.push_back((*String::from_utf8_lossy(&html[..html.len().min(BYTES_SEARCHED_FOR_ENCODING)])).into());
    let parser = Tokenizer::new(TreeBuilder::new(Sink::new(0), Default::default()), Default::default());
    loop {
        match parser.feed(&input) {
            TokenizerResult::Done => return None,
            // A page that could be read this far is not UTF-16, whatever it says.
            TokenizerResult::EncodingIndicator(label) if let Some(encoding) = Encoding::for_label(label.as_bytes()) => {
                return Some(encoding.output_encoding());
            }
            _ => {}
        }
    }
}

fn parse(html: &str) -> Result<LinkedTree, DomError> {
    // Each start tag is a node, and so is the text before any tag. A good guess spares the page a growing array.
    let bytes = html.as_bytes();
    let nodes_at =
        |at: usize| usize::from(bytes.get(at + 1) != Some(&b'/')) + usize::from(!bytes[..at].ends_with(b">"));
    let nodes: usize = memchr::memchr_iter(b'<', bytes).map(nodes_at).sum();
    let nodes = nodes.min(MAX_NODES);
    let tree = TreeBuilder::new(Sink::new(nodes + nodes / 32 + 16), Default::default());
    tokens::feed(html, &tree)?;
    Ok(tree.sink.finish())
}

/// Parses markup that a page holds as text, and appends what is in its body.
pub(super) fn embed_fragment(html: &str, scope: u32, builder: &mut Builder) -> Result<(), DomError> {
    embed(&format!("<body>{html}"), builder, |tree, builder| {
        let body = tree.nodes.iter().position(|node| node.name == local_name!("body"));
        lay_out(tree, body.unwrap_or(0), scope, builder)
    })
}

fn embed(
    html: &str,
    builder: &mut Builder,
    lay_out: impl FnOnce(LinkedTree, &mut Builder) -> Result<(), DomError>,
) -> Result<(), DomError> {
    if builder.embedding < MAX_EMBEDDING {
        builder.embedding += 1;
        lay_out(parse(html)?, builder)?;
        builder.embedding -= 1;
    }
    Ok(())
}

/// The children of a shadow host, last first, by the slot that they ask for.
struct Host {
    slotted: HashMap<String, Vec<usize>>,
    outer: TreeScope,
}

#[derive(Clone, Copy)]
struct TreeScope {
    scope: u32,
    host: Option<usize>,
}

/// Appends the children of `parent`, putting shadow roots in place of their hosts' children.
fn lay_out(mut tree: LinkedTree, parent: usize, scope: u32, builder: &mut Builder) -> Result<(), DomError> {
    fn steps(
        backwards: impl IntoIterator<Item = usize>,
        place: TreeScope,
    ) -> impl Iterator<Item = Option<(usize, TreeScope)>> {
        backwards.into_iter().map(move |child| Some((child, place)))
    }
    let has_shadow_roots = (0..tree.nodes.len()).any(|id| is_shadow_root(&tree, id));
    let mut hosts: Vec<Host> = Vec::new();
    // `None` closes the innermost element.
    let mut work: Vec<_> = steps(tree.children_backwards(parent), TreeScope { scope, host: None }).collect();
    while let Some(step) = work.pop() {
        let Some((id, place)) = step else {
            builder.close();
            continue;
        };
        let node = &mut tree.nodes[id];
        if node.name == local_name!("") {
            builder.text(take(&mut node.text));
            continue;
        }
        let attributes = &mut tree.attributes[node.attributes.start as usize..node.attributes.end as usize];
        let opened =
            builder.open(node.name.clone(), attributes.iter_mut().map(take), StrTendril::new(), place.scope)?;
        let children = || tree.children_backwards(id);
        work.push(None);
        match tree.nodes[id].name {
            local_name!("template") => {}
            local_name!("noscript") => {
                embed_fragment(children().last().map_or("", |child| &tree.nodes[child].text), place.scope, builder)?;
            }
            local_name!("iframe") => {
                if let Some(html) = opened.attr("srcdoc").map(str::to_owned) {
                    embed(&html, builder, |tree, builder| lay_out(tree, 0, builder.new_scope(), builder))?;
                }
            }
            local_name!("slot") => {
                let host = place.host.map(|host| &mut hosts[host]);
                let name = opened.attr("name").unwrap_or("");
                match host.and_then(|host| Some((host.slotted.remove(name)?, host.outer))) {
                    Some((assigned, outer)) => work.extend(steps(assigned, outer)),
                    None => work.extend(steps(children(), place)),
                }
            }
            _ if has_shadow_roots && let Some(root) = children().filter(|it| is_shadow_root(&tree, *it)).last() => {
                let mut slotted: HashMap<_, Vec<_>> = HashMap::new();
                for child in children().filter(|child| *child != root) {
                    slotted.entry(tree.attr(child, "slot").unwrap_or("").to_owned()).or_default().push(child);
                }
                let inner = TreeScope { scope: builder.new_scope(), host: Some(hosts.len()) };
                hosts.push(Host { slotted, outer: place });
                work.extend(steps(tree.children_backwards(root), inner));
            }
            _ => work.extend(steps(children(), place)),
        }
    }
    Ok(())
}

fn is_shadow_root(tree: &LinkedTree, id: usize) -> bool {
    tree.nodes[id].name == local_name!("template")
        && tree.attr(id, "shadowrootmode").or(tree.attr(id, "shadowroot")).is_some()
}
