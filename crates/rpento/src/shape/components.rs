//! Connected components, by union-find.

/// Groups `places`, which are distinct and sorted as `(y, x)`, so that any two within `reach` of each other along
/// both axes are together. Gives the number of each one's group, and how many groups there are.
pub(crate) fn components(places: &[(i64, i64)], reach: i64) -> (Vec<u32>, usize) {
    let mut sets = Sets::new(places.len());
    for dy in 0..=reach {
        // The places `dy` rows above one are a stretch of the list, which only ever moves forward.
        let mut first = 0;
        for (index, &(y, x)) in places.iter().enumerate() {
            while places[first] < (y - dy, x - reach) {
                first += 1;
            }
            (first..index)
                .take_while(|&other| places[other] <= (y - dy, x + reach))
                .for_each(|other| sets.join(other, index));
        }
    }
    sets.numbered()
}

/// Disjoint sets of the numbers below some bound.
#[derive(Clone)]
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(bound: usize) -> Self {
        Self((0..bound as u32).collect())
    }

    /// The lowest member of the set.
    pub fn find(&mut self, member: usize) -> usize {
        let mut at = member;
        while self.0[at] as usize != at {
            self.0[at] = self.0[self.0[at] as usize];
            at = self.0[at] as usize;
        }
        at
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// For each member the number of its set, counting the sets from 0, and how many sets there are.
    pub fn numbered(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        // A member's link is to a lower one, which by then holds its set's number.
        for member in 0..self.0.len() {
            let link = self.0[member] as usize;
            self.0[member] = if link == member { count } else { self.0[link] };
            count += u32::from(link == member);
        }
        (self.0, count as usize)
    }
}
