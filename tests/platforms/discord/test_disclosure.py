"""A member is told that this is an AI."""

from tests.platforms.discord.world import QUEEN, TAG, is_disclosure, speakers, text_of


async def is_told(world, member=None):
    return is_disclosure((await world.posts_for("Hello, Queen", member))[0])


async def test_each_member_is_told_before_their_first_reply(court):
    notice, reply = await court.posts_for("Hello, Queen")
    assert text_of(notice).startswith(f"Ann, {QUEEN} is an AI, not a person.")
    assert notice.content.endswith(TAG)
    assert reply.username == QUEEN
    await court.restart()
    assert not await is_told(court)
    assert await is_told(court, court.moderator)


async def test_again_after_each_three_hours_of_chat(court):
    told = []
    for _ in range(8):
        told.append(await is_told(court))
        court.clock.advance(hours=1)
    assert told == [True, False, False, True, False, False, True, False]


async def test_again_on_a_new_day_in_the_servers_time_zone(court):
    await court.command("audit schedule", timezone="Asia/Tokyo")
    court.clock.advance(hours=2, minutes=50)  # 23:50 in Tokyo.
    assert await is_told(court)
    court.clock.advance(minutes=20)
    assert await is_told(court)
    court.clock.advance(hours=8, minutes=40)  # 23:50 UTC.
    assert await is_told(court)
    court.clock.advance(minutes=20)
    assert not await is_told(court)


async def test_in_chinese_to_a_member_who_writes_it(world):
    await world.host("lin-daiyu")
    notice, reply = await world.posts_for("林妹妹，今天好吗？", world.guild.add_member("小明"))
    assert notice.content.startswith("小明，林黛玉是 AI 角色")
    assert reply.username == "林黛玉"


async def test_also_where_only_the_webhook_may_post(court):
    court.garden.deny("send_messages")
    posts = await court.posts_for("Hello, Queen")
    assert is_disclosure(posts[0])
    assert speakers(posts) == ["Greenroom", QUEEN]
