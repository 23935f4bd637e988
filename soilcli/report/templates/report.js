// The page's buttons: copy an equation, enlarge or save a figure. And every fold opens for print.
document.body.classList.add("has-script");

function save(name, address) {
  Object.assign(document.createElement("a"), { download: name, href: address }).click();
}

const actions = {
  async copy(button) {
    const shown = button.closest(".formula").querySelector(".copied");
    const [field, status] = shown.children;
    shown.hidden = false;
    field.value = button.dataset.text;
    field.select();
    let outcome = "Copied.";
    try {
      await navigator.clipboard.writeText(field.value);
    } catch {
      outcome = "Copy the selected text."; // A browser may keep its clipboard from a page.
    }
    status.textContent = `${outcome} ${button.dataset.note}`;
  },
  enlarge(button, figure, image) {
    const large = figure.classList.toggle("large");
    image.style.width = large ? `${Math.max(image.getAttribute("width"), 1.6 * image.width)}px` : "";
    button.setAttribute("aria-pressed", large);
  },
  svg(button, figure, image) {
    save(`${figure.dataset.name}.svg`, image.src);
  },
  png(button, figure, image) {
    const width = Math.round(300 * figure.dataset.inches);
    const height = Math.round(width * image.naturalHeight / image.naturalWidth);
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    canvas.toBlob((file) => save(`${figure.dataset.name}.png`, URL.createObjectURL(file)));
  },
};

document.addEventListener("click", ({ target }) => {
  const figure = target.closest("figure");
  const button = target.matches("figure img") ? figure.querySelector("[data-act=enlarge]") : target;
  actions[button.dataset.act]?.(button, figure, figure?.querySelector("img"));
});

let closed = [];
addEventListener("beforeprint", () => {
  closed.push(...document.querySelectorAll("details:not([open])"));
  closed.forEach((fold) => { fold.open = true; });
});
addEventListener("afterprint", () => {
  closed.forEach((fold) => { fold.open = false; });
  closed = [];
});
