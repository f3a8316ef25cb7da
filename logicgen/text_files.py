"""Reading the text files that users hand us."""

from pathlib import Path

from charset_normalizer import from_bytes

from .errors import UsageError
from .files import StrPath

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: StrPath) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with every line ending as "\\n"."""
    try:
        data = Path(path).read_bytes()
    except FileNotFoundError:
        raise UsageError(f"There is no file {path}. Check the path.") from None
    except IsADirectoryError:
        raise UsageError(f"{path} is a folder. Name a file instead.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"Cannot read {path}: {reason}.") from None
    return decode_text(data, path)


def decode_text(data: bytes, path: StrPath) -> str:
    """`read_text`, for bytes that have been read from `path`."""
    # With no sample to judge, the first encoding that is valid wins. Given a sample, the library
    # takes some short files of logical symbols for Windows-1252.
    found = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in (text := str(found)):
        raise UsageError(
            f'{path} is not text in a known encoding. Save it as UTF-8 (in Excel, "CSV UTF-8").'
        )
    # DOS programs end a file with Ctrl-Z.
    return text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
