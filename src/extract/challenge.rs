//! Bot walls: challenges, CAPTCHAs and block pages, whatever status they were served with.

use crate::dom::{Dom, Node};
use crate::phrases::Phrase;
use crate::text::{one_line, pattern};

/// One sign is enough on a page of this many words, two on a longer one, and the longest need more than wording.
const MOST_WORDS_FOR_ONE_SIGN: usize = 40;
const MOST_WORDS_FOR_WORDING_ALONE: usize = 100;
const MOST_WORDS: usize = 300;

/// `text` is what the page says outside its menus, and `size` is its length in words.
pub fn is_shown(dom: &Dom, text: &str, size: usize) -> bool {
    if size > MOST_WORDS || has_other_business(dom) {
        return false;
    }
    let title = dom.all_elements().find(|node| node.name() == "title").map(|it| one_line(&it.source_text()));
    let heading = dom.root().descendants().find(|node| node.heading_level().is_some()).map(|it| it.text_up_to(120));
    let is_titled = title.iter().chain(&heading).any(|it| is_wall_title(it));
    let is_marked = dom.all_elements().any(is_vendor_mark);
    let is_traced = has_trace(text);
    let is_tick_box = |node: Node| is_titled && node.attr("type") == Some("checkbox");
    let has_widget = dom.all_elements().any(|node| is_widget(node) || is_tick_box(node));
    let demands = makes_demand(text);
    let signs = [is_titled, demands, is_marked, is_traced, has_widget].into_iter().filter(|sign| *sign).count();
    let is_article = dom.root().descendants().any(|node| matches!(node.name(), "article" | "pre"));
    let has_own_topic = heading.is_some_and(|it| it.contains(' ') && !is_wall_title(&it) && !makes_demand(&it));
    match size {
        0..=MOST_WORDS_FOR_ONE_SIGN if is_marked => true,
        _ if is_marked => signs >= 2,
        _ if is_article => false,
        // A title alone may belong to an ordinary page, if that has anything else to say.
        0..=MOST_WORDS_FOR_ONE_SIGN => signs >= 2 || demands || has_widget || (is_titled && size <= 12),
        _ if has_own_topic => false,
        _ => signs >= 3 || (signs == 2 && (is_traced || size <= MOST_WORDS_FOR_WORDING_ALONE)),
    }
}

/// A contact or login form may carry a CAPTCHA too, but it asks for something else as well.
fn has_other_business(dom: &Dom) -> bool {
    let is_field = |node: Node| match node.name() {
        "textarea" => !node.attr("name").is_some_and(|name| name.ends_with("-response")),
        "input" => {
            let asks_for_contact = node.attr("name").is_some_and(|it| pattern!("(?i-u)mail|name|user").is_match(it));
            matches!(node.attr("type"), Some("email" | "password" | "tel"))
                || (asks_for_contact && node.attr("type").is_none_or(|kind| kind == "text"))
        }
        _ => false,
    };
    dom.all_elements().any(is_field) && !dom.all_elements().any(is_vendor_mark)
}

fn is_wall_title(title: &str) -> bool {
    Phrase::RobotTitle.is(pattern!(r"\W[-|–] ").split(title).next().unwrap_or(""))
}

fn makes_demand(text: &str) -> bool {
    Phrase::RobotCheck.is_said_in(text)
}

/// The number by which a firewall's operator finds the request.
fn has_trace(text: &str) -> bool {
    pattern!(
        r"(?i)\b(?:ray id|incident id|support id|reference(?: id)?|block id|request id)(?: is)?[: #]+[\w.-]*\d[\w.-]{4}"
    )
    .is_match(text)
}

/// Markup that vendors put on a challenge and not on the pages that they protect.
fn is_vendor_mark(node: Node) -> bool {
    let ids = pattern!(
        r"^(?:challenge-(?:running|stage|error-text)|cf-(?:challenge-running|browser-verification|error-details)|px-captcha|sec-(?:if-)?cpt-(?:if|container)|anubis_challenge|ddg-captcha)$"
    );
    let addresses = pattern!(
        r"captcha-delivery\.com|/orchestrate/(?:chl_page|managed|jsch|captcha)|captcha\.px-c|/errors/validateCaptcha|/checkcaptcha|check\.ddos-guard|/_fs-ch-|\?__cf_chl_"
    );
    let scripts = pattern!(
        r"_cf_chl_opt|window\.gokuProps|sucuri_cloudproxy_js|captcha-delivery\.com|window\.KPSDK ?= ?\{\};\s*KPSDK\.now"
    );
    let address = node.attr("src").or(node.attr("action")).unwrap_or("");
    node.attr("id").is_some_and(|id| ids.is_match(id))
        || addresses.is_match(address)
        || (node.name() == "iframe" && address.contains("_Incapsula_Resource"))
        || (node.name() == "script" && node.subtree().filter_map(Node::as_text).any(|it| scripts.is_match(it)))
}

fn is_widget(node: Node) -> bool {
    let frames = pattern!(r"/recaptcha/|hcaptcha\.com|challenges\.cloudflare\.com|arkoselabs\.com");
    let is_unseen = node.attr("data-size") == Some("invisible") || node.name() == "button";
    (node.is_named(pattern!(r"(?i-u)\b(?:g-recaptcha|h-captcha|cf-turnstile|frc-captcha|geetest_)")) && !is_unseen)
        || (node.name() == "iframe" && !node.is_removed() && node.attr("src").is_some_and(|src| frames.is_match(src)))
}
