//! Boards as spreadsheets, statistics packages and programming languages write them.

use proptest::prelude::*;
use rpento::format::{Document, Format, Reader, Writer};
use rpento::{Loss, Pattern, Result};

fn read(text: &str, rule: &str) -> Result<Document> {
    Reader::new().rule(rule).read(text.as_bytes()).map(|mut documents| documents.remove(0))
}

fn forced(text: &str, rule: &str) -> Result<Document> {
    Reader::new().rule(rule).force(true).read(text.as_bytes()).map(|mut documents| documents.remove(0))
}

/// The rows as digits, with a `/` between them.
fn rows(pattern: &Pattern) -> String {
    let row = |row: &Vec<u8>| String::from_iter(row.iter().map(|state| state.to_string()));
    Vec::from_iter(pattern.to_rows().unwrap().iter().map(row)).join("/")
}

const GLIDER: &str = "010/001/111";

#[test]
fn ordinary_tables_read_with_no_warning() {
    for (text, expected) in [
        // Blanks for dead cells.
        (",1,\n,,1\n1,1,1\n", GLIDER),
        (";x;\n;;X\nX;1;TRUE\n", GLIDER),
        ("\tX\t\n\t\tX\nX\tX\tX\n", GLIDER),
        (",,\n1,1,1\n,,\n", "000/111/000"),
        ("\t\t\n\t1\t1\n\t\t\n", "000/011/000"),
        ("\t\t\n\tX\tX\n\t\t\n", "000/011/000"),
        ("\"\",\"1\",\"\"\n\"\",\"\",\"1\"\n\"1\",\"1\",\"1\"\n", GLIDER),
        ("My sheet,,\n,1,\n,,1\n1,1,1\n\n", GLIDER),
        (",1,1\n1,1,\n,1,\n", "011/110/010"),
        ("1,1,\n1,1,\n", "110/110"),
        (",X,\n,X,\n,X,\n", "010/010/010"),
        ("O,O,\nO,O,\n,,\n", "110/110/000"),
        (",O,\n,,1\n1,1,1\n", GLIDER),
        ("1, 1,\n1, 1\n", "11/11"),
        // Other symbols.
        (".,#,.\n.,.,#\n#,#,#\n", GLIDER),
        (",A,B,C\n1,-,@,-\n2,-,-,@\n3,@,@,@\n", GLIDER),
        ("0,255,0\n0,0,255\n255,255,255\n", GLIDER),
        ("255,255\n0,255\n", "11/01"),
        ("[[0,255,0],[0,0,255],[255,255,255]]", GLIDER),
        ("['-X-', '--X', 'XXX']", GLIDER),
        ("[' # ', '  #', '###']", GLIDER),
        ("3 3\n-X-\n--X\nXXX\n", GLIDER),
        ("Generation 1:\n2 4\n....\n.**.\n", "0000/0110"),
        ("V1\n0.0\n0.0\n", "0/0"),
        (",A,B\n0,True,False\n", "10"),
        (";1;2\n1;X;\n2;;\n3;X;X\n", "10/00/11"),
        ("3,2\nX,X\nX,\nX,X\n", "11/10/11"),
        ("Step 0\n0, 0\n0, 1\n", "00/01"),
        ("=== start ===\n1 3\n***\n", "111"),
        // Padding around a table that has zeros.
        (",,,,\n,0,1,0,\n,0,0,1,\n,1,1,1,\n,,,,\n", GLIDER),
        ("0,1,0,,\n0,0,1\n1,1,1,\n", GLIDER),
        ("\t0,1,0\n\t0,0,1\n\t1,1,1\n", GLIDER),
        ("\t1,0\n\t0,0\n", "10/00"),
        ("\t010\n\t001\n\t111\n", GLIDER),
        ("0 1 0;\n0  0\t1;\n1 1 1;\n", GLIDER),
        ("[0, 1, 0],\n[0, 0, 1],\n[1, 1, 1]\n", GLIDER),
        ("0,0;1,0;0,0\n0,0;0,0;1,0\n1,0;1,0;1,0\n", GLIDER),
        ("0,1,0\n\n0,0,1\n\n1,1,1\n\n", GLIDER),
        // Titles and headers.
        ("sep=;\nGeneration;0\n;;\n0;1;0\n0;0;1\n1;1;1\n", GLIDER),
        ("\"A glider, small\"\n2024\n0,1,0\n0,0,1\n1,1,1\n", GLIDER),
        ("My board (draft) [1]\n0 1 0\n0 0 1\n1 1 1\n", GLIDER),
        ("My board\n0 0 1\n1 1 1\n", "001/111"),
        ("A glider, in digits\n010\n001\n111\n", GLIDER),
        ("a,b\n0,1\n1,1\n", "01/11"),
        ("0,1,2\n0,1,0\n1,1,1\n", "010/111"),
        ("1 2 3\n0 1 0\n", "010"),
        ("0,1\nTrue,False\nFalse,True\n", "10/01"),
        ("0,1\n1,1\n\nExported today,\n", "01/11"),
        ("Glider\n----------------\n0,1\n1,1\n", "01/11"),
        ("! saved\n// today\n0,1\n1,1\n", "01/11"),
        ("col,col.1,col.2\n0,1,0\n0,0,1\n1,1,1\n", GLIDER),
        ("x,-1,0,1\n0,0,1,0\n1,0,0,1\n2,1,1,1\n", GLIDER),
        ("#,A,B,C\n0,0,1,0\n1,0,0,1\n2,1,1,1\n", GLIDER),
        ("\"V1\",\"V2\",\"V3\"\n0,1,0\n0,0,1\n1,1,1\n", GLIDER),
        ("A,B,C\n,1,\n,,1\n1,1,1\n", GLIDER),
        ("A,B,C\n,1,\n,1,\n", "010/010"),
        // Labels.
        ("\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,0\n\"2\",0,0,1\n\"3\",1,1,1\n", GLIDER),
        ("\"V1\" \"V2\" \"V3\"\n\"1\" 0 1 0\n\"2\" 0 0 1\n\"3\" 1 1 1\n", GLIDER),
        (",A,B,C\n1,0,1,0\n2,0,0,1\n3,1,1,1\n", GLIDER),
        (",A,B,C\n1,,1,\n2,,,1\n3,1,1,1\n", GLIDER),
        (",0,1,2\n0,,1,\n1,,,1\n2,1,1,1\n", GLIDER),
        ("\t1\t2\t3\n1\t0\t1\t0\n2\t0\t0\t1\n3\t1\t1\t1\n", GLIDER),
        (",1,2\n1,0,1\n2,1,1\n", "01/11"),
        (",0\n0,1\n1,0\n", "1/0"),
        (",0,1\n1,1,1\n", "11"),
        ("Title,,,\n,,,\nrow,0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n", GLIDER),
        ("y,c1,c2,c3\n1,0,1,0\n2,0,0,1\n3,1,1,1\n", GLIDER),
        (",,A,B,C,\n,1,0,1,0,\n,2,0,0,1,\n,3,1,1,1,\n", GLIDER),
        ("   0  1  2\n0  0  1  0\n1  0  0  1\n2  1  1  1\n", GLIDER),
        ("     [,1] [,2] [,3]\n[1,]    0    1    0\n[2,]    0    0    1\n[3,]    1    1    1\n", GLIDER),
        (",c0,c1,c2\nr0,0,1,0\nr1,0,0,1\nr2,1,1,1\n", GLIDER),
        // Size lines.
        ("2 3\n0 1 0\n1 1 1\n", "010/111"),
        ("3 2\n0 1 0\n1 1 1\n", "010/111"),
        ("3 3\n010\n001\n111\n", GLIDER),
        ("3,3,\n0,1,0\n0,0,1\n1,1,1\n", GLIDER),
        ("1 1\n1\n", "1"),
        ("1 1\n1 1\n", "11/11"),
        // Other languages.
        ("A = [0 1 0; 0 0 1; 1 1 1];", GLIDER),
        ("% A glider\nA = [0, 1, 0;\n     0, 0, 1;\n     1, 1, 1;\n];", GLIDER),
        ("A = [\n0 1 0\n0 0 1\n1 1 1\n]", GLIDER),
        ("((0, 1, 0), (0, 0, 1), (1, 1, 1))", GLIDER),
        ("board = [(0, 1, 0), (0, 0, 1), (1, 1, 1)]", GLIDER),
        ("([0, 1, 0], [0, 0, 1], [1, 1, 1])", GLIDER),
        ("np.array(((0, 1, 0), (0, 0, 1), (1, 1, 1)), dtype=int)", GLIDER),
        ("[array([0, 1, 0], dtype=uint8), array([0, 0, 1]), array([1, 1, 1])]", GLIDER),
        ("[[np.int64(0), np.True_], [np.int64(1), np.False_]]", "01/10"),
        ("steps = [(-1, 0), (0, 1)]\nsize = [3, 3]\nboard = [[0, 1], [1, 0]]", "01/10"),
        ("[\"010\", \"001\", \"111\"]", GLIDER),
        ("rows = [\n  '.#.',\n  '..#',\n  '###',\n]", GLIDER),
        ("[\"0\", \"1\"]", "01"),
        ("{\"board\": [[0, 1], [1, 0]]}", "01/10"),
        ("{\"data\": {\"rows\": [\"01\", \"10\"]}}", "01/10"),
        ("{\"board\": \"[[0, 1], [1, 0]]\"}", "01/10"),
        ("echo '[[0, 1], [1, 0]]' > board", "01/10"),
        ("[\n  0,\n  1\n]", "01"),
        ("{'url': 'http://a/#b', 'size': [1, 2], 'board': [[1, 0]]}", "10"),
        ("[{name: 'a', width: 2, height: 1, cells: [[1, 0]]}]", "10"),
        ("int b[2][3] = {{0, 1, 0}, {1, 1, 1}};", "010/111"),
        ("np.array([[0, 1]], dtype=bool).astype(int).tolist()", "01"),
        ("near = {(-1, 0), (1, 0)}\nedges = find_edges(rule)\nboard = [[0, 1]]", "01"),
    ] {
        for rule in ["Life", "345/2/4"] {
            match read(text, rule) {
                Ok(document) if rule == "Life" => {
                    assert_eq!(
                        (rows(&document.pattern).as_str(), document.warnings),
                        (expected, vec![]),
                        "{text:?}"
                    )
                }
                // More states leave room for more readings, but never for another answer in silence.
                Ok(document) => {
                    assert!(rows(&document.pattern) == expected || !document.warnings.is_empty(), "{text:?}")
                }
                Err(error) => assert!(rule != "Life", "{text:?}: {error}"),
            }
        }
    }
}

