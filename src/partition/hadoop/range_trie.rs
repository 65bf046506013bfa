//! The trie in which Hadoop looks up split points, with its bug.
//!
//! Hadoop gives each node's branch for the byte FF the split points of the branch for FE. So a split point with FF at
//! that depth is lost. Consecutive empty leaves share one answer, so those that follow are wrong too.
//!
//! If no split point holds an FF, the trie gives the same answers as a binary search, and we do not build it.

use std::ops::Range;

use crate::error::{Error, Result};

const MAX_DEPTH: usize = 200;
/// A branch takes 1 KiB, so this bounds the trie at 32 MiB.
const MAX_NODES: usize = 1 << 15;

pub(super) struct Trie {
    nodes: Vec<Node>,
    root: u32,
}

enum Node {
    Branch(Box<[u32; 256]>),
    /// The indexes of the split points that remain to be searched for a key that reaches this leaf.
    Leaf(Range<usize>),
}

impl Trie {
    pub fn new(points: &[Box<[u8]>]) -> Result<Self> {
        let mut builder = Builder { points, nodes: Vec::new(), empty_leaf: None };
        let root = builder.build(0..points.len(), &mut Vec::new())?;
        Ok(Self { nodes: builder.nodes, root })
    }

    pub fn candidates(&self, key: &[u8]) -> Range<usize> {
        let mut node = self.root;
        let mut bytes = key.iter();
        loop {
            match &self.nodes[node as usize] {
                Node::Branch(children) => node = children[usize::from(*bytes.next().unwrap_or(&0))],
                Node::Leaf(points) => return points.clone(),
            }
        }
    }
}

struct Builder<'a> {
    points: &'a [Box<[u8]>],
    nodes: Vec<Node>,
    /// The most recent leaf, if it is empty. Hadoop reuses it for the empty leaves that follow.
    empty_leaf: Option<u32>,
}

impl Builder<'_> {
    fn build(&mut self, points: Range<usize>, prefix: &mut Vec<u8>) -> Result<u32> {
        if points.is_empty() {
            let leaf = self.empty_leaf.map_or_else(|| self.add(Node::Leaf(points)), Ok)?;
            return Ok(*self.empty_leaf.insert(leaf));
        }
        if points.len() == 1 || prefix.len() == MAX_DEPTH {
            self.empty_leaf = None;
            return self.add(Node::Leaf(points));
        }
        let mut children = Box::new([0; 256]);
        let mut share = points.start..points.start;
        let depth = prefix.len();
        prefix.push(0);
        for byte in 0..=u8::MAX {
            if let Some(next) = byte.checked_add(1) {
                prefix[depth] = next;
                let below = self.points[share.end..points.end].partition_point(|point| **point < **prefix);
                share = share.end..share.end + below;
            }
            prefix[depth] = byte;
            children[usize::from(byte)] = self.build(share.clone(), prefix)?;
        }
        prefix.pop();
        self.add(Node::Branch(children))
    }

    fn add(&mut self, node: Node) -> Result<u32> {
        if self.nodes.len() == MAX_NODES {
            return Err(Error::data(
                "there are too many split points to copy how Hadoop misplaces keys near the byte \\xff; \
                 cut each split point off before that byte",
            ));
        }
        self.nodes.push(node);
        Ok(self.nodes.len() as u32 - 1)
    }
}
