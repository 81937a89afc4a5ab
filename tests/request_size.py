"""Counts a request's tokens offline, with the cl100k_base tokenizer that litellm bundles."""

import json
import os


def tokens_in(request):
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    from litellm.litellm_core_utils.default_encoding import encoding

    texts = [*(message["content"] for message in request["messages"]), json.dumps(request["tools"])]
    return sum(len(encoding.encode(text)) for text in texts)
