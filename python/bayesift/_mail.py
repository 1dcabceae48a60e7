"""E-mail as rows, by the standard library's `email` and `mailbox`."""

import email
import mailbox
import os
from collections.abc import Iterator
from contextlib import closing
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from pathlib import Path

from bayesift._core import DataError

_MAILDIR_FOLDERS = ("cur", "new")
# What mail programs keep beside the messages.
_INDEX_ENDINGS = (".msf", ".dat", ".toc", ".plist")


def read_mail(path: str | os.PathLike[str]) -> Iterator[dict[str, str]]:
    """A record for each message of a mailbox, a maildir, a message's file or a folder of those.

    Its keys are "file", "from", "to", "date", "subject", "text" and "label". The text is the
    subject and the decoded body. The label is the sub-folder that the message is in, or else the
    name of its mailbox.
    """
    root = Path(path).expanduser()
    for file, label in _labelled_files(root) if root.is_dir() else [(root, _name_of(root))]:
        try:
            for message in _messages_in(file):
                yield {"file": _valid(str(file)), **record_of(message), "label": _valid(label)}
        except RecursionError:
            raise DataError(f"{file}: the parts of a message are nested too deeply.") from None


def record_of(message: Message) -> dict[str, str]:
    fields = {name: _field(message, name) for name in ("from", "to", "date", "subject")}
    return {**fields, "text": "\n".join(filter(None, [fields["subject"], *_texts_in(message)]))}


def _labelled_files(root: Path) -> list[tuple[Path, str]]:
    files = sorted(_files_in(root))
    places = [_place_of(file, root) for file in files]
    # A folder that holds all the others says nothing of a message.
    while len({place[:1] for place in places}) == 1 and any(len(place) > 1 for place in places):
        places = [place[1:] or place for place in places]
    return [(file, place[0]) for file, place in zip(files, places, strict=True)]


def _files_in(folder: Path, is_top: bool = True) -> Iterator[Path]:
    """Links to folders are followed at the top alone, so never in a circle."""
    if _is_maildir(folder):
        # Its other files are indexes, and its other folders may be hidden, as ".Spam" is.
        inside = [each for each in folder.iterdir() if each.is_dir() and each.name != "tmp"]
    else:
        inside = [each for each in folder.iterdir() if not each.name.startswith(".")]
    for entry in inside:
        if entry.is_file() and entry.suffix not in _INDEX_ENDINGS:
            yield entry
        elif entry.is_dir() and (is_top or not entry.is_symlink()):
            yield from _files_in(entry, False)


def _is_maildir(folder: Path) -> bool:
    return all((folder / name).is_dir() for name in _MAILDIR_FOLDERS)


def _place_of(file: Path, root: Path) -> tuple[str, ...]:
    """The names from `root` down to the folder or mailbox that has the file's messages."""
    folders = file.relative_to(root).parent.parts
    if file.parent.name in _MAILDIR_FOLDERS and _is_maildir(file.parent.parent):
        folders = folders[:-1]
    elif file.suffix != ".eml" and _is_mailbox(file) and (not folders or file.suffix == ".mbox"):
        folders = (*folders, file.name)
    return tuple(_name_of(Path(name)) for name in folders) or (root.resolve().name,)


def _name_of(path: Path) -> str:
    return (path.stem if path.suffix in (".mbox", ".mbx", ".eml") else path.name).lstrip(".")


def _is_mailbox(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(5) == b"From "


def _messages_in(file: Path) -> Iterator[Message]:
    if _is_mailbox(file) and file.suffix != ".eml":
        with closing(mailbox.mbox(file, create=False)) as box:
            yield from box
    elif (message := email.message_from_bytes(file.read_bytes())).keys():
        yield message


def _texts_in(part: Message) -> list[str]:
    """Without attachments. Of alternatives, the plain one if it says anything."""
    if part.get_content_disposition() == "attachment":
        return []
    if not part.is_multipart():
        if part.get_content_maintype() != "text":
            return []
        content = part.get_payload(decode=True)
        charset = part.get_content_charset()
        return [_decoded(content if isinstance(content, bytes) else b"", charset).strip()]
    parts = [each for each in part.get_payload() if isinstance(each, Message)]
    if part.get_content_subtype() != "alternative":
        return [text for each in parts for text in _texts_in(each)]
    parts.sort(key=lambda each: each.get_content_type() != "text/plain")
    return next(filter(any, map(_texts_in, parts)), [])


def _field(message: Message, name: str) -> str:
    value = message.get(name, "")
    try:
        pieces = decode_header(value)
    except HeaderParseError:
        pieces = [(str(value), None)]
    texts = (text if isinstance(text, str) else _decoded(text, charset) for text, charset in pieces)
    return " ".join(_valid("".join(texts)).split())


def _decoded(content: bytes, charset: str | None) -> str:
    """Mail often names no character set or a wrong one, and then it is mostly one of these two."""
    for encoding in (charset or "utf-8", "utf-8"):
        try:
            return _valid(content.decode(encoding))
        except (LookupError, ValueError):
            continue
    return content.decode("windows-1252", "replace")


def _valid(text: str) -> str:
    """With "?" for half of a surrogate pair, which is what Python makes of an undecodable byte."""
    return text.encode(errors="replace").decode()
