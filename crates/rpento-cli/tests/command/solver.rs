//! `predecessor` and `solve`.

use crate::Shell;

/// Any answer for this is far out of reach, and so is a proof of the fewest cells one generation back.
const HARD: &str = "rpento run soup:24x24 --edges wrap -g 9 -o hard.rle";

#[test]
fn a_predecessor_comes_back_as_its_input_was_written() {
    let shell = Shell::new();
    let rows = "0;0;0;0\n0;1;1;0\n0;1;0;0\n0;0;0;0\n";
    shell.write("board.csv", rows);
    assert_eq!(shell.out("rpento predecessor board.csv -g 2 --seed 5 | rpento run -g 2"), rows);

    shell.out(
        "rpento run soup:10x10 -r B36/S23:K10*,10 -g 7 -o now.rle; rpento predecessor now.rle -o before.mc",
    );
    assert_eq!(shell.json("rpento info before.mc --json")["generation"], 6);
    assert_eq!(
        shell.out("rpento run before.mc --json --cells"),
        shell.out("rpento run now.rle -g 0 --json --cells")
    );
    shell.refuses("rpento predecessor now.rle -o now.rle", 1, "this is an input");
    shell.refuses("rpento predecessor now.rle --dimacs now.rle", 1, "this is an input");
    shell.refuses("rpento predecessor glider -r B2/S/C3", 1, "two states and range 1");
}