#[test]
fn a_picture_is_read_in_any_dress_and_in_any_symbols() {
    let glider = Pattern::builtin("glider").unwrap();
    for (dead, alive) in
        [(".", "O"), (".", "#"), (".", "1"), (".", "0"), ("-", "X"), ("_", "*"), (" ", "@"), ("·", "█")]
    {
        for gap in if dead == " " { &[""][..] } else { &["", " "] } {
            let draw = |row: &str| {
                Vec::from_iter(row.chars().map(|cell| if cell == '1' { alive } else { dead })).join(gap)
            };
            let rows = Vec::from_iter(GLIDER.split('/').map(draw));
            let plain = rows.join("\n") + "\n";
            let document = read(&plain, "Life").unwrap_or_else(|error| panic!("{plain}{error}"));
            assert_eq!((&document.pattern, document.has_surroundings), (&glider, false), "{plain}");
            assert_eq!(Writer::like(&document).to_text(&document.pattern).unwrap(), plain);

            let indented = String::from_iter(rows.iter().map(|row| format!("    {row}\n")));
            let labelled = String::from_iter((1..).zip(&rows).map(|(label, row)| format!("{label} {row}\n")));
            let mut dresses = vec![
                format!("Initial state:\n{plain}"),
                format!("Glider\n======\n\n{indented}\t\n"),
                format!("# drawn today\n// by a program\n{plain}\nIt moves.\n"),
            ];
            if dead != " " && !alive.starts_with(char::is_numeric) {
                dresses.push(format!("  {}\n{labelled}", ["A", "B", "C"].join(gap)));
                dresses.push(labelled);
            }
            for text in dresses {
                let document = read(&text, "Life").unwrap_or_else(|error| panic!("{text}{error}"));
                assert_eq!((&document.pattern, document.has_surroundings), (&glider, true), "{text}");
            }
        }
    }
}

