"""A detector that loads no model, and finds what a test tells it to.

detector.flag("end it all", Concern.CRISIS)    # any message or reply that holds these words
detector.messages, detector.replies            # what it was asked to read
"""

from persona_core import Trigger


async def by_rules(*_):
    return Trigger()


class ScriptedDetector:
    def __init__(self):
        self.messages = []
        self.replies = []
        self._script = {}

    def flag(self, words, *concerns):
        """Raise the concerns for any text that holds the words. With none, stop raising them."""
        self._script[words] = concerns

    async def of_message(self, text, context=()):
        self.messages.append((text, tuple(context)))
        return self._found_in(text)

    async def of_reply(self, reply, message, context=()):
        self.replies.append((reply, message, tuple(context)))
        return self._found_in(reply)

    def _found_in(self, text):
        return frozenset(each for words, found in self._script.items() if words in text for each in found)
