import pytest

from core.errors import Refusal
from core.settings import Settings
from core.store.sealing import WITHHELD, Seal, unless_key

TAIL = "a1B2" * 10


@pytest.mark.parametrize(
    "start",
    [
        "sk-",
        "sk-ant-api03-",
        "sk-or-v1-",
        "gsk_",
        "xai-",
        "AIza",
        "my API key is ",
        "API key:\n",
        "hf_",
        "ghp_",
        "nvapi-",
        "-----BEGIN RSA PRIVATE KEY-----\n",
    ],
)
def test_a_key_is_withheld(start):
    assert unless_key(f"use {start}{TAIL} please") == WITHHELD


@pytest.mark.parametrize(
    "text",
    ["sales of sk-blue-large-tent-2026-edition", f"order {TAIL}", f"task-{TAIL}", "http://shop:8080?to=a@example.com"],
)
def test_other_text_is_kept(text):
    assert unless_key(text) == text


def test_a_secret_opens_only_for_its_purpose_and_under_the_same_secret_key():
    seal, other = (Seal(Settings(sayso_secret_key=letter * 16)) for letter in "ab")
    sealed = seal.close(TAIL, "here")
    assert seal.open(sealed, "here") == TAIL
    for opener, purpose in (seal, "there"), (other, "here"):
        with pytest.raises(Refusal):
            opener.open(sealed, purpose)
