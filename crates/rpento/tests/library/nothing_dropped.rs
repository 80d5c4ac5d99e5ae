//! What a file holds is kept, or else the reader refuses it or says what is left out.

use rpento::format::{Document, Format, Reader, Writer};
use rpento::{Edges, ErrorKind, Loss, Pattern, Rect};

use crate::cells;

fn read(text: impl AsRef<[u8]>) -> Document {
    Reader::new().read(text.as_ref()).unwrap().remove(0)
}

const FADE: &str = "@RULE Fade\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,0\n";

#[test]
fn comments_survive_wherever_they_are() {
    for (text, comments) in [
        ("x = 3, y = 1\n3o!\n#C [[ ZOOM 4 ]]\n", &["[[ ZOOM 4 ]]"][..]),
        (
            "#C first\nx = 3, y = 1\n#C second\n3o! third\n\n[[ fourth ]]\n",
            &["first", "second", "third", "[[ fourth ]]"],
        ),
        ("Look:\n[code]x = 3, y = 1\n3o!\n#C [[ GPS 4 ]][/code]\nThanks", &["[[ GPS 4 ]]"]),
        (
            &format!("x = 3, y = 1, rule = Fade\n3o!\n#C before the rule\n{FADE}# its own"),
            &["before the rule"],
        ),
        ("[code]3o![/code]\n#C [[ ZOOM 4 ]]", &["[[ ZOOM 4 ]]"]),
        ("x = 3, y = 1\n3o!\nCentre: x = 5, y = 7\nboo!", &["Centre: x = 5, y = 7", "boo!"]),
        ("Centre: x = 5, y = 7\n#C one\nx = 3, y = 1\n3o!", &["one"]),
        ("x = 3, y = 1\n#CXRLE Gen=5\n3o!", &["CXRLE Gen=5"]),
        ("#Life 1.06\n# a blinker\n0 0\n1 0\n2 0\n", &["a blinker"]),
    ] {
        let document = read(text);
        let again = read(Writer::like(&document).to_text(&document.pattern).unwrap());
        assert_eq!(
            (again.pattern.comments(), &again.pattern),
            (document.pattern.comments(), &document.pattern)
        );
        assert_eq!(document.pattern.comments(), comments);
        assert!(document.warnings.is_empty() && document.pattern.population() == 3, "{document:?}");
    }
}

#[test]
fn what_may_be_cells_is_left_out_only_by_force() {
    use Loss::{CutShort, Skipped};
    let second = "a second pattern starts here";
    for (text, line, loss, cause) in [
        ("[code]3o![/code] or\n[code]2o$2o![/code]", 2, Skipped, second),
        ("[M2]\n***$\n[M2]\n#R B2/S\n**$\n", 3, Skipped, second),
        ("#Life 1.06\n0 0\n1 0\n2 0\n#Life 1.06\n5 5\n", 5, Skipped, second),
        ("#MCell 4.20\n#L 3A\n#MCell 4.20\n#L $2A\n", 3, Skipped, second),
        ("!Name: a\nOOO\n!Name: b\nOO\n", 3, Skipped, second),
        ("> 3o!\nI prefer:\nx = 2, y = 2\n2o$2o!", 3, Skipped, "looks like cells"),
        ("> OOO\nOO.\n", 2, Skipped, "looks like cells"),
        ("2o$2o!\nx = 3, y = 1\n3o!", 1, Skipped, "looks like cells"),
        ("[code]3o![/code]\nx = 2, y = 2\n2o$2o!", 2, Skipped, "looks like cells"),
        ("[code]x = 1, y = 1, rule = B9/S\no![/code]\n[code]3o![/code]", 1, Skipped, "line 1: rule B9/S"),
        ("x = 3, y = 9\n3o$\n", 2, CutShort, "cut short"),
        ("x = 3, y = 2\n3o$", 2, CutShort, "cut short"),
        ("x = 9, y = 1\n3o", 2, CutShort, "cut short"),
        ("x = 3, y = 1\n3o2", 2, CutShort, "cut short"),
        ("[M2]\n*$\n4 1 0 0 0\n***$\n", 4, CutShort, "cut short"),
        ("#MCell 4.20\n#L 3A4\n", 2, CutShort, "cut short"),
        ("x = 3, y = 1, rul = B2/S\n3o!", 1, Skipped, "field 'rul'"),
        ("x = 3, y = 1\n2o\n4zo!", 3, Skipped, "'z' means nothing"),
        ("#MCell 4.20\n#L 3A\n$2A\n", 3, Skipped, "means nothing"),
    ] {
        let error = text.parse::<Pattern>().expect_err(text);
        assert!(
            (error.line(), error.loss()) == (Some(line), Some(loss)) && error.to_string().contains(cause),
            "{text:?}: {error}"
        );
        let Document { pattern, warnings, has_surroundings, .. } =
            Reader::new().force(true).load(text).unwrap().remove(0);
        assert_eq!(
            (pattern.population(), warnings, has_surroundings),
            (3.into(), vec![error.cause()], true),
            "{text:?}"
        );
    }
}