#[test]
fn a_batch_ends_at_the_first_board_that_has_no_predecessor() {
    let shell = Shell::new();
    let (block, lonely) = ("[[1,1],[1,1]]\n", "[[1,0],[0,0]]\n");
    shell.write("good.json", block.repeat(3));
    assert_eq!(
        shell.out("rpento predecessor good.json -o all.npy; rpento run all.npy --to json"),
        block.repeat(3)
    );
    shell.write("bad.json", [block, lonely, block].concat());
    let ended = shell.run("rpento predecessor bad.json --fewest --json");
    assert!(ended.status == 4 && ended.errors.contains("board 2 has no predecessor"), "{ended:?}");
    assert!(ended.out.lines().count() == 1 && ended.out.contains(r#""population":3"#), "{ended:?}");
}

#[test]
fn a_hard_board_in_a_batch_costs_no_other_its_answer() {
    let shell = Shell::new();
    let hard = shell.out("rpento run soup:24x24 --edges wrap -g 9 --to json -q");
    let (empty, sparse) = ("[[0]]\n", format!("[[1{}]]\n", ",0".repeat(29)));
    shell.write("none-first.json", [&sparse, &hard[..]].concat());
    shell.refuses("rpento predecessor none-first.json -g 8", 4, "board 1 has no predecessor");

    shell.write("hard-last.json", [empty, &hard].concat());
    let ended = shell.run("rpento predecessor hard-last.json --memory 1M");
    assert!(ended.status == 3 && ended.out == empty && ended.errors.contains("board 2"), "{ended:?}");

    shell.write("hard-between.json", [empty, &hard, empty].concat());
    let ended = shell
        .run("rpento predecessor hard-between.json --edges wrap --fewest --threads 1 --memory 12M --json");
    let complete = Vec::from_iter(ended.out.lines().map(|line| line.contains(r#""complete":true"#)));
    assert!(
        ended.status == 3 && complete == [true, false, true] && ended.errors.contains("board 2"),
        "{ended:?}"
    );
}

#[test]
fn none_states_its_bounds_and_a_limit_is_something_else() {
    let shell = Shell::new();
    shell.refuses(
        "rpento predecessor blinker --margin 0 -o out.rle",
        4,
        "within 0 cells of its bounding box",
    );
    shell.refuses(
        "rpento predecessor '[[1,0,0]]' --edges wrap -g 2 -r B/S",
        4,
        "anywhere on its grid, :T3,1",
    );
    shell.refuses(
        "rpento solve --period 4 --move 1,1 --box 4x3 --all -o out.rle",
        4,
        "stays in 4x3 under B3/S23",
    );
    shell.out(HARD);
    shell.refuses("rpento predecessor hard.rle -g 6 --time-limit 0.1 -o out.rle", 3, "is not known");
    shell.refuses("rpento predecessor hard.rle -g 1e30", 3, "does not fit in the memory limit");
    shell.refuses(
        "rpento solve --period 1e9 --box 9x9 --dimacs out.cnf",
        3,
        "does not fit in the memory limit",
    );
    assert_eq!(shell.files(), ["hard.rle"]);
}

#[test]
fn a_search_for_the_fewest_that_is_stopped_gives_its_best_so_far() {
    let shell = Shell::new();
    shell.out(HARD);
    // There is room to find a predecessor, and none to count its cells.
    let ended = shell.run("rpento predecessor hard.rle --fewest --threads 1 --memory 12M --json -o few.rle");
    assert!(
        ended.status == 3
            && ended.errors.contains("best so far")
            && ended.out.contains(r#""complete":false"#),
        "{ended:?}"
    );
    assert_eq!(shell.files(), ["few.partial.rle", "hard.rle"]);
    assert_eq!(shell.out("rpento run few.partial.rle"), shell.read("hard.rle"));
}

#[test]
fn solve_finds_what_is_ordered() {
    let shell = Shell::new();
    for (order, kind, period, shift) in [
        ("--period 4 --move -1,1 --box 4x4", "spaceship", 4, [-1, 1]),
        ("--period 3 --move 0,1 --box 16x6", "spaceship", 3, [0, 1]),
        ("--period 3 --box 9x7", "oscillator", 3, [0, 0]),
        ("--period 3 --box 15x15 --symmetry D8", "oscillator", 3, [0, 0]),
    ] {
        let identity = shell.json(&format!("rpento solve {order} --threads 1 | rpento identify --json"));
        let fields = serde_json::json!(["kind", "start", "period", "dx", "dy"].map(|field| &identity[field]));
        assert_eq!(fields, serde_json::json!([kind, 0, period, shift[0], shift[1]]), "{order}");
    }
    let matrix = "rpento solve --period 2 --box 3x3 --to json --threads 1";
    assert_eq!(shell.out(&format!("{matrix} | rpento run -g 2")), shell.out(matrix));
    let all = "rpento solve --period 2 --box 5x5 --all";
    assert_eq!(shell.out(&format!("{all} --json -o all.rle")).lines().count(), 5);
    assert_eq!(shell.read("all.rle").matches('!').count(), 5);
    shell.refuses(&format!("{all} -o all.csv"), 2, "several patterns");
    shell.refuses(&format!("{all} -r B3/S23:T9,9"), 2, "on the infinite plane");
}

/// The live cells of each solution of a DIMACS file. Every setting of the cells is tried, and forces the other variables.
fn solutions_of(dimacs: &str) -> Vec<Vec<[i64; 2]>> {
    let numbers =
        |text: &str| Vec::from_iter(text.split_whitespace().map(|word| word.parse::<i64>().unwrap()));
    let cells = Vec::from_iter(dimacs.lines().filter_map(|line| line.strip_prefix("c cell ")).map(numbers));
    let (sizes, clauses) = dimacs.split_once("p cnf ").unwrap().1.split_once('\n').unwrap();
    let (sizes, clauses) = (numbers(sizes), Vec::from_iter(clauses.lines().map(numbers)));
    assert_eq!(clauses.len() as i64, sizes[1]);
    let is_a_solution = |bits: &usize| {
        // A literal is true if it is in the set. The end of a clause, 0, is made false.
        let literal =
            |(index, cell): (usize, &Vec<i64>)| if bits >> index & 1 == 1 { cell[2] } else { -cell[2] };
        let mut known =
            std::collections::HashSet::<i64>::from_iter(cells.iter().enumerate().map(literal).chain([0]));
        while known.len() as i64 <= sizes[0] {
            let before = known.len();
            for clause in &clauses {
                if let [forced] =
                    Vec::from_iter(clause.iter().copied().filter(|literal| !known.contains(&-literal)))[..]
                {
                    known.insert(forced);
                }
            }
            if known.len() == before {
                break;
            }
        }
        clauses.iter().all(|clause| clause.iter().any(|literal| *literal != 0 && known.contains(literal)))
    };
    let alive = |bits: usize| {
        Vec::from_iter(
            (0..cells.len())
                .filter(|index| bits >> index & 1 == 1)
                .map(|index| [cells[index][0], cells[index][1]]),
        )
    };
    (0..1 << cells.len()).filter(is_a_solution).map(alive).collect()
}

#[test]
fn the_dimacs_file_has_the_predecessors_as_its_solutions() {
    let shell = Shell::new();
    shell.out("rpento convert block block.rle --shift 10,20; rpento predecessor block.rle --margin 0 --dimacs block.cnf");
    let mut solutions = solutions_of(&shell.read("block.cnf"));
    assert_eq!(solutions.pop().unwrap(), [[10, 20], [11, 20], [10, 21], [11, 21]]);
    assert_eq!(Vec::from_iter(solutions.iter().map(Vec::len)), [3; 4]);
    assert!(solutions_of(&shell.out("rpento predecessor blinker --margin 0 --dimacs -")).is_empty());
}
