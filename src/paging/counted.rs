//! Remembers how many tokens a word has. Words repeat, and the tokenizer's tables are too large for a CPU's cache.

use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::quality::RandomState;

const SLOTS: usize = 1 << 17;
/// A slot holds a count in these bits, and its word's hash in the rest.
const COUNT: u64 = 0x3F;

static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
static KNOWN: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];

pub fn remembering(word: &[u8], count: impl FnOnce(&[u8]) -> usize) -> usize {
    if word.len() as u64 > COUNT {
        return count(word);
    }
    let hash = HASHER.hash_one(word);
    let slot = &KNOWN[hash as usize % SLOTS];
    let known = slot.load(Ordering::Relaxed);
    if known & !COUNT == hash & !COUNT {
        return (known & COUNT) as usize;
    }
    let tokens = count(word);
    slot.store(hash & !COUNT | tokens as u64, Ordering::Relaxed);
    tokens
}
