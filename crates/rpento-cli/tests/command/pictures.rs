//! `render` and `plot`. The pictures are decoded, and compared with the cells.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;

use crate::Shell;

struct Frame {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Frame {
    fn size(&self) -> (usize, usize) {
        (self.width, self.pixels.len() / self.width)
    }

    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    /// The cells that are not white, counted from `(left, top)`. Each must be one colour all over.
    fn cells(&self, scale: usize, left: i64, top: i64) -> BTreeSet<(i64, i64)> {
        let places = (0..self.pixels.len()).map(|at| (at % self.width, at / self.width));
        assert!(places.clone().all(|(x, y)| self.at(x, y) == self.at(x / scale * scale, y / scale * scale)));
        places
            .filter(|&(x, y)| self.at(x, y) != [255; 3])
            .map(|(x, y)| (left + (x / scale) as i64, top + (y / scale) as i64))
            .collect()
    }
}

fn render(flags: &str, extension: &str) -> Vec<Frame> {
    let shell = Shell::new();
    shell.out(&format!("rpento {flags} -o out.{extension}"));
    let (file, mut frames) =
        (BufReader::new(File::open(shell.path(&format!("out.{extension}"))).unwrap()), Vec::new());
    if extension == "gif" {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut decoder = options.read_info(file).unwrap();
        while let Some(frame) = decoder.read_next_frame().unwrap() {
            assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
            lay_over(&mut frames, [frame.left, frame.top, frame.width].map(u32::from), &frame.buffer);
        }
        return frames;
    }
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    while let Ok(info) = reader.next_frame(&mut bytes) {
        let control = reader.info().frame_control.unwrap_or_default();
        assert!(frames.is_empty() || control.blend_op == png::BlendOp::Over);
        lay_over(&mut frames, [control.x_offset, control.y_offset, info.width], &bytes[..info.buffer_size()]);
    }
    frames
}

/// Adds the frame that a rectangle of RGBA makes of the last one.
fn lay_over(frames: &mut Vec<Frame>, place: [u32; 3], bytes: &[u8]) {
    let ([left, top, across], patch) = (place.map(|pixels| pixels as usize), bytes.as_chunks::<4>().0);
    let (width, mut pixels) = frames
        .last()
        .map_or((across, vec![[1, 2, 3]; patch.len()]), |last| (last.width, last.pixels.clone()));
    for (at, &[red, green, blue, _]) in patch.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
        pixels[(top + at / across) * width + left + at % across] = [red, green, blue];
    }
    frames.push(Frame { width, pixels });
}

fn cells(job: &str) -> BTreeSet<(i64, i64)> {
    serde_json::from_value(Shell::new().json(&format!("rpento run {job} --json --cells"))["cells"].clone())
        .unwrap()
}

#[test]
fn a_picture_fits_the_cells() {
    let picture = render("render r-pentomino -g 1103 --scale 2", "png").remove(0);
    assert_eq!((picture.size(), picture.cells(2, -240, -258)), ((1002, 1050), cells("r-pentomino -g 1103")));
    let board = render("render soup:9x7 --density 0.1 --edges dead -g 1", "png").remove(0);
    assert_eq!(
        (board.size(), board.cells(32, 0, 0)),
        ((288, 224), cells("soup:9x7 --density 0.1 --edges dead"))
    );
    let far = render("render glider -g 4e30 --scale 1 --region 1e30,1e30,2,3", "png").remove(0);
    assert_eq!(far.cells(1, 0, 0), [(1, 0), (0, 2), (1, 2)].into());
}

#[test]
fn an_animation_has_both_ends() {
    for extension in ["gif", "apng"] {
        let frames = render("render glider --from 4 -g 14 --every 4 --scale 3", extension);
        let expected = [4, 8, 12, 14].map(|generation| cells(&format!("glider -g {generation}")));
        assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.cells(3, 1, 1))), expected);
        let followed = render("render glider -g 4e9 --every 1e9 --follow --scale 1", extension);
        assert!(
            followed.len() == 5
                && followed
                    .iter()
                    .all(|frame| frame.size() == (3, 3) && frame.cells(1, 0, 0) == cells("glider -g 0"))
        );
    }
}

#[test]
fn zoomed_out_a_pixel_is_shaded_by_density() {
    let brightness = ["0", "0.001", "0.2", "0.6", "1"].map(|density| {
        render(&format!("render soup:64x64 --density {density} --scale 1/64"), "png")[0].at(0, 0)[0]
    });
    assert!(brightness.is_sorted_by(|a, b| a > b), "{brightness:?}");
    let stream = render("render gosper-gun -g 6e12", "png").remove(0);
    let (width, height) = stream.size();
    assert!((1024..=2048).contains(&width) && stream.at(width / 2, height / 2) != stream.at(0, height - 1));
}

#[test]
fn states_themes_lines_and_hexagons() {
    let colours =
        |flags: &str| BTreeSet::from_iter(render(&format!("render {flags}"), "png").remove(0).pixels).len();
    assert_eq!(
        [colours("glider"), colours("glider --grid --theme dark"), colours("soup:20x20 -r 345/2/6 -g 9")],
        [2, 3, 6]
    );
    // The top row of a block of hexagons starts half a cell further right than the bottom one.
    let block = render("render block -r B2/S34H --scale 20", "png").remove(0);
    assert_eq!((block.size(), [block.at(4, 11), block.at(45, 29)]), ((50, 41), [[255; 3]; 2]));
    assert!([block.at(4, 29), block.at(45, 11)].iter().all(|&colour| colour != [255; 3]));
}

