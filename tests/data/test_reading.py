"""Opening files, and choosing their format."""

import bz2
import gzip
import lzma
import pickle
import subprocess
import sys
import tracemalloc

import pytest

import lsopt

GRAPH = b"3 2\n1 2 5\n2 3 -1\n"
COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".GZ": gzip.compress}


def saved(folder, content, name="instance.txt"):
    (folder / name).write_bytes(content)
    return folder / name


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_files_are_read(tmp_path, suffix):
    path = saved(tmp_path, COMPRESSORS[suffix](GRAPH), f"mon graphe été{suffix}")
    assert lsopt.read_text(path) == lsopt.Text(str(path), GRAPH.decode())


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-6], lambda b: b[:14] + b"\xff" * 8 + b[22:], lambda b: GRAPH]
)
def test_damaged_archives_are_refused(tmp_path, suffix, damage):
    with pytest.raises(lsopt.InputError, match=f"g{suffix}: damaged archive"):
        lsopt.read_text(saved(tmp_path, damage(COMPRESSORS[suffix](GRAPH)), f"g{suffix}"))


def test_line_ends_byte_order_mark_and_latin_1_comments(tmp_path):
    path = saved(tmp_path, b"\xef\xbb\xbf# Go\xebffon\r\n3 2\r1 2 5\r\n2 3 -1")
    assert lsopt.read_file(path)[1][0].model.objective([0, 1, 0]) == 4


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(lsopt.InputError, match="absent: No such file"):
        lsopt.read_text(tmp_path / "absent")
    with pytest.raises(lsopt.InputError, match="directory"):
        lsopt.read_text(tmp_path)


def test_the_size_limit_applies_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr("lsopt.data.reading.MAX_CHARACTERS", 1000)
    with pytest.raises(lsopt.InputError, match="limit of 1,000 characters"):
        lsopt.read_text(saved(tmp_path, gzip.compress(b"0" * 1001), "big.gz"))


def test_an_archive_that_expands_beyond_reason_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("lsopt.data.reading.ANY_EXPANSION", 1000)
    with pytest.raises(lsopt.InputError, match="over 300 times its size"):
        lsopt.read_file(saved(tmp_path, gzip.compress(GRAPH + b"\n" * 10**6), "flood.gz"))
    assert lsopt.read_file(saved(tmp_path, gzip.compress(GRAPH + b"\n" * 5000), "fine.gz"))


@pytest.mark.parametrize("content", [GRAPH, b"1 2\n2 3\n", b"a b\nb c\n", b"p cnf 1 1\n1 0\n"])
def test_blank_lines_take_no_more_memory_than_their_text(tmp_path, content):
    lsopt.read_file(saved(tmp_path, content))  # whatever is imported is not counted
    first, rest = content.split(b"\n", 1)
    path = saved(tmp_path, first + b"\n" * (size := 4 * 10**6) + rest)
    tracemalloc.start()
    try:
        lsopt.read_file(path)
        assert tracemalloc.get_traced_memory()[1] < 6 * size
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"Dear reader,\nI hope that this finds you well.\n", "not recognised.*--format.*maxcut"),
        (b"0 1 1 0\n1 0 0 0\n1 0 0 1\n0 0 1 0\n", r"(?s)diagonal is empty.*--format matrix:holds=graph"),
        (b"2 2\n1 1 3\n1 2 4\n", r"(?s)several formats.*--format biqmac.*--format mqlib"),
        (b"1 2 0\n3 1 0\n", r"(?s)several formats.*--format coo.*--format wcnf"),
        (b"\\ A model\nMinimize\n obj: x + y\nSubject To\n c: x + y >= 1\nEnd\n", "this is an LP file"),
        (b"NAME test\nROWS\n N obj\nCOLUMNS\n x obj 1\nENDATA\n", "this is an MPS file"),
        (b"* #variable= 2 #constraint= 1\nmin: +1 x1 ;\n+1 x1 +1 x2 >= 1 ;\n", "this is an OPB file"),
        (pickle.dumps({(0, 1): 2}), "a pickle, which lsopt never loads"),
        (gzip.compress(GRAPH, mtime=0), "is compressed. Give it the ending"),
        (GRAPH.decode().encode("utf-16"), "UTF-16"),
    ],
)
def test_a_format_is_never_guessed(tmp_path, content, message):
    with pytest.raises(lsopt.InputError, match=message):
        lsopt.read_file(saved(tmp_path, content))


def test_a_format_is_given_by_name_or_as_an_object(tmp_path):
    path = saved(tmp_path, GRAPH)
    for given in "biqmac", lsopt.create(lsopt.Format, "biqmac"):
        chosen, [reading] = lsopt.read_file(path, given)
        assert (chosen.name, reading.problem, reading.sense) == ("biqmac", "qubo", "min")
    with pytest.raises(lsopt.InputError, match="Did you mean 'biqmac'"):
        lsopt.read_file(path, "bigmac")


def test_formats_import_no_heavy_library():
    code = "import sys, lsopt_plugins.formats; print({'scipy', 'numba', 'torch', 'msgspec'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
