//! A crawl on disk: a Markdown file for each page, an `llms.txt` index, and a journal from which a rerun continues.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{PageRecord, names};
use crate::extract::Verdict;
use crate::markdown::escape;
use crate::reader::Data;
use crate::text::{one_line, shortened};

const JOURNAL: &str = ".lectern-journal";
const JOURNAL_FORMAT: u32 = 1;
/// Every file is written here and then renamed, so none is ever seen half written.
const DRAFT: &str = ".lectern-draft";
const LONGEST_NOTE: usize = 200;

#[derive(Serialize, Deserialize)]
struct Record {
    url: String,
    file: String,
    title: String,
    description: String,
    /// `None` for a page that is worth another try.
    /// Journals of format 1 store it under this name.
    memo: Option<PageRecord>,
}

pub struct Folder {
    root: PathBuf,
    journal: File,
    /// By file.
    records: BTreeMap<String, Record>,
    first: Option<String>,
}

impl Folder {
    /// Continues an earlier run if it had the same `purpose`.
    pub fn open(root: &Path, purpose: &str, starts_afresh: bool) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let mut journal = File::options().read(true).append(true).create(true).open(root.join(JOURNAL))?;
        if let Err(TryLockError::WouldBlock) = journal.try_lock() {
            return Err(io::Error::other("another crawl is writing there"));
        }
        let heading = json!({"format": JOURNAL_FORMAT, "purpose": purpose}).to_string();
        let mut lines = BufReader::new(&journal).split(b'\n').map_while(Result::ok);
        let mut records = BTreeMap::new();
        if !starts_afresh && lines.next().is_some_and(|line| line == heading.as_bytes()) {
            let known = lines.filter_map(|line| serde_json::from_slice::<Record>(&line).ok());
            records.extend(known.filter(|it| root.join(&it.file).is_file()).map(|it| (it.file.clone(), it)));
        } else {
            journal.set_len(0)?;
            journal.write_all(heading.as_bytes())?;
        }
        Ok(Self { root: root.to_owned(), journal, records, first: None })
    }

    pub fn remembered(&mut self) -> impl Iterator<Item = (String, PageRecord)> {
        self.records.values_mut().filter_map(|record| Some((record.url.clone(), record.memo.take()?)))
    }

    /// With no `data`, the page is on disk already.
    pub fn add(&mut self, url: String, data: Option<&Data>, memo: PageRecord) -> io::Result<()> {
        self.first.get_or_insert_with(|| url.clone());
        let Some(data) = data else { return Ok(()) };
        let file = self.name_for(&url, &memo.final_url)?;
        self.write(&file, &format!("{}\n{}\n", front_matter(&url, data), data.body().trim_end()))?;
        let [title, description] =
            [&data.title, &data.description].map(|text| shortened(&one_line(text), LONGEST_NOTE).into_owned());
        let record = Record { url, file, title, description, memo: (data.verdict == Verdict::Ok).then_some(memo) };
        // The line break comes first, so that a record cut short by a crash spoils no other.
        self.journal.write_all(format!("\n{}", json!(record)).as_bytes())?;
        self.records.insert(record.file.clone(), Record { memo: None, ..record });
        Ok(())
    }

    pub fn write_index(&self) -> io::Result<()> {
        let Some(first) = self.records.values().find(|it| Some(&it.url) == self.first.as_ref()) else { return Ok(()) };
        let label = |it: &Record| escape::label(if it.title.is_empty() { &it.file } else { &it.title });
        let mut index = format!("# {}\n\n", label(first));
        if !first.description.is_empty() {
            writeln!(index, "> {}\n", escape::label(&first.description)).ok();
        }
        index.push_str("## Pages\n\n");
        for record in self.records.values() {
            let colon = if record.description.is_empty() { "" } else { ": " };
            let note = escape::label(&record.description);
            writeln!(index, "- [{}]({}){colon}{note}", label(record), record.file).ok();
        }
        self.write("llms.txt", &index)
    }

    /// A name is free if nothing has it, or if its file says that it is this page. So no other file is overwritten.
    fn name_for(&self, url: &str, arrived: &Url) -> io::Result<String> {
        let opening = opening(url);
        let is_free = |name: &String| {
            let (path, mut start) = (self.root.join(name), vec![0; opening.len()]);
            let is_own = File::open(&path).and_then(|mut it| it.read_exact(&mut start)).is_ok();
            (is_own && start == opening.as_bytes()) || path.symlink_metadata().is_err()
        };
        let asked = Url::parse(url).map_err(io::Error::other)?;
        let mut candidates = names::candidates(arrived).into_iter().take(1).chain(names::candidates(&asked));
        candidates.find(is_free).ok_or_else(|| io::Error::other(format!("every name for {url} is taken")))
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        let (path, draft) = (self.root.join(name), self.root.join(DRAFT));
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        let mut file = File::create(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_data()?;
        fs::rename(draft, path)
    }
}

/// A JSON string is a YAML string, once the characters that YAML forbids or breaks lines at are gone.
fn quoted(text: &str) -> Value {
    text.replace(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}' | '\u{FFFE}' | '\u{FFFF}'), " ")
        .into()
}

fn opening(url: &str) -> String {
    format!("---\nurl: {}\n", quoted(url))
}

fn front_matter(url: &str, data: &Data) -> String {
    let verdict = json!(data.verdict);
    let fields = [
        ("finalUrl", data.final_url.as_deref().filter(|it| *it != url)),
        ("title", Some(&data.title)),
        ("description", Some(&data.description)),
        ("author", data.author.as_deref()),
        ("publishedTime", data.published_time.as_deref()),
        ("fetchedAt", data.fetched_at.as_deref()),
        ("verdict", verdict.as_str()),
        ("warning", data.warning.as_deref()),
    ];
    let mut text = opening(url);
    for (name, value) in fields {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            writeln!(text, "{name}: {}", quoted(value)).ok();
        }
    }
    text + "---\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_cannot_leave_its_field() {
        let data = Data { title: "a\"\n---\nurl: b\u{85}c\u{2028}d: \\".into(), ..Data::default() };
        let matter = front_matter("https://a.test/", &data);
        let parsed: Value = serde_norway::from_str(matter.strip_suffix("---\n").unwrap()).unwrap();
        assert_eq!(parsed, json!({"url": "https://a.test/", "title": "a\" --- url: b c d: \\", "verdict": "ok"}));
    }
}