#[test]
fn a_well_formed_file_is_read_as_golly_reads_it() {
    let second = "a second pattern starts here";
    for (text, line, warning, has_more) in [
        ("x = 3, y = 1\n3o!\nx = 2, y = 2\n2o$2o!\n", 3, second, true),
        ("x = 3, y = 1\n3o\nx = 2, y = 2\n2o$2o!\n", 3, second, true),
        ("x = 3, y = 1\n3o!\n#CXRLE Pos=1,1\nx = 2, y = 2\n2o$2o!\n", 3, second, true),
        ("3o!\n2o$2o!\n", 2, second, true),
        ("x = 3, y = 1\n3o!\n[M2]\n**$\n", 3, second, true),
        (&format!("x = 3, y = 1, rule = Fade\n3o!\n{FADE}x = 1, y = 1\no!"), 9, second, true),
        ("[M2]\n#FRAMES 1 0 2^0\n***$\n", 2, "timeline", true),
        ("x = 3, y = 1, rule = Life, h = 1\n3o!", 1, "field 'h'", true),
        (&format!("x = 3, y = 1\n3o!\n{FADE}"), 3, "rule file Fade is not needed", true),
        ("x = 3, y = 1, rule = R5,C0,M1,S1..2,B1..2,NM:T8,8\n3o!", 1, ":T8,8 becomes :T10,10", false),
        ("x = 2, y = 2\n2o$o", 2, "no !", false),
        ("x = 3, y = 1\n3o2!", 2, "count before the !", false),
        ("x = 2, y = 1\n3o!", 1, "read whole", false),
    ] {
        let Document { pattern, warnings, has_surroundings, .. } = read(text);
        assert_eq!((pattern.population(), has_surroundings), (3.into(), has_more), "{text:?}");
        let is_named =
            |found: &String| found.starts_with(&format!("line {line}: ")) && found.contains(warning);
        assert!(warnings.len() == 1 && is_named(&warnings[0]), "{text:?}: {warnings:?}");
    }
    // These runs have reached the last cell that the header states.
    assert!(read("x = 3, y = 3\nbo$2bo$3o").warnings.is_empty());
}

#[test]
fn a_download_that_lacks_its_last_row_is_refused() {
    let text = Writer::new(Format::Rle).to_text(&Pattern::builtin("gosper-gun").unwrap()).unwrap();
    let (after_the_header, last_row) = (text.find("B3/S23\n").unwrap() + 7, text.rfind('$').unwrap() + 1);
    for end in after_the_header..=last_row {
        assert!(text[..end].parse::<Pattern>().is_err(), "{}", &text[..end]);
    }
}

#[test]
fn cells_outside_their_grid_are_cut_off_only_if_asked() {
    let text = "x = 9, y = 1, rule = B3/S23:T4,4\n9o!";
    assert_eq!(Reader::new().force(true).load(text).unwrap_err().loss(), Some(Loss::OutsideTheGrid));
    assert_eq!(Reader::new().clip(true).load(text).unwrap()[0].pattern.population(), 4);
}

