"""conda_forge.py DOWNLOADS PREFIX SPEC...: installs packages from conda-forge into PREFIX.

DOWNLOADS keeps the channel's index and the unpacked packages, which prefixes share by hard links.
"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Client, Gateway, VirtualPackage, install, solve


async def create(downloads: Path, prefix: Path, specs: list[str]) -> None:
    client = Client.default_client()
    records = await solve(
        ["conda-forge"],
        specs,
        gateway=Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(
        records, prefix, cache_dir=downloads / "packages", client=client, show_progress=False
    )


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    # Rattler's threads may still be calling into Python, and crash it if it is shutting down.
    os._exit(0)
