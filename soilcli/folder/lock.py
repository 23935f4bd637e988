"""The lock that keeps two processes from working in one run folder."""

import errno
from pathlib import Path

from filelock import FileLock

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


class FolderLock:
    def __init__(self, folder: Path) -> None:
        # filelock's own fallback is a marker file, which a killed run would leave behind.
        self._lock = FileLock(folder / ".lock", thread_local=False, fallback_to_soft=False)

    def acquire(self, seconds: float) -> bool:
        """Take the lock. Return False if the file system has no locks, as some network drives.

        Raises `TimeoutError` if another process still holds it after so many seconds.
        """
        try:
            self._lock.acquire(timeout=seconds)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            return False
        return True

    def release(self) -> None:
        self._lock.release()
