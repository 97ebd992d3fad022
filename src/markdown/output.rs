//! Blocks as lines, with the markers and indentation of the lists and quotes around them.

/// Containers below this depth add no indentation, so output stays linear in the page's size.
const MAX_INDENTED: usize = 12;

struct Container {
    /// Written before the first line only.
    marker: Option<String>,
    indent: String,
}

#[derive(Default)]
pub struct Output {
    text: String,
    containers: Vec<Container>,
    /// The next block follows on the next line, with no blank line between.
    tight: bool,
    /// How many containers have stayed open since the last block.
    shared: usize,
    /// In a table cell: blocks are joined by this, on one line.
    pub joiner: Option<&'static str>,
}

impl Output {
    pub fn on_one_line(joiner: &'static str) -> Self {
        Self { joiner: Some(joiner), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn ends_with(&self, line: &str) -> bool {
        self.text.strip_suffix(line).is_some_and(|before| before.ends_with("\n\n"))
    }

    pub fn open(&mut self, marker: String, indent: String) {
        let indent = if self.containers.len() < MAX_INDENTED { indent } else { String::new() };
        self.containers.push(Container { marker: Some(marker), indent });
    }

    pub fn close(&mut self) {
        self.containers.pop();
        self.shared = self.shared.min(self.containers.len());
        self.tight = false;
    }

    /// Whether the innermost container has written a line yet.
    pub fn has_begun(&self) -> bool {
        self.containers.last().is_some_and(|container| container.marker.is_none())
    }

    pub fn tighten(&mut self) {
        self.tight = true;
    }

    pub fn block(&mut self, block: &str) {
        if block.is_empty() {
            return;
        }
        let tight = std::mem::take(&mut self.tight);
        if !self.text.is_empty() {
            self.text.push_str(self.joiner.unwrap_or("\n"));
            if !tight && self.joiner.is_none() {
                self.blank_line(self.shared);
                self.text.push('\n');
            }
        }
        for (index, line) in block.split('\n').enumerate() {
            crate::budget::checkpoint();
            if index > 0 {
                self.text.push_str(self.joiner.unwrap_or("\n"));
            }
            if line.is_empty() && self.joiner.is_none() {
                self.blank_line(self.containers.len());
                continue;
            }
            for container in &mut self.containers {
                match container.marker.take() {
                    Some(marker) => self.text.push_str(&marker),
                    None if self.joiner.is_none() => self.text.push_str(&container.indent),
                    None => {}
                }
            }
            self.text.push_str(if self.joiner.is_some() { line.trim_end() } else { line });
        }
        self.shared = self.containers.len();
    }

    fn blank_line(&mut self, depth: usize) {
        let indent: String = self.containers[..depth].iter().take(MAX_INDENTED).map(|it| it.indent.as_str()).collect();
        self.text.push_str(indent.trim_end());
    }

    pub fn finish(self) -> String {
        self.text
    }
}