#[test]
fn a_rule_goes_on_to_the_runs_or_a_remark() {
    for (rest, rule) in [
        ("Replicator 2\n3o!", "B1357/S02468"),
        ("Replicator 3o!", "B1357/S1357"),
        ("B36/S23 (HighLife, 1994)\n3o!", "B36/S23"),
        ("Day and Night # symmetric\n3o!", "B3678/S34678"),
    ] {
        let pattern = read(format!("x = 3, y = 1, rule = {rest}")).pattern;
        assert_eq!((pattern.rule_string().as_str(), pattern.population()), (rule, 3.into()), "{rest}");
    }
    for name in ["Life 2333", "Life torus"] {
        let error = format!("x = 3, y = 1, rule = {name}\n3o!").parse::<Pattern>().unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_body_that_is_not_rle_is_refused() {
    for body in [
        "010\n001\n111!",
        "0,1,0\n0,0,1\n1,1,1",
        "010$001$111$!",
        ".*.\n..*\n***",
        ".o.\n..o\nooo!",
        "hello world!",
        "3!",
        "bo$2b0$3o!",
        "@home\no!",
    ] {
        let error = format!("x = 3, y = 3\n{body}").parse::<Pattern>().unwrap_err();
        assert!(error.line() == Some(2) && error.to_string().contains("not RLE"), "{body}: {error}");
    }
    for body in ["!", "3$!", "3b$3.!"] {
        assert_eq!(format!("x = 3, y = 3\n{body}").parse::<Pattern>().unwrap().population(), 0);
    }
}

#[test]
fn fields_are_read_however_they_are_spaced() {
    for text in [
        "#CXRLE Pos=5, 7 Gen=9\nx = 1, y = 1, rule = B36/S23\no!",
        "#CXRLE\tgen = 9, POS = 5 , 7\nx=1,y=1,h=1,rule=B36/S23,v=2 o!",
        "#CXRLE Gen=9 Pos=5,7 (moved)\nx = 1, y = 1, rule = B36 / S23, h = 1\no!",
        "[M2]\n#R\tB36/S23\n#G\t9\n$$$$$$.....*$\n4 0 0 0 1\n",
        "[M2]\n#RB36/S23\n#G9\n#Good one\n$$$$$$.....*$\n4 0 0 0 1\n",
    ] {
        let pattern = read(text).pattern;
        let found = (cells(&pattern), pattern.generation().to_u64(), pattern.rule_string());
        assert_eq!(found, (vec![(5, 7, 1)], Some(9), "B36/S23".into()), "{text:?}");
    }
    assert_eq!("#CXRLE Pos=1,000,5\nx = 1, y = 1\no!".parse::<Pattern>().unwrap_err().line(), Some(1));
    assert_eq!(read("#MCell 4.20\n#RULE\t23/36\n#L\tA\n").pattern.rule_string(), "B36/S23");
}

#[test]
fn a_rule_of_another_mcell_game_is_not_taken_for_ours() {
    for (game, rule) in [("1D totalistic", "R2,C0,M1,S1,S2,B1"), ("Rules table", "1,0,0,0,1")] {
        let text = format!("#MCell 4.20\n#GAME {game}\n#RULE {rule}\n#L A\n");
        let error = text.parse::<Pattern>().unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(game), "{error}");
        assert_eq!(Reader::new().rule("Life").read(text.as_bytes()).unwrap()[0].pattern.population(), 1);
    }
}

#[test]
fn what_is_no_pattern_is_named() {
    for (bytes, name) in [
        (&b"PK\x03\x04\x14\0\0\0\0\0"[..], "zip archive"),
        (b"\xfd7zXZ\0\0\x04", "xz archive"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "png"),
        (FADE.as_bytes(), "a rule file"),
    ] {
        let error = Reader::new().read(bytes).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_source_may_be_the_pattern_itself() {
    for source in ["bo$2bo$3o!", "x = 3, y = 3\nbo$2bo$3o!", "[[0,1,0],[0,0,1],[1,1,1]]"] {
        assert_eq!(
            cells(&Reader::new().load(source).unwrap()[0].pattern),
            cells(&Pattern::builtin("glider").unwrap())
        );
    }
    assert_eq!(Reader::new().load("board[1].csv").unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn bytes_that_are_not_utf8_may_be_in_a_comment_but_not_among_cells() {
    let document = read(b"#C Caf\xc3\xa9\n#C Caf\xe9\nx\xc2\xa0= 3, y = 1\n3o!");
    assert_eq!(document.pattern.comments(), ["Café", "Caf\u{fffd}"]);
    assert!(document.has_surroundings && document.warnings[0].starts_with("line 2: "), "{document:?}");
    assert_eq!(read(b"Gr\xf6\xdfe;;\n0;1;0\n").pattern.to_rows().unwrap(), [[0, 1, 0]]);
    for bytes in [
        &b"0\xa01\xa00\n0 1 0\n"[..],
        b".\xdb.\n\xdb\xdb\xb0\n",
        b"x = 3, y = 1\n2o\xa0o!",
        b"x\xa0=\xa03, y = 1\n3o!",
    ] {
        let error = Reader::new().force(true).read(bytes).unwrap_err();
        assert!(error.to_string().contains("UTF-8"), "{error}");
    }
}

#[test]
fn a_pickle_is_not_cleaned_like_a_paste() {
    let mut pattern = Pattern::builtin("glider").unwrap();
    pattern.set_comments(vec!["no\u{a0}break\u{200b}".into(), "[code]3o![/code]".into()]);
    assert_eq!(Pattern::from_bytes(&pattern.to_bytes().unwrap()).unwrap().comments(), pattern.comments());
}

#[test]
fn plain_pbm_lines_are_at_most_70_characters() {
    let writer = Writer::like(&read("P1 1 1 1"));
    for width in [1, 32, 35, 36, 63, 64, 65, 200] {
        let mut board = Pattern::soup(width, 3, width, 0.5).unwrap();
        board.bound(Edges::Dead).unwrap();
        board.set_comments(vec!["a long remark ".repeat(9), "é".repeat(90)]);
        let text = writer.to_text(&board).unwrap();
        assert!(text.lines().all(|line| line.len() <= 70), "{text}");
        assert_eq!((text.matches("remark").count(), text.matches('é').count()), (9, 90));
        assert_eq!(read(text).pattern, board);
    }
}

#[test]
fn true_may_be_stored_as_any_byte_but_0() {
    let mut bytes = Vec::new();
    Writer::new(Format::Npy).write(&"[[0,0,0]]".parse().unwrap(), &mut bytes).unwrap();
    let kind = bytes.windows(3).position(|three| three == b"|u1").unwrap() + 1;
    bytes[kind] = b'b';
    bytes.splice(128.., [255, 0, 2]);
    assert_eq!(read(bytes).pattern.states_in(&Rect::new(0, 0, 3, 1)).unwrap(), [1, 0, 1]);
}
