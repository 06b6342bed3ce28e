"""A Zarr store that only those who can see it may write to."""

from pathlib import Path

from zarr.core.buffer import Buffer
from zarr.storage import LocalStore

from clinecast.core.paths import unshared_error


class SharedStore(LocalStore):
    """A plain store would let a worker on another disk make the folder there, and say nothing.

    Asking the workers beforehand is not enough, since more may join while the work runs.
    """

    async def set(self, key: str, value: Buffer) -> None:
        # The command's own process writes the root's metadata before any chunk.
        if not key.endswith("zarr.json") and not Path(self.root, "zarr.json").exists():
            raise unshared_error(self.root.parents[1])
        await super().set(key, value)
