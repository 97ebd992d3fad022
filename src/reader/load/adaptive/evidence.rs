//! The record of one template's pages that were read both ways, and what it allows.

use foldhash::HashSet;
use url::Url;

use super::shapes::Shapes;
use super::template::digest;

/// Different pages that must agree before any is inferred.
const AGREEMENTS_NEEDED: usize = 4;
/// The run of inferred pages between two samples starts at the first, and doubles up to the second.
const SHORTEST_RUN: usize = 8;
const LONGEST_RUN: usize = 64;
/// A template with more shapes and addresses than this is not uniform.
const MAX_KEPT: usize = 16_384;

#[derive(Debug, PartialEq)]
pub enum Plan {
    Infer,
    /// Render, and learn from it.
    Compare,
    Render,
}

pub struct Trial<'a> {
    pub page: &'a Url,
    pub shapes: Shapes,
    pub data_requests: &'a [String],
    pub loaded_more_code: bool,
    pub agrees: bool,
}

#[derive(Default)]
pub struct Evidence {
    agreeing_pages: HashSet<u64>,
    familiar: HashSet<u64>,
    /// Shapes that were first met in a page that disagreed.
    suspect: HashSet<u64>,
    data_requests: HashSet<u64>,
    has_unread_code: bool,
    is_withdrawn: bool,
    run: usize,
    last_run: usize,
}

impl Evidence {
    pub const MAX_BYTES: usize = 16 * MAX_KEPT;

    fn that_matter(&self, Shapes { mut significant, unmentioned }: Shapes) -> HashSet<u64> {
        if self.has_unread_code {
            significant.extend(unmentioned);
        }
        significant
    }

    pub fn plan(&mut self, shapes: Shapes) -> Plan {
        let shapes = self.that_matter(shapes);
        if self.is_withdrawn || !shapes.is_disjoint(&self.suspect) {
            return Plan::Render;
        }
        if self.agreeing_pages.len() < AGREEMENTS_NEEDED || !shapes.is_subset(&self.familiar) {
            return Plan::Compare;
        }
        if self.run >= (2 * self.last_run).clamp(SHORTEST_RUN, LONGEST_RUN) {
            self.last_run = std::mem::take(&mut self.run);
            return Plan::Compare;
        }
        self.run += 1;
        Plan::Infer
    }

    pub fn record(&mut self, Trial { page, shapes, data_requests, loaded_more_code, agrees }: Trial) {
        self.has_unread_code |= loaded_more_code;
        let new: Vec<u64> = self.that_matter(shapes).difference(&self.familiar).copied().collect();
        let requests_before = self.data_requests.len();
        self.data_requests.extend(data_requests.iter().map(digest));
        // Data that is asked for page by page, such as comments, was empty this time and may not be the next.
        let has_own_data = self.data_requests.len() > requests_before;
        tracing::debug!(agrees, new_shapes = new.len(), has_own_data, loaded_more_code, "read a page both ways");
        if !agrees {
            // With something new in it, the page would not have been inferred, and the blame goes to that.
            self.is_withdrawn |= new.is_empty();
            self.suspect.extend(new);
        } else if !has_own_data {
            // A page with something new in it has tested the rest as well as a sample would.
            if !new.is_empty() {
                self.run = 0;
            }
            self.familiar.extend(new);
            if self.agreeing_pages.len() < AGREEMENTS_NEEDED {
                self.agreeing_pages.insert(digest(page));
            }
        }
        if self.familiar.len() + self.suspect.len() + self.data_requests.len() > MAX_KEPT {
            *self = Self { is_withdrawn: true, ..Self::default() };
        }
    }
}
