//! The words in class names and ids, and the parts of a page that authors commonly name with them.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::term::term;
use crate::dom::Node;

const LONGEST_ID: usize = 24;
const LONGEST_NAME: usize = 200;

#[derive(Clone, Copy)]
pub enum Role {
    Navigation,
    Menu,
    Footer,
    Sidebar,
    Promotion,
    Related,
    Overlay,
    Filter,
    Carousel,
    Contents,
    Comment,
    Post,
    Author,
    Signature,
    Review,
    Questions,
    Product,
    Description,
    Item,
    Hidden,
    SmallPrint,
}
pub const ROLES: usize = Role::SmallPrint as usize + 1;

const NAMES: [(Role, &str); ROLES] = [
    (Role::Navigation, "nav navbar navigation navheader navfooter breadcrumb breadcrumbs topbar masthead"),
    (Role::Menu, "menu submenu megamenu"),
    (Role::Footer, "footer copyright contentinfo"),
    (Role::Sidebar, "sidebar aside complementary"),
    (Role::Promotion, "share sharing social newsletter subscribe ads advert advertisement promo sponsored"),
    (Role::Related, "related recommended recommendations similar upsell upsells recent recently trending"),
    (Role::Overlay, "modal popup drawer tooltip popover dialog"),
    (Role::Filter, "filter filters facet facets refinement refinements"),
    (Role::Carousel, "carousel slider swiper slick slide"),
    (Role::Contents, "toc"),
    (Role::Comment, "comment comments reply replies respond"),
    (Role::Post, "message thread topic forum answer postbit postbody"),
    (Role::Author, "author user username byline poster member"),
    (Role::Signature, "signature"),
    (Role::Review, "review reviews testimonial testimonials feedback"),
    (Role::Questions, "faq faqs accordion"),
    (Role::Product, "product products price cart"),
    (Role::Description, "description specs specification specifications features overview"),
    (Role::Item, "card tile teaser excerpt result results listing"),
    (Role::Hidden, "hidden none hide invisible mobile textarea"),
    (Role::SmallPrint, "disclaimer disclosure legal footnote footnotes references bio caption meta tags"),
];

#[derive(Clone, Copy, Default)]
pub struct Roles(u32);

impl Roles {
    /// Parts that stand around the content on nearly any page.
    pub const FURNITURE: Self = Self::of(&[
        Role::Navigation,
        Role::Footer,
        Role::Sidebar,
        Role::Promotion,
        Role::Related,
        Role::Overlay,
        Role::Filter,
    ]);

    pub const fn of(roles: &[Role]) -> Self {
        match roles {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32).with(Self::of(rest)),
        }
    }

    pub fn named_by(terms: &[u32]) -> Self {
        static BY_TERM: LazyLock<HashMap<u32, Roles>> = LazyLock::new(|| {
            let terms =
                |(role, names): &'static (Role, &str)| names.split(' ').map(|it| (term(it), Roles::of(&[*role])));
            NAMES.iter().flat_map(terms).collect()
        });
        terms.iter().filter_map(|term| BY_TERM.get(term).copied()).fold(Self(0), Self::with)
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, role: Role) -> bool {
        self.has_any(Self(1 << role as u32))
    }

    pub fn has_any(self, roles: Self) -> bool {
        self.0 & roles.0 != 0
    }

    pub fn each(self) -> [bool; ROLES] {
        std::array::from_fn(|bit| self.0 & (1 << bit) != 0)
    }
}

/// Adds a term for each word in the element's names, split at punctuation and at capitals.
pub fn add_names(element: Node, terms: &mut Vec<u32>) {
    let tag = element.name();
    // The id of a section or a heading is its subject, not its role: a section about menus is not a menu.
    let is_anchor =
        (matches!(tag, "section" | "dt") && !element.has_attr("class")) || element.heading_level().is_some();
    let is_name = |(name, value): &(&str, &str)| match *name {
        "class" | "role" | "itemprop" | "data-testid" => true,
        "id" => !is_anchor && value.len() <= LONGEST_ID && value.contains(|it: char| it.is_ascii_lowercase()),
        _ => false,
    };
    let values = element.attributes().filter(is_name).map(|(_, value)| value);
    for value in values.chain(Some(tag).filter(|name| !matches!(*name, "div" | "span"))) {
        let bytes = value.as_bytes();
        let mut start = 0;
        for at in 0..=bytes.len().min(LONGEST_NAME) {
            let is_letter = bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
            let is_hump = is_letter && at > 0 && bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase();
            if !is_letter || is_hump {
                if at >= start + 3 {
                    terms.push(term(&value[start..at]));
                }
                start = at + usize::from(!is_letter);
            }
        }
    }
}
