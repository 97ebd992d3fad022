//! A loaded page in one output form, whole. Cuts, sections and queries are all taken from it.

use std::sync::OnceLock;

use url::Url;

use super::ReadError;
use super::body::{Body, File};
use crate::documents::{self, Document, Kind};
use crate::dom::Dom;
use crate::extract::{self, Extracted, Scope, Verdict};
use crate::missing;
use crate::paging::{self, OutlineEntry, Structure, Syntax};
use crate::text::pattern;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Form {
    #[default]
    Markdown,
    Text,
    Html,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ViewOptions {
    pub form: Form,
    pub extract: extract::Options,
    pub page_number: Option<usize>,
}

pub struct View {
    pub extracted: Extracted,
    pub pages: Option<usize>,
    pub warnings: Vec<String>,
    pub syntax: Syntax,
    structure: OnceLock<Structure>,
    outline: OnceLock<Vec<OutlineEntry>>,
    tokens: OnceLock<usize>,
}

impl View {
    fn new(extracted: Extracted, syntax: Syntax) -> Self {
        Self {
            extracted,
            syntax,
            pages: None,
            warnings: Vec::new(),
            structure: OnceLock::new(),
            outline: OnceLock::new(),
            tokens: OnceLock::new(),
        }
    }

    /// `document` is the page's file if that has been read already.
    pub fn of(
        body: &Body,
        url: Option<&Url>,
        document: Option<Document>,
        options: &ViewOptions,
    ) -> Result<Self, ReadError> {
        // Relative links in content that has no address cannot be resolved, and keep only their labels.
        let url =
            url.cloned().or_else(|| Url::parse("about:blank").ok()).ok_or(ReadError::Internal("no base".into()))?;
        // With no selectors, the markup is given as it came.
        let source = body.html().filter(|_| options.form == Form::Html && !options.extract.has_selectors());
        let options =
            &ViewOptions { form: if source.is_some() { Form::Text } else { options.form }, ..options.clone() };
        let mut view = match body {
            Body::Html(html) => Self::of_dom(&Dom::parse(html)?, &url, options)?,
            Body::Styled(styled) => {
                let mut dom = Dom::parse(&styled.html)?;
                dom.attach_sheets(&styled.sheets);
                Self::of_dom(&dom, &url, options)?
            }
            Body::Snapshot(snapshot) => Self::of_dom(&Dom::from_snapshot(snapshot)?, &url, options)?,
            Body::File(file) => {
                let read = || documents::convert(&file.bytes, file.kind, file.charset.as_deref(), options.page_number);
                Self::of_document(document.map_or_else(read, Ok)?, file, &url, options)?
            }
        };
        if let Some(html) = source {
            html.clone_into(&mut view.extracted.content);
        }
        Ok(view)
    }

    pub fn of_dom(dom: &Dom, url: &Url, options: &ViewOptions) -> Result<Self, ReadError> {
        let mut how = options.extract.clone();
        if options.form != Form::Markdown {
            (how.scope, how.style.plain) = (Scope::WholePage, true);
        }
        let html = (options.form == Form::Html).then(|| extract::html(dom, &how)).transpose()?;
        if html.is_some() {
            // The markup may be wanted for what a person cannot see.
            how.target_selectors.clear();
        }
        let mut extracted = extract::extract(dom, url, &how)?;
        extracted.content = html.unwrap_or(extracted.content);
        Ok(Self::new(extracted, if options.form == Form::Markdown { Syntax::Markdown } else { Syntax::Plain }))
    }

    fn of_document(document: Document, file: &File, url: &Url, options: &ViewOptions) -> Result<Self, ReadError> {
        let mut view = match document.body {
            documents::Body::Verbatim(content) => {
                let syntax = match file.name.as_deref() {
                    Some(name) if pattern!(r"(?i)\.(?:mdx?|markdown)$").is_match(name) => Syntax::Markdown,
                    _ if file.kind == Kind::Text && pattern!(r"(?m)^#{1,6} \S").is_match(&content) => Syntax::Headed,
                    _ => Syntax::Plain,
                };
                Self::new(Extracted { content, ..Extracted::default() }, syntax)
            }
            documents::Body::Html(html) => {
                let title = document.title.or(file.name.clone()).unwrap_or_default();
                let mut options = options.clone();
                (options.extract.scope, options.extract.title) = (Scope::WholePage, Some(title));
                let mut view = Self::of_dom(&Dom::parse(&html)?, url, &options)?;
                (view.extracted.verdict, view.extracted.is_bot_wall) = Default::default();
                view
            }
        };
        view.extracted.metadata.published = document.published;
        view.extracted.metadata.tags = document.metadata;
        Ok(Self { pages: document.pages, warnings: document.warnings, ..view })
    }

    /// Whether another load could not do better. A canvas would be a canvas again.
    pub fn is_final(&self) -> bool {
        self.extracted.verdict == Verdict::Ok
            && self.extracted.missing.iter().all(|it| it.kind == missing::Kind::Picture)
    }

    pub fn text(&self) -> &str {
        &self.extracted.content
    }

    pub fn structure(&self) -> &Structure {
        self.structure.get_or_init(|| Structure::of(self.text(), self.syntax))
    }

    pub fn outline(&self) -> &[OutlineEntry] {
        self.outline.get_or_init(|| self.structure().outline(self.text()))
    }

    pub fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| paging::tokens(self.text()))
    }

    pub fn is_counted(&self) -> bool {
        self.tokens.get().is_some()
    }

    /// About how much memory it holds, with the indexes that it may build.
    pub fn size(&self) -> usize {
        let links: usize = self.extracted.links.iter().map(|link| link.label.len() + link.url.len() + 64).sum();
        self.text().len() * 3 / 2 + links + 200 * (self.extracted.images.len() + self.extracted.decisions.len()) + 4_096
    }
}
