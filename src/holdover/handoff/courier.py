"""One call of Apprise, in a process of its own: that can be stopped in time, and its log goes nowhere.

Stdin holds `[url, message]`, since a command line is public. With a null message the URL is only checked.
"""

import json
import sys

SENT, NOT_SENT, BAD_URL = 0, 1, 3


def main() -> int:
    import apprise

    url, message = json.load(sys.stdin)
    service = apprise.Apprise()
    if not service.add(url):
        return BAD_URL
    if message is None:
        return SENT
    # Told that it is text, Apprise escapes it for the services that take HTML.
    return SENT if service.notify(body=message, body_format=apprise.NotifyFormat.TEXT) else NOT_SENT


if __name__ == "__main__":
    sys.exit(main())
