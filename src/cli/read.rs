//! `lectern read`.

use std::io::{self, Read as _};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use url::Url;

use super::read_flags::ReadFlags;
use super::settings::Settings;
use super::terminal::{INTERRUPTED, note, print, stop_signal};
use crate::advice::Interface;
use crate::failure::{Failure, Fault};
use crate::fetch::MAX_FILE_BYTES;
use crate::limits::Caller;
use crate::reader::{Data, ReadOptions, Source, Target};
use crate::text::pattern;

const EXAMPLES: &str = "Examples:
  lectern read https://example.com/pricing
  lectern read localhost:3000 --format screenshot > page.png
  lectern read manual.pdf --query 'reset the password' --max-tokens 500
  curl -s https://example.com | lectern read - --url https://example.com";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Read {
    /// A URL, a file (with #N for one page), or - for standard input
    #[arg(value_name = "URL|FILE|-")]
    input: String,
    /// Print the whole result as JSON
    #[arg(long)]
    json: bool,
    /// For a file or standard input: the address that its links are relative to
    #[arg(long)]
    url: Option<String>,
    #[command(flatten)]
    flags: ReadFlags,
    #[command(flatten)]
    settings: Settings,
}

impl Read {
    pub async fn run(mut self) -> Result<ExitCode, Failure> {
        let mut options = ReadOptions::from_body(&self.flags.0, Interface::Cli)?;
        options.output.skips_usage = !self.json;
        if !self.json {
            options.output.formats.require_one()?;
        }
        let source = self.source(&mut options)?;
        if let Source::Url(target) = &source {
            self.settings.allow_host_of(&target.url);
        }
        let (toolbox, stop) = (self.settings.toolbox(0)?, stop_signal()?);
        let reading = async {
            if options.model.is_used() {
                crate::agent::read_with_model(&toolbox, source, options, Caller::default()).await
            } else {
                Ok(toolbox.reader.read(source, options, Caller::default()).await?)
            }
        };
        let outcome = tokio::select! {
            reading = reading => reading.and_then(|it| self.show(&it.data)),
            () = stop => Ok(ExitCode::from(INTERRUPTED)),
        };
        toolbox.stop().await;
        outcome
    }

    fn show(&self, data: &Data) -> Result<ExitCode, Failure> {
        let as_line = |text: String| if text.ends_with('\n') { text } else { text + "\n" }.into_bytes();
        if self.json {
            print(&as_line(serde_json::json!(data).to_string()))?;
        } else {
            print(&data.png().unwrap_or_else(|| as_line(data.body())))?;
            data.warnings().for_each(|warning| note(&format!("warning: {warning}")));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn source(&self, options: &mut ReadOptions) -> Result<Source, Failure> {
        let (input, page_number) = match self.input.rsplit_once('#').filter(|_| !Path::new(&self.input).exists()) {
            Some((file, number)) => (file, number.parse().ok()),
            None => (&*self.input, None),
        };
        let path = Url::parse(input).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
        let path = path.unwrap_or_else(|| PathBuf::from(input));
        let can_only_be_file = pattern!(r"(?i)^(?:[./~]|file:|[^/:]*\.(?:html?|pdf|docx|pptx|xlsx|csv|txt|json|xml)$)");
        let bytes = match input {
            "-" => read_bounded(io::stdin()),
            _ if path.exists() || can_only_be_file.is_match(input) => std::fs::File::open(&path).and_then(read_bounded),
            _ => return Ok(Source::Url(Target::parse(&self.input)?)),
        };
        let bytes = bytes.map_err(|error| {
            Fault::BadRequest("file").because(format!("Cannot read {input}: {error}. Check the path."))
        })?;
        options.output.page_number = page_number;
        let name = path.file_name().filter(|_| input != "-").map(|name| name.to_string_lossy().into_owned());
        Ok(Source::Posted {
            bytes: bytes.into(),
            content_type: None,
            name,
            url: self.url.as_deref().map(Target::parse).transpose()?,
        })
    }
}

/// One byte past the limit is enough for the reader to refuse it.
fn read_bounded(input: impl io::Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}
