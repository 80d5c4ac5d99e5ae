//! Steps a matrix in place: `cargo run --example step_a_matrix`.

fn main() -> rpento::Result<()> {
    let mut board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
    for generation in 0..4 {
        println!("{generation}: {board:?}");
        rpento::step_in_place(&mut board)?;
    }
    Ok(())
}
