//! The language of a code block, from the many places where highlighters record it.

use crate::dom::Node;
use crate::text::pattern;

pub fn language(block: Node) -> Option<String> {
    let is_code = |node: &Node| matches!(node.name(), "code" | "pre");
    // Where there is a gutter, its own `code` comes first and says nothing.
    let inside = block.subtree().take(2_000).filter(|node| !node.is_removed() && is_code(node)).take(4);
    let is_wrapper = |node: &Node| !matches!(node.name(), "body" | "html" | "main" | "article" | "section");
    let language =
        inside.chain(block.lineage().take(6).take_while(is_wrapper)).find_map(declared)?.to_ascii_lowercase();
    let is_none = matches!(
        &*language,
        "default" | "none" | "text" | "txt" | "plain" | "plaintext" | "auto" | "undefined" | "fallback"
    );
    (!is_none).then_some(language)
}

fn declared<'a>(node: Node<'a>) -> Option<&'a str> {
    let is_code = matches!(node.name(), "pre" | "code");
    let by_attribute = node.attributes().filter_map(|(name, value)| {
        let names = pattern!("^(?:data-(?:code-|tagsearch-|enlighter-)?lang(?:uage)?|data-mode-id|language|syntax)$");
        (names.is_match(name) || (name == "lang" && is_code)).then_some(value)
    });
    let prefixed = pattern!(
        r"(?-u)(?:^|\s)(?:language-|lang[-:]|highlight-(?:source-|text-)?|mw-highlight-lang-|brush:\s*|src-|type-)([\w+#.-]+)"
    );
    let class = node.attr("class").unwrap_or("");
    let by_prefix = prefixed.captures_iter(class).filter_map(|found| {
        let (whole, [name]) = found.extract();
        let is_explicit = pattern!("language-|-lang-|-source-|brush").is_match(whole);
        // Sphinx writes `highlight-NAME notranslate`; elsewhere the same prefixes name layouts and post types.
        let is_sure = is_explicit || is_code || node.has_class("notranslate");
        (is_sure || LANGUAGES.contains(&name)).then_some(name)
    });
    let is_highlighted = is_code || node.is_named(pattern!("(?i-u)highlight|sourcecode"));
    let by_bare_class = node.classes().filter(|class| is_highlighted && LANGUAGES.contains(class));
    by_attribute.chain(by_prefix).chain(by_bare_class).find(|name| {
        let is_human = pattern!("^[a-z]{2}(?:-[A-Za-z]{2})?$").is_match(name) && !LANGUAGES.contains(name);
        let is_human = is_human && (!is_code || node.attr("lang") == Some(name));
        !is_human && pattern!("^[A-Za-z][A-Za-z0-9+#._-]{0,23}$").is_match(name)
    })
}

/// Names that mean a language even without a `language-` prefix.
#[rustfmt::skip]
const LANGUAGES: &[&str] = &[
    "bash", "c", "clojure", "console", "cpp", "csharp", "css", "dart", "diff", "dockerfile", "elixir", "erlang", "go",
    "graphql", "haskell", "html", "ini", "java", "javascript", "js", "json", "jsx", "julia", "kotlin", "lua", "makefile",
    "markdown", "mermaid", "ocaml", "perl", "php", "powershell", "python", "r", "ruby", "rust", "scala", "scss", "sh",
    "shell", "sql", "swift", "toml", "ts", "tsx", "typescript", "xml", "yaml", "zig",
    "cs", "hs", "jscript", "kt", "md", "ml", "pl", "ps", "py", "rb", "rs", "vb", "yml",
];
