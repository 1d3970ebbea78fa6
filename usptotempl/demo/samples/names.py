"""Invented people and firms, in real towns."""

from __future__ import annotations

from random import Random

from usptotempl.demo.samples.patent import Party


def _list(text: str) -> list[str]:
    return text.split("|")


_STEMS = _list("Fable|Mock|Sample|Story|Whimsy|Figment|Riddle|Fancy|Myth|Yarn|Feign|Dream|Sham|Tale|Jest")
_ENDINGS = _list("wood|ridge|ton|worth|field|more|by|well|ford|stone|brook|combe")
_US_SURNAMES = [stem + ending for stem in _STEMS for ending in _ENDINGS] + _list(
    "O'Fable|McSample|Van Whimsy|Mock-Turtle|Ficción"
)
_US_GIVEN = _list(
    "Ada|Alvin|Beatrice|Calvin|Clara|Dexter|Edith|Elmer|Flora|Gordon|Harriet|Homer|Irene|Jasper|June|Leland|"
    "Mabel|Milton|Nora|Orville|Pearl|Quentin|Rosa|Russell|Thea|Vernon|Willa|Zoë"
)
# IL, CA, DE, IN and CO are states here, and countries below.
_US_TOWNS = [
    (town[:-3], town[-2:])
    for town in _list(
        "Chicago IL|Peoria IL|Pasadena CA|San Jose CA|Palo Alto CA|Wilmington DE|Fort Wayne IN|Boulder CO|"
        "Rochester NY|Schenectady NY|Akron OH|Dayton OH|Houston TX|Austin TX|St. Paul MN|Ann Arbor MI|"
        "Pittsburgh PA|Cambridge MA|Murray Hill NJ|Seattle WA|Winston-Salem NC|Milwaukee WI"
    )
]
# Towns, surnames and given names.
_ABROAD = {
    "JP": ("Tokyo|Osaka|Nagoya|Yokohama", "Kakuu|Mihon|Tatoeba|Otogi|Kūsō", "Akira|Emi|Hiroshi|Yōko"),
    "DE": ("München|Aachen|Köln", "Erfünden|Märchenfeld|Beispiel|Mustermaß", "Jürgen|Käthe|Uwe|Anke"),
    "FR": ("Paris|Orléans|Saint-Étienne", "Inventé|Chimère|L'Exemple|Féerie", "François|Hélène|René"),
    "GB": ("Leeds|Bristol|Stoke-on-Trent", "Nonesuch|Makebelieve|Pretendleigh", "Nigel|Fiona|Alistair"),
    "SE": ("Göteborg|Västerås|Malmö", "Påhittad|Sagoström|Låtsasson", "Björn|Åsa|Göran"),
    "CA": ("Toronto|Montréal|Calgary", "Légendaire|Talltale|Fictionnel", "Gaétan|Maureen|Ross"),
    "IL": ("Tel Aviv|Haifa|Rehovot", "Dimyoni|Agadah|Ben-Dugma", "Noa|Avi|Tamar"),
    "IN": ("Bangalore|Pune", "Kalpanik|Namuna|Kahani", "Asha|Ravi|Meera"),
}
_ABROAD_LISTS = {country: [_list(text) for text in texts] for country, texts in _ABROAD.items()}
FOREIGN_COUNTRIES = _list("JP|JP|JP|DE|DE|DE|FR|GB|GB|SE|CA|IL|IN")

_FIRM_NAMES = _list(
    "Nonesuch|Figment|Fictive|Storybook|Daydream|Pretend|Mirage|Tall Tale|Moonshine|Imaginary"
)
_FIRM_FORMS = {
    "US": _list("{} Corporation|{}, Inc.|{} Company|{} & Engineering Co."),
    "JP": ["{} Kabushiki Kaisha"],
    "DE": ["{} GmbH & Co. KG"],
    "FR": ["Société {} S.A."],
    "SE": ["{} AB"],
}
_FIRM_COUNTRIES = ["US"] * 22 + FOREIGN_COUNTRIES


def surname(dice: Random) -> str:
    return dice.choice(_US_SURNAMES)


def us_name(dice: Random) -> str:
    initial = dice.choice(("", " A.", " C.", " E.", " J.", " L.", " M.", " R.", " W."))
    suffix = ", Jr." if dice.random() < 0.03 else ""
    return f"{surname(dice)}{suffix}; {dice.choice(_US_GIVEN)}{initial}"


def person(dice: Random, country: str) -> Party:
    if country == "US":
        return _resident(dice, us_name(dice), country)
    _, surnames, given = _ABROAD_LISTS[country]
    return _resident(dice, f"{dice.choice(surnames)}; {dice.choice(given)}", country)


def firms(trade: str) -> list[Party]:
    """The firms of one trade, largest first."""
    dice = Random(trade)
    found = []
    for name in dice.sample(_FIRM_NAMES, len(_FIRM_NAMES)):
        country = dice.choice(_FIRM_COUNTRIES)
        form = dice.choice(_FIRM_FORMS.get(country, ["{} Ltd."]))
        found.append(_resident(dice, form.format(f"{name} {trade}"), country))
    return found


def attorney(dice: Random) -> str:
    if dice.random() < 0.3:
        return us_name(dice)
    return "{}, {} & {}".format(*dice.sample(_US_SURNAMES[::17], 3))


def _resident(dice: Random, name: str, country: str) -> Party:
    if country == "US":
        city, state = dice.choice(_US_TOWNS)
        return Party(name, city, state, country)
    return Party(name, dice.choice(_ABROAD_LISTS[country][0]), None, country)
