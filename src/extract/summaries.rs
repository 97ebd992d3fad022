//! The links and images of the whole page, menus included.

use foldhash::{HashMap, HashMapExt};
use url::Url;

use crate::dom::Node;
use crate::markdown::address::{self, Image};
use crate::text::{one_line, shortened};

const LONGEST_LABEL: usize = 200;

#[derive(Debug, Clone)]
pub struct PageLink {
    pub label: String,
    pub url: String,
}

#[derive(Debug, Clone)]
pub struct PageImage {
    /// Each number that the image has in the content. One that is not in the content comes after them all.
    pub numbers: Vec<usize>,
    pub alt: String,
    pub url: String,
}

fn named<'a>(roots: &[Node<'a>], name: &str) -> impl Iterator<Item = Node<'a>> {
    roots.iter().flat_map(|root| root.descendants()).filter(move |node| node.name() == name)
}

pub fn links(roots: &[Node], base: &Url) -> Vec<PageLink> {
    let link = |node: Node| {
        let url = address::link(node.attr("href")?, base)?.into();
        let mut label = node.text_up_to(4 * LONGEST_LABEL);
        if label.is_empty() && !node.subtree().filter_map(Node::as_text).any(|text| !text.trim().is_empty()) {
            label = one_line(node.find("img").and_then(|image| image.attr("alt")).or(node.attr("title")).unwrap_or(""));
        }
        Some(PageLink { label: shortened(&label, LONGEST_LABEL).into_owned(), url })
    };
    named(roots, "a").filter_map(link).collect()
}

pub fn images(roots: &[Node], base: &Url) -> Vec<Image> {
    named(roots, "img").filter_map(|node| address::image(node, base)).collect()
}

/// One entry for each URL, numbered as in the content.
pub fn number_images(in_content: Vec<Image>, on_page: Vec<Image>) -> Vec<PageImage> {
    let mut last_number = in_content.len();
    let numbered = in_content.into_iter().zip((1..).map(Some)).chain(on_page.into_iter().map(|image| (image, None)));
    let mut images: Vec<PageImage> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for (Image { source, alt }, number) in numbered {
        let Some(url) = source.filter(|url| !url.starts_with("data:")) else { continue };
        if let Some(position) = positions.get(&url) {
            images[*position].numbers.extend(number);
            continue;
        }
        last_number += usize::from(number.is_none());
        positions.insert(url.clone(), images.len());
        images.push(PageImage { numbers: vec![number.unwrap_or(last_number)], alt, url });
    }
    images
}
