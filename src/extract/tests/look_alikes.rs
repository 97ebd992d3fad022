//! Content that resembles a banner or a control.

use super::whole_page;

#[test]
fn a_section_on_cookies_stays() {
    let peer = "<section><h2>Timeouts</h2><p>They end.</p></section>";
    for (around, beside, control) in [
        ("main", "", "<a href=/headers>Accept header</a>"),
        ("article", "", "<a href=/headers/accept>Accept</a>"),
        ("div role=main", "", "<a href=#allow>Allow</a> <button>Cookie settings</button>"),
        ("div", peer, "<button>Cookie settings</button>"),
        ("div", peer, "<a href=/headers>Accept</a>"),
        ("main", "", "<button>Allow list</button>"),
    ] {
        for id in ["cookies", "cookie-notice", "gdpr-consent"] {
            let section = format!("<section id={id}><h2>Cookies</h2><p>We use cookies as a jar. {control}</section>");
            let content = whole_page(&format!("<{around}>{section}{beside}")).content;
            assert!(content.starts_with("## Cookies\n\nWe use cookies as a jar."), "{id} {control}: {content}");
        }
    }
    assert_eq!(whole_page("<h2 id=cookie-notice>Our cookie notice</h2>").content, "## Our cookie notice");
}

#[test]
fn a_banner_goes_wherever_it_stands() {
    for banner in [
        "<div id=cookies><h2>Cookies</h2>We use cookies. <button>Accept all</button></div>",
        "<div class=cookie-box>We use cookies. <a href=#>OK</a></div>",
        "<div class=cookie-box style=position:fixed>We use cookies. <a href=?yes>Accept</a></div>",
    ] {
        for around in ["main", "div"] {
            assert_eq!(whole_page(&format!("<{around}><div><h2>Tides</h2></div>{banner}")).content, "## Tides");
        }
    }
}

#[test]
fn words_that_begin_like_a_copy_button_stay() {
    for (html, expected) in [
        ("<h3><button>Copy</button></h3>", "### Copy"),
        ("<button aria-expanded=true>Copy text</button>", "Copy text"),
        ("<button>Copy a file to the server</button>", "Copy a file to the server"),
        ("<button>Copy files</button>", "Copy files"),
        ("<div><h3>Copy</h3></div>", "### Copy"),
        ("<div><h3>Python</h3></div>", "### Python"),
        ("<h3 id=copy-button>Copy button</h3>", "### Copy button"),
        ("<div><b>Copy</b> this:</div>", "**Copy** this:"),
        ("<div><span>python</span><button>Copy code</button><button>Run</button></div>", ""),
        ("<div><button data-clipboard-text=a>Copy install line</button><span>Copied!</span></div>", ""),
        ("<h3>Tides <button id=copy-path>Copy item path</button></h3>", "### Tides"),
        ("<h3>Tides <button>Copy link</button></h3>", "### Tides"),
    ] {
        let content = whole_page(&format!("<div>{html}<pre class=language-python>a</pre></div>")).content;
        assert_eq!(content.strip_suffix("```python\na\n```").map(str::trim_end), Some(expected), "{html}");
    }
}
