//! From a rule to all the ways of running one generation of it.

use std::sync::Arc;

use super::compiler::Compiler;
use super::interpreter::Program;
use super::lookup::{self, Lookup, ShortcutDiagram};
use super::quads;
use super::range::RangeKernel;
use crate::circuit::{Basis, Circuit, CircuitNode, CircuitSource, View};
use crate::rule::{Counts, Rule};
use crate::simd::InstructionSet;
use crate::sys::Recent;

/// One generation of a rule. It has one of the first four at least.
pub(super) struct Kernel {
    pub counts: Option<Counts>,
    pub program: Option<Program>,
    pub table: Option<RangeKernel>,
    pub lookup: Option<Lookup>,
    pub compiler: Option<Compiler>,
    /// About the vector instructions in a turn of its compiled loop. It is known before there is any code, so that the
    /// work that is counted does not depend on when that is made.
    pub compiled_length: usize,
    pub range: usize,
    pub planes: usize,
    pub states: usize,
}

/// The kernels of the rules that were used last, so that a rule is searched and compiled once, however often it is
/// parsed.
static RECENT: Recent<(InstructionSet, View, Rule), Kernel> = Recent::new();

impl Kernel {
    pub fn of(rule: &Rule, view: View, instructions: InstructionSet) -> Arc<Self> {
        let key = (instructions, view, rule.clone());
        if let Some(kernel) = RECENT.get(&key) {
            return kernel;
        }
        let kernel = Arc::new(Self::new(rule, view, instructions));
        // One with no circuit may have a very large diagram, which should be freed with its last user.
        if kernel.compiler.is_some() || kernel.program.is_some() || kernel.counts.is_some() {
            RECENT.put(key, kernel.clone());
        }
        kernel
    }

    fn new(rule: &Rule, view: View, instructions: InstructionSet) -> Self {
        let (range, planes, states) = (rule.range(), rule.planes(), rule.states());
        let (counts, program, table, lookup, compiler) = Default::default();
        let mut kernel =
            Self { counts, program, table, lookup, compiler, compiled_length: 0, range, planes, states };
        let Some(source) = CircuitSource::new(rule, view) else {
            return Self { lookup: Some(Lookup::Search(rule.clone(), view)), ..kernel };
        };
        match &source {
            CircuitSource::Map(map, 2) => kernel.counts = map.as_counts(),
            CircuitSource::Range(totals) => kernel.table = Some(RangeKernel::new(totals.clone())),
            CircuitSource::Diagram(diagram) => {
                kernel.lookup = Some(Lookup::Diagram(ShortcutDiagram::new(diagram.clone(), planes).into()));
            }
            _ => {}
        }
        // Life's circuit is made by hand. The kernels for B/S rules and for a long range beat the interpreter.
        let target = instructions.compiles_for();
        let has_its_own_kernel = kernel.counts.is_some() || range > 1;
        if kernel.counts == Some(Counts::LIFE) || has_its_own_kernel && target.is_none() {
            return kernel;
        }
        let Some(circuit) = source.circuit(Basis::WithSelect, 0.0) else { return kernel };
        kernel.program = (range == 1).then(|| Program::new(&circuit));
        if let Some(target) = target {
            kernel.compiled_length = compiled_length(&circuit, source.is_searched(), target.basis());
            kernel.compiler = Some(Compiler::new(source, range, target, instructions.compiles_at_once()));
        }
        kernel
    }

    pub fn workspace_words(&self, row_bits: usize, rows: usize) -> usize {
        let for_program = self.program.as_ref().map_or(0, Program::workspace_words);
        let for_table = self.table.as_ref().map_or(0, |table| table.workspace_words(row_bits));
        let for_lookup = self.lookup.as_ref().map_or(0, |_| {
            lookup::workspace_words(row_bits, rows).max(quads::workspace_words(row_bits.min(64)))
        });
        for_program.max(for_table).max(for_lookup)
    }
}

/// A guess from the interpreter's `circuit`, by the ratios that are usual between the bases.
fn compiled_length(circuit: &Circuit, is_searched: bool, basis: Basis) -> usize {
    let for_the_basis = match basis {
        Basis::TwoInputs => 1.6,
        Basis::WithSelect => 1.0,
        Basis::ThreeInputs => 0.7,
    };
    let gates = circuit.cost() as f64 * for_the_basis * if is_searched { 0.85 } else { 1.0 };
    gates as usize
        + circuit.nodes().iter().filter(|node| matches!(node, CircuitNode::Input { .. })).count()
        + 1
}
