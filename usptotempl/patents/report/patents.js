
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
  const lines = [...document.querySelectorAll("#missing .lines")].flatMap(each => each.textContent.split("\n"));
  return lines.find(line => line.split(": ")[0].split(", ").includes(number))?.replace(/^.*?: /, "");
}

numbering.patents = { numberIn: patentNumber, reasonAgainst };
