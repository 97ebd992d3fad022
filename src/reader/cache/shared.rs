//! The pages, and the copies behind cursors, that replicas keep for each other in the store.

use std::sync::Arc;

use ring::aead::{AES_128_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use super::entry;
use super::freshness::{COPY_LIFE, life_of};
use super::key::Key;
use crate::reader::Target;
use crate::reader::page::{Page, PageId};
use crate::store::{self, Store};

/// A larger entry would hold up the one connection. Such a page stays with the replica that loaded it.
const MAX_PAGE_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub struct SharedCache {
    pub store: Arc<Store>,
    /// What this replica may reach. It is in every key, so a stricter replica never gets what a wider one has read.
    pub reach: String,
}

impl SharedCache {
    fn page_key(&self, key: &Key) -> String {
        store::key("page", format!("{} {key:?}", self.reach))
    }

    fn copy_key(&self, id: &PageId, read_for: Option<&Target>) -> String {
        store::key("copy", format!("{} {id:?} {read_for:?}", self.reach))
    }

    pub async fn page(&self, key: &Key) -> Option<Arc<Page>> {
        entry::decode(&self.store.get(&self.page_key(key)).await?).map(Arc::new)
    }

    pub async fn keep_page(&self, key: &Key, page: &Page) {
        if page.size() <= MAX_PAGE_BYTES && self.store.is_connected() {
            self.store.put(&self.page_key(key), &entry::encode(page), life_of(page)).await;
        }
    }

    pub async fn copy(&self, id: &PageId, read_for: Option<&Target>) -> Option<Arc<Page>> {
        let mut sealed = self.store.get(&self.copy_key(id, read_for)).await?;
        let (nonce, entry) = sealed.split_first_chunk_mut()?;
        let entry = seal_of(id)?.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), entry).ok()?;
        entry::decode(entry).map(Arc::new)
    }

    /// A copy may be personal, so it is sealed with its id, which only its cursors hold.
    pub async fn keep_copy(&self, read_for: Option<&Target>, page: &Page) {
        let key = self.copy_key(&page.id, read_for);
        if page.size() > MAX_PAGE_BYTES || self.store.renew(&key, COPY_LIFE).await != Some(false) {
            return;
        }
        let (random, mut entry) = (crate::random::bytes(), entry::encode(page));
        if let Ok(nonce) = Nonce::try_assume_unique_for_key(&random[..NONCE_LEN])
            && seal_of(&page.id).is_some_and(|it| it.seal_in_place_append_tag(nonce, Aad::empty(), &mut entry).is_ok())
        {
            self.store.put(&key, &[&random[..NONCE_LEN], &entry].concat(), COPY_LIFE).await;
        }
    }
}

fn seal_of(id: &PageId) -> Option<LessSafeKey> {
    UnboundKey::new(&AES_128_GCM, id).ok().map(LessSafeKey::new)
}
