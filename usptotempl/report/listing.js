"use strict";
// Search and details for each listing. Data is only ever set as text, never as markup.

const SHOWN_AT_ONCE = 200;
// By section, for a table whose first column is a number: { numberIn(query), reasonAgainst(number), namedTest(query) }.
const numbering = {};
// What Unicode does not decompose, and the marks that a phone types in place of ' and -.
const PLAIN = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", "’": "'", "‘": "'", "‐": "-", "–": "-" };

const make = (tag, text = "") => Object.assign(document.createElement(tag), { textContent: text });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const folded = text => text.normalize("NFKD").toLowerCase().replace(/[^\0-~]/g, letter => PLAIN[letter] ?? letter).replace(/[\u0300-\u036f]/g, "");

function unpack(element) {
  const letters = atob(element.content.textContent), bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

function enliven(table) {
  const section = table.closest("section"), body = table.tBodies[0], { noun, chunk } = table.dataset;
  const [form, input, onlyMarked, status, more] =
    ["form", "[type=search]", "[type=checkbox]", ".status", ".more"].map(each => section.querySelector(each));
  const chunks = kind => document.querySelectorAll(`template[data-${kind}="${section.id}"]`);
  const headings = [...table.tHead.rows[0].cells], total = Number(table.dataset.rows);
  const templateAt = headings.findIndex(cell => cell.className === "template");
  let loading, rows, hits = [], shown = 0, turn = 0;

  const load = () => loading ??= (async () => {
    const all = [];
    for (const each of chunks("rows")) {
      for (const [cells, words, mark] of await unpack(each)) {
        all.push({ at: all.length, cells, mark, text: folded(`${cells.join(" ")} ${words}`) });
      }
    }
    rows = all;
  })();

  function addButton(line, at) {
    const heading = line.cells[0], name = heading.firstChild, button = make("button", name.textContent.trim());
    button.type = "button";
    button.setAttribute("aria-expanded", "false");
    button.tabIndex = line === body.rows[0] ? 0 : -1; // one stop for Tab; the arrow keys reach the others
    name.replaceWith(button, " ");
    line.dataset.row = at;
  }

  function showMore() {
    for (const row of hits.slice(shown, shown += SHOWN_AT_ONCE)) {
      const line = body.insertRow();
      line.append(...headings.map((_, at) => make(at ? "td" : "th", row.cells[at] || (at ? "" : " "))));
      if (row.mark) line.cells[0].append(make("em", row.mark));
      addButton(line, row.at);
    }
    more.hidden = shown >= hits.length;
  }

  async function search() {
    const mine = ++turn;
    if (!rows) status.textContent = "Searching…";
    await load();
    if (mine !== turn) return;
    const query = input.value.trim(), number = numbering[section.id]?.numberIn(query);
    const words = folded(query).split(/[\s;"“”]+|,(?!\d)/).filter(Boolean);
    // Alone, "t2" asks for a template of this run. In "T2 weighted", or where there is none, it is a word.
    const isTemplate = word => words.length === 1 && rows.some(row => row.cells[templateAt] === word);
    const tests = words.map(word => isTemplate(word) ? row => row.cells[templateAt] === word : row => row.text.includes(word));
    // Any few neighbouring words may be a number: "Des. 252,199 chair".
    const spans = words.flatMap((_, from) => [1, 2, 3, 4].map(size => ({
      number: numbering[section.id]?.numberIn(words.slice(from, from + size).join(" ")),
      others: tests.filter((_, at) => at < from || at >= from + size),
    }))).filter(span => span.number);
    const passes = (row, all) => all.every(test => test(row));
    const matches = numbering[section.id]?.namedTest(query) ?? (row => passes(row, tests)
      || spans.some(span => row.cells[0] === span.number && passes(row, span.others))
      || (number && row.cells[0].startsWith(number)));
    const pool = onlyMarked?.checked ? rows.filter(row => row.mark) : rows;
    const exact = number ? pool.filter(row => row.cells[0] === number) : [];
    hits = exact.length ? exact : pool.filter(matches);
    const reason = number && !exact.length && numbering[section.id].reasonAgainst(number);
    status.textContent = reason ? `${number} has no record in this run: ${reason}.`
      : hits.length === total ? `${counted(total, noun)}. Click one for its details.`
      : `${hits.length.toLocaleString("en")} of ${counted(total, noun)} ${hits.length === 1 ? "matches" : "match"}.`;
    body.replaceChildren();
    shown = table.parentNode.scrollTop = 0;
    showMore();
  }

  async function toggle(line) {
    const button = line.querySelector("button"), opens = button.getAttribute("aria-expanded") === "false";
    button.setAttribute("aria-expanded", opens);
    if (!opens) return line.nextElementSibling.remove();
    const panel = make("tr"), list = make("dl"), at = Number(line.dataset.row);
    panel.className = "details";
    Object.assign(panel.insertCell(), { colSpan: headings.length }).append(list);
    line.after(panel);
    const details = (await unpack(chunks("details")[Math.floor(at / chunk)]))[at % chunk];
    for (const [label, value] of Object.entries(details)) list.append(make("dt", label), make("dd", [value].flat().join("\n")));
    if (!list.children.length) list.append(make("dd", "The record has no more."));
  }

  [...body.rows].forEach(addButton);
  shown = body.rows.length;
  form.hidden = false;
  more.hidden = shown >= total;
  status.textContent = `${counted(total, noun)}. Click one for its details.`;
  input.addEventListener("focus", load);
  form.addEventListener("input", search);
  form.addEventListener("submit", event => event.preventDefault());
  more.addEventListener("click", async () => {
    await load();
    if (!turn) hits = rows;
    showMore();
  });
  body.addEventListener("keydown", event => {
    const buttons = [...body.querySelectorAll("th button")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = step && buttons[buttons.indexOf(event.target) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  body.addEventListener("focusin", ({ target }) => {
    body.querySelectorAll("[tabindex='0']").forEach(button => button.tabIndex = -1);
    target.tabIndex = 0;
  });
  body.addEventListener("click", ({ target }) => {
    const line = target.closest("tr[data-row]");
    if (line && (target.closest("button") || !getSelection().toString())) toggle(line);
  });
}

if (window.DecompressionStream) document.querySelectorAll("table.listing").forEach(enliven);
