//! What the browser observed about an element, beyond its attributes and its computed style.

use serde::{Deserialize, Deserializer};

use crate::missing;
use crate::text::without_invisible;

/// Our snapshot script reports these separately from the attributes, so a page cannot forge them.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Facts {
    /// Its box lies where no scrolling reaches.
    pub off_screen: bool,
    /// It clips its content, and is at most one pixel in this dimension.
    pub zero_size: Option<Dimension>,
    /// It is a frame of only a few pixels.
    pub tiny_frame: bool,
    /// Something other than an ancestor's background is painted behind its text.
    pub backdrop: bool,
    /// Content is known to be missing here.
    pub gap: Option<missing::Kind>,
    /// Exploring opened it, or collected its rows.
    pub explored: bool,
    /// Exploring found its content under the tab or the billing period of this name.
    #[serde(deserialize_with = "visible_text")]
    pub pane_label: Option<String>,

    // Only the snapshots of a session have the rest.
    /// Identifies the element for as long as its document lives.
    pub key: Option<String>,
    pub states: States,
    /// The text of its `<label>` or `aria-labelledby` elements, or the `<title>` of an SVG.
    #[serde(deserialize_with = "visible_text")]
    pub label: Option<String>,
    /// The current value of a form control. A password is masked.
    #[serde(deserialize_with = "visible_text")]
    pub value: Option<String>,
    /// The browser's validation message for an invalid control.
    #[serde(deserialize_with = "visible_text")]
    pub error: Option<String>,
    /// The document's title, on its root element.
    #[serde(deserialize_with = "visible_text")]
    pub title: Option<String>,
    pub picture: Option<Picture>,
    /// The absolute address of a link.
    #[serde(deserialize_with = "visible_text")]
    pub link: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dimension {
    Width,
    Height,
}

/// An image, a video's poster or a background, with the element's size in CSS pixels.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Picture {
    #[serde(deserialize_with = "visible_text")]
    pub url: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Focused,
    Checked,
    Mixed,
    Selected,
    Disabled,
    Invalid,
    Editable,
    Scrollable,
    Hidden,
    Clickable,
    Hoverable,
    Draggable,
    Droppable,
    /// It listens for events on behalf of its descendants, as the root of a framework does.
    Delegates,
    /// It is a label whose whole text is in the name of its control.
    NamesControl,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(from = "Vec<State>")]
pub struct States(u16);

impl States {
    pub fn has(self, state: State) -> bool {
        self.0 & (1 << state as u16) != 0
    }
}

impl From<Vec<State>> for States {
    fn from(states: Vec<State>) -> Self {
        Self(states.into_iter().fold(0, |bits, state| bits | (1 << state as u16)))
    }
}

/// These texts reach a model, so they lose their invisible characters as attributes do.
fn visible_text<'de, D: Deserializer<'de>, T: From<String>>(deserializer: D) -> Result<T, D::Error> {
    let text = String::deserialize(deserializer)?;
    Ok(without_invisible(&text).unwrap_or(text).into())
}
