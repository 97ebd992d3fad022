//! Properties over seeded texts, and examples.

use std::ops::Range;

use fastrand::Rng;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::*;
use crate::text::pattern;

const CODE_HEAD: &str = "````rust\n";
const TABLE_HEAD: &str = "| Key | Value |\n| --- | --- |\n";

/// Writes Markdown in which every word has its own number.
struct Writer {
    random: Rng,
    words: usize,
}

impl Writer {
    fn word(&mut self) -> String {
        self.words += 1;
        format!("w{}w", self.words)
    }

    fn some(&mut self, most: usize, between: &str, write: fn(&mut Self) -> String) -> String {
        (0..self.random.usize(1..=most)).map(|_| write(self)).collect::<Vec<_>>().join(between)
    }

    fn phrase(&mut self) -> String {
        let word = self.word();
        match self.random.u8(..12) {
            0 => format!("[{word} label](https://a.example/{})", self.words),
            1 => format!("`{word} span`"),
            2 => format!("{word}港は夜明けに開く。"),
            3 => format!("{word} e\u{301}👩\u{200D}🚀"),
            4 => format!("{word}."),
            _ => word,
        }
    }

    fn line(&mut self) -> String {
        self.some(4, " ", Self::phrase)
    }

    fn code(&mut self) -> String {
        let line = |it: &mut Self| match it.random.u8(..6) {
            0 => String::new(),
            1 => "```".into(),
            2 => format!("# {}", it.word()),
            _ => format!("  {}();", it.word()),
        };
        format!("{CODE_HEAD}{}\n````", self.some(50, "\n", line))
    }

    fn block(&mut self) -> String {
        match self.random.u8(..8) {
            0 | 1 => format!("{} {}", "#".repeat(self.random.usize(1..5)), self.word()),
            2 => self.code(),
            3 => TABLE_HEAD.to_owned() + &self.some(20, "\n", |it| format!("| {} | {} |", it.word(), it.phrase())),
            4 => self.some(12, "\n", |it| format!("*   {}\n    *   {}", it.word(), it.phrase())),
            5 => self.code().lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n"),
            _ => self.some(20, " ", Self::line),
        }
    }
}

fn markdown(seed: u64) -> String {
    Writer { random: Rng::with_seed(seed), words: 0 }.some(8, "\n\n", Writer::block)
}

/// Markup in no order.
fn noise(seed: u64) -> String {
    let scraps = [
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "    ",
        "\t",
        "```",
        "~~~\n",
        "# ",
        "> ",
        "- ",
        "| a |\n|-|\n",
        "[a](b)",
        "[",
        "`",
        "\\",
        "word",
        "{\"k\":1}",
        "港",
        "\u{301}",
        "\u{200D}",
        "🚀",
        "\u{A0}",
        "===\n",
        "[^1]: ",
        "<div>",
    ];
    let mut random = Rng::with_seed(seed);
    (0..random.usize(..40)).map(|_| scraps[random.usize(..scraps.len())]).collect()
}

fn chars(most: usize) -> SizeLimit {
    SizeLimit { chars: Some(most), tokens: None }
}

fn bounds(seed: u64, least: usize) -> [SizeLimit; 3] {
    let mut random = Rng::with_seed(seed);
    let tokens = Some(random.usize(least.div_ceil(2)..least + 40));
    [chars(least), chars(random.usize(least..least + 300)), SizeLimit { chars: None, tokens }]
}

/// Each part with the bytes that it stands for.
fn parts(text: &str, syntax: Syntax, bound: SizeLimit) -> Vec<(String, Range<usize>)> {
    let (structure, mut parts, mut next) = (Structure::of(text, syntax), Vec::new(), Some(0));
    while let Some(start) = next {
        let part = cut(text, &structure, start..text.len(), bound);
        next = part.next;
        assert!(next.is_none_or(|next| next > start), "{bound:?} is stuck at {start} of {text:?}");
        parts.push((part.text, start..next.unwrap_or(text.len())));
    }
    parts
}

fn texts(text: &str, most: usize) -> Vec<String> {
    parts(text, Syntax::Markdown, chars(most)).into_iter().map(|(part, _)| part).collect()
}

fn is_within(part: &str, bound: SizeLimit) -> bool {
    bound.chars.is_none_or(|most| part.chars().count() <= most) && bound.tokens.is_none_or(|most| tokens(part) <= most)
}

fn squeezed(text: &str) -> String {
    text.replace(|it: char| it.is_whitespace() || it == '>', "")
}

