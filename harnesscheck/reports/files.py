"""Writes files whole or not at all."""

import os
import shutil
from pathlib import Path

from harnesscheck.types.errors import HarnesscheckError


def write_file(file: Path, text: str) -> None:
    """A reader sees the old file or the new one, and a failure leaves the old one."""
    data = text.encode("utf-8", "backslashreplace")
    target = Path(os.path.realpath(file))
    draft = target.with_name(f".harnesscheck-{os.urandom(6).hex()}.tmp")
    try:
        if file.exists() and not file.is_file():  # a device or a pipe must not be replaced
            file.write_bytes(data)
            return
        with draft.open("xb") as stream:
            try:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
                stream.close()
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise HarnesscheckError(f"could not write {file}: {error.strerror}") from error
