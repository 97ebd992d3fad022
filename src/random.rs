//! Ids that cannot be guessed.

use ring::rand::{Random, SystemRandom, generate};

pub fn bytes() -> [u8; 16] {
    generate(&SystemRandom::new()).map(Random::expose).expect("the system gives random bytes")
}

pub fn id() -> String {
    format!("{:032x}", u128::from_be_bytes(bytes()))
}
