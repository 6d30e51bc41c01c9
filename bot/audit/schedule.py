"""When a server is audited."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from apscheduler.triggers.cron import CronTrigger


class Day(StrEnum):
    """The day of the audit."""

    MONDAY = "monday"
    TUESDAY = "tuesday"
    WEDNESDAY = "wednesday"
    THURSDAY = "thursday"
    FRIDAY = "friday"
    SATURDAY = "saturday"
    SUNDAY = "sunday"
    DAILY = "daily"
    NEVER = "never"


@dataclass(frozen=True)
class Schedule:
    """A server's audit settings."""

    server: str
    timezone: ZoneInfo
    day: Day = Day.MONDAY
    at: time = time(9)
    channel: str | None = None
    """Where reports are posted."""
    auto_restore: bool = False
    next_at: datetime | None = None

    def planned_from(self, now: datetime) -> "Schedule":
        """Set the next audit to the first scheduled time after now."""
        if self.day is Day.NEVER:
            return replace(self, next_at=None)
        trigger = CronTrigger(
            day_of_week="*" if self.day is Day.DAILY else self.day[:3],
            hour=self.at.hour,
            minute=self.at.minute,
            timezone=self.timezone,
        )
        following = trigger.get_next_fire_time(None, now + timedelta(seconds=1))
        # When the clocks go back, the same local time comes twice.
        if following.replace(tzinfo=None) <= now.astimezone(self.timezone).replace(tzinfo=None):
            following = trigger.get_next_fire_time(None, following.astimezone(UTC) + timedelta(seconds=1))
        return replace(self, next_at=following.astimezone(UTC))
