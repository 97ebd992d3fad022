//! Finds the bodies of scripts and styles. They are half of a usual page, and the tokenizer would take them a byte
//! at a time.

use memchr::{memchr, memchr2, memmem};

use crate::text::pattern;

/// Where the next thing that looks like a start tag of either has its first `>`.
pub fn next_tag_end(html: &str) -> Option<usize> {
    let name_end = pattern!("<(?:script|style)").find(html)?.end();
    Some(name_end + memchr(b'>', &html.as_bytes()[name_end..])?)
}

/// The text up to the end tag of `name`, unless it has something that the tokenizer would change or act on.
pub fn body<'a>(html: &'a str, name: &str) -> Option<&'a str> {
    let bytes = html.as_bytes();
    let names_it =
        |at: &usize| bytes.get(at + 2..at + 2 + name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()));
    let text = &html[..memmem::find_iter(bytes, b"</").find(names_it)?];
    (memchr2(b'\r', 0, text.as_bytes()).is_none() && !text.contains("<!--")).then_some(text)
}

#[cfg(test)]
mod tests {
    use crate::dom::Dom;

    #[test]
    fn the_short_cut_builds_the_same_tree() {
        let pages = [
            "<script>a < b && '</p>' &amp;</script><style media='a>b'>p > a {}</style>after",
            "<script><!-- <script> </script> --></script>after",
            "<script>a\r\nb\0</script><script>c</scripts>d</SCRIPT >after",
            "<!-- <script>a</script> --><textarea><style>b &amp;</style></textarea><p title='<script>'>c</script>",
            "<script>a '<style>' \r b</style></script>after<script></script><script>never closed",
            "<svg><style>a &gt; <g>b</g></style><script/>c</svg></script><table><script>d</script>e</table>",
        ];
        for page in pages {
            // Only lower-case tags take the short cut.
            let upper = page.replace("<script", "<SCRIPT").replace("<style", "<STYLE");
            let tree = |html: &str| Dom::parse(html).unwrap().root().to_html().to_lowercase();
            assert_eq!(tree(page), tree(&upper));
        }
    }
}
