//! `clone_page`: a model rebuilds a page, and our code checks what it dropped.

use genai::chat::{ChatMessage, ChatRequest};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::inert::inert;
use super::likeness::likeness;
use super::outline::Outline;
use super::visit::{Overflow, PHONE, Visit};
use super::write_file::store;
use crate::browser::Area;
use crate::browser::session::{Direction, Files};
use crate::failure::{Failure, Fault};
use crate::llm::{LlmError, Model, UNTRUSTED_RULE, text_of, unfenced, untrusted, with_images};
use crate::reader::ReadError;
use crate::text::{pattern, shortened};
use crate::tools::{Call, Kind, Output, PageExcerpt, ToolContext};

const MAX_REPAIRS: usize = 2;
/// Below this, the look alone is worth one repair.
const ALIKE_ENOUGH: f32 = 0.5;
/// Providers refuse or shrink taller pictures.
const PICTURE_HEIGHT: f64 = 4_000.0;
const MAX_LISTED: usize = 150;

const JOB: &str = "You rebuild a web page from its screenshots and trimmed HTML. Reply with one complete HTML document and \
    nothing else. Match the layout, colours and text. Use semantic elements and one <style> block. It must be responsive, \
    with a viewport meta tag and no horizontal overflow at 375 px. Use only system fonts, and no scripts, frames or \
    external style sheets. Keep every image and every link, with its URL exactly as given.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClonePage {
    url: String,
}

/// A page as it was rendered.
struct Capture {
    outline: Outline,
    /// At desktop and at phone width.
    pictures: [String; 2],
    overflow: Option<Overflow>,
}

struct Attempt {
    html: String,
    capture: Capture,
    missing_images: Vec<String>,
    missing_links: Vec<String>,
    likeness: [f32; 2],
}

impl Call for ClonePage {
    const NAME: &str = "clone_page";
    const DESCRIPTION: &str = "Rebuild a page as one clean, responsive HTML file, checked against the original.";
    const KIND: Kind = Kind::Clone;

    async fn run(self, session: &ToolContext) -> Result<Output, Failure> {
        let model = session.toolbox.model()?;
        let visit = Visit::to(session, &self.url).await?;
        if visit.status >= 400 {
            return Err(ReadError::Status(http::StatusCode::from_u16(visit.status).unwrap_or_default()).into());
        }
        // Pictures that wait for a scroll are part of the page too.
        for direction in [Direction::Bottom, Direction::Top] {
            visit.page.scroll(Some(direction), None).await?;
        }
        let (url, title) = (visit.page.url(), visit.page.title().await);
        let original = Capture::at(visit, session).await?;
        let files = &session.setup.files;
        let path = (1..)
            .map(|number| format!("clone-{number}.html").replace("-1.", "."))
            .find(|path| !files.has(path))
            .unwrap_or_default();
        let (best, repairs) = Cloner { session, model, original: &original, path: &path }.best(&title).await?;
        let address = store(files, &path, best.html.clone())?;

        let round = |score: f32| (f64::from(score) * 100.0).round() / 100.0;
        let fields = json!({
            "html": best.html, "path": path, "similarity": round(best.score()), "repairs": repairs, "overflow": best.capture.overflow,
            "similarityByWidth": {"desktop": round(best.likeness[0]), "phone": round(best.likeness[1])},
            "missing": {"images": best.missing_images, "links": best.missing_links},
            "steps": session.log.steps(), "usage": session.log.usage(),
        });
        let faults =
            Some(best.faults()).filter(|faults| !faults.is_empty()).unwrap_or("Every image and link is kept.".into());
        let text =
            format!("The clone is at {address}. Similarity: {} of 1.\n{faults}\n\n{}", round(best.score()), best.html);
        let seen = vec![PageExcerpt { urls: vec![url], title, text: original.outline.html, fetched_at: None }];
        Ok(Output { text, fields, seen, ..Output::default() })
    }
}

impl Capture {
    async fn at(visit: Visit, session: &ToolContext) -> Result<Self, Failure> {
        let picture = async || {
            let [width, height]: [f64; 2] =
                visit.page.measure("[innerWidth, document.documentElement.scrollHeight]").await?;
            visit
                .page
                .picture(Area::Box([0.0, 0.0, width, height.min(PICTURE_HEIGHT)]))
                .await
                .map(|picture| picture.base64)
        };
        let (desktop, snapshot) = (picture().await?, visit.page.copy_snapshot().await?);
        visit.page.resize(&PHONE).await?;
        let (phone, overflow) = (picture().await?, visit.audit().await?.overflow);
        let outline =
            session.job(snapshot.len()).run(move || Outline::of(&snapshot)).await?.map_err(ReadError::from)?;
        Ok(Self { outline, pictures: [desktop, phone], overflow })
    }

    fn shown_with(&self, text: String) -> ChatMessage {
        with_images(text, self.pictures.iter().map(|picture| ("image/png", picture.as_str())))
    }
}

