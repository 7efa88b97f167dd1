"""Splitting shown words into the tokens that a treebank would have."""

import unicodedata
from functools import cached_property, lru_cache

import regex as re  # its \w takes in combining marks, and the standard library's does not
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
# Soft hyphens, zero-width spaces, byte-order and direction marks. Joiners and variation selectors
# stay where they shape what is shown: in joining and Indic scripts, and in emoji.
_SHAPED = (
    r"[\p{Arabic}\p{Syriac}\p{Nko}\p{Mongolian}\p{M}\p{Emoji_Modifier}\p{ExtPict}\u0900-\u0dff]"
)
_INVISIBLE = re.compile(
    rf"""(?![\p{{Join_Control}}\p{{Variation_Selector}}])\p{{Default_Ignorable_Code_Point}}
       | (?<!{_SHAPED})\p{{Join_Control}} | (?<![^\s\p{{Latin}}])\p{{Variation_Selector}}""",
    re.VERBOSE,
)
_ABBREVIATIONS = (
    "Mr Mrs Ms Dr Prof Rev St Jr Sr Gen Gov Sen Rep Col Lt Sgt Capt Mt Ft Inc Corp Co Ltd Bros "
    "Fig vs etc al Ph.D Jan Feb Aug Sept Oct Nov Dec"
)
_PREFIXES = (
    "anti co counter cross e ex inter mid multi neo non over pan post pre pro re semi sub un"
)


def visible(text: str) -> str:
    """Without the characters that a reader cannot see."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


@lru_cache(maxsize=1 << 16)
def normalise(text: str) -> str:
    """Write quotes, dashes, brackets and accents one way, in treebanks and stimuli alike."""
    composed = unicodedata.normalize("NFC", visible(text))
    return _VARIANT.sub(lambda match: _ONE_FORM[match[0]], composed)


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
        letters = r"[\w\p{N}]+"  # with fractions and superscripts
        return re.compile(
            rf"""(?:(?:{any_of(self.abbreviations)})\. | (?:[A-Za-z]\.){{2,}} | [A-HJ-Z]\.)(?![\w.])
               | (?i:(?:{any_of(self.attached_prefixes)})-(?=\w))?
                 {letters} (?:(?:{joiner}){letters})*
               | '(?:\d\ds?|s|em)\b | \.{{2,}} | -{{2,}} | (?=\S)\X""",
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
