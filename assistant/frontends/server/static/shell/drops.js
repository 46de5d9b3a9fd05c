// Files dropped anywhere on the page. They are imported, unless the view has a `data-drop` that takes them.

import { importFiles } from "../memory/imports.js";
import { account } from "../state/account.js";
import { go, link } from "../state/address.js";

export function acceptDrops() {
  const veil = document.getElementById("drop");
  const [attachZone, importZone] = veil.children;
  const taker = () => document.querySelector("[data-drop]");
  const isWelcome = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return false;
    event.preventDefault(); // or the browser would leave the page for the file
    return !account().read_only && !document.body.classList.contains("locked");
  };
  addEventListener("dragover", (event) => {
    if (!isWelcome(event)) return;
    veil.hidden = false;
    attachZone.hidden = !taker();
    attachZone.textContent = taker()?.dataset.drop;
    for (const zone of veil.children) zone.classList.toggle("over", zone.contains(event.target));
  });
  veil.addEventListener("dragleave", (event) => (veil.hidden = !veil.contains(event.relatedTarget)));
  addEventListener("drop", (event) => {
    if (!isWelcome(event)) return;
    veil.hidden = true;
    const files = [...event.dataTransfer.files];
    if (taker() && !importZone.contains(event.target)) {
      taker().dispatchEvent(new CustomEvent("attach", { detail: files }));
    } else {
      importFiles(files);
      go(link("import"));
    }
  });
}
