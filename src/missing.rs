//! What a page is known to have, and an answer lacks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "MissingKind")]
pub enum Kind {
    /// Rows of a table or a list, or lines of an editor.
    Rows,
    /// The content of tabs or folds.
    Panes,
    /// What "load more" or further scrolling would bring.
    More,
    /// What a request that failed or did not finish would have brought.
    Request,
    /// What is only drawn.
    Picture,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Missing {
    pub kind: Kind,
    pub message: String,
}

impl Missing {
    /// For so many places of a page.
    pub fn at(kind: Kind, places: usize) -> Self {
        let (one, several) = match kind {
            Kind::Rows => {
                ("A table or list has more rows than were read", "tables or lists have more rows than were read")
            }
            Kind::Panes => ("A tab or fold was not read", "tabs or folds were not read"),
            Kind::More => ("The page can load more than was read", "parts of the page can load more than was read"),
            Kind::Request => ("A request for more of the page failed", "requests for more of the page failed"),
            Kind::Picture => ("A chart or drawing is only a canvas", "charts or drawings are only canvases"),
        };
        Self { kind, message: if places == 1 { format!("{one}.") } else { format!("{places} {several}.") } }
    }

    pub fn rows(declared: usize, read: usize) -> Self {
        Self { kind: Kind::Rows, message: format!("A table or list has {declared} rows, of which {read} were read.") }
    }
}