/// Each numbered word, with the kind of block that a Markdown parser finds it in.
fn words_in_place(text: &str) -> Vec<(String, &'static str)> {
    let (mut found, mut place) = (Vec::new(), "prose");
    for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => place = "code",
            Event::Start(Tag::Table(_)) => place = "table",
            Event::End(TagEnd::CodeBlock | TagEnd::Table) => place = "prose",
            Event::Text(text) | Event::Code(text) => {
                found.extend(pattern!(r"w\d+w").find_iter(&text).map(|word| (word.as_str().to_owned(), place)))
            }
            _ => {}
        }
    }
    found
}

#[test]
fn parts_hold_the_text_once_within_any_bound() {
    let unbreakable = pattern!(r"\[w\d+w label\]\([^)]*\)|`w\d+w span`");
    for seed in 0..60 {
        let text = markdown(seed);
        let atoms: Vec<_> = unbreakable.find_iter(&text).map(|atom| atom.range()).collect();
        for bound in bounds(seed, 1) {
            for (part, range) in parts(&text, Syntax::Markdown, bound) {
                let (own, all) = (&text[range.clone()], squeezed(&part));
                let framed = |head| ["", "````"].map(|fence| squeezed(&format!("{head}{own}{fence}")));
                assert!(["", CODE_HEAD, TABLE_HEAD].map(framed).as_flattened().contains(&all), "{part:?} for {own:?}");
                assert!(!atoms.iter().any(|atom| atom.start < range.end && range.end < atom.end), "{part:?}");
                let is_one_piece =
                    part.chars().count() == 1 || unbreakable.find(&part).is_some_and(|it| it.len() == part.len());
                assert!(is_within(&part, bound) || is_one_piece, "{part:?} is over {bound:?}");
            }
        }
    }
}

#[test]
fn each_part_parses_as_its_place_in_the_whole_did() {
    for seed in 0..150 {
        let text = markdown(seed);
        for bound in bounds(seed, 120) {
            let parts = parts(&text, Syntax::Markdown, bound);
            // An unclosed fence would swallow the word after it.
            let parsed = parts.iter().flat_map(|(part, _)| {
                let mut words = words_in_place(&format!("{part}\n\nw0w"));
                assert_eq!(words.pop(), Some(("w0w".into(), "prose")), "{part}");
                words
            });
            assert!(parsed.eq(words_in_place(&text)), "{bound:?}: {parts:#?}");
        }
    }
}

#[test]
fn text_and_json_join_to_the_byte() {
    for seed in 0..400 {
        let text = if seed % 40 == 0 { markdown(seed) } else { noise(seed) };
        for (syntax, bound) in
            [Syntax::Plain, Syntax::Headed].into_iter().flat_map(|it| bounds(seed, 1).map(|b| (it, b)))
        {
            let parts: Vec<String> = parts(&text, syntax, bound).into_iter().map(|(part, _)| part).collect();
            assert_eq!(parts.concat(), text);
            assert!(
                parts.iter().all(|part| is_within(part, bound) || part.chars().count() == 1),
                "{bound:?}: {parts:?}"
            );
        }
    }
}

#[test]
fn broken_markdown_loses_nothing() {
    for seed in 0..3_000 {
        let text = noise(seed);
        let structure = Structure::of(&text, Syntax::Markdown);
        let bound = chars(1 + seed as usize % 40);
        for (part, range) in parts(&text, Syntax::Markdown, bound) {
            assert!(part.contains(text[range].trim()), "{part:?} of {text:?}");
        }
        let found = query(&text, &structure, 0..text.len(), "word 港", bound);
        assert!(found.is_some() || !text.contains('港'), "{text:?}");
        assert!(structure.outline(&text).iter().all(|entry| structure.section(&entry.id).is_ok()));
        let chunks = chunks(&text, &structure, Chunking { depth: 4, with_context: false });
        assert_eq!(squeezed(&chunks.concat()), squeezed(&text));
    }
}

#[test]
fn chunks_start_at_headings_and_never_in_code() {
    for seed in 0..100 {
        let text = markdown(seed);
        let chunks = chunks(&text, &Structure::of(&text, Syntax::Markdown), Chunking { depth: 3, with_context: false });
        assert_eq!(chunks.join("\n\n"), text);
        assert!(chunks[1..].iter().all(|chunk| pattern!("^#{1,3} ").is_match(chunk)));
        assert!(chunks.iter().flat_map(|chunk| words_in_place(chunk)).eq(words_in_place(&text)));
    }
}

#[test]
fn code_and_tables_repeat_their_heads() {
    assert_eq!(texts("```sh\none\ntwo\n\nten\nsix\n```", 21), ["```sh\none\ntwo\n\n```", "```sh\nten\nsix\n```"]);
    assert_eq!(texts("| a |\n|-|\n| 1 |\n| 2 |\n| 3 |", 22), ["| a |\n|-|\n| 1 |\n| 2 |", "| a |\n|-|\n| 3 |"]);
}

