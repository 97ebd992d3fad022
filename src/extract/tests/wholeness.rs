//! What markup alone says of content that is closed, missing or on another page.

use super::{read, whole_page};
use crate::extract::Options;
use crate::missing::Missing;

#[test]
fn a_row_of_buttons_names_as_many_panes() {
    let page = |panes| whole_page(&format!("<div><button>Sail</button><button>Motor</button></div>{panes}")).content;
    assert_eq!(page("<p>Masts</p><p hidden>Engines</p>"), "**Sail**\n\nMasts\n\n**Motor**\n\nEngines");
    assert!(!page("<p>Masts</p><p>Sheets</p><p hidden>Engines</p>").contains("Engines"));
}

#[test]
fn every_slide_of_a_deck_stays() {
    let deck = "<div class=slides><section>One</section><section hidden><section hidden>Two</section>
        <section hidden>Three<aside hidden>Notes</aside></section></section></div>";
    assert_eq!(whole_page(deck).content, "One\n\nTwo\n\nThree");
}

#[test]
fn a_table_that_declares_more_rows_lacks_them() {
    let table = |count| format!("<table aria-rowcount={count}>{}</table>", "<tr><td>Auk<td>4".repeat(5));
    assert_eq!(whole_page(&table(500)).missing, [Missing::rows(500, 5)]);
    assert_eq!([6, -1].map(|count| whole_page(&table(count)).missing.len()), [0, 0]);
}

#[test]
fn a_story_keeps_the_link_to_its_next_page() {
    let story = "<p>The board met on Tuesday to settle the future of the north breakwater, which is crumbling.</p>";
    let has_link = |pager| {
        let html = format!("<article><h1>The breakwater</h1>{}</article>{pager}", story.repeat(30));
        read(&html, "https://example.com/story/", &Options::default()).content.matches("/story/2").count()
    };
    for pager in [
        "<footer>Pages: <span>1</span> <a href=/story/2>2</a></footer>",
        "<nav><a href=/story/2>Nächste Seite</a></nav><link rel=next href=/story/2>",
        "<a rel=next href=/story/2><svg></svg></a>",
        "<link rel=next href=/story/2>",
    ] {
        assert_eq!(has_link(pager), 1, "{pager}");
    }
    assert_eq!(has_link("<link rel=next href=/other/story/2>"), 0);
}
