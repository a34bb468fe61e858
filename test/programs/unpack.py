"""Prints all that a report folder holds, as a mail program and an archiver would show it."""

import email
import email.policy
import io
import sys
import zipfile
from pathlib import Path


def show(name: str, content: bytes) -> None:
    print(f"==> {name}")
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                show(f"{name}/{member}", archive.read(member))
    elif name.endswith(".eml"):
        message = email.message_from_bytes(content, policy=email.policy.strict)
        for header, value in message.items():
            print(f"header {header}: {value}")
        for part in message.walk():
            payload = part.get_payload(decode=True)
            if isinstance(payload, bytes):
                show(f"{name}/{part.get_filename('body')}", payload)
    elif not name.endswith(".png"):
        print(content.decode())


for file in sorted(Path(sys.argv[1]).iterdir()):
    show(file.name, file.read_bytes())