#[test]
fn a_cut_takes_the_best_boundary_in_reach() {
    assert_eq!(texts("A first paragraph.\n\n## Next\n\nIts text.", 30), ["A first paragraph.", "## Next\n\nIts text."]);
    assert_eq!(texts("One is here. Two is not here.", 22), ["One is here.", "Two is not here."]);
    assert_eq!(texts("See [the long label](/x) now", 10), ["See", "[the long label](/x)", " now"]);
    assert_eq!(texts("abce\u{301}", 4), ["abc", "e\u{301}"]);
    let step = "1.  Run this, and wait:\n\n    ```\n    one\n    two\n    ```";
    assert_eq!(texts(step, 45), ["1.  Run this, and wait:", "    ```\n    one\n    two\n    ```"]);
}

#[test]
fn a_section_is_named_by_id_or_heading() {
    let text = "# Guide\n\n## Install\n\nRun it.\n\n### On Windows\n\nClick it.\n\n## Use\n\nRead.";
    let structure = Structure::of(text, Syntax::Markdown);
    let id = &structure.outline(text)[1].id;
    for name in [id, "Install", "install", "## Install"] {
        assert_eq!(&text[structure.section(name).unwrap()], "## Install\n\nRun it.\n\n### On Windows\n\nClick it.\n\n");
    }
    let edited = Structure::of(&text.replace("Run", "Start"), Syntax::Markdown);
    assert!(matches!(edited.section(id), Err(SectionError::Changed(_))));
    assert!(matches!(structure.section("Remove"), Err(SectionError::Unknown(_))));
}

#[test]
fn a_query_stays_within_its_bound() {
    for seed in 0..60 {
        let text = markdown(seed);
        let words = words_in_place(&text);
        let Some((word, _)) = words.get(words.len() / 2) else { continue };
        let structure = Structure::of(&text, Syntax::Markdown);
        for bound in bounds(seed, 120) {
            let found = query(&text, &structure, 0..text.len(), word, bound).unwrap();
            assert!(is_within(&found.text, bound) && found.text.contains(word), "{word}, {bound:?}: {}", found.text);
        }
    }
}

#[test]
fn a_query_finds_words_in_any_script() {
    let facts = [
        ("The winch was repaired in May.", "who repairs winches?"),
        ("港は夜明けに開きます。", "港は何時に開く？"),
        ("渡轮的票价是二十元。", "票价多少钱"),
        ("도서관은 월요일에 문을 닫습니다.", "도서관 휴일"),
        ("Le café ferme à minuit.", "cafe"),
    ];
    let section = |(fact, _): &(&str, &str)| format!("## Part\n\n{}\n\n{fact}\n\n", "Filler goes here. ".repeat(80));
    let text: String = facts.iter().map(section).collect();
    let structure = Structure::of(&text, Syntax::Markdown);
    for (fact, question) in facts {
        let found = query(&text, &structure, 0..text.len(), question, chars(900)).expect(question);
        assert!(found.text.contains(fact) && found.text.contains("tokens skipped]"), "{question}: {}", found.text);
    }
}

#[test]
fn a_passage_comes_with_its_label_and_is_found_by_a_synonym() {
    let filler = "It has no effect on anything else. ".repeat(30);
    let entry = |name: &str, fact: &str| format!("`{name}()`\n\n{filler}\n\n{fact}\n\n");
    let text =
        format!("# Files\n\n{}{}", entry("wipe", "It removes a directory."), entry("touch", "It sets the time."));
    let found = query(&text, &Structure::of(&text, Syntax::Markdown), 0..text.len(), "delete a folder", chars(600));
    let found = found.unwrap().text;
    assert!(found.contains("`wipe()`") && found.contains("removes a directory") && !found.contains("touch"), "{found}");
}

#[test]
fn a_query_gives_whole_rows_under_their_header() {
    let row = |number| format!("| w{number}w | {}last |\n", "A long cell. ".repeat(30));
    let text = TABLE_HEAD.to_owned() + &(1..20).map(row).collect::<String>();
    let found = query(&text, &Structure::of(&text, Syntax::Markdown), 0..text.len(), "w7w", chars(700)).unwrap();
    assert!(found.text.contains(&format!("{TABLE_HEAD}{}", row(7))), "{}", found.text);
}

#[test]
fn the_count_is_the_tokenizers_own() {
    let pieces = [" tide", " é", "é", "'s", " ", "  ", "\n", "\r\n", "1234", ".", " (", "語", "A", "\u{A0}", "'LL"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2_000 {
        let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert_eq!(tokens(&text), bpe_openai::cl100k_base().count(&text), "{text:?}");
    }
}
