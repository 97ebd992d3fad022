//! Applies the caller's target and remove selectors.

use super::{ExtractError, Options};
use crate::dom::{Dom, Node, SelectorList};

fn select<'a>(dom: &'a Dom, selectors: &[String]) -> Vec<Node<'a>> {
    selectors.iter().filter_map(|it| SelectorList::parse(it)).flat_map(|list| list.find_all(dom.root())).collect()
}

pub fn remove_selected(dom: &Dom, options: &Options) {
    select(dom, &options.remove_selectors).into_iter().for_each(Node::remove);
}

/// What the target selectors match, in their order and each part once; without any, the whole page.
pub fn targets<'a>(dom: &'a Dom, options: &Options) -> Result<Vec<Node<'a>>, ExtractError> {
    if options.target_selectors.is_empty() {
        return Ok(vec![dom.root()]);
    }
    let mut found = select(dom, &options.target_selectors);
    let mut pending: foldhash::HashSet<usize> = found.iter().map(|node| node.id()).collect();
    found.retain(|node| !node.ancestors().any(|outer| pending.contains(&outer.id())));
    found.retain(|node| pending.remove(&node.id()));
    if found.is_empty() { Err(ExtractError::NoMatch(options.target_selectors.join(", "))) } else { Ok(found) }
}
