"""Counts and lists, as messages give them."""


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "page"), counted(8190, "page")
    ('1 page', '8,190 pages')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: list[str]) -> str:
    """
    >>> first_few(["a", "b"]), first_few(list("abcdefg"))
    ('a, b', 'a, b, c, d, e and 2 more')
    """
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if names[5:] else "")
