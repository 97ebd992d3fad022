//! Boosted trees, and the loop that sends every block of a page down all of them.

use super::row::Row;

pub const DEPTH: usize = 6;
const LEAVES: usize = 1 << DEPTH;
/// Rows go down a tree together, so that the processor overlaps their loads.
const BATCH: usize = 8;

/// A complete tree: node `n` has children `2n` and `2n + 1`, and the root is 1.
#[derive(Clone)]
pub struct Tree {
    /// A row goes right where its feature is above the threshold.
    pub splits: [(u32, f32); LEAVES],
    pub leaves: [f32; LEAVES],
}

#[derive(Default)]
pub struct Forest(pub Vec<Tree>);

impl Forest {
    pub fn log_odds(&self, rows: &[&Row]) -> Vec<f32> {
        let mut sums = vec![0.0_f32; rows.len()];
        for (rows, sums) in rows.chunks(BATCH).zip(sums.chunks_mut(BATCH)) {
            crate::budget::checkpoint();
            // A batch of fixed length lets the loop be unrolled.
            let rows: [&Row; BATCH] = std::array::from_fn(|index| rows[index.min(rows.len() - 1)]);
            for tree in &self.0 {
                let mut nodes = [1; BATCH];
                for _ in 0..DEPTH {
                    for (node, row) in nodes.iter_mut().zip(rows) {
                        let (feature, threshold) = tree.splits[*node % LEAVES];
                        *node = 2 * *node + usize::from(row.0[feature as usize] > threshold);
                    }
                }
                sums.iter_mut().zip(nodes).for_each(|(sum, node)| *sum += tree.leaves[node % LEAVES]);
            }
        }
        sums
    }
}
