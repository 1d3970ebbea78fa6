"""An invented shop, for the commands that work on any site."""


def book(n):
    authors = [f"Author {n}-{k}" for k in range(1 + n % 3)]
    values = {
        "title": f"Tales, volume {n}",
        "authors": authors,
        "price": f"£{n + 3}.50" if n % 4 != 3 else None,
    }
    price = f"<p class='fact'><b>Price:</b> {values['price']}</p>" if values["price"] else ""
    html = (
        "<!DOCTYPE html><html><head><title>Invented shop</title></head>"
        "<body><nav class='top'><a href='/'>Home</a></nav>"
        f"<main class='book'><h1>{values['title']}</h1>"
        f"<ul class='by'>{''.join(f'<li>{a}</li>' for a in authors)}</ul>"
        f"{price}<p class='fact'><b>Pages:</b> {100 + n}</p></main>"
        "<footer><small>Made up</small></footer></body></html>"
    )
    return html, values


def shelf(n):
    rows = "".join(
        f"<tr><td class='name'><a href='book{k}.html'>Book {k}</a></td></tr>" for k in range(n + 3)
    )
    return f"<html><div class='shelf'><h2>Shelf {n}</h2><table class='list'>{rows}</table></div></html>"


def save(folder):
    folder.mkdir()
    for n in range(12):
        (folder / f"book{n}.html").write_text(book(n)[0], encoding="utf-8")
    for n in range(4):
        (folder / f"shelf{n}.html").write_text(shelf(n), encoding="utf-8")
