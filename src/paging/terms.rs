//! What to look for, given a question: its words, their synonyms and abbreviations, and its pairs of words.

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use crate::text::{is_unspaced, pattern};

const MAX_TERMS: usize = 128;
const SYNONYM_WEIGHT: f32 = 0.6;
const PART_WEIGHT: f32 = 0.65;
const PAIR_WEIGHT: f32 = 0.5;
/// Two words count as a pair up to this far apart.
const PAIR_DISTANCE: usize = 3;
/// Stop words. They are rare enough in a manual that BM25 would give them much weight.
const QUESTION_WORDS: &str = "a an and are as at be been can could did do does for from has have how i if in into is it its \
    just me my of on or s should so some t that the their them there they this to want was way we what when where which \
    who why will with would you your";
/// A group of everyday words and the words that manuals use for them, on each line.
const SYNONYMS: &str = include_str!("synonyms.txt");

/// One form in which a term of the question can occur in a text.
pub struct Variant {
    /// A term counts once, by its best variant.
    pub term: usize,
    pub weight: f32,
    /// The variant that this one substitutes for. It never counts as rarer than that one.
    pub plain: usize,
}

/// How often each variant occurs.
pub type Counts = HashMap<usize, f32>;

/// A term's own word, a word that holds or abbreviates it, and the term near the next one.
const VARIANT_KINDS: usize = 3;

pub struct Matcher {
    stemmer: Stemmer,
    stems: Vec<String>,
    pub variants: Vec<Variant>,
    synonyms: HashMap<String, Vec<usize>>,
    /// The variants that each word seen so far matches. Stemming is slow, so they are cached.
    known: HashMap<String, Vec<usize>>,
}

impl Matcher {
    pub fn new(question: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut words = Vec::new();
        each_word(question, |word| words.push(folded(word)));
        let is_telling = |word: &String| !QUESTION_WORDS.split(' ').any(|common| common == word);
        if words.iter().any(is_telling) {
            words.retain(is_telling);
        }
        let mut stems: Vec<String> = Vec::new();
        for stem in words.iter().map(|word| stemmer.stem(word).into_owned()) {
            if stems.len() < MAX_TERMS && !stems.contains(&stem) {
                stems.push(stem);
            }
        }
        let own_signs = |term| {
            let plain = term * VARIANT_KINDS;
            [
                Variant { term, weight: 1.0, plain },
                Variant { term, weight: PART_WEIGHT, plain },
                Variant { term: stems.len() + term, weight: PAIR_WEIGHT, plain: plain + 2 },
            ]
        };
        let mut variants: Vec<Variant> = (0..stems.len()).flat_map(own_signs).collect();
        let mut synonyms: HashMap<String, Vec<usize>> = HashMap::default();
        for line in SYNONYMS.lines() {
            let group: Vec<String> = line.split(' ').map(|word| stemmer.stem(word).into_owned()).collect();
            for term in (0..stems.len()).filter(|term| group.contains(&stems[*term])) {
                for synonym in group.iter().filter(|stem| !stems.contains(stem)) {
                    synonyms.entry(synonym.clone()).or_default().push(variants.len());
                    variants.push(Variant { term, weight: SYNONYM_WEIGHT, plain: term * VARIANT_KINDS });
                }
            }
        }
        Self { stemmer, stems, variants, synonyms, known: HashMap::default() }
    }

    /// The variants in `text`, and its length in words.
    pub fn count(&mut self, text: &str) -> (Counts, usize) {
        let (mut counts, mut length) = (Counts::default(), 0);
        let mut last_seen = vec![None; self.stems.len()];
        each_word(&pattern!(r"\]\([^\s)]*").replace_all(text, "]"), |word| {
            length += 1;
            if !self.known.contains_key(word) {
                self.known.insert(word.to_owned(), self.signs_of(word));
            }
            for &variant in &self.known[word] {
                *counts.entry(variant).or_default() += 1.0;
                let term = self.variants[variant].term;
                last_seen[term] = Some(length);
                let is_near = |other: usize| {
                    last_seen
                        .get(other)
                        .copied()
                        .flatten()
                        .is_some_and(|at| (1..=PAIR_DISTANCE).contains(&(length - at)))
                };
                for other in [term.wrapping_sub(1), term + 1].into_iter().filter(|other| is_near(*other)) {
                    *counts.entry(other.min(term) * VARIANT_KINDS + 2).or_default() += 1.0;
                }
            }
        });
        (counts, length)
    }

    fn signs_of(&self, word: &str) -> Vec<usize> {
        let word = folded(word);
        let stem = self.stemmer.stem(&word);
        let is_long = |part: &str| part.len() >= 4 && part.is_ascii();
        let own = self.stems.iter().enumerate().filter_map(|(term, wanted)| {
            let is_same = *wanted == stem;
            let is_part = (is_long(wanted) && word.contains(wanted)) || (is_long(&word) && wanted.starts_with(&word));
            (is_same || is_part).then(|| term * VARIANT_KINDS + usize::from(!is_same))
        });
        own.chain(self.synonyms.get(&*stem).into_iter().flatten().copied()).collect()
    }
}

/// In lower case, and without the accents that people leave out when they type.
fn folded(word: &str) -> String {
    word.nfkd().filter(|it| !('\u{300}'..='\u{36F}').contains(it)).nfc().flat_map(char::to_lowercase).collect()
}

/// Korean has spaces, but joins its particles to the word.
fn is_read_in_pairs(character: char) -> bool {
    is_unspaced(character) || ('\u{AC00}'..='\u{D7A3}').contains(&character)
}

/// Words, the humps of camel case, and for scripts without spaces each character and each pair.
fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    for run in text.split(|it: char| !it.is_alphanumeric()).filter(|run| !run.is_empty()) {
        for word in run.split(is_read_in_pairs).filter(|word| !word.is_empty()) {
            visit(word);
            if word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()) {
                pattern!("[A-Z]?[a-z]+").find_iter(word).for_each(|hump| visit(hump.as_str()));
            }
        }
        let mut previous = None;
        for (at, character) in run.char_indices().filter(|_| !run.is_ascii()) {
            let end = at + character.len_utf8();
            if is_read_in_pairs(character) {
                [Some(at), previous].into_iter().flatten().for_each(|start| visit(&run[start..end]));
            }
            previous = is_read_in_pairs(character).then_some(at);
        }
    }
}
