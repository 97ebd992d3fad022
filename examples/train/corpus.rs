//! Reads the labelled pages, and passes them through the same code that serves a read.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use flate2::read::GzDecoder;
use lectern::dom::Dom;
use lectern::extract::content::{Row, Segments, page_features, term};
use lectern::extract::{Options, VisiblePage};
use serde_json::Value;
use url::Url;

use crate::Outcome;
use crate::labels::{self, Label};

pub struct Page {
    pub name: String,
    pub url: Url,
    /// A hash of the registered domain.
    pub site: u32,
    pub html: String,
    pub reference: String,
}

pub struct Sample {
    pub site: u32,
    pub segments: Segments,
    pub rows: Vec<Row>,
    pub labels: Vec<Label>,
}

pub fn read(folder: &Path) -> Outcome<Vec<Page>> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(folder.join("ground-truth"))? {
        let path = entry?.path();
        let name = path.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
        let label: Value = serde_json::from_str(&unzip(&path)?)?;
        let url = Url::parse(label["url"].as_str().unwrap_or("")).or_else(|_| Url::parse("https://example.com/"))?;
        let html = unzip(&folder.join(format!("html/{name}.html.gz")))?;
        let reference = label["ground_truth"]["main_content"].as_str().unwrap_or("").to_owned();
        pages.push(Page { name, site: site(&url), url, html, reference });
    }
    pages.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(pages)
}

fn unzip(path: &Path) -> Outcome<String> {
    let mut bytes = Vec::new();
    GzDecoder::new(File::open(path)?).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The name before the public suffix, so that a site's subdomains and national domains share a fold.
fn site(url: &Url) -> u32 {
    let labels = url.host_str().unwrap_or("").rsplit('.').skip(1);
    let mut names = labels.skip_while(|label| matches!(*label, "co" | "com" | "org" | "ac" | "gov" | "net" | "edu"));
    term(names.next().unwrap_or("")) >> 4
}

pub fn samples(pages: &[Page]) -> Vec<Sample> {
    let sample = |page: &Page| {
        let dom = Dom::parse(&page.html).ok()?;
        let visible = VisiblePage::of(&dom, &page.url, &Options::default()).ok()?;
        let segments = Segments::of(&visible);
        let labels = labels::align(&segments.blocks, &page.reference, page.site)?;
        let rows = page_features(&visible, &segments).collect();
        Some(Sample { site: page.site, rows, segments, labels })
    };
    let mut samples: Vec<Sample> = pages.iter().filter_map(sample).collect();
    // Pages of one site teach much the same thing.
    for sample in &mut samples {
        let alike = pages.iter().filter(|page| page.site == sample.site).count() as f32;
        sample.labels.iter_mut().for_each(|label| label.weight /= alike.sqrt());
    }
    samples
}
