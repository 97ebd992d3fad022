//! What a caller wants read: an address, or content that it brings.

use bytes::Bytes;

use super::body::Body;
use super::page::Page;
use super::{ReadError, Target};
use crate::compute::Job;
use crate::limits::RequestContext;

pub enum Source {
    Url(Target),
    /// Content that the caller brings. `url` is only the base of its links.
    Posted {
        bytes: Bytes,
        content_type: Option<String>,
        name: Option<String>,
        url: Option<Target>,
    },
    Html {
        html: String,
        url: Option<Target>,
    },
    /// A session's page as it stands.
    Rendered {
        snapshot: String,
        url: Option<Target>,
    },
}

impl Source {
    pub(super) fn target(&self) -> Option<&Target> {
        match self {
            Self::Url(target) => Some(target),
            Self::Posted { url, .. } | Self::Html { url, .. } | Self::Rendered { url, .. } => url.as_ref(),
        }
    }

    /// Content that came with the request, as a page.
    pub(super) async fn into_page(self, context: &RequestContext) -> Result<Page, ReadError> {
        let url = self.target().map(|target| target.url.clone());
        let body = match self {
            Self::Html { html, .. } => Body::Html(html),
            Self::Rendered { snapshot, .. } => Body::Snapshot(snapshot),
            Self::Posted { bytes, content_type, name, .. } => {
                let job = Job::new(bytes.len(), context);
                job.run_linear(move || Body::identify(bytes, content_type.as_deref(), name.as_deref())).await??
            }
            Self::Url(_) => return Err(ReadError::Internal("an address is not content".into())),
        };
        Ok(Page::new(body, url))
    }
}
