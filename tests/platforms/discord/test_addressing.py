"""Which messages get an answer, from whom, and where."""

from tests.conversation.scripting import prompts, script, write_character
from tests.platforms.discord.world import QUEEN, RABBIT, TAG, speakers


async def test_a_character_answers_its_name_and_aliases_as_whole_words(court):
    for text in ("Queen of Hearts, hello", "good day, YOUR MAJESTY!", "the queen's tarts"):
        assert speakers(await court.say(text)) == [QUEEN]
    for text in ("Nice weather", "I live in Queensland"):
        assert await court.say(text) == []


async def test_it_posts_by_webhook_with_its_avatar_after_typing(court, chat_server):
    async def once_typing(_):
        await court.discord.wait_for(lambda: court.garden.typing_count)
        return "Kneel!"

    script(chat_server, once_typing)
    (post,) = await court.say("Hello, Queen")
    profile = (await court.app.storage.characters.get("", "queen-of-hearts")).profile
    assert (post.content, post.username, post.avatar_url) == (f"Kneel!{TAG}", QUEEN, profile.avatar)
    assert post.webhook_id == court.garden.webhooks[0].id


async def test_a_mention_of_the_bot_or_its_role_is_answered_and_left_out_of_the_prompt(court, chat_server):
    me, fan = court.guild.me, court.guild.add_member("Greenroom Fan")
    for handle in (me.mention, f"<@!{me.id}>", court.guild.bot_role.mention):
        assert speakers(await court.say(f"{handle} meet {fan.mention}")) == [QUEEN]
    assert prompts(chat_server)[-1].count("Ann: meet @Greenroom Fan") == 3
    assert speakers(await court.say(me.mention)) == [QUEEN]
    assert await court.say(f"{court.guild.add_role('Gardeners').mention} {fan.mention} @everyone") == []


async def test_of_several_characters_those_meant_answer_in_order(court):
    await court.host("white-rabbit")
    rabbit, queen = await court.say("Rabbit, have you seen the Queen?")
    assert speakers([rabbit, queen]) == [RABBIT, QUEEN]
    assert speakers(await court.say("And then?", mention_bot=True)) == [QUEEN]
    assert speakers(await court.say("Why?", reply_to=rabbit, ping_reply=False)) == [RABBIT]
    assert speakers(await court.say("And then?", mention_bot=True)) == [RABBIT]


async def test_a_reply_to_a_member_is_not_for_the_character(court):
    line = await court.discord.say(court.moderator, court.garden, "Tea, anyone?")
    assert await court.say("Yes please", reply_to=line) == []


async def test_with_answers_all_every_message_is_answered_in_that_channel_only(world):
    await world.host(answers="all")
    assert speakers(await world.say("Nice weather")) == [QUEEN]
    assert await world.say("Hello, Queen", where=world.reports, mention_bot=True) == []
    await world.command("character host", character="queen", answers="addressed")
    assert await world.say("Nice weather") == []


async def test_a_thread_is_answered_there_through_its_channels_webhook(court):
    thread = court.garden.add_thread("riddles")
    (post,) = await court.say("Hello, Queen", where=thread)
    assert (post.username, post.webhook_id) == (QUEEN, court.garden.webhooks[0].id)
    assert len(court.garden.posts) == 1  # The greeting.


async def test_a_character_hosted_in_a_forum_answers_in_each_post_apart(world, chat_server):
    forum = world.guild.add_channel("tales", kind="forum")
    await world.command("character host", character="queen-of-hearts", channel=forum)
    for topic in ("tarts", "cards"):
        assert speakers(await world.say(f"Queen, about those {topic}9", where=forum.add_thread(topic))) == [
            QUEEN
        ]
    assert "tarts9" not in prompts(chat_server)[-1]
    assert (len(forum.webhooks), world.discord.refusals) == (1, [])


async def test_a_repeated_event_gets_one_answer_also_after_a_restart(court):
    message = await court.discord.say(court.ann, court.garden, "Hello, Queen")
    await court.discord.redeliver(message)
    await court.discord.wait_for(lambda: court.bot.finished.count(message.id) == 2)
    await court.restart()
    await court.discord.redeliver(message)
    await court.discord.wait_for(lambda: message.id in court.bot.finished)
    assert speakers(court.garden.posts) == [QUEEN, "Greenroom", QUEEN]


async def test_bots_webhooks_and_system_messages_are_ignored(world, chat_server):
    await world.host(answers="all")
    discord, garden = world.discord, world.garden
    assert await world.posts_for("Hello, Queen", world.guild.add_member("Other", bot=True)) == []
    assert await world.posts_after(discord.say_as_webhook(garden, "Proxy", "Hello, Queen")) == []
    assert await world.posts_after(discord.system_message(world.ann, garden, "Queen", kind=18)) == []
    assert chat_server.requests == []


async def test_a_name_inside_another_characters_name_does_not_call_it(offline):
    write_character(offline.settings.own_characters_dir, "hearts", "Hearts")
    await offline.start()
    await offline.host()
    await offline.host("hearts")
    assert speakers(await offline.say("Hello, Queen of Hearts")) == [QUEEN]
    assert speakers(await offline.say("Hello, Hearts")) == ["Hearts"]
