import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logicgen.errors import UsageError
from logicgen.files import replacing, write_atomically
from logicgen.text_files import read_text

TEXT = "café “crème”\nnaïve\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "f").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert read_text(tmp_path / "f") == TEXT


@pytest.mark.parametrize("data", [b"PK\x03\x04\x00\x00", b"ab\x81\x8d", "ab".encode("utf-16-le")])
def test_a_file_that_is_not_text_in_a_known_encoding_is_refused(tmp_path, data):
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        read_text(tmp_path / "f")


@pytest.mark.parametrize("text", ["blasé", "café\n", "€5\n", "Zoë\nniño\n", "„groß“\n"])
def test_a_short_list_in_windows_1252_keeps_its_accents(tmp_path, text):
    (tmp_path / "f").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "f") == text


@pytest.mark.parametrize("start", ["", "OTTO\n", "<meta charset='latin1'>"])
@given(text=st.text("ab ,\n+-~{¬∨é😀答\x1b\x08\x7f"))
def test_valid_utf_8_is_read_as_it_is_whatever_it_holds(tmp_path_factory, start, text):
    file = tmp_path_factory.getbasetemp() / "reply.txt"
    file.write_bytes((start + text).encode())
    assert read_text(file) == start + text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_at_the_end_of_a_long_file_is_seen(tmp_path, encoding):
    text = "tall\n" * 200_000 + "blasé\n"
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "f") == text


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(UsageError, match=r"no file .*absent"):
        read_text(tmp_path / "absent")
    with pytest.raises(UsageError, match="is a folder"):
        read_text(tmp_path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "new" / "report.json"
    write_atomically(target, "old ∨")
    with pytest.raises(KeyboardInterrupt), replacing(target) as temporary:
        assert temporary.suffix == ".json"
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert target.read_bytes() == "old ∨".encode()
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.posix
def test_replacing_keeps_a_link_and_the_files_permissions(tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


@pytest.mark.posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=write_atomically, args=(pipe, "through"), daemon=True).start()
    assert pipe.read_text("utf-8") == "through"
    assert pipe.is_fifo()
