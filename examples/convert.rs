//! Converts saved pages as a read would, with no server: one line of JSON for each file.
//!
//! ```text
//! convert [--explain] FILE...
//! ```

use std::error::Error;
use std::io::{BufWriter, Write, stdout};

use lectern::dom::Dom;
use lectern::extract::{Options, extract};
use serde_json::json;
use url::Url;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    let options = Options { explain: arguments.next_if_eq("--explain").is_some(), ..Options::default() };
    let url = Url::parse("https://example.com/page")?;
    let mut output = BufWriter::new(stdout().lock());
    for file in arguments {
        let bytes = std::fs::read(&file)?;
        let page = extract(&Dom::parse(&lectern::text::decode(&bytes, Some("utf-8")))?, &url, &options)?;
        let line = json!({
            "file": file,
            "title": page.metadata.title,
            "author": page.metadata.author,
            "published": page.metadata.published,
            "language": page.metadata.language,
            "verdict": page.verdict,
            "missing": page.missing,
            "isBotWall": page.is_bot_wall,
            "content": page.content,
            "decisions": page.decisions,
        });
        serde_json::to_writer(&mut output, &line)?;
        writeln!(output)?;
    }
    Ok(output.flush()?)
}
