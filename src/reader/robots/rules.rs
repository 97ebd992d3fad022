//! What a robots.txt lets one agent read.

use std::time::Duration;

use url::{Position, Url};

use crate::text::pattern;

/// RFC 9309 lets a crawler stop at 500 KiB.
const MAX_BYTES: usize = 500 << 10;
/// No address that we request is long enough to match a longer rule, even with each byte escaped.
const LONGEST_LINE: usize = 64 << 10;
/// Comments and overlong lines do not count towards `MAX_BYTES`, so the file needs a bound of its own.
const MAX_FILE_BYTES: usize = 4 << 20;

pub struct RobotsRules(robotxt::Robots);

impl RobotsRules {
    /// `file` comes from [`normalize`].
    pub(super) fn parse(file: &[u8], agent: &str) -> Self {
        Self(robotxt::Robots::parse(file, product_token(agent)))
    }

    pub fn allows(&self, url: &Url) -> bool {
        let path = &url[Position::BeforePath..Position::AfterQuery];
        // A rule has to escape `*` and `$` to mean those very characters.
        let escaped = path.contains(['*', '$']).then(|| path.replace('*', "%2A").replace('$', "%24"));
        let matching = [path].into_iter().chain(escaped.as_deref()).filter_map(|path| self.0.matching_rule(path));
        let rule = matching.max_by_key(|rule| (rule.pattern().len(), rule.is_allow()));
        path == "/robots.txt" || rule.is_none_or(|rule| rule.is_allow())
    }

    pub fn crawl_delay(&self) -> Option<Duration> {
        self.0.crawl_delay()
    }

    pub fn sitemaps(&self) -> &[Url] {
        self.0.sitemaps()
    }
}

/// The lines of the file at `url` that can matter, with each agent as its bare name and each sitemap's address whole.
pub(super) fn normalize(file: &[u8], url: &Url) -> Vec<u8> {
    let file = file.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(file);
    let (mut kept, mut read) = (Vec::new(), 0);
    for line in file.split(|byte| matches!(byte, b'\n' | b'\r')) {
        read += line.len() + 1;
        if read > MAX_FILE_BYTES || kept.len() > MAX_BYTES {
            break;
        }
        let line = line[..memchr::memchr(b'#', line).unwrap_or(line.len())].trim_ascii();
        if !line.is_empty() && line.len() <= LONGEST_LINE {
            let rewritten = str::from_utf8(line).ok().and_then(|line| rewrite(line, url));
            kept.extend_from_slice(rewritten.as_ref().map_or(line, String::as_bytes));
            kept.push(b'\n');
        }
    }
    kept
}

fn rewrite(line: &str, url: &Url) -> Option<String> {
    let (key, value) = line.split_once(':')?;
    if pattern!(r"(?i-u)^user[- ]?agent\s*$").is_match(key) {
        Some(format!("user-agent:{}", product_token(value)))
    } else if pattern!(r"(?i-u)^site[- ]?map\s*$").is_match(key) {
        Some(format!("sitemap:{}", url.join(value).ok()?))
    } else {
        None
    }
}

/// `Lectern/1.0 (+about)` is `Lectern`.
fn product_token(agent: &str) -> &str {
    pattern!(r"^\*|^[\w.-]*").find(agent.trim()).map_or("", |token| token.as_str())
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    fn url(path: &str) -> Url {
        Url::parse("https://example.com").unwrap().join(path).unwrap()
    }

    fn rules(file: &str, agent: &str) -> RobotsRules {
        RobotsRules::parse(&normalize(file.as_bytes(), &url("/robots.txt")), agent)
    }

    #[test]
    fn an_escape_is_its_character_unless_that_is_reserved() {
        for (rule, path, matches) in [
            ("/%7Eana", "/~ana/a", true),
            ("/~ana", "/%7eana", true),
            ("/private", "/%70rivate", true),
            ("/café", "/caf%c3%a9", true),
            ("/caf%c3%a9", "/café", true),
            ("/a b", "/a%20b", true),
            ("/a%2fb", "/a%2Fb", true),
            ("/a%2Fb", "/a/b", false),
            ("/a-%2A.html", "/a-*.html", true),
            ("/a-%2A.html", "/a-b.html", false),
            ("/a-%24", "/a-$", true),
            ("/*.pdf$", "/a.pdf#page=2", true),
            ("/*.pdf$", "/a.pdf?x", false),
        ] {
            let rules = rules(&format!("User-agent: *\nDisallow: {rule}"), "Lectern");
            assert_eq!(rules.allows(&url(path)), !matches, "{rule} {path}");
        }
    }

    #[test]
    fn an_agent_is_known_by_its_name_alone() {
        for (written, asking, applies) in [
            ("lectern/1.0", "Lectern", true),
            ("LECTERN (+https://example.com) # ours", "Lectern", true),
            ("lectern", "Lectern/2", true),
            ("lectern-news", "Lectern", false),
            ("lect", "Lectern", false),
            ("lectern", "*", false),
        ] {
            let rules =
                rules(&format!("\u{FEFF}User-agent: {written}\rDisallow: /a\r\nUser-agent: *\nDisallow: /b"), asking);
            assert_eq!([rules.allows(&url("/a")), rules.allows(&url("/b"))], [!applies, applies], "{written}");
        }
    }

    #[test]
    fn groups_are_merged_and_the_longest_rule_wins() {
        let file = "User-agent: lectern\nDisallow: /a\nCrawl-delay: 1.5\nSitemap: /map.xml\nUser-agent: lectern/1\nAllow: /a/b";
        let rules = rules(file, "Lectern");
        assert_eq!([rules.allows(&url("/a/c")), rules.allows(&url("/a/b"))], [false, true]);
        assert_eq!(
            (rules.crawl_delay(), rules.sitemaps()),
            (Some(Duration::from_millis(1_500)), &[url("/map.xml")][..])
        );
    }

    #[test]
    fn a_long_rule_leaves_the_others_in_force() {
        for long in ["a".repeat(10_000), "*a".repeat(20_000), "a".repeat(900_000)] {
            let rules = rules(&format!("User-agent: *\nDisallow: /x\nDisallow: /{long}$\nDisallow: /y"), "Lectern");
            assert_eq!(["/x", "/y", "/a"].map(|path| rules.allows(&url(path))), [false, false, true]);
        }
    }

    /// A matcher that backtracks would never finish.
    #[test]
    fn many_wildcards_take_linear_time() {
        let started = Instant::now();
        let rule = format!("Disallow: /{}*b\n", "*a".repeat(1_000));
        let rules = rules(&format!("User-agent: *\n{}", rule.repeat(2_000)), "Lectern");
        let path = format!("/{}", "a".repeat(4_000));
        assert_eq!([rules.allows(&url(&path)), rules.allows(&url(&format!("{path}b")))], [true, false]);
        assert!(started.elapsed() < Duration::from_secs(30));
    }
}
