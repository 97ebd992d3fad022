//! All the options of one read, and the rules between them.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use super::load::{CacheOptions, EngineChoice, LoadOptions};
use super::output::{Formats, OutputOptions};
use crate::browser::RenderOptions;
use crate::extract;
use crate::reader::{ReadError, Target};

#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub load: LoadOptions,
    pub cache: CacheOptions,
    pub output: OutputOptions,
    pub model: ModelOptions,
    pub timeout: Option<Duration>,
    pub robots_agent: Option<String>,
    /// The only origin that gets the caller's headers, and its cookies that name no domain.
    pub credentials_origin: Option<Target>,
    /// While parsing: what was not understood.
    pub(super) mistakes: Vec<String>,
}

/// What a read of one page can ask of the language model. The reader itself passes over these.
#[derive(Debug, Clone, Default)]
pub struct ModelOptions {
    pub wants_captions: bool,
    pub instruction: Option<String>,
    pub json_schema: Option<Value>,
}

impl ModelOptions {
    /// Whether the model is to answer from the page.
    pub fn has_task(&self) -> bool {
        self.instruction.is_some() || self.json_schema.is_some()
    }

    pub fn is_used(&self) -> bool {
        self.wants_captions || self.has_task()
    }
}

impl ReadOptions {
    /// For a request that reads several pages: settles which origin the caller's credentials are for. They are for
    /// `targets` if those share one. A search, whose pages are not yet known, gives none.
    pub fn bind_credentials(&mut self, mut targets: impl Iterator<Item = Target>) -> Result<(), ReadError> {
        if self.credentials_origin.is_some() || !self.load.identity.has_credentials_of_origin() {
            return Ok(());
        }
        let first = targets.next().filter(|first| targets.all(|other| other.url.origin() == first.url.origin()));
        self.credentials_origin = Some(first.ok_or(ReadError::option(
            "credentialsOrigin",
            "This request reads several sites, so it is not clear which may get its cookies and headers. Name that \
             origin in credentialsOrigin, or give each cookie a Domain.",
        ))?);
        Ok(())
    }

    /// Leaves out the credentials that are for another origin than that of `url`.
    pub fn drop_credentials_not_for(&mut self, url: &Url) {
        if self.credentials_origin.as_ref().is_some_and(|origin| !origin.shares_origin_with(url)) {
            self.load.identity.drop_credentials_of_origin();
        }
    }

    /// The evidence of `adaptive` is about the main content that anyone gets, as Markdown.
    fn can_be_inferred(&self) -> bool {
        let (load, OutputOptions { extract, formats, .. }) = (&self.load, &self.output);
        let is_usual_content =
            extract.scope == extract::Scope::MainContent && !extract.has_selectors() && !extract.keep_overlays;
        is_usual_content
            && !formats.html
            && !formats.text
            && !load.is_personal()
            && load.render == RenderOptions::default()
    }

    /// For the routes that read many pages.
    pub fn without_model(mut self) -> Result<Self, ReadError> {
        if std::mem::take(&mut self.model.wants_captions) {
            self.output.warnings.push("Images were not captioned: that is done only for a read of one page.".into());
        }
        match [("instruction", self.model.instruction.is_some()), ("jsonSchema", self.model.json_schema.is_some())]
            .iter()
            .find(|(_, is_given)| *is_given)
        {
            Some((name, _)) => {
                Err(ReadError::option(name, format!("{name} works on one page at a time. Leave it out here.")))
            }
            None => Ok(self),
        }
    }

    /// Settles options that depend on each other, and refuses those that clash.
    pub(super) fn reconcile(&mut self) -> Result<(), ReadError> {
        let Formats { outline, html, text, .. } = self.output.formats;
        self.output.formats.markdown |= !(outline || html || text || self.load.render.pictures.any());
        if self.load.render.wait_for.is_empty() {
            self.load.render.wait_for = self.output.extract.target_selectors.clone();
        }
        if self.load.engine == EngineChoice::Adaptive && !self.can_be_inferred() {
            self.load.engine = EngineChoice::Auto;
        }
        if self.load.engine == EngineChoice::Direct && self.load.needs_browser() {
            return Err(ReadError::option(
                "engine",
                "Screenshots and injected scripts need a browser. Choose another engine than direct.",
            ));
        }
        if self.output.section.is_some() && !self.output.formats.markdown && (html || text) {
            return Err(ReadError::option(
                "section",
                "Only Markdown has sections. Ask for Markdown, or use a target selector.",
            ));
        }
        if self.output.query.is_some() && self.output.cursor.is_some() {
            return Err(ReadError::option("cursor", "A cursor continues a cut, not a query. Send one of the two."));
        }
        Ok(())
    }
}
