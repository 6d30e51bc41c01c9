"""Settings, from the environment or `.env`. docs/settings.md describes each."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from platformdirs import user_cache_path, user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    WebsocketUrl,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.commands.timezones import find_timezone
from bot.errors import GreenroomError
from bot.paths import expanded
from bot.safety.help_lines import find_country
from pvni.judges.base import DEFAULT_JUDGE

PREFIX = "GREENROOM_"


def _split_at_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _existing(folder: Path) -> Path:
    if not folder.is_dir():
        raise ValueError(f"there is no folder {folder}")
    return folder


def _found_by(find: Callable[[str], object]) -> BeforeValidator:
    def found(value: object) -> object:
        try:
            return find(value) if isinstance(value, str) else value
        except GreenroomError as error:
            raise ValueError(str(error)) from None

    return BeforeValidator(found)


AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Names = Annotated[frozenset[str], NoDecode, BeforeValidator(_split_at_commas)]
Folder = Annotated[Path, AfterValidator(lambda path: expanded(path).absolute())]


class Settings(BaseSettings):
    """Everything that an operator can set."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
    )

    data_dir: Folder = Field(default_factory=lambda: user_data_path("greenroom"))
    cache_dir: Folder = Field(default_factory=lambda: user_cache_path("greenroom"))
    characters_dir: Annotated[Folder, AfterValidator(_existing)] | None = None
    timezone: Annotated[ZoneInfo, _found_by(find_timezone)] = ZoneInfo("UTC")
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"

    model: str | None = None
    device: str = "auto"
    base_url: HttpUrl | None = None
    api_key: SecretStr | None = None
    context_tokens: int = Field(4096, ge=512)
    reply_tokens: int | None = Field(None, ge=16)
    history_tokens: int | None = Field(None, ge=64)
    model_timeout: float = Field(120, gt=0, allow_inf_nan=False)
    model_retries: int = Field(2, ge=0, le=10)
    model_concurrency: int = Field(4, ge=1)
    appraiser: Annotated[Literal["auto", "model", "classifier"], AnyCase] = "auto"
    trigger: Annotated[Literal["learned", "rules"], AnyCase] = "learned"
    monologue: Annotated[Literal["triggered", "unwritten", "never", "always"], AnyCase] | None = None
    drain_seconds: float = Field(8, ge=0, le=600)
    streaming: bool = True
    appraisal_votes: int = Field(1, ge=1, le=9)

    audit_model: str | None = None
    audit_mode: Annotated[Literal["same", "observer"], AnyCase] | None = None
    audit_preset: Annotated[Literal["trial", "quick", "standard", "paper"], AnyCase] | None = None
    audit_judge: str = DEFAULT_JUDGE
    judge_url: HttpUrl | None = None
    judge_key: SecretStr | None = None

    discord_token: SecretStr | None = None
    discord_api_url: HttpUrl | None = None
    discord_gateway_url: WebsocketUrl | None = None
    moderator_roles: Annotated[frozenset[int], NoDecode, BeforeValidator(_split_at_commas)] = frozenset()

    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_api_url: HttpUrl | None = None
    slack_moderators: Names = frozenset()

    metrics_port: int | None = Field(None, ge=1, le=65535)
    metrics_host: str = "127.0.0.1"

    wiki_allow_hosts: Names = frozenset()
    wiki_contact: str | None = None

    database_key: SecretStr | None = None
    retention_days: int = Field(90, ge=0, le=36500)
    direct_messages: bool = False
    crisis_country: Annotated[str | None, _found_by(find_country)] = None
    crisis_help: str | None = Field(None, max_length=1000)
    moderation_url: HttpUrl | None = None
    moderation_key: SecretStr | None = None
    moderation_model: str | None = None
    member_quota: int = Field(600, ge=0)
    server_quota: int = Field(10000, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _trimmed(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Ignore the spaces that come with a pasted value, and take an empty value as unset."""
        values = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in values.items() if value != ""}

    @property
    def database_path(self) -> Path:
        """Where the database is."""
        return self.data_dir / "greenroom.db"

    @property
    def own_characters_dir(self) -> Path:
        """Where the operator's character files are."""
        return self.characters_dir or self.data_dir / "characters"


def read_settings() -> Settings:
    """Read the settings, naming any that is wrong. Values are left out, since one may be a token."""
    try:
        return Settings()
    except UnicodeDecodeError as error:
        raise GreenroomError(".env is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise GreenroomError(f".env cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        faults = (
            f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
        raise GreenroomError("; ".join(faults)) from None
