
// The table of patents finds a number however it is spelled.

const SERIES = { DES: "D", DESIGN: "D", PLANT: "PP", REISSUE: "RE" };

// "US 4,159,541 A" is 4159541, and "Des. 252,199" is D252199. Null if the text is no patent number.
function patentNumber(text) {
  const bare = text.toUpperCase().replace(/[\s,./#-]/g, "");
  const found = bare.match(/^(?:US)?(DES|DESIGN|PLANT|REISSUE)?(?:PAT|PATENT)?(?:NO)?(D|RE|PP|H|T)?0*(\d{3,})(?:[ABCEHPS]\d?)?$/);
  return found && (found[2] || SERIES[found[1]] || "") + found[3];
}

// Why the run has no record of this number, if the top of the page says so.
function reasonAgainst(number) {
  for (const group of document.querySelectorAll(":is(#missing, #set-aside) [data-reason]")) {
    if (group.querySelector(".names").textContent.split(", ").includes(number)) return group.dataset.reason;
  }
  for (const list of document.querySelectorAll("#missing .lines")) {
    const line = list.textContent.split("\n").find(each => each.split(": ")[0].split(", ").includes(number));
    if (line) return list.dataset.lead + line.replace(/^.*?: /, "");
  }
}

// An assignee as its table names it stands for all of that firm's names. Null for any other text.
function ownerTest(text) {
  const firm = [...document.querySelectorAll("#assignees th")].find(cell => folded(cell.textContent.trim()) === folded(text));
  return firm && (row => JSON.parse(firm.dataset.names).some(name => ` · ${row.cells[4]} · `.includes(` · ${name} · `)));
}

numbering.patents = { numberIn: patentNumber, reasonAgainst, namedTest: ownerTest };
