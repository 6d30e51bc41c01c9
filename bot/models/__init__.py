"""The chat models and the classifier behind the engine. Start from `bot.models.loading`."""
