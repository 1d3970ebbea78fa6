"""The SQL function `plain`, which folds the ways in which the eras spell indices and signs."""

from __future__ import annotations

import re
import unicodedata

import pyarrow as pa

_LETTERS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho"
_GREEK = dict(zip(_LETTERS.split(), "αβγδεζηθικλμνξοπρ", strict=True))
_GREEK |= {
    "sigma": "σ",
    "tau": "τ",
    "upsilon": "υ",
    "phi": "φ",
    "chi": "χ",
    "psi": "ψ",
    "omega": "ω",
    "lamda": "λ",
}
_SIGNS = {
    **_GREEK,
    **{name.upper(): letter.upper() for name, letter in _GREEK.items()},
    **dict.fromkeys(("sub", "sup", "Iadd", "Iaddend"), ""),
    "degree": "°",
    "+-": "±",
    "-+": "∓",
    "times": "×",
    "div": "÷",
    "multidot": "·",
    "cndot": "•",
    "ltoreq": "≤",
    "gtoreq": "≥",
    "noteq": "≠",
    "apprxeq": "≈",
    "about": "~",
    "infin": "∞",
    "ident": "≡",
    "fwdarw": "→",
    "rarw": "←",
    "uparw": "↑",
    "dwnarw": "↓",
    "dagger": "†",
    "gradient": "∇",
    "revreaction": "⇌",
    "sqroot": "√",
    "intg": "∫",
    "differential": "∂",
    "ANG": "Å",
    "RTM": "®",
    "TM": "TM",
    "COPYRGT": "©",
    "sctn": "§",
    "vertline": "|",
    "dbd": "=",
}
_SPELLED = re.compile(rf"\.({'|'.join(map(re.escape, _SIGNS))})\.")
# Until about 2002 a blank closes an index, so that water is "H.sub.2 O".
_INDEX_IN_FORMULA = re.compile(
    r"(\.sub\.\w++) (?=(?:[BCFHIKNOPRS]|Al|Br|C[alu]|Fe|Mg|Na|Si|Ti|Zn)++(?![A-Za-z]))"
)
_VARIANTS = str.maketrans("≦≧˜−═∆ɛ", "≤≥~-=Δε")


def plain(text: str) -> str:
    """
    >>> plain("CO.sub.2 and .beta.-iron at 5.degree. C."), plain("CO₂ and 3 µm")
    ('CO2 and β-iron at 5° C.', 'CO2 and 3 μm')
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_VARIANTS))
        text = text.replace("′", "'").replace("⁄", "/")  # NFKC makes these of ″ and ½
    text = _INDEX_IN_FORMULA.sub(r"\1", text)
    return _SPELLED.sub(lambda found: _SIGNS[found[1]], text)


def plain_texts(texts: pa.Array) -> pa.Array:
    return pa.array([text and plain(text) for text in texts.to_pylist()], pa.large_string())
