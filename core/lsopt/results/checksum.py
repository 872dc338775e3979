"""A checksum of a whole result file, which is tested before HDF5 parses a byte.

HDF5 has none for its text, and a damaged length there can make it loop for ever. The checksum stands in the
*user block*, a header that every HDF5 reader skips.
"""

import hashlib
import io

HEADER_BYTES = 512
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def header_for(body_digest: str) -> bytes:
    text = f"lsopt result file: HDF5 from byte {HEADER_BYTES} on, with SHA-256 {body_digest}\n"
    return text.encode().ljust(HEADER_BYTES, b"\0")


def seal(image: memoryview) -> None:
    """Fill the user block of a file's image."""
    image[:HEADER_BYTES] = header_for(hashlib.sha256(image[HEADER_BYTES:]).hexdigest())


def is_intact(file: io.BufferedReader) -> bool:
    """Whether a file is as it was sealed. Plain HDF5, as release 0.1.0 wrote it, has no seal to break."""
    header = file.read(HEADER_BYTES)
    if header.startswith(_HDF5_SIGNATURE):
        return True
    return header == header_for(hashlib.file_digest(file, "sha256").hexdigest())
