
// Any two templates, enlarged, each with what the other never has.
function allowComparing(gallery) {
  const { parts, templates } = JSON.parse(gallery.dataset.compare);
  const dialog = document.getElementById("compare"), sides = [...dialog.querySelectorAll(".sides > div")];
  const choices = sides.map(side => side.querySelector("select"));

  function draw() {
    sides.forEach((side, at) => {
      const id = choices[at].value, other = choices[1 - at]?.value;
      const own = other ? templates[id].usual.filter(part => !templates[other].seen.includes(part)) : [];
      const chips = own.flatMap(part => [make(parts[part][0] ? "code" : "q", parts[part][1]), " "]);
      const lead = own.length ? `Not in ${other}: ` : `It has no usual part that ${other} lacks.`;
      side.querySelector("i").textContent = templates[id].page;
      side.querySelector(".chips").replaceChildren(lead, ...chips);
      side.querySelector(".chips").hidden = !other;
      // A copy keeps the sandbox, and a new frame adds nothing to the browser's history.
      const frame = document.getElementById(`template-${id}`).querySelector("iframe").cloneNode();
      const marked = `:is(${own.map(part => `.p${part}`)})`;
      const marks = `<style>${marked}:is(b,:not(${marked} *)){--own:1}</style>`;
      frame.srcdoc = frame.srcdoc.slice(0, frame.srcdoc.lastIndexOf("<style>")) + marks;
      frame.tabIndex = 0;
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
}

document.querySelectorAll(".gallery").forEach(allowComparing);
