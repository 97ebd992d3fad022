//! One line of a tree, as fields, and the text that it is written as.

use std::fmt::{self, Display, Formatter};
use std::hash::Hash;

#[derive(Debug, Clone)]
pub struct Line {
    pub depth: usize,
    pub(super) subject: Subject,
    /// The text or the value.
    pub(super) text: String,
    /// The browser's key for the element.
    pub(super) key: Option<String>,
    /// Other lines get a ref only where there is room.
    pub(super) needs_ref: bool,
    pub(super) url: Option<String>,
}

/// What a line stands for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Text,
    /// All the options of a long list.
    Options,
    Element(Element),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Element {
    pub role: String,
    pub name: String,
    pub heading_level: Option<usize>,
    /// Only where the role does not tell what to enter, as for a date or a password.
    pub input_type: Option<String>,
    pub flags: Vec<Flag>,
    /// The browser's validation message.
    pub error: Option<String>,
    pub hint: Option<Hint>,
}

/// An attribute that tells a nameless control from the others.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Hint {
    pub attribute: &'static str,
    pub value: String,
}

/// A state that is shown in brackets, whether the browser observed it or the markup declares it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flag {
    Checked,
    Mixed,
    Selected,
    Pressed,
    Expanded,
    Collapsed,
    Disabled,
    Invalid,
    Required,
    Readonly,
    Focused,
    Scrollable,
    Current,
    Unseen,
}

impl Flag {
    pub fn name(self) -> &'static str {
        match self {
            Self::Checked => "checked",
            Self::Mixed => "mixed",
            Self::Selected => "selected",
            Self::Pressed => "pressed",
            Self::Expanded => "expanded",
            Self::Collapsed => "collapsed",
            Self::Disabled => "disabled",
            Self::Invalid => "invalid",
            Self::Required => "required",
            Self::Readonly => "readonly",
            Self::Focused => "focused",
            Self::Scrollable => "scrollable",
            Self::Current => "current",
            Self::Unseen => "unseen",
        }
    }
}

impl Line {
    pub(super) fn new(depth: usize, subject: impl Into<Subject>, text: String, key: Option<String>) -> Self {
        Self { depth, subject: subject.into(), text, key, needs_ref: false, url: None }
    }

    pub(super) fn element(&self) -> Option<&Element> {
        if let Subject::Element(element) = &self.subject { Some(element) } else { None }
    }

    pub(super) fn name(&self) -> &str {
        self.element().map_or("", |element| &element.name)
    }

    pub(super) fn is_text(&self) -> bool {
        self.subject == Subject::Text
    }

    pub(super) fn is_focused(&self) -> bool {
        self.element().is_some_and(|element| element.flags.contains(&Flag::Focused))
    }

    /// Equal for two lines that show the same of the same element, wherever the focus is.
    pub(super) fn identity(&self) -> impl Eq + Hash {
        let mut subject = self.subject.clone();
        if let Subject::Element(element) = &mut subject {
            element.flags.retain(|flag| *flag != Flag::Focused);
        }
        (self.key.as_deref(), subject, self.text.as_str())
    }

    /// The name and the text, which are the words of the page itself.
    pub fn page_text(&self) -> [&str; 2] {
        [self.name(), &self.text]
    }

    /// The line with no ref and no indent.
    pub fn summary(&self) -> String {
        self.written(None, false)
    }

    pub(super) fn written(&self, reference: Option<&str>, shows_url: bool) -> String {
        let mut line = self.subject.to_string();
        if let Some(reference) = reference {
            line.extend([" [ref=", reference, "]"]);
        }
        let hint = self.element().and_then(|element| element.hint.as_ref());
        if let Some(url) = self.url.as_ref().filter(|_| shows_url && hint.is_none_or(|it| it.attribute != "href")) {
            line.extend([" [href=", url, "]"]);
        }
        if !self.text.is_empty() {
            line.extend([": ", &escape_newlines(&self.text)]);
        }
        line
    }
}

impl From<Element> for Subject {
    fn from(element: Element) -> Self {
        Self::Element(element)
    }
}

impl Display for Subject {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Text => out.write_str("text"),
            Self::Options => out.write_str("options"),
            Self::Element(element) => element.fmt(out),
        }
    }
}

impl Display for Element {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.role)?;
        if !self.name.is_empty() {
            write!(out, " \"{}\"", escape_newlines(&self.name).replace('"', "\\\""))?;
        }
        if let Some(level) = self.heading_level {
            write!(out, " [level={level}]")?;
        }
        for word in self.input_type.as_deref().into_iter().chain(self.flags.iter().map(|flag| flag.name())) {
            write!(out, " [{word}]")?;
        }
        if let Some(error) = &self.error {
            write!(out, " [error={error}]")?;
        }
        self.hint.iter().try_for_each(|Hint { attribute, value }| write!(out, " [{attribute}={value}]"))
    }
}

fn escape_newlines(text: &str) -> String {
    text.replace('\n', "\\n")
}
