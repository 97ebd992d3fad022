//! A least-recently-used cache that is bounded in bytes.

use std::hash::Hash;

use moka::policy::EvictionPolicy;
use moka::sync::CacheBuilder;

/// A key holds the caller's options, which may be larger than the page. Hashing visits every byte of them.
fn size_of_key(key: &impl Hash) -> usize {
    struct Counter(usize);
    impl std::hash::Hasher for Counter {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }
    let mut counter = Counter(0);
    key.hash(&mut counter);
    counter.0
}

pub fn bounded<K: Eq + Hash + Send + Sync + 'static, V: Clone + Send + Sync + 'static>(
    bytes: u64,
    size: fn(&V) -> usize,
) -> CacheBuilder<K, V, moka::sync::Cache<K, V>> {
    // The default policy may refuse a new entry, but the page just read is the one whose next part is wanted.
    let builder = moka::sync::Cache::builder().max_capacity(bytes).eviction_policy(EvictionPolicy::lru());
    builder.weigher(move |key, value| (size_of_key(key) + size(value) + 1_024).try_into().unwrap_or(u32::MAX))
}
