"""The ways to write a unit after a number."""

_UNITS = """
    mm millimeter millimetre | cm centimeter centimetre | m meter metre | km kilometer kilometre
    in inch inches | ft foot feet | yd yard | mi mile
    mg milligram | g gram | kg kilogram kilo | oz ounce | lb lbs pound
    ml milliliter millilitre | l liter litre | gal gallon | qt quart
    kb kilobyte | mb megabyte | gb gigabyte gig | tb terabyte
    v volt | w watt | kw kilowatt | amp ampere | hp horsepower | hz hertz | mhz megahertz
    sec second | min minute | h hr hour | pk pack | pc pcs piece | ct count
"""
_NAMES = {
    name: unit.split()
    for line in _UNITS.splitlines()
    for unit in line.split("|")
    for name in unit.split()
}


def names_of_unit(word: str) -> list[str]:
    """Return all the names of the unit that a folded word stands for, or none if it is no unit."""
    return _NAMES.get(word) or _NAMES.get(word.removesuffix("s"), [])
