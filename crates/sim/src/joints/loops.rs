//! Which joints close loops.

/// For each edge of a graph, whether it is left once all branches have been cut off, from their leaves inward.
pub(super) fn in_loops(nodes: usize, edges: &[[u32; 2]]) -> Vec<bool> {
    // For each node, how many edges it has left, and the sum of their places, which names the last.
    let mut left = vec![(0u32, 0usize); nodes];
    for (place, &node) in edges.iter().enumerate().flat_map(|(place, ends)| ends.iter().map(move |it| (place, it))) {
        left[node as usize] = (left[node as usize].0 + 1, left[node as usize].1 + place);
    }
    let mut kept = vec![true; edges.len()];
    for mut leaf in 0..nodes {
        while let (1, place) = left[leaf] {
            let [a, b] = edges[place].map(|it| it as usize);
            [a, b].into_iter().for_each(|node| left[node] = (left[node].0 - 1, left[node].1 - place));
            (kept[place], leaf) = (false, a + b - leaf);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_ring_and_a_doubled_edge_are_kept_but_not_their_branches() {
        let edges = [[0, 1], [1, 2], [2, 0], [2, 4], [4, 3], [4, 8], [5, 6], [6, 5], [7, 6]];
        assert_eq!(super::in_loops(10, &edges), [true, true, true, false, false, false, true, true, false]);
    }
}
