"""Animations, as Pillow reads them."""

import io

import pytest
from PIL import Image, ImageSequence
from rpento import Pattern

JOBS = [
    (Pattern("gosper-gun"), {"grid": True, "scale": 8}),
    (Pattern("soup:40x30").evolved(1), {"scale": 1}),
    (Pattern("soup:20x20", rule="345/2/4"), {"grid": True, "scale": 5, "theme": "dark"}),
    (Pattern("soup:20x20", rule="B2/S34H"), {"grid": True, "scale": 6}),
    # These leave no room in the palette for a transparent colour.
    (Pattern("soup:20x20", rule="/2/256"), {"scale": 2}),
    (Pattern("soup:99x99"), {"scale": 0.25}),
]


@pytest.mark.parametrize(("pattern", "style"), JOBS)
@pytest.mark.parametrize("kind", ["gif", "apng"])
def test_each_frame_is_the_picture_of_its_generation(pattern, style, kind):
    style = {"region": (-3, -3, 48, 40), **style}
    film = Image.open(io.BytesIO(pattern.animate(12, format=kind, **style).data))
    assert film.n_frames == 13
    for generation, frame in enumerate(ImageSequence.Iterator(film)):
        still = Image.open(io.BytesIO(pattern.evolved(generation).render(**style).data))
        assert frame.convert("RGBA").tobytes() == still.convert("RGBA").tobytes()


@pytest.mark.parametrize(("pattern", "style"), JOBS)
def test_a_gif_is_about_as_small_as_pillow_makes_it(pattern, style):
    ours, theirs = pattern.animate(40, **style).data, io.BytesIO()
    first, *rest = (frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(io.BytesIO(ours))))
    first.save(theirs, "GIF", save_all=True, append_images=rest, optimize=True, duration=80, loop=0)
    assert len(ours) <= 1.3 * theirs.tell()
