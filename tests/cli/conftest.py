import pytest

from tests.cli.process import Greenroom
from tests.conversation.scripting import script


@pytest.fixture
def greenroom(tmp_path, chat_server):
    script(chat_server)
    return Greenroom(tmp_path, base_url=chat_server.url, model="stand-in", appraiser="model", model_retries=0)
