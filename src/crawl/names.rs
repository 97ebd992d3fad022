//! File names for pages, safe on any file system whatever the address holds.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::text::{pattern, sha256};

const LONGEST_PART: usize = 80;
const MAX_FOLDERS: usize = 8;

/// Relative paths for a page, the plainest first. Many addresses share the first; the last is this one's alone.
pub fn candidates(url: &Url) -> [String; 3] {
    let mut segments: Vec<&str> = url.path().split('/').collect();
    let last = pattern!(r"(?i)\.(?:[sx]?html?|php|aspx?|jsp|md)$").replace(segments.pop().unwrap_or(""), "");
    let stem = [Some(if last.is_empty() { "index" } else { &*last }), url.query(), url.fragment()];
    let stem = safe(&stem.into_iter().flatten().collect::<Vec<_>>().join("-"));
    // A folder must not take the name of a page's file or of the index.
    let folder = |segment: &&str| pattern!(r"\.(md|txt)$").replace(&safe(segment), "-$1").into_owned() + "/";
    let folders: String = segments.iter().filter(|it| !it.is_empty()).take(MAX_FOLDERS).map(folder).collect();
    let digest = sha256(url.as_str().as_bytes());
    ["".into(), format!("~{}", &digest[..8]), format!("~{digest}")].map(|mark| format!("{folders}{stem}{mark}.md"))
}

/// In lower case, since some file systems ignore case.
fn safe(part: &str) -> String {
    let part = percent_decode_str(part).decode_utf8_lossy().to_lowercase();
    let part = pattern!(r"[^\p{L}\p{N}._]+").replace_all(&part, "-");
    let part = part[..part.floor_char_boundary(LONGEST_PART)].trim_matches(['.', '-']);
    let is_reserved = pattern!(r"^(?:(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\.|$)|$)").is_match(part);
    if is_reserved { format!("_{part}") } else { part.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_inside_the_folder_and_mean_nothing_to_a_shell() {
        for (path, expected) in [
            ("/", "index.md"),
            ("/3.11/Library/os.path.html", "3.11/library/os.path.md"),
            ("/..%2F..%2Fetc/%00/.git/-rf", "etc/_/git/rf.md"),
            ("/a.md/llms.txt/?q=$(x)&b=%0A", "a-md/llms-txt/index-q-x-b.md"),
            ("/CON/nul.html", "_con/_nul.md"),
            ("/日本語#/route", "日本語-route.md"),
        ] {
            assert_eq!(candidates(&format!("https://a.test{path}").parse().unwrap())[0], expected);
        }
        let long = format!("https://a.test{}", format!("/{}", "語".repeat(200)).repeat(30));
        assert!(candidates(&long.parse().unwrap()).iter().all(|name| name.len() < 1_000));
    }
}
