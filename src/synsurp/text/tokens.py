"""Splitting shown words into the tokens that a treebank would have."""

import re
import unicodedata
from functools import cached_property, lru_cache

from pydantic import Field

from synsurp.settings import Settings

_ONE_FORM = {
    **dict.fromkeys(["``", "''", "“", "”", "„"], '"'),
    **dict.fromkeys(["`", "‘", "’"], "'"),
    **{"—": "--", "–": "-", "‐": "-", "…": "...", "\\/": "/", "\\*": "*"},
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
}
_VARIANT = re.compile("|".join(map(re.escape, _ONE_FORM)))
_CLITIC = re.compile(r"(?i)(?<=\w)(n't|'(?:s|m|d|re|ve|ll))$|(?<=^can)(not)$|(?<=^gon)(na)$")
_ABBREVIATIONS = (
    "Mr Mrs Ms Dr Prof Rev St Jr Sr Gen Gov Sen Rep Col Lt Sgt Capt Mt Ft Inc Corp Co Ltd Bros "
    "Fig vs etc al Ph.D Jan Feb Aug Sept Oct Nov Dec"
)
_PREFIXES = (
    "anti co counter cross e ex inter mid multi neo non over pan post pre pro re semi sub un"
)


@lru_cache(maxsize=1 << 20)
def normalise(text: str) -> str:
    """Write quotes, dashes, brackets and accents one way, in treebanks and stimuli alike."""
    return _VARIANT.sub(lambda match: _ONE_FORM[match[0]], unicodedata.normalize("NFC", text))


class Convention(Settings):
    """How a treebank splits text. A model stores it, so that stimuli are split the same way."""

    split_hyphens: bool = True
    """Hyphens and slashes are tokens. BLLIP and the Penn Treebank keep them inside the word."""
    attached_prefixes: tuple[str, ...] = Field(tuple(_PREFIXES.split()), repr=False)
    """Prefixes whose hyphen is never split."""
    abbreviations: tuple[str, ...] = Field(tuple(_ABBREVIATIONS.split()), repr=False)
    """Words that keep their full stop, as initials always do."""

    @cached_property
    def _token(self) -> re.Pattern[str]:
        def any_of(options: tuple[str, ...]) -> str:
            return "|".join(map(re.escape, options)) or "(?!)"

        joiner = r"['&.]|(?<=\d)[,:](?=\d)" + ("" if self.split_hyphens else "|[-/]")
        return re.compile(
            rf"""(?:(?:{any_of(self.abbreviations)})\. | (?:[A-Za-z]\.){{2,}} | [A-HJ-Z]\.)(?![\w.])
               | (?i:(?:{any_of(self.attached_prefixes)})-(?=\w))? \w+ (?:(?:{joiner})\w+)*
               | '(?:\d\ds?|s|em)\b | \.{{2,}} | -{{2,}} | \S""",
            re.VERBOSE,
        )

    def split(self, word: str) -> list[str]:
        """The tokens of one shown word. Its neighbours play no part, so nothing looks ahead."""
        tokens = []
        for token in self._token.findall(normalise(word)):
            clitics: list[str] = []
            while match := _CLITIC.search(token):
                clitics.insert(0, match[0])
                token = token[: match.start()]
            tokens += [token, *clitics]
        return tokens