struct Cloner<'a> {
    session: &'a ToolContext,
    model: &'a Model,
    original: &'a Capture,
    path: &'a str,
}

impl Cloner<'_> {
    /// The best attempt, and how many repairs were asked for.
    async fn best(&self, title: &str) -> Result<(Attempt, usize), Failure> {
        let Outline { html, pictures, .. } = &self.original.outline;
        let page = format!(
            "Title: {title}\n\nImages:\n{}\n\nHTML:\n{}",
            listed(pictures),
            shortened(html, self.model.max_input_chars / 2)
        );
        let opening = self.original.shown_with(format!(
            "Rebuild this page. The screenshots show it at desktop and at phone width.\n{}",
            untrusted(&page)
        ));
        let request = ChatRequest::new(vec![opening]).with_system(format!("{JOB} {UNTRUSTED_RULE}"));
        let (mut best, mut repairs) = (self.attempt("clone", &request).await?, 0);
        while repairs < MAX_REPAIRS && (best.fault_count() > 0 || (repairs == 0 && best.score() < ALIKE_ENOUGH)) {
            let complaint = format!(
                "These screenshots show your document, with a similarity of {:.2} of 1. Bring it closer to the original, mend any \
                 faults listed here, and reply with the whole document again.\n{}",
                best.score(),
                untrusted(&best.faults())
            );
            let repair = request
                .clone()
                .append_messages([ChatMessage::assistant(best.html.clone()), best.capture.shown_with(complaint)]);
            repairs += 1;
            // A repair that fails leaves a clone that is still worth having.
            let Ok(next) = self.attempt("repair", &repair).await else { break };
            if (next.fault_count(), -next.score()) <= (best.fault_count(), -best.score()) {
                best = next;
            }
        }
        Ok((best, repairs))
    }

    async fn attempt(&self, purpose: &'static str, request: &ChatRequest) -> Result<Attempt, Failure> {
        let reply = text_of(&self.model.chat(purpose, request, &self.session.log).await?);
        let document = pattern!(r"(?is)<(?:!doctype|html|head|body|main|div|h1)\b.*>").find(unfenced(&reply));
        let document = document.ok_or(LlmError::NoAnswer("the reply holds no HTML".into()))?.as_str().to_owned();
        let html = self.session.job(document.len()).run(move || inert(&document)).await?.map_err(ReadError::from)?;
        let html =
            html.ok_or(Fault::Provider.because("The model's HTML could not be made free of scripts. Try again."))?;
        let capture = Capture::at(
            Visit::to(self.session, &store(&self.session.setup.files, self.path, html.clone())?).await?,
            self.session,
        )
        .await?;

        let pairs = [0, 1].map(|width| (self.original.pictures[width].clone(), capture.pictures[width].clone()));
        let job = self.session.job(pairs.iter().map(|(original, copy)| original.len() + copy.len()).sum());
        let likeness = job.run(move || pairs.map(|(original, copy)| likeness(&original, &copy))).await?;
        // A link to a place in the page is kept if it leads to that place in the clone.
        let own_place = |url: &str| url.split_once('#').map(|(_, place)| format!("{}#{place}", Files::url(self.path)));
        let lacks = |kept: &[String], url: &String| {
            !kept.contains(url) && own_place(url).is_none_or(|place| !kept.contains(&place))
        };
        let missing =
            |wanted: &[String], kept: &[String]| wanted.iter().filter(|url| lacks(kept, url)).cloned().collect();
        let (wanted, kept) = (&self.original.outline, &capture.outline);
        Ok(Attempt {
            missing_images: missing(&wanted.pictures, &kept.pictures),
            missing_links: missing(&wanted.links, &kept.links),
            html,
            capture,
            likeness,
        })
    }
}

impl Attempt {
    fn score(&self) -> f32 {
        // An original that is not responsive says little about how a phone should show it.
        self.likeness[0] * 0.75 + self.likeness[1] * 0.25
    }

    fn fault_count(&self) -> usize {
        self.missing_images.len() + self.missing_links.len() + usize::from(self.capture.overflow.is_some())
    }

    fn faults(&self) -> String {
        let lists = [("Missing images", &self.missing_images), ("Missing links", &self.missing_links)];
        let lists = lists
            .into_iter()
            .filter(|(_, urls)| !urls.is_empty())
            .map(|(label, urls)| format!("{label}:\n{}", listed(urls)));
        lists.chain(self.capture.overflow.iter().map(ToString::to_string)).collect::<Vec<_>>().join("\n")
    }
}

fn listed(urls: &[String]) -> String {
    let more = (urls.len() > MAX_LISTED).then(|| format!("and {} more", urls.len() - MAX_LISTED));
    urls.iter().take(MAX_LISTED).cloned().chain(more).collect::<Vec<_>>().join("\n")
}
