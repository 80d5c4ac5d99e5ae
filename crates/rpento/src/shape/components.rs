//! Connected components, by union-find.

/// Groups `places`, which are distinct and sorted as `(y, x)`, so that any two within `reach` of each other along
/// both axes are together. Gives the number of each one's group, and how many groups there are.
pub(crate) fn components(places: &[(i64, i64)], reach: i64) -> (Vec<u32>, usize) {
    let mut sets = UnionFind::new(places.len());
    for dy in 0..=reach {
        // The places in reach that are `dy` rows above a place are consecutive in the list, starting at `first`.
        // Since the list is sorted, `first` only ever moves forward.
        let mut first = 0;
        for (index, &(y, x)) in places.iter().enumerate() {
            while places[first] < (y - dy, x - reach) {
                first += 1;
            }
            for other in (first..index).take_while(|&other| places[other] <= (y - dy, x + reach)) {
                sets.join(other, index);
            }
        }
    }
    sets.numbered()
}

/// Disjoint sets of the numbers below some bound.
#[derive(Clone)]
pub(crate) struct UnionFind {
    /// Each set is a tree. A member's parent is a lower member, except that the root is its own parent.
    parents: Vec<u32>,
}

impl UnionFind {
    pub fn new(bound: usize) -> Self {
        Self { parents: (0..bound as u32).collect() }
    }

    /// The lowest member of the set.
    pub fn find(&mut self, member: usize) -> usize {
        let mut at = member;
        while self.parents[at] as usize != at {
            // Path halving: pointing each member at its grandparent makes the next search shorter.
            self.parents[at] = self.parents[self.parents[at] as usize];
            at = self.parents[at] as usize;
        }
        at
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b) as u32;
    }

    /// For each member the number of its set, counting the sets from 0, and how many sets there are.
    pub fn numbered(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        // The numbers overwrite the parents. A member's parent is lower, so it already holds the number of their set.
        for member in 0..self.parents.len() {
            let parent = self.parents[member] as usize;
            self.parents[member] = if parent == member { count } else { self.parents[parent] };
            count += u32::from(parent == member);
        }
        (self.parents, count as usize)
    }
}
