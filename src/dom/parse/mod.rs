//! HTML into a [`Dom`]: html5ever builds a linked tree, which is then laid out as a person would see it.

mod linked;
mod tokens;

use std::collections::HashMap;
use std::mem::take;

use html5ever::interface::TreeSink;
use html5ever::local_name;
use html5ever::tendril::StrTendril;
use html5ever::tree_builder::TreeBuilder;

use self::linked::{Linked, LinkedNode, Sink};
use super::builder::Builder;
use super::{Dom, DomError};

const MAX_EMBEDDING: usize = 3;
/// A guess, which spares most pages the copying of a growing array.
const BYTES_FOR_A_NODE: usize = 48;

impl Dom {
    pub fn parse(html: &str) -> Result<Self, DomError> {
        let tree = parse(html)?;
        let mut builder = Builder::new(false, tree.0.len());
        lay_out(tree, 0, 0, &mut builder)?;
        Ok(builder.finish())
    }
}

fn parse(html: &str) -> Result<Linked, DomError> {
    let tree = TreeBuilder::new(Sink::new(html.len() / BYTES_FOR_A_NODE), Default::default());
    tokens::feed(html, &tree)?;
    Ok(tree.sink.finish())
}

/// Parses markup that a page holds as text, and appends what is in its body.
pub(super) fn embed_fragment(html: &str, scope: u32, builder: &mut Builder) -> Result<(), DomError> {
    embed(&format!("<body>{html}"), builder, |tree, builder| {
        let body = tree.0.iter().position(|node| node.name.local == local_name!("body"));
        lay_out(tree, body.unwrap_or(0), scope, builder)
    })
}

fn embed(
    html: &str,
    builder: &mut Builder,
    lay_out: impl FnOnce(Linked, &mut Builder) -> Result<(), DomError>,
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
    outer: Place,
}

#[derive(Clone, Copy)]
struct Place {
    scope: u32,
    host: Option<usize>,
}

/// Appends the children of `parent`, putting shadow roots in place of their hosts' children.
fn lay_out(mut tree: Linked, parent: usize, scope: u32, builder: &mut Builder) -> Result<(), DomError> {
    fn steps(backwards: impl IntoIterator<Item = usize>, place: Place) -> impl Iterator<Item = Option<(usize, Place)>> {
        backwards.into_iter().map(move |child| Some((child, place)))
    }
    let has_shadow_roots = tree.0.iter().any(is_shadow_root);
    let mut hosts: Vec<Host> = Vec::new();
    // `None` closes the innermost element.
    let mut work: Vec<_> = steps(tree.children_backwards(parent), Place { scope, host: None }).collect();
    while let Some(step) = work.pop() {
        let Some((id, place)) = step else {
            builder.close();
            continue;
        };
        let node = &mut tree.0[id];
        if node.name.local == local_name!("") {
            builder.text(take(&mut node.text));
            continue;
        }
        let attributes = take(&mut node.attributes).into_iter().map(|it| (it.name.local, it.value));
        let opened = builder.open(node.name.local.clone(), attributes, StrTendril::new(), place.scope)?;
        let children = || tree.children_backwards(id);
        work.push(None);
        match tree.0[id].name.local {
            local_name!("template") => {}
            local_name!("noscript") => {
                embed_fragment(children().last().map_or("", |child| &tree.0[child].text), place.scope, builder)?;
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
            _ if has_shadow_roots && let Some(root) = children().filter(|it| is_shadow_root(&tree.0[*it])).last() => {
                let mut slotted: HashMap<_, Vec<_>> = HashMap::new();
                for child in children().filter(|child| *child != root) {
                    slotted.entry(tree.0[child].attr("slot").unwrap_or("").to_owned()).or_default().push(child);
                }
                let inner = Place { scope: builder.new_scope(), host: Some(hosts.len()) };
                hosts.push(Host { slotted, outer: place });
                work.extend(steps(tree.children_backwards(root), inner));
            }
            _ => work.extend(steps(children(), place)),
        }
    }
    Ok(())
}

fn is_shadow_root(node: &LinkedNode) -> bool {
    node.name.local == local_name!("template") && node.attr("shadowrootmode").or(node.attr("shadowroot")).is_some()
}
