//! Which pixels are alive.

use rpento::format::Reader;
use rpento::{Loss, Result};

const BAR: [[u8; 5]; 3] = [[0; 5], [0, 1, 1, 1, 0], [0; 5]];

fn rows(reader: Reader, bytes: &[u8]) -> Result<Vec<Vec<u8>>> {
    reader.read(bytes)?[0].pattern.to_rows()
}

fn pgm([dead, alive]: [u8; 2]) -> Vec<u8> {
    let pixels = BAR.as_flattened().iter().map(|&cell| if cell == 1 { alive } else { dead });
    b"P5 5 3 255# a comment\n".iter().copied().chain(pixels).collect()
}

fn png([dead, alive]: [[u8; 4]; 2]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 5, 3);
    encoder.set_color(png::ColorType::Rgba);
    let pixels =
        Vec::from_iter(BAR.as_flattened().iter().flat_map(|&cell| if cell == 1 { alive } else { dead }));
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

#[test]
fn light_cells_on_dark_and_any_cells_on_nothing_are_alive() {
    let viridis = [[68, 1, 84, 255], [253, 231, 37, 255]];
    for bytes in [
        pgm([0, 255]),
        pgm([0, 1]),
        pgm([0, 76]),
        pgm([30, 200]),
        png(viridis),
        png([[255, 255, 255, 0], [0, 0, 0, 255]]),
    ] {
        assert_eq!(rows(Reader::new(), &bytes).unwrap(), BAR);
    }
}

#[test]
fn dark_cells_on_light_and_shades_between_need_a_word() {
    let mut blurred = pgm([0, 255]);
    *blurred.last_mut().unwrap() = 100;
    for (bytes, alive) in
        [(pgm([255, 0]), "black"), (png([[255; 4], [200, 0, 0, 255]]), "black"), (blurred, "white")]
    {
        assert_eq!(rows(Reader::new(), &bytes).unwrap_err().remedy().unwrap().option, "alive");
        assert_eq!(rows(Reader::new().alive(alive), &bytes).unwrap(), BAR);
    }
    assert_eq!(rows(Reader::new().alive("white"), b"P1 5 3 11111 10001 11111").unwrap(), BAR);
    assert!(rows(Reader::new().alive("green"), &pgm([0, 255])).is_err());
}

#[test]
fn data_after_an_image_is_not_passed_over() {
    for bytes in [pgm([0, 255]).repeat(2), b"P1 1 1 1 0".to_vec()] {
        assert_eq!(rows(Reader::new(), &bytes).unwrap_err().loss(), Some(Loss::Skipped));
    }
}

#[cfg(feature = "render")]
#[test]
fn a_picture_of_ours_reads_back_as_its_cells() {
    use rpento::render::{ImageFormat, Renderer, Theme};
    let draw = |renderer: Renderer, pattern: &rpento::Pattern| {
        let mut bytes = Vec::new();
        renderer.picture(pattern, ImageFormat::Png, &mut bytes).unwrap();
        bytes
    };
    for (text, rule) in [("[[0,1,1],[1,1,1]]", "Life"), ("[[0,1,2],[3,0,1]]", "345/2/4")] {
        let reader = Reader::new().rule(rule);
        let board = reader.load(text).unwrap().remove(0).pattern;
        for renderer in
            [Renderer::new().scale(1.0), Renderer::new().grid_lines(true), Renderer::new().theme(Theme::Dark)]
        {
            assert_eq!(rows(reader.clone(), &draw(renderer, &board)).unwrap(), board.to_rows().unwrap());
        }
        let error = rows(reader, &draw(Renderer::new().scale(0.5), &board)).unwrap_err();
        assert!(error.to_string().contains("densities"), "{error}");
    }
}
