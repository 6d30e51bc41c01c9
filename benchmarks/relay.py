"""The least that a bot can do: pass each message to the model, and post the answer."""

import os

import discord
import openai
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route


class Relay(discord.Client):
    """It checks nothing and stores nothing."""

    def __init__(self) -> None:
        super().__init__(intents=discord.Intents(guilds=True, guild_messages=True, message_content=True))
        self._model = openai.AsyncOpenAI(base_url=os.environ["GREENROOM_BASE_URL"], api_key="unused")

    async def on_message(self, message: discord.Message) -> None:
        """Answer a member."""
        if not message.author.bot:
            messages = [
                {"role": "system", "content": "You are the Queen."},
                {"role": "user", "content": message.content},
            ]
            answer = await self._model.chat.completions.create(model="stand-in", messages=messages)
            await message.channel.send(answer.choices[0].message.content)


if __name__ == "__main__":
    Route.BASE = os.environ["GREENROOM_DISCORD_API_URL"]
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(os.environ["GREENROOM_DISCORD_GATEWAY_URL"])
    Relay().run(os.environ["GREENROOM_DISCORD_TOKEN"], log_handler=None)
