"""Ask a running bot how it is, for a container's health check: `python -m bot.operations.probe`."""

import sys
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException

from bot.errors import GreenroomError
from bot.settings import PREFIX, read_settings

ANSWER_SECONDS = 8


def main() -> None:
    """Exit with 0 if it is healthy, and otherwise with 1 and the cause."""
    try:
        settings = read_settings()
        if settings.metrics_port is None:
            raise GreenroomError(f"{PREFIX}METRICS_PORT is not set.")
        with closing(
            HTTPConnection(settings.metrics_host, settings.metrics_port, ANSWER_SECONDS)
        ) as connection:
            connection.request("GET", "/healthz")
            response = connection.getresponse()
            if response.status != HTTPStatus.OK:
                raise GreenroomError(response.read().decode(errors="replace"))
    except (GreenroomError, OSError, HTTPException) as error:
        sys.exit(f"Not healthy: {error}")


if __name__ == "__main__":
    main()
