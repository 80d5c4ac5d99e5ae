"""Boards from where they are kept: sparse matrices, images, and objects that convert themselves."""

import io
import struct
import zlib

import numpy as np
import pytest
import rpento
from PIL import Image
from scipy import sparse

BOARD = rpento.soup((37, 70), seed=3)


class OnlyArray:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def one_bit_image(board):
    return Image.fromarray(board * 255).convert("1")


MATRICES = [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix, sparse.dok_array]


@pytest.mark.parametrize("wrap", [OnlyArray, OnlyDLPack, one_bit_image, *MATRICES])
def test_a_source_reads_as_its_array_does(wrap):
    source = wrap(BOARD.copy())
    assert np.array_equal(rpento.evolve(source, 9), rpento.evolve(BOARD, 9))
    assert np.array_equal(rpento.measure(source, 9)["population"], rpento.measure(BOARD, 9)["population"])
    assert rpento.Pattern(source) == rpento.Pattern(BOARD)
    with pytest.raises(TypeError, match="use evolve"):
        rpento.step(source)


@pytest.mark.parametrize("rule", ["Life", "B2/S345/C4", "B0123/S45"])
@pytest.mark.parametrize("edges", ["dead", "wrap"])
@pytest.mark.parametrize("density", [0, 0.02, 0.5])
def test_a_sparse_pattern_runs_as_a_dense_one(rule, edges, density):
    board = rpento.soup((37, 70), density=density) * (1 + 2 * BOARD if "C4" in rule else 1)
    pattern = rpento.Pattern(sparse.csr_array(board), rule=rule, edges=edges)
    assert np.array_equal(pattern.evolved(7).to_numpy(), rpento.evolve(board, 7, rule=rule, edges=edges))


def test_a_sparse_pattern_is_never_laid_out():
    far = 10**9 - 2
    blinker = sparse.coo_array(([1, 1, 1], ([far] * 3, [4, 5, 6])), shape=(10**9, 10**9))
    assert set(rpento.Pattern(blinker).evolved(1).cells()) == {(5, far - 1), (5, far), (5, far + 1)}


def test_a_cell_that_is_stored_twice_has_the_sum():
    twice = sparse.coo_array(([1, 1], ([2, 2], [3, 3])), shape=(5, 5))
    with pytest.raises(ValueError, match="row 2, column 3"):
        rpento.Pattern(twice)
    assert twice.nnz == 2
    assert rpento.Pattern(sparse.coo_array(([1, -1], ([2, 2], [3, 3])), shape=(5, 5))).population == 0


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGB", "RGBA"])
def test_white_is_alive_in_every_kind_of_image(mode):
    image = Image.fromarray(BOARD * 255).convert(mode)
    for source in image, saved(image, "PNG"):
        assert np.array_equal(rpento.Pattern(source).to_numpy(), BOARD)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["PNG", "PPM"])
@pytest.mark.parametrize("alive", [np.uint8(1), np.uint8(255), np.uint16(1), np.uint16(65535)])
def test_grey_files_of_either_depth_with_or_without_scaling(kind, alive):
    assert np.array_equal(rpento.Pattern(saved(Image.fromarray(BOARD * alive), kind)).to_numpy(), BOARD)


@pytest.mark.parametrize("kind", ["PNG", "PPM"])
def test_greys_are_parted_in_the_middle_once_it_is_said_what_is_alive(kind):
    ramp = np.arange(256, dtype="u1").reshape(2, 128)
    file = saved(Image.fromarray(ramp), kind)
    with pytest.raises(ValueError, match="shades between"):
        rpento.Pattern(file)
    assert np.array_equal(rpento.Pattern(file, alive="white").to_numpy(), ramp > 127)


def test_what_is_transparent_is_dead():
    image = Image.fromarray(np.dstack([np.full_like(BOARD, 255), BOARD * 255]))
    assert np.array_equal(rpento.Pattern(image).to_numpy(), BOARD)


@pytest.mark.parametrize(("kind", "cause"), [("PNG", "png image cannot be read"), ("PPM", "row 19, column")])
def test_half_an_image_is_an_error(kind, cause):
    whole = saved(Image.fromarray(BOARD * 255), kind)
    with pytest.raises(ValueError, match=cause):
        rpento.Pattern(whole[: len(whole) // 2])


@pytest.mark.parametrize("period", [2, 5])
def test_prose_may_start_as_a_grey_map_does(period):
    assert rpento.Pattern(f"P{period} is not the period of this:\nx = 3, y = 1\n3o!".encode()).population == 3


def png(depth, colour_type, row, *chunks):
    """An image of two pixels, made by hand, since Pillow writes neither shallow greys nor a bad palette."""
    head = b"IHDR" + struct.pack(">IIBBBBB", 2, 1, depth, colour_type, 0, 0, 0)
    chunks = [head, *chunks, b"IDAT" + zlib.compress(b"\0" + row), b"IEND"]
    framed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_shallow_greys_of_zero_and_one_are_read_by_those(depth):
    assert rpento.Pattern(png(depth, 0, bytes([1 << (8 - 2 * depth)]))).to_numpy().tolist() == [[0, 1]]


@pytest.mark.parametrize("length", [4, 771])
def test_a_damaged_palette_is_an_error(length):
    with pytest.raises(ValueError, match="palette|PLTE"):
        rpento.Pattern(png(8, 3, b"\0\0", b"PLTE" + b"\xff" * length))


def test_images_in_modes_that_png_lacks():
    deep = Image.open(io.BytesIO(b"P2 2 1 65535 0 65535"))
    for image in deep, Image.fromarray(np.uint8([[0, 255]])).convert("CMYK"), Image.fromarray(np.float32([[0, 1]])):
        assert rpento.Pattern(image).to_numpy().tolist() == [[0, 1]]