#[test]
fn two_symbols_of_which_neither_is_dead_need_a_word() {
    for (text, alive) in [
        ("OXO\nOOX\nXXX\n", "X"),
        ("! a\nOXO\nOOX\nXXX\n", "X"),
        ("O X O\nO O X\nX X X\n", "X"),
        ("⬜⬛⬜\n⬜⬜⬛\n⬛⬛⬛\n", "⬛"),
        ("1,O,1\n1,1,O\nO,O,O\n", "O"),
        ("['XOX', 'XXO', 'OOO']", "O"),
    ] {
        assert_eq!(
            read(text, "Life").expect_err(text).remedy().map(|remedy| remedy.option),
            Some("alive"),
            "{text}"
        );
        let document = Reader::new().alive(alive).read(text.as_bytes()).unwrap().remove(0);
        assert_eq!(rows(&document.pattern), GLIDER, "{text}");
    }
    assert!(Reader::new().alive("Q").load("OXO\nOOX\nXXX\n").is_err());
}

#[test]
fn pairs_are_coordinates_only_where_that_is_said() {
    let glider = Pattern::builtin("glider").unwrap().shifted(10, -20);
    let cells = crate::cells(&glider);
    let list = |spell: &dyn Fn(i64, i64) -> String, between| {
        Vec::from_iter(cells.iter().map(|&(x, y, _)| spell(x, y))).join(between)
    };
    let (lines, tuples) = (list(&|x, y| format!("{x},{y}"), "\n"), list(&|x, y| format!("({x}, {y})"), ", "));
    let indexed =
        String::from_iter(lines.lines().enumerate().map(|(index, line)| format!("{index},{line}\n")));
    for text in [
        format!("x,y\n{lines}\n"),
        format!("A glider\n\"Y\"\t\"X\"\n{}", list(&|x, y| format!("{y}.0\t{x}.0"), "\n")),
        format!(",x,y\n{indexed}"),
        format!("cells = {{{tuples}}}"),
        format!("frozenset([{tuples}])"),
        format!("[{}]", list(&|x, y| format!("{{\"y\": {y}, \"x\": {x}}}"), ",\n")),
    ] {
        assert_eq!(
            text.parse::<Pattern>().unwrap_or_else(|error| panic!("{text}: {error}")),
            glider,
            "{text}"
        );
    }
    for text in [
        format!("{lines}\n"),
        format!("[{tuples}]"),
        format!("[{}]", list(&|x, y| format!("[{x},{y}]"), ",")),
    ] {
        assert_eq!(
            text.parse::<Pattern>().unwrap_err().remedy().map(|remedy| remedy.option),
            Some("coordinates"),
            "{text}"
        );
        assert_eq!(Reader::new().coordinates(true).load(&text).unwrap()[0].pattern, glider, "{text}");
    }
    assert!("x,y\n1,2\n3,4,5\n".parse::<Pattern>().is_err());
}

