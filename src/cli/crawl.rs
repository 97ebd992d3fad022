//! `lectern crawl`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::read_flags::ReadFlags;
use super::settings::Settings;
use super::terminal::{INTERRUPTED, note, stop_signal};
use crate::advice::Interface;
use crate::crawl::folder::Folder;
use crate::crawl::{self, Crawler, Event, Plan, Skipped, Summary};
use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::reader::{ReadOptions, Target};
use crate::text::sha256;

const SPARE_CONTEXTS: usize = 2;
const EXAMPLES: &str = "Examples:
  lectern crawl https://docs.example.com/guide/ --out guide
  lectern crawl localhost:3000 --out site --exclude /blog/ --engine direct";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Crawl {
    /// Where to start; the pages under it are read
    url: String,
    /// The folder for the Markdown files and llms.txt. A rerun continues from what is there
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// The most pages, failed ones included [default: 1000]
    #[arg(long, value_name = "N")]
    max_pages: Option<usize>,
    /// The most links to follow in a row
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// Follow only addresses that match, written as in robots.txt; may repeat
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out addresses that match; may repeat
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Do not obey robots.txt, as for a site of your own
    #[arg(long)]
    ignore_robots: bool,
    /// Read every page again
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    flags: ReadFlags,
    #[command(flatten)]
    settings: Settings,
}

impl Crawl {
    pub async fn run(mut self) -> Result<ExitCode, Failure> {
        let (plan, start) = (self.plan()?, Target::parse(&self.url)?.url);
        self.settings.allow_host_of(&start);
        let (reader, stop) = (self.settings.toolbox(SPARE_CONTEXTS)?.reader.clone(), stop_signal()?);
        let mut crawl = Crawler::new(reader.clone()).start(plan, Caller::default()).await?;
        let purpose = sha256(json!([start, self.flags.0]).to_string().as_bytes());
        let mut folder = Folder::open(&self.out, &purpose, self.fresh).map_err(|error| self.unwritable(error))?;
        crawl.remember(folder.remembered());

        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(1).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let outcome = tokio::select! {
            saved = self.save(&mut crawl, &mut folder, &bar) => saved.map(Some),
            () = stop => Ok(None),
        };
        bar.finish_and_clear();
        let summary = crawl.summary(false);
        drop(crawl);
        reader.loader.browser.stop().await;
        folder.write_index().map_err(|error| self.unwritable(error))?;
        match outcome? {
            Some(kept) => self.report(&summary, kept),
            None => {
                note(&format!("Stopped after {} pages. Run the same command to continue.", summary.pages));
                return Ok(ExitCode::from(INTERRUPTED));
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn plan(&self) -> Result<Plan, Failure> {
        let mut options = ReadOptions::from_body(&self.flags.0, Interface::Cli)?.without_model()?;
        options.output.formats.require_one()?;
        if options.load.render.pictures.any() {
            return Err(
                Fault::BadRequest("respondWith").because("A crawl writes text. For a picture, use lectern read.")
            );
        }
        // Each page is read once, and this process's cache dies with it.
        (options.output.skips_usage, options.cache.do_not_store) = (true, true);
        let fields = json!({
            "url": self.url, "maxPages": self.max_pages, "maxDepth": self.max_depth,
            "include": self.include, "exclude": self.exclude, "ignoreRobots": self.ignore_robots,
        });
        Ok(Plan::parse(&fields.as_object().cloned().unwrap_or_default(), options)?)
    }

    /// Returns how many pages were kept from an earlier run. With no page at all, the first failure is the crawl's.
    async fn save(&self, crawl: &mut crawl::Crawl, folder: &mut Folder, bar: &ProgressBar) -> Result<usize, Failure> {
        let (mut kept, mut first_failure) = (0, None);
        while let Some(event) = crawl.next().await {
            match event {
                Event::Read { url, data, record } => {
                    kept += usize::from(data.is_none());
                    bar.set_message(url.clone());
                    folder.add(url, data.as_deref(), *record).map_err(|error| self.unwritable(error))?;
                }
                Event::Failed { url, failure } => {
                    bar.suspend(|| note(&format!("failed: {url}: {}", failure.text(Interface::Cli))));
                    first_failure.get_or_insert(failure.fault);
                }
            }
            bar.set_length(crawl.expected() as u64);
            bar.inc(1);
        }
        match first_failure.filter(|_| crawl.summary(false).pages == 0) {
            Some(fault) => Err(fault.because("No page could be read. See the failure above.")),
            None => Ok(kept),
        }
    }

    fn report(&self, summary: &Summary, kept: usize) {
        let Skipped { duplicate, robots, endless, outside } = summary.skipped;
        let counts = [
            (kept, "kept from an earlier run"),
            (summary.failed, "failed"),
            (duplicate, "skipped as duplicates"),
            (robots, "forbidden by robots.txt"),
            (endless, "skipped as endless"),
            (outside, "redirected elsewhere"),
        ];
        let details = counts.map(|(count, what)| if count > 0 { format!("; {count} {what}") } else { String::new() });
        note(&format!(
            "{} pages in {} after {:.1} s{}.",
            summary.pages,
            self.out.display(),
            summary.seconds,
            details.concat()
        ));
        if !summary.complete {
            note("The site may have more. Run the command again with a higher --max-pages.");
        }
    }

    fn unwritable(&self, error: io::Error) -> Failure {
        let folder = self.out.display();
        Fault::BadRequest("out")
            .because(format!("Cannot write to {folder}: {error}. Mend that, or give another --out."))
    }
}
