//! Markdown as HTML that runs nothing and fetches nothing. Pure.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use pulldown_cmark_escape::escape_href;

pub fn inert_html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let events = Parser::new_ext(markdown, options).map(|event| match event {
        Event::InlineHtml(html) if &*html == "<br>" => Event::HardBreak,
        Event::Html(html) | Event::InlineHtml(html) => Event::Text(html),
        Event::Start(Tag::Image { .. }) => Event::InlineHtml("<span class=\"picture\">".into()),
        Event::End(TagEnd::Image) => Event::InlineHtml("</span>".into()),
        Event::Start(Tag::Link { dest_url, .. }) => Event::InlineHtml(opening_of_link(&dest_url).into()),
        // The policy allows no style attribute, which is how a column would be aligned.
        Event::Start(Tag::Table(columns)) => {
            Event::Start(Tag::Table(vec![pulldown_cmark::Alignment::None; columns.len()]))
        }
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn opening_of_link(target: &str) -> String {
    let Some(url) = url::Url::parse(target).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
    else {
        return "<a>".into();
    };
    let mut opening = "<a target=\"_blank\" rel=\"noopener noreferrer\" href=\"".to_owned();
    escape_href(&mut opening, url.as_str()).ok();
    opening + "\">"
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_stays_text_and_pictures_are_not_fetched() {
        let html = super::inert_html(
            "<script>a()</script>\n\n![Quay](https://a.com/q.png) [x](javascript:a()) [y](<https://a.com/\"z>) <img src=x>",
        );
        assert_eq!(
            html,
            "&lt;script&gt;a()&lt;/script&gt;\n<p><span class=\"picture\">Quay</span> <a>x</a> \
             <a target=\"_blank\" rel=\"noopener noreferrer\" href=\"https://a.com/%22z\">y</a> &lt;img src=x&gt;</p>\n"
        );
    }
}