#[test]
fn an_svg_has_the_rule_files_colours_and_the_name_as_text() {
    let shell = Shell::new();
    shell.write("in.rle", "#N <b>&\nx = 3, y = 1, rule = R\n.2A!\n@RULE R\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n@COLORS\n1 1 2 3\n");
    shell.out("rpento render in.rle -o out.svg && rpento plot in.rle -g 5 -o plot.svg");
    assert!(shell.read("out.svg").contains(r##"<path fill="#010203" d="M0 0h2v1h-2z"/>"##));
    assert!(["out.svg", "plot.svg"].iter().all(|name| shell.read(name).contains("&lt;b&gt;&amp;")));
    assert!(
        ["Generation", "Population", "Bounding box"]
            .iter()
            .all(|label| shell.read("plot.svg").contains(label))
    );
}

#[test]
fn absurd_sizes_are_refused() {
    let shell = Shell::new();
    for (line, status, cause) in [
        ("render gosper-gun -g 1e9 --scale 1 -o a.png", 1, "too large"),
        ("render glider --scale 100000 -o a.svg", 1, "too large"),
        ("render glider -g 1e9 -o a.gif", 1, "frames"),
        ("render glider --scale 0.3 -o a.png", 2, "1/2"),
        ("render glider --every 2 -o a.png", 2, ".gif"),
        ("render glider -o a.jpg", 2, ".png"),
        ("plot glider -g 1e9 --every 1 -o a.csv", 2, "--log"),
    ] {
        shell.refuses(&format!("rpento {line}"), status, cause);
    }
    assert!(shell.files().is_empty());
}

#[test]
fn plots() {
    let shell = Shell::new();
    shell.out("rpento plot diehard -g 131 -o a.csv && rpento plot gosper-gun -g 3e12 --log -o b.csv");
    assert!(shell.read("a.csv").starts_with("generation,population,x,y,width,height\n0,7,0,0,8,3\n1,8,"));
    assert!(shell.read("a.csv").ends_with("\n130,0,,,0,0\n131,0,,,0,0\n"));
    let growing = shell.read("b.csv");
    assert!(
        growing.lines().count() < 400
            && growing.lines().last().unwrap().starts_with("3000000000000,500000000036,")
    );
    let chart = render("plot acorn -g 100", "png").remove(0);
    assert!(chart.size() == (1920, 1280) && chart.pixels.contains(&[47, 129, 247]));
}

#[test]
fn a_loop_is_one_period_and_joins_up() {
    for (input, period) in [
        ("pulsar", 3),
        ("lwss", 4),
        ("glider -r LifeHistory", 4),
        ("gosper-gun", 30),
        ("space-rake", 20),
        ("'3o$o!'", 1),
    ] {
        let flags = format!("render {input} --loop --grid --scale 4 --margin 9");
        let frames = render(&flags, "gif");
        assert_eq!(
            (frames.len(), BTreeSet::from_iter(frames.iter().map(|frame| &frame.pixels)).len()),
            (period, period)
        );
    }
    // The stream has crossed the view, so a loop that starts many periods later is the same.
    let gun = |from| {
        render(&format!("render gosper-gun --loop --scale 1 --region -5,-5,90,90 --from {from}"), "apng")
    };
    assert!(gun(0).iter().zip(gun(3000)).all(|(early, late)| early.pixels == late.pixels));

    let shell = Shell::new();
    shell.refuses("rpento render acorn --loop -o out.gif", 1, "shown to repeat");
    shell.refuses("rpento render pulsar --loop --every 2 -o out.gif", 1, "period of 3");
    shell.refuses("rpento render pulsar --loop -g 3 -o out.gif", 2, "--loop");
    assert!(shell.files().is_empty());
}

#[test]
fn the_grid_scrolls_past_a_ship() {
    for (turns, flags) in [("0", "--loop"), ("180", "--loop"), ("0", "--follow -g 4")] {
        let ship = format!("\"$(rpento convert glider - --rotate {turns})\"");
        for (time, frame) in
            render(&format!("render {ship} {flags} --grid --scale 8"), "gif").iter().enumerate()
        {
            // A glider moves by a quarter of a cell, or two pixels, in a generation.
            let (line, (width, height)) =
                (if turns == "0" { 15 - 2 * time } else { 7 + 2 * time } % 8, frame.size());
            assert!(
                (0..height).all(|y| frame.at(line, y) == frame.at(0, line)) && frame.at(0, line) != [255; 3]
            );
            let ink = (0..width * height).filter(|&at| frame.pixels[at][0] < 99).count();
            assert_eq!(ink, 5 * 7 * 7, "{turns} {flags} {time}");
        }
    }
}

#[test]
fn history_and_super_have_their_usual_colours() {
    let row = |rule| {
        render(&format!("render 'x = 3, y = 1, rule = {rule}\nABD!' --scale 1 --margin 1"), "png").remove(0)
    };
    assert_eq!(row("LifeHistory").pixels[5..9], [[0, 0, 0], [0, 255, 0], [0, 0, 128], [255, 0, 0]]);
    assert_eq!((row("B36/S23Super").size(), row("LifeSuper").at(2, 1)), ((5, 3), [0, 0, 160]));
}
