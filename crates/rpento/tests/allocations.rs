//! The in-place step allocates nothing. This is a program of its own because it replaces the allocator.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rpento::reference::{copy, plus_two, sign};
use rpento::{Edges, Rule, matrix, step_in_place};

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: all the work is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_in(work: impl FnOnce() -> rpento::Result<()>) -> usize {
    // Reading RPENTO_SIMD, which happens once in a process, copies its value if it is set.
    rpento::InstructionSet::detect();
    let before = ALLOCATIONS.get();
    work().unwrap();
    ALLOCATIONS.get() - before
}

fn board(width: usize, height: usize) -> Vec<Vec<i32>> {
    (0..height).map(|y| (0..width).map(|x| i32::from((x * x + 3 * y) % 7 < 3)).collect()).collect()
}

#[test]
fn a_step_in_place_allocates_nothing() {
    let rules: [Rule; 3] = ["Life", "B0246/S135", "B2-a/S12"].map(|rule| rule.parse().unwrap());
    for (width, height) in [(1, 1), (25, 25), (300, 200), (20_000, 9), (2, 5000)] {
        let mut rows = board(width, height);
        let mut flat: Vec<bool> = rows.iter().flatten().map(|&cell| cell == 1).collect();
        assert_eq!(allocations_in(|| step_in_place(&mut rows)), 0);
        for (rule, edges) in rules.iter().flat_map(|rule| [(rule, Edges::Dead), (rule, Edges::Wrap)]) {
            assert_eq!(allocations_in(|| matrix::step_rows(&mut rows, rule, edges)), 0);
            assert_eq!(allocations_in(|| matrix::step_flat(&mut flat, width, height, width, rule, edges)), 0);
        }
    }
}

#[test]
fn of_the_textbook_algorithms_only_the_copy_allocates() {
    let board = &mut board(30, 20);
    assert_eq!(allocations_in(|| sign::step(board, &Rule::LIFE, Edges::Dead)), 0);
    assert_eq!(allocations_in(|| plus_two::step(board, &Rule::LIFE, Edges::Dead)), 0);
    assert_eq!(allocations_in(|| copy::step(board, &Rule::LIFE, Edges::Dead)), 1 + 20);
}

#[test]
fn the_stack_does_not_grow_with_the_board() {
    let mut boards = [board(1_000_000, 3), board(3, 200_000)];
    let step = move || boards.iter_mut().try_for_each(|board| step_in_place(board));
    std::thread::Builder::new().stack_size(96 << 10).spawn(step).unwrap().join().unwrap().unwrap();
}
