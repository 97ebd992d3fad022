//! Where links and images really point.

use url::Url;

use crate::dom::Node;
use crate::text::{one_line, pattern, shortened};

/// `alt` and `title` are not visible on the page, so they are cut short to limit hidden text.
const LONGEST_DESCRIPTION: usize = 300;

pub fn description(attribute: &str) -> String {
    shortened(&one_line(attribute), LONGEST_DESCRIPTION).into_owned()
}

/// The absolute target of a link, unless it leads nowhere that a reader can go.
pub fn link(href: &str, base: &Url) -> Option<Url> {
    let url = base.join(href).ok()?;
    let runs_or_embeds = matches!(url.scheme(), "javascript" | "vbscript" | "data" | "blob" | "about" | "file");
    (!runs_or_embeds && !matches!(href.trim(), "" | "#")).then_some(url)
}

pub struct Image {
    /// `None` if all that the page has is a placeholder.
    pub source: Option<String>,
    pub alt: String,
}

/// What an `<img>` shows once it has loaded. Spacers, tracking pixels and unnamed icons give `None`.
pub fn image(node: Node, base: &Url) -> Option<Image> {
    let is_dot = |name| node.attr(name).is_some_and(|size| matches!(size.trim_end_matches("px"), "0" | "1"));
    let alt = description(node.attr("alt").unwrap_or(""));
    let source = real_source(node).and_then(|source| link(source, base)).map(String::from);
    let is_pixel = (is_dot("width") || is_dot("height")) && real_source(node) == node.attr("src");
    let is_small =
        |name| node.attr(name).and_then(|size| size.parse::<u32>().ok()).is_some_and(|size| (2..=32).contains(&size));
    let is_icon = alt.is_empty() && is_small("width") && is_small("height");
    // A lazy image that has no address yet is an empty box.
    let is_unfilled = source.is_none()
        && node.attr("src").is_none_or(|it| it.is_empty() || (it.starts_with("data:image/svg") && it.len() < 256))
        && ["loading", "class"].iter().any(|name| node.attr(name).is_some_and(|it| it.contains("lazy")));
    let source = source.or_else(|| node.attr("src").filter(|it| it.starts_with("data:image/")).map(str::to_owned));
    (!is_pixel && !is_icon && !is_unfilled && (source.is_some() || !alt.is_empty())).then_some(Image { source, alt })
}

pub fn real_source<'a>(image: Node<'a>) -> Option<&'a str> {
    let is_real = |source: &&str| {
        let placeholder = pattern!(
            r"(?i-u)^\s*(?:data:|blob:|about:|$)|\b(?:blank|spacer|placeholder|transparent|1x1|pixel|lazy|lazyload|loading|loader|spinner|gr[ae]y|clear)\.(?:gif|png|svg)"
        );
        !placeholder.is_match(source)
    };
    let deferred = |names: &regex::Regex, node: Node<'a>| {
        node.attributes()
            .find(|(name, value)| name.starts_with("data-") && names.is_match(name) && is_real(value))
            .map(|it| it.1)
    };
    let addresses = pattern!(
        r"^data-(?:(?:lazy|orig|original|actual|delayed|lazyload|ll|cf|img|image)-?)?(?:src|url)$|^data-(?:original|lazy|lazyload|echo)$"
    );
    let deferred_set = |node| deferred(pattern!("srcset$"), node).and_then(largest).filter(is_real);
    let set = |node: Node<'a>| node.attr("srcset").and_then(largest).filter(is_real);
    let sources = image.parent().filter(|parent| parent.name() == "picture").into_iter().flat_map(Node::all_children);
    let by_any_name = || {
        let holds_address = |(name, value): &(&str, &str)| {
            name.contains("-src") && !name.contains("set") && (value.starts_with("http") || value.starts_with('/'))
        };
        image.attributes().filter(holds_address).map(|(_, value)| value).find(is_real)
    };
    // A lazy image's `src` is a stand-in, even when it looks like any other address.
    deferred(addresses, image)
        .or_else(|| deferred_set(image))
        .or_else(|| image.attr("src").filter(is_real))
        .or_else(|| set(image))
        .or_else(|| sources.take(16).find_map(|source| deferred_set(source).or_else(|| set(source))))
        .or_else(by_any_name)
}

/// The largest candidate of a `srcset`. A URL may hold commas; only white space ends it.
fn largest(set: &str) -> Option<&str> {
    let mut best: Option<(f32, &str)> = None;
    let mut rest = set;
    loop {
        rest = rest.trim_start_matches(|it: char| it == ',' || it.is_whitespace());
        if rest.is_empty() {
            return best.map(|(_, url)| url);
        }
        let (url, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let (size, after) = if url.ends_with(',') { ("", after) } else { after.split_once(',').unwrap_or((after, "")) };
        let size = size.trim().trim_end_matches(['w', 'x']).parse().unwrap_or(1.0);
        if best.is_none_or(|(largest, _)| size > largest) {
            best = Some((size, url.trim_end_matches(',')));
        }
        rest = after;
    }
}
