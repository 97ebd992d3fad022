//! How the Markdown is spelt.

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Style {
    pub setext_headings: bool,
    pub rule: String,
    pub bullet: char,
    pub emphasis: char,
    pub strong: char,
    pub links: Links,
    pub references: Option<References>,
    pub images: Images,
    pub keep_data_urls: bool,
    pub tables: Tables,
    /// Frames are written as block quotes.
    pub quote_frames: bool,
    /// No markup at all: the visible text.
    pub plain: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            setext_headings: false,
            rule: "* * *".into(),
            bullet: '*',
            emphasis: '_',
            strong: '*',
            links: Links::Whole,
            references: None,
            images: Images::Whole,
            keep_data_urls: false,
            tables: Tables::Pipes,
            quote_frames: false,
            plain: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Links {
    Whole,
    Label,
    None,
    /// `【3†label】`, the form that gpt-oss cites by.
    Numbered,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum References {
    Full,
    Collapsed,
    Shortcut,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Images {
    Whole,
    Alt,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tables {
    Pipes,
    Html,
    Text,
}
