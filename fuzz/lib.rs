//! What every input must do: be refused, or give a pattern that survives being written and can be run.

use rpento::format::{Format, Reader, Writer};
use rpento::{Rect, Universe};

const MEMORY: usize = 8 << 20;

pub fn check(reader: Reader, bytes: &[u8]) {
    let reader = reader.memory_limit(MEMORY);
    let Ok(documents) = reader.read(bytes) else { return };
    let pattern = &documents[0].pattern;
    let is_small = |rect: Rect| rect.width < 300 && rect.height < 300;
    if !pattern.bounding_box().is_none_or(is_small) {
        return;
    }
    let is_small_matrix = documents[0].format.is_matrix() && is_small(pattern.matrix_rect());
    if let Some(text) = Writer::like(&documents[0]).to_text(pattern).ok().filter(|_| is_small_matrix) {
        let again = reader.read(text.as_bytes()).expect("a matrix can be read in its own spelling");
        assert_eq!(&again[0].pattern, pattern);
    }
    let Ok(text) = Writer::new(Format::Rle).to_text(pattern) else { return };
    let again = Reader::new().read(text.as_bytes()).expect("what is written can be read").remove(0).pattern;
    assert_eq!((again.population(), again.rule(), again.topology()), (pattern.population(), pattern.rule(), pattern.topology()));

    if pattern.rule().range() < 10 && [pattern.topology().width(), pattern.topology().height()].iter().all(|side| side.unwrap_or(0) < 300) {
        let _ = Universe::builder().threads(1).memory_limit(MEMORY).build(again).and_then(|mut universe| universe.advance(2));
    }
}
