"""Finding run folders, and telling a run that is at work from one that was killed."""

from pathlib import Path

from soilcli.folder.record import RunRecord, Status


def run_folders(parent: Path) -> list[Path]:
    """Return the run folders in `parent`, oldest first."""
    return sorted(path.parent for path in parent.glob("*/run.json"))


def true_status(folder: Path, record: RunRecord) -> Status:
    """Return the record's status, or `interrupted` if it says `running` and no process is."""
    if record.status != "running":
        return record.status
    from soilcli.folder.lock import FolderLock  # filelock is slow to import.

    lock = FolderLock(folder)
    try:
        status = RunRecord.read(folder).status if lock.acquire(seconds=0) else None
    except OSError:  # It is held, or the folder is not ours to test.
        status = None
    finally:
        lock.release()
    if status is None:
        return "running"
    return "interrupted" if status == "running" else status