#[test]
fn a_setting_beside_a_board_is_obeyed() {
    for (text, rules) in [
        (r#"{"rule":"B2/S","board":[[1,0]],"wrap":true}"#, &["B2/S:T2,1"][..]),
        (r#"{"board":[[1,0]],"Rule":"HighLife:T4,3"}"#, &["B36/S23:T4,3"]),
        (r#"{"edges":"none","board":[[1,0]]}"#, &["B3/S23"]),
        (r#"{"rule":"/2/3","board":[[1,2]]}"#, &["/2/3:P2,1"]),
        (r#"[{"rule":"B2/S","board":[[1]]},{"board":[[1]]}]"#, &["B2/S:P1,1", "B3/S23:P1,1"]),
        (r#"{"rule":"B2/S","boards":[[[1]],[[0]]]}"#, &["B2/S:P1,1", "B2/S:P1,1"]),
        ("RULE = 'B36/S23'\nwrap = True\nboard = [[1, 0]]\n", &["B36/S23:T2,1"]),
        ("Rule: Day and Night\nEdges: wrap\n.O.\n", &["B3678/S34678:T3,1"]),
        ("# rule = B36/S23\n0,1\n", &["B36/S23:P2,1"]),
        ("Rule: three neighbours give birth\n0,1\n", &["B3/S23:P2,1"]),
    ] {
        let documents = Reader::new().load(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(
            Vec::from_iter(documents.iter().map(|document| document.pattern.rule_string())),
            rules,
            "{text}"
        );
    }
    assert_eq!(
        read(r#"{"rule":"Unknown","board":[[1]]}"#, "Seeds").unwrap().pattern.rule_string(),
        "B2/S:P1,1"
    );
}

#[test]
fn a_doubtful_reading_is_refused_unless_it_is_forced() {
    use Loss::{Guess, Skipped};
    for (text, rule, expected, loss, cause) in [
        ("0,1,2\n0,1,0\n", "/2/3", "012/010", Guess, "line 1: this may be a row, or may be a header"),
        ("2,2\n0,1\n1,0\n", "/2/3", "22/01/10", Guess, "line 1: this may be a row, or may be the size"),
        ("name,left\n0,1\n1,1\n", "Life", "01/11", Guess, "line 1: the column 'name' may be cells"),
        (",n/a,\n,,1\n1,1,1\n", "Life", "001/111", Guess, "line 1: this may be a title"),
        ("Sheet,,\n,,\n,1,1\n", "Life", "000/011", Guess, "line 2: this may be a row of dead cells"),
        ("a,b,alive\n0,1,0\n0,0,1\n", "Life", "010/001", Guess, "'alive' is not named like 'a'"),
        ("0,1\n0,1\n\n1,1\n0,0\n", "Life", "01/01/11/00", Guess, "line 3: this may be a gap in one board"),
        ("O.\n\n.O\n", "Life", "10/00/01", Guess, "line 2: this may be a row of dead cells"),
        ("O O\nO O\n", "Life", "101/101", Guess, "the spaces may be dead cells"),
        ("b = [0, 1, 1, 0]", "Life", "0110", Guess, "may be a square board"),
        ("int b[2][3] = {0, 1, 1, 0, 0, 0};", "Life", "011000", Skipped, "'int b[2][3]'"),
        ("int b[4][4] = {{0,0,0},{1,1,1}};", "Life", "000/111", Skipped, "'int b[4][4]'"),
        ("np.array([0, 1, 1, 0, 0, 0]).reshape(2, 3)", "Life", "011000", Skipped, "'.reshape'"),
        ("np.array([[0, 1]], dtype=int).astype(bool).T", "Life", "01", Skipped, "'.T'"),
        ("np.rot90(np.array([[0, 1]]))", "Life", "01", Skipped, "rot90"),
        ("1 - np.array([[0, 1]])", "Life", "01", Skipped, "'1 -'"),
        ("A = [0 1 1; 0 0 1]';", "Life", "011/001", Skipped, "would change the board"),
        ("[[0, 1]] * 3", "Life", "01", Skipped, "'* 3'"),
        ("3 * [[0, 1]]", "Life", "01", Skipped, "'3 *'"),
        ("[[0, 1], [1, 1]][::-1]", "Life", "01/11", Skipped, "[::-1]"),
        ("[[0, 1]]\n1,1\n", "Life", "01", Skipped, "line 2: this looks like cells"),
        ("A = [[1, 0]]\nB = [0 1; 1 0]", "Life", "10", Skipped, "line 2: this may be another board"),
        (r#"{"birth":[3,6],"board":[[1,0]]}"#, "Life", "10", Skipped, "birth"),
        (r#"{"edges":"mirror","board":[[1,0]]}"#, "Life", "10", Skipped, "edges = mirror"),
        (r#"{"width":5,"board":[[1,0]]}"#, "Life", "10", Skipped, "width = 5"),
        (r#"{"options":{"wrap":true},"board":[[1,0]]}"#, "Life", "10", Skipped, "wrap = true"),
    ] {
        let error = read(text, rule).map(|document| rows(&document.pattern)).expect_err(text);
        assert!(error.loss() == Some(loss) && error.cause().contains(cause), "{text:?}: {error}");
        let document = forced(text, rule).unwrap();
        assert_eq!(
            (rows(&document.pattern).as_str(), document.warnings),
            (expected, vec![error.cause()]),
            "{text:?}"
        );
    }
    let uneven = read("0,1\n0,1\n\n1,1\n", "Life").unwrap();
    assert_eq!((rows(&uneven.pattern).as_str(), uneven.warnings.len()), ("01/01/11", 1));
}

#[test]
fn a_table_that_cannot_be_read_for_sure_is_refused() {
    for (text, rule, cause) in [
        ("0,1,0\n0,,1\n1,1,1\n", "Life", "line 2: there is no value at row 2, column 2"),
        ("0,1\n,\n1,1\n", "Life", "line 2: there is no value"),
        ("0,1,\n0,0,1\n", "Life", "line 1: there is no value at row 1, column 3"),
        ("a,b,c\n0,1,\n1,1,\n", "Life", "line 2: there is no value at row 1, column 3"),
        ("0,X\n0,0\n", "Life", "'0' and 'X'"),
        ("1,x,x\n0,1,0\n", "Life", "line 1: 'x' at row 1, column 2"),
        (",1\n,,1\n1,1,1\n", "Life", "line 2: row 2 has 3 values where 2"),
        ("0,1\n0,1,1\n", "Life", "line 2: row 2 has 3 values where 2"),
        (",1,\n1\n1,1,1\n", "Life", "line 2: row 2 has 1 value"),
        ("0 1\n0 0 1\n1 1 1\n", "Life", "line 2: row 2 has 3 values"),
        (",1\n1,1\n", "Life", "a header above labelled rows, or a row with a blank"),
        (
            "id,c0,c1\n0,0,1\n1,1,1\n",
            "Life",
            "'id' is not named like 'c0', so it may be labels or may be cells",
        ),
        ("row,0,1\n0,0,1\n1,1,1\n", "Life", "may be labels or may be cells"),
        ("id,delta,s_0,s_1\n0,1,1,1\n1,1,0,1\n2,1,0,0\n", "Life", "'delta' is not named like 's_0'"),
        ("a,b,c\n0,0,1\n1,1,1\n2,0,0\n", "/2/3", "the first column may be labels or may be cells"),
        (",a,b\n7,0,1\n5,1,1\n", "Life", "the first column may be labels or may be cells"),
        ("0,0,1\n1,1,1\n2,0,0\n", "Life", "no header marks it as labels"),
        ("key,left,right\n0,0,1\n2,1,1\n4,0,0\n", "Life", "no header marks it as labels"),
        ("1,O,O\n0,1,0\n", "Life", "line 1: 'O' at row 1, column 2"),
        ("OOO\n010\n", "Life", "line 1: 'O' at row 1, column 1"),
        (".O.\n.Q.\nOOO\n", "Life", "line 2"),
        ("0,1\nNA,NA\n", "Life", "line 2: 'NA'"),
        (".#.\n..#\nand then\n###\n", "Life", "line 3"),
        ("0,255\n1,0\n", "Life", "0 and 255"),
        ("0,1\n0,255\n", "Life", "0 and 1"),
        ("4 4\n.#.\n###\n", "Life", "neither a row of this board nor its size"),
        ("Hello\n...\nBye\n", "Life", "no pattern found"),
        ("Hello,,\n,,\n", "Life", "no pattern found"),
        (",#DIV/0!,\n,,1\n1,1,1\n", "Life", "line 1: '#DIV/0!' at row 1, column 2"),
        ("[0,1,0],[0,0,1]", "Life", "a row is outside the board"),
        ("[[0,1,0],\n[0,0,1]],\n[1,1,1]]", "Life", "line 3: a row is outside the board"),
        ("3 3\n010\n001\n", "Life", "line 1: '3 3' is neither a row of this board nor its size"),
        ("[0 1 0; 0 0]", "Life", "row 2 has 2 values"),
        ("[\"010\", \"01\"]", "Life", "row 2 has 2 values"),
        ("[[\"001\", \"001\"]]", "Life", "is a row, where one cell is expected"),
        ("{0, 1, 0,\n 0, 0, 1}", "Life", "may be one long row, or have a row on each line"),
        ("{\"width\": 2, \"cells\": [0, 1, 1, 0]}", "Life", "line 1"),
    ] {
        let error = read(text, rule).map(|document| rows(&document.pattern)).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("value 2 "), "{text:?}: {error}");
    }
}

#[test]
fn each_spelling_is_written_back_as_it_came() {
    for text in [
        "[0, 1, 1]\n",
        "[0 1; 1 1]\n",
        "((0, 1), (1, 1))\n",
        "[(0,1),(1,1)]\n",
        "[\"01\", \"11\"]\n",
        "[\".#\", \"##\"]\n",
        "[[0,255],[255,255]]\n",
        ";X\nX;X\n",
        "0 255\n255 255\n",
    ] {
        let document = read(text, "Life").unwrap();
        assert_eq!(Writer::like(&document).to_text(&document.pattern).unwrap(), text);
        // A spelling that cannot hold a board's shape gives way to one that can.
        for other in ["[[1],[0]]", "[[1]]", "[]", "[[],[]]", "[[1,0],[0,0],[0,1]]", "[[0,0],[0,0]]"] {
            let other: Pattern = other.parse().unwrap();
            assert_eq!(
                Writer::like(&document).to_text(&other).unwrap().parse::<Pattern>().unwrap(),
                other,
                "{text}"
            );
        }
    }
}

#[test]
fn a_board_with_no_cells_reads_back_from_csv() {
    for text in ["[]", "[[],[]]"] {
        let nothing: Pattern = text.parse().unwrap();
        assert_eq!(Writer::new(Format::Csv).to_text(&nothing).unwrap().parse::<Pattern>().unwrap(), nothing);
    }
    let written = Writer::new(Format::Csv).to_text(&Pattern::new()).unwrap();
    assert_eq!(written.parse::<Pattern>().unwrap().population(), 0);
}

fn boards(states: u8) -> impl Strategy<Value = Vec<Vec<u8>>> {
    (1..5usize, 1..5usize).prop_flat_map(move |(width, height)| {
        prop::collection::vec(prop::collection::vec(0..states, width), height)
    })
}

proptest! {
    #![proptest_config(crate::seeded(3000))]

    /// Small boards of many states are those that look most like labels, headers and sizes.
    #[test]
    fn no_table_of_our_own_is_taken_for_labels(board in boards(4), states in prop::sample::select(vec![4, 26])) {
        let rule = format!("/2/{states}");
        let pattern = Pattern::from_states(&board.concat(), board[0].len(), board.len(), &rule.parse()?)?;
        for name in ["a.csv", "a.tsv"] {
            prop_assert_eq!(&forced(&Writer::for_path(name)?.to_text(&pattern)?, &rule)?.pattern, &pattern);
        }
    }

    /// However a sheet is dressed, it gives its own cells or a message.
    #[test]
    fn no_dress_changes_a_board_in_silence(
        board in boards(2), delimiter in "[,;\t]", dead in "0|", title: bool, padding in 0..2usize,
        header in 0..4, corner in "|id", first_label in 0..2usize,
    ) {
        let has_labels = header > 0 && padding == 0;
        let name = |x: usize| match header {
            1 => char::from(b'A' + x as u8).to_string(),
            2 => format!("V{}", x + 1),
            _ => (x + first_label).to_string(),
        };
        let mut lines: Vec<Vec<String>> = Vec::new();
        lines.extend(has_labels.then(|| [corner].into_iter().chain((0..board[0].len()).map(name)).collect()));
        for (y, row) in board.iter().enumerate() {
            let label = has_labels.then(|| (y + first_label).to_string());
            lines.push(label.into_iter().chain(row.iter().map(|&cell| if cell == 1 { "1".into() } else { dead.clone() })).collect());
        }
        let has_zero = dead == "0" && board.concat().contains(&0);
        let margin = delimiter.repeat(if has_zero { padding } else { 0 });
        let text = String::from_iter(lines.iter().map(|line| format!("{margin}{}{margin}\n", line.join(&delimiter))));
        // Without a delimiter, a blank cell is an empty line.
        let is_beyond_a_sheet = !has_zero && !has_labels && board[0].len() == 1;
        // With one column, only the name of the corner says that the first is labels.
        let is_two_named_columns = has_labels && board[0].len() == 1 && !lines[0][0].is_empty();
        if let Ok(document) = read(&format!("{}{text}", if title { "Saved board\n" } else { "" }), "Life") {
            let is_right = document.pattern.to_rows()? == board;
            prop_assert!(is_right || is_beyond_a_sheet || is_two_named_columns, "{:?}", text);
        }
    }
}

#[test]
fn what_is_beside_a_glider_is_obeyed_or_refused() {
    let read = |text: &str| {
        let text = text.replace("<G>", ".O.\n..O\nOOO\n").replace("<B>", "[[0,1,0],[0,0,1],[1,1,1]]");
        Reader::new().read(text.as_bytes()).map(|mut documents| documents.remove(0).pattern)
    };
    #[rustfmt::skip]
    let refused = [
        "0 1 0\n0 0 1\n1 1 1 <- base row\n", ".O.\n..O\nOOO // base\n", "010\n001\n111 glider\n",
        "Start: <G>", "board: 010\n001\n111\n", "bob\nbbo\nooo\n", "DDD\nAAA\n",
        "Glider\n######\n<G>", "******\n<G>", "#1\n<G>", "1.\n<G>", "#\n.#.\n..#\n###\n", "5x5\n<G>",
        "b = np.array(\n<B>\n).T", "np.rot90(\n <B>\n)", "<B>\n .reverse()", "np.array(<B>) == 0", "np.array(<B>) < 1",
        "np.swapaxes(<B>,0,1)", "Transpose[{{1,1,1},{0,0,0}}]", "[r[::-1] for r in <B>]", "{(0,0),(1,0)} - {(1,0)}",
        "int[,] b = new int[4,4] {{0,1},{1,1}};", "#define N 5\nint b[N][N] = {{0,1},{1,1}};",
        "std::array<std::array<int,4>,4> b = {{0,1},{1,1}};", "let b: [[u8; 4]; 3] = <B>;",
        r#"{"size":[5,5],"board":<B>}"#, r#"{"w":5,"h":5,"board":<B>}"#, r#"{"B":[2],"S":[],"board":<B>}"#,
        "#R B36/S23\n<G>", "B36/S23\n<G>", r#"Life(<B>, "B2/S")"#, "x = 3, y = 1, rule=B3/S23, edges=wrap\n3o!",
    ];
    for text in refused {
        assert!(read(text).is_err(), "{text}");
    }
    for (text, rule) in [
        (".!.\n..!\n!!!\n", "B3/S23"),
        (". % .\n. . %\n% % %\n", "B3/S23"),
        (".>.\n..>\n>>>\n", "B3/S23"),
        ("3x3\n<G>", "B3/S23:P3,3"),
        ("!Rule: B36/S23\n<G>", "B36/S23"),
        ("!It also flies in B36/S23\n<G>", "B3/S23"),
        (r#"{"isToroidal":true,"board":<B>}"#, "B3/S23:T3,3"),
        (r#"{"mode":"wrap","size":[3,3],"board":<B>}"#, "B3/S23:T3,3"),
        (r#"{"rule":null,"birth":[3],"survival":[2,3],"board":<B>}"#, "B3/S23:P3,3"),
        ("torch.tensor(<B>).float().to(device)", "B3/S23:P3,3"),
        ("np.array(<B>) * 255", "B3/S23:P3,3"),
        ("let b: [[u8; 3]; 3] = <B>;", "B3/S23:P3,3"),
        ("x = 3, y = 3, rule = \"B36/S23\" // HighLife\nbo$2bo$3o!", "B36/S23"),
    ] {
        let pattern = read(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!((rows(&pattern).as_str(), pattern.rule_string().as_str()), (GLIDER, rule), "{text}");
    }
    for (text, alive) in
        [("bob\nbbo\nooo\n", "o"), ("F T F\nF F T\nT T T\n", "T"), ("N,Y,N\nN,N,Y\nY,Y,Y\n", "Y")]
    {
        assert_eq!(rows(&Reader::new().alive(alive).read(text.as_bytes()).unwrap()[0].pattern), GLIDER);
    }
}
