//! The records that fail a check.

/// One record that failed a check.
#[derive(Clone)]
pub(crate) struct Fault {
    pub input: usize,
    pub file: String,
    pub line_number: u64,
    pub key: Vec<u8>,
    pub found: u32,
    pub problem: Problem,
}

#[derive(Clone)]
pub(crate) enum Problem {
    Misplaced { expected: u32, line: Vec<u8> },
    OutOfOrder { after: Vec<u8> },
}

/// Counts the faults of one kind, and keeps the first few in input order. They may be added in any order.
#[derive(Clone)]
pub(crate) struct Faults {
    pub count: u64,
    pub first: Vec<Fault>,
    kept: usize,
}

impl Faults {
    pub(super) fn new(kept: usize) -> Self {
        Self { count: 0, first: Vec::new(), kept }
    }

    /// Whether a fault on this line could still be among those kept. If not, the caller need not build it.
    pub(super) fn has_room(&self, input: usize, line_number: u64) -> bool {
        self.first.len() < self.kept || self.first.last().is_some_and(|last| (input, line_number) < last.place())
    }

    /// Keeps a fault if it is among the first. This does not count it; the caller does.
    pub(super) fn keep(&mut self, fault: Fault) {
        self.first.insert(self.first.partition_point(|other| other.place() < fault.place()), fault);
        self.first.truncate(self.kept);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.count += other.count;
        other.first.into_iter().for_each(|fault| self.keep(fault));
    }
}

impl Fault {
    fn place(&self) -> (usize, u64) {
        (self.input, self.line_number)
    }
}
