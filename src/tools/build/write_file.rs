//! `write_file`: the session's own site.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::session::Files;
use crate::failure::{Failure, Fault};
use crate::sync::Locked;
use crate::text::pattern;
use crate::tools::{Call, Kind, Output, ToolContext};

const MAX_FILES: usize = 100;
const MAX_BYTES: usize = 5 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WriteFile {
    path: String,
    content: String,
}

impl Call for WriteFile {
    const NAME: &str = "write_file";
    const DESCRIPTION: &str =
        "Write HTML, CSS or JavaScript to a site that only this browser can open. Returns its URL.";
    /// A page that the caller writes can send forms with the session's cookies.
    const KIND: Kind = Kind::Act;

    async fn run(self, session: &ToolContext) -> Result<Output, Failure> {
        let path = self.path.trim_start_matches("./").trim_start_matches('/');
        Ok(format!("Written. It is at {}", store(&session.setup.files, path, self.content)?).into())
    }
}

/// Returns the file's URL. Paths are plain enough to be saved under a folder on any system.
pub fn store(files: &Files, path: &str, content: String) -> Result<String, Failure> {
    if path.len() > 200 || !pattern!(r"^[A-Za-z0-9_][A-Za-z0-9_.-]*(?:/[A-Za-z0-9_][A-Za-z0-9_.-]*)*$").is_match(path) {
        return Err(Fault::BadRequest("path").because("path must be relative, such as css/site.css: letters, digits, _ . and -, with no part that starts with a dot."));
    }
    let mut files = files.0.locked();
    let others = || files.iter().filter(|(other, _)| *other != path);
    let clashes = |other: &str| {
        let (other, path) = (format!("{}/", other.to_lowercase()), format!("{}/", path.to_lowercase()));
        other.starts_with(&path) || path.starts_with(&other)
    };
    if let Some((other, _)) = others().find(|(other, _)| clashes(other)) {
        return Err(Fault::BadRequest("path").because(format!("path clashes with {other}. Choose another.")));
    }
    if others().count() >= MAX_FILES
        || others().map(|(_, content)| content.len()).sum::<usize>() + content.len() > MAX_BYTES
    {
        return Err(Fault::TooLarge.because("The site may hold 100 files and 5 MiB. Write less, or overwrite a file."));
    }
    files.insert(path.to_owned(), content);
    Ok(Files::url(path))
}
