"""The number check: each figure in a model's prose must come from a result, the question, or a plain derivation."""

import re
from collections.abc import Sequence

from core.agent.figures.evidence import Evidence
from core.missions.results import Result

# A full stop after a day's number, or inside an abbreviated unit, ends no sentence: "am 3. März", "1,2 Mio. Euro".
_SENTENCE_END = re.compile(
    r"((?<=[.!?])(?<!\s\d\.)(?<!\s\d\d\.)(?<!Mio\.)(?<!Mrd\.)(?<!Tsd\.)(?<!vs\.)\s+(?=[^\sa-z])|(?<=。)|\n)"
)


def unsupported(text: str, results: Sequence[Result], question: str) -> list[str]:
    """The sentences that hold a figure for which there is no support."""
    evidence = Evidence(results, question)
    sentences = filter(None, (sentence.strip() for sentence in _SENTENCE_END.split(text)))
    return [sentence for sentence in sentences if not evidence.supports(sentence)]


def without(text: str, sentences: Sequence[str]) -> str:
    unwanted = set(sentences)
    text = "".join(part for part in _SENTENCE_END.split(text) if part.strip() not in unwanted)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip(" -•"))
