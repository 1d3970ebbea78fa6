
// Any two templates, enlarged, each with what the other never has.
function allowComparing(gallery) {
  const { parts, templates } = JSON.parse(gallery.dataset.compare);
  const dialog = document.getElementById("compare"), sides = [...dialog.querySelectorAll(".sides > div")];
  const choices = sides.map(side => side.querySelector("select"));

  function fit(frame) {
    const root = frame.contentDocument.documentElement;
    root.style.overflow = "hidden"; // a scroll bar of its own would change the wrapping
    frame.style.width = frame.style.height = "";
    frame.style.height = `${root.scrollHeight}px`; // first, since its box may then need a scroll bar
    frame.style.width = `${root.scrollWidth}px`;
    frame.style.height = `${root.scrollHeight}px`;
  }

  function draw() {
    sides.forEach((side, at) => {
      const id = choices[at].value, other = choices[1 - at]?.value;
      const own = other ? templates[id].usual.filter(part => !templates[other].seen.includes(part)) : [];
      const chips = own.flatMap(part => [make(parts[part][0] === "thing" ? "span" : "q", parts[part][1]), " "]);
      const lead = own.length ? `Not in ${other}: ` : `It has no usual part that ${other} lacks.`;
      side.querySelector("i").textContent = templates[id].page;
      side.querySelector(".chips").replaceChildren(lead, ...chips);
      side.querySelector(".chips").hidden = !other;
      // A new frame adds nothing to the browser's history. It still runs no script. It is as large as its
      // sketch and takes no focus, so that its box scrolls, and the keys stay with the dialog.
      const frame = document.getElementById(`template-${id}`).querySelector("iframe").cloneNode();
      const marks = `<style>:is(${own.map(part => `.p${part}`)}){--own:1}</style>`;
      frame.sandbox = "allow-same-origin";
      frame.srcdoc = frame.srcdoc.slice(0, frame.srcdoc.lastIndexOf("<style>")) + marks;
      frame.onload = () => fit(frame);
      side.querySelector(".frame").replaceChildren(frame);
    });
  }

  gallery.classList.add("opens");
  gallery.querySelectorAll("button").forEach(button => button.hidden = false);
  gallery.addEventListener("click", ({ target }) => {
    const id = target.closest("button, .sketch")?.closest("article").dataset.template;
    if (!id) return;
    choices.forEach((choice, at) => choice.value = at ? templates[id].nearest : id);
    dialog.showModal();
    draw();
  });
  dialog.addEventListener("change", draw);
  addEventListener("resize", () => dialog.open && dialog.querySelectorAll("iframe").forEach(fit));
}

document.querySelectorAll(".gallery").forEach(allowComparing);
