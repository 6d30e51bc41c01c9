"""Read a character from a card (V1, V2 or V3, as JSON, PNG or CHARX) or from our own TOML."""

import json
from dataclasses import replace
from pathlib import PureWindowsPath

import regex

from persona_core.cards.archive import CARD_IN_ARCHIVE, has_other_files, is_archive, unzipped
from persona_core.cards.assets import icon_picture, without_large_icon
from persona_core.cards.card import Card
from persona_core.cards.fields import flat, read_fields
from persona_core.cards.imported import Imported
from persona_core.cards.layers import restored, without_layers
from persona_core.cards.pictures import DamagedPictureError, read_png
from persona_core.cards.values import dumped, id_for, text
from persona_core.profile import Profile
from persona_core.profile_file import ProfileError, naming_faults, parse_profile

__all__ = ["MAX_FILE_BYTES", "Imported", "read_character"]

MAX_FILE_BYTES = 25_000_000
MAX_CARD_BYTES = 2_000_000
_PICTURE = (b"\x89PNG", b"\xff\xd8\xff", b"RIFF", b"GIF8")
_OPENS_AS_JSON = regex.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*+\{")


def read_character(data: bytes, filename: str) -> Imported:
    """Read a file by what it holds, whatever it is called, or raise `ProfileError`. This blocks."""
    path = PureWindowsPath(filename)  # It takes either slash.
    suffix = path.suffix.lower()
    with naming_faults(filename):
        if len(data) > MAX_FILE_BYTES:
            raise ProfileError(f"a character's file may hold {MAX_FILE_BYTES:,} bytes at most")
        if not data.strip():
            raise ProfileError("the file is empty")
        if is_archive(data):
            if not (document := unzipped(data, CARD_IN_ARCHIVE)):
                raise ProfileError(f"this archive has no {CARD_IN_ARCHIVE}")
            return _read_json(document, path.stem, archive=data if has_other_files(data) else None)
        if data.startswith(_PICTURE):
            document, picture = read_png(data)
            return replace(_read_json(document, path.stem), picture=picture)
        if _OPENS_AS_JSON.match(data) or suffix == ".json":
            return _read_json(data, path.stem)
        if suffix in (".png", ".charx"):
            raise ProfileError(f"this is not a {suffix[1:].upper()} file, nor any other kind of card")
        return _whole(parse_profile(data, id_for(path.stem)))


def _read_json(data: bytes, stem: str, archive: bytes | None = None) -> Imported:
    try:
        document = json.loads(data, strict=False)
    except json.JSONDecodeError as error:
        raise ProfileError(f"this is not valid JSON: {error}") from error
    if isinstance(document, dict) and "defense" in document and {"big_five", "traits"} & document.keys():
        return _whole(Profile.model_validate({"id": id_for(stem), **document}))
    card, picture, notes = Card.of_document(document), None, []
    try:
        picture = icon_picture(card, archive)
    except DamagedPictureError as error:
        notes.append(f"Its icon is not used: {error}.")
    card, ours = without_layers(card if archive else without_large_icon(card))
    if (
        len(dumped(card.data).encode()) > MAX_CARD_BYTES
        or len(dumped(card.outside).encode()) > MAX_CARD_BYTES
    ):
        raise ProfileError(f"a card may hold {MAX_CARD_BYTES:,} bytes at most, apart from its icon")
    if not text(card.data.get("name"), "name"):
        card = replace(card, data={**card.data, "name": stem.replace("_", " ").strip() or "Character"})
    fields = read_fields(card.data)
    return Imported(
        fields, card, picture, restored(card, fields, ours) if ours else None, archive, tuple(notes)
    )


def _whole(profile: Profile) -> Imported:
    return Imported(flat(profile), profile=profile)
