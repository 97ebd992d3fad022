//! Finds a page in this process's cache, or else in the one that replicas share.

use std::sync::Arc;

use super::{Key, is_fresh};
use crate::reader::page::Page;
use crate::reader::{Cursor, ReadOptions, Reader, Source, Target};

impl Reader {
    /// The copy that a cursor points into, or else a fresh page.
    pub(in crate::reader) async fn stored(
        &self,
        source: &Source,
        options: &ReadOptions,
        cursor: Option<&Cursor>,
    ) -> Option<Arc<Page>> {
        let target = source.target().map(Target::page);
        if let Some(cursor) = cursor
            && let Some(page) = self.copy(cursor, target.as_ref()).await
            && page.final_url.as_ref().is_none_or(|url| self.egress.check_document(url, &options.load.route).is_ok())
        {
            return Some(page);
        }
        self.fresh_page(target.filter(|_| matches!(source, Source::Url(_)))?, options).await
    }

    pub(in crate::reader) async fn fresh_page(&self, target: Target, options: &ReadOptions) -> Option<Arc<Page>> {
        if options.no_cache || options.load.is_personal() {
            return None;
        }
        let key = Key { target, options: options.load.clone(), owner: None };
        let own = self.cache.page(&key);
        if own.as_ref().is_some_and(|page| is_fresh(page, options.max_age)) {
            return own;
        }
        let shared = Box::pin(self.shared.as_ref()?.page(&key)).await;
        let page = shared.filter(|page| own.is_none_or(|own| own.fetched_at < page.fetched_at))?;
        self.cache.pages.insert(key, page.clone());
        is_fresh(&page, options.max_age).then_some(page)
    }

    async fn copy(&self, cursor: &Cursor, target: Option<&Target>) -> Option<Arc<Page>> {
        match self.cache.copies.get(&cursor.page) {
            Some((read_for, page)) => (read_for.as_ref() == target).then_some(page),
            None => Box::pin(self.shared.as_ref()?.copy(&cursor.page, target)).await,
        }
    }

    pub(in crate::reader) async fn keep_copy(&self, read_for: Option<Target>, page: Arc<Page>) {
        if let Some(shared) = &self.shared {
            Box::pin(shared.keep_copy(read_for.as_ref(), &page)).await;
        }
        self.cache.copies.insert(page.id, (read_for, page));
    }
}
