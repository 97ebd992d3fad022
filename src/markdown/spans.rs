//! Inline elements: text, emphasis, links, images and formulas.

use super::links::card_label;
use super::math::{self, Formula};
use super::paragraph::{EMPHASIS, Gap, Kind, STRONG};
use super::style::{Images, Links};
use super::{Writer, address, escape};
use crate::dom::Node;
use crate::text::pattern;

impl Writer<'_> {
    pub(super) fn text(&mut self, node: Node, text: &str) {
        let parent = node.parent().unwrap_or(node);
        if is_icon(text) {
            return self.paragraph.space();
        }
        let may_hold_tex = !self.state.in_code && text.contains(['\\', '$']);
        let mut rest = text;
        if may_hold_tex && (self.has_typesetter || parent.is_named(pattern!(r"(?i-u)math|\b(?:la)?tex\b"))) {
            // A formula cannot contain its own opening delimiter. Otherwise each unclosed one would scan to the end.
            let delimited = pattern!(
                r"(?sx)
                \\\( ((?:[^\\]|\\[^(])+?) \\\)
                | \\\[ ((?:[^\\]|\\[^\[])+?) \\\]
                | \$\$ (.+?) \$\$
                | (\\begin\{[a-z]+\*?\} (?:[^\\$]|\\[^(\[])+? \\end\{[a-z]+\*?\})
                | \$ ((?:[^$\s][^$]*)? [\\_^] [^$]*[^$\s]) \$"
            );
            while let Some(found) = delimited.captures(rest) {
                let ((whole, [mut tex]), mut span) = (found.extract(), found.get_match().range());
                if whole.starts_with("\\begin") {
                    tex = math::environment(&rest[span.start..]);
                    span.end = span.start + tex.len();
                }
                self.words(node, &rest[..span.start]);
                self.formula(Formula {
                    tex: math::tidy(tex),
                    is_display: ["\\[", "$$", "\\begin"].iter().any(|it| whole.starts_with(it)),
                });
                rest = &rest[span.end..];
            }
        }
        if !parent.layout().keeps_lines || self.state.in_code {
            return self.words(node, rest);
        }
        for (index, line) in rest.split('\n').enumerate() {
            if index > 0 {
                self.line_break();
            }
            self.words(node, line);
        }
    }

    pub(super) fn words(&mut self, node: Node, text: &str) {
        let kind = if self.state.in_code { Kind::Code } else { Kind::Text };
        self.paragraph.text(text, kind, self.state.marks, self.link_of(node));
    }

    fn markup(&mut self, node: Node, markup: &str) {
        self.paragraph.push(markup, Kind::Markup, self.state.marks, self.link_of(node));
    }

    fn link_of(&self, node: Node) -> Option<usize> {
        self.state.link.filter(|_| self.state.label.is_none_or(|(start, end)| (start..end).contains(&node.id())))
    }

    fn line_break(&mut self) {
        if self.state.in_line {
            self.paragraph.space();
        } else if self.paragraph.ends_with_break() {
            self.end_paragraph();
        } else {
            self.paragraph.line_break();
        }
    }

    pub(super) fn span(&mut self, node: Node) {
        if let Some(note) = self.notes.note_of(node).filter(|note| note.has_text()) {
            let name = self.notes.name_of(note).unwrap_or("");
            return self.markup(node, &if self.style.plain { format!("[{name}]") } else { format!("[^{name}]") });
        }
        match node.name() {
            "br" => return self.line_break(),
            "img" => return self.image(node),
            // A silent loop with no controls is decoration.
            "video" if node.has_attr("muted") && !node.has_attr("controls") => return,
            "video" => return self.embed(node, "Video"),
            "audio" => return self.embed(node, "Audio"),
            "embed" | "object" if node.attr("type").is_some_and(|kind| kind.starts_with("image/")) => return,
            "embed" | "object" => return self.embed(node, "Embedded file"),
            "input" => {
                self.markup(node, if node.has_attr("checked") { "[x]" } else { "[ ]" });
                return self.paragraph.space();
            }
            "rp" => return,
            "rt" => return self.enclosed(node, "(", ")"),
            "q" => return self.enclosed(node, "“", "”"),
            "sup" | "sub" => return self.shifted(node),
            "tspan" if node.has_attr("x") || node.has_attr("dy") => self.paragraph.space(),
            "span" | "small" if !self.state.in_code && node.has_attr("class") => {
                if node.is_named(pattern!("(?i-u)cents|fraction|decimals")) && self.cents(node) {
                    return;
                }
                if node.classes().any(|class| matches!(class, "sidenote" | "marginnote")) {
                    self.paragraph.space();
                    return self.enclosed(node, "(", ")");
                }
                if node.preceding().next().is_some_and(|before| before.has_attr("class")) {
                    self.paragraph.gap(Gap::Seam);
                }
            }
            "b" | "strong" if !self.state.in_line && !self.state.in_code => self.state.marks |= STRONG,
            "i" | "em" | "dfn" if !self.state.in_code => self.state.marks |= EMPHASIS,
            "code" | "kbd" | "samp" | "tt" | "pre" if !self.state.in_code => {
                self.paragraph.end_code();
                self.state.in_code = true;
            }
            "a" if node.has_attr("href") => {
                // Links that touch are apart on screen, by margins that we may not know.
                if node.preceding().next().is_some_and(|before| before.name() == "a") && !self.state.in_code {
                    self.paragraph.space();
                }
                let is_own_anchor = self.state.in_heading && node.attr("href").is_some_and(|it| it.starts_with('#'));
                if self.style.plain || is_own_anchor {
                    return self.children(node);
                }
                self.state.link = Some(node.id());
                self.state.label = card_label(node).map(|label| (label.id(), label.end()));
            }
            _ => {}
        }
        self.children(node);
    }

    fn enclosed(&mut self, node: Node, open: &str, close: &str) {
        if node.has_text() {
            self.words(node, open);
            self.children(node);
            self.words(node, close);
        }
    }

    /// Writes the cents of a price that shows them small, without a decimal point. Returns whether it was one.
    fn cents(&mut self, node: Node) -> bool {
        let (text, before) = (node.text_up_to(4), self.paragraph.tail());
        let text = text.trim_start_matches('.');
        if !pattern!("^[0-9]{2}$").is_match(text) || !pattern!(r"\p{Sc} ?[0-9][0-9,]*\.?$").is_match(before) {
            return false;
        }
        let point = if before.ends_with('.') { "" } else { "." };
        self.paragraph.join();
        self.words(node, &format!("{point}{text}"));
        true
    }

    /// Raised and lowered text must not run into its neighbour: 10⁶ is not 106.
    fn shifted(&mut self, node: Node) {
        let is_raised = node.name() == "sup";
        if is_raised && self.cents(node) {
            return;
        }
        let text = node.text_up_to(40);
        let is_ordinal =
            matches!(&*text.to_lowercase(), "st" | "nd" | "rd" | "th" | "er" | "re" | "e" | "ème" | "o" | "a")
                && self.paragraph.tail().ends_with(|it: char| it.is_ascii_digit());
        let reads_well =
            is_ordinal || text == "TM" || text.starts_with('[') || pattern!(r"^[^\w+−-]*$").is_match(&text);
        if reads_well || text.len() > 40 {
            return self.children(node);
        }
        if node.find("a").is_some() {
            self.paragraph.gap(if self.style.plain || self.style.links != Links::Whole {
                Gap::Space
            } else {
                Gap::None
            });
            return self.children(node);
        }
        let lowered = |it: char| "₀₁₂₃₄₅₆₇₈₉₊₋₋".chars().nth("0123456789+-−".chars().position(|digit| digit == it)?);
        let runs_on =
            node.following().next().and_then(Node::as_text).is_some_and(|it| it.starts_with(char::is_alphanumeric));
        let is_one_piece = pattern!(r"^(?:[-−+]?\w*[-−+]?|\(.*\))$").is_match(&text) && !runs_on;
        match text.chars().map(lowered).collect::<Option<String>>().filter(|_| !is_raised) {
            Some(small) => self.words(node, &small),
            None if is_one_piece => self.enclosed(node, if is_raised { "^" } else { "_" }, ""),
            None => self.enclosed(node, if is_raised { "^(" } else { "_(" }, ")"),
        }
    }

    pub(super) fn formula(&mut self, Formula { tex, is_display }: Formula) {
        if tex.is_empty() {
            return;
        }
        if is_display && !self.state.in_line && self.output.joiner.is_none() {
            self.end_paragraph();
            self.output.block(&format!("$${tex}$$"));
        } else {
            if self.paragraph.tail().ends_with('$') {
                self.paragraph.space();
            }
            let link = self.state.link.filter(|_| self.state.label.is_none());
            self.paragraph.push(&format!("${tex}$"), Kind::Markup, self.state.marks, link);
        }
    }

    pub(super) fn pane_label(&mut self, pane: Node, label: &str) {
        if pane.layout().block && !self.state.in_line {
            self.end_paragraph();
            self.paragraph.text(label, Kind::Text, STRONG, None);
        } else {
            self.paragraph.text(&format!(" {label}: "), Kind::Text, 0, None);
        }
    }

    fn image(&mut self, node: Node) {
        let Some(mut image) = address::image(node, self.base) else { return };
        let is_emoji = !image.alt.is_empty() && !image.alt.contains(|it: char| it.is_ascii() || it.is_alphanumeric());
        if is_emoji || (node.has_class("emoji") && !image.alt.is_empty()) {
            return self.words(node, &image.alt);
        }
        if !self.style.keep_data_urls {
            image.source.take_if(|source| source.starts_with("data:"));
        }
        let source = image.source.as_deref().filter(|_| self.style.images == Images::Whole);
        if self.style.plain || self.style.images == Images::None || (source.is_none() && image.alt.is_empty()) {
            return;
        }
        let separator = if image.alt.is_empty() { "" } else { ": " };
        let label = format!("Image {}{separator}{}", self.images.len() + 1, escape::label(&image.alt));
        let markup = source.map_or(format!("({label})"), |url| format!("![{label}]({})", escape::destination(url)));
        self.markup(node, &markup);
        self.images.push(image);
    }
}

/// A private-use character alone means something only in the page's icon font.
fn is_icon(text: &str) -> bool {
    text.trim().strip_prefix(|it| matches!(it, '\u{E000}'..='\u{F8FF}')) == Some("")
}
