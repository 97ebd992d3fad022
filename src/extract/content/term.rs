//! A term is the hash of a word in lower case.

/// Stable across builds, since the model stores these.
pub fn term(word: &str) -> u32 {
    let step = |hash: u32, unit: u32| (hash ^ unit).wrapping_mul(0x0100_0193);
    if word.is_ascii() {
        word.bytes().fold(0x811C_9DC5, |hash, byte| step(hash, byte.to_ascii_lowercase().into()))
    } else {
        word.chars().flat_map(char::to_lowercase).fold(0x811C_9DC5, |hash, it| step(hash, it.into()))
    }
}
