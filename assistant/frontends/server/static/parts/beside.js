// A panel beside the view, where the screen has room for both.

import { fill, h, iconButton } from "./dom.js";

const ROOM = "(width >= 68rem)"; // as in shell.css
const panel = document.getElementById("beside");
let opener = null;

export function hasRoomBeside() {
  return matchMedia(ROOM).matches;
}

export function openBeside(anchor, heading, body) {
  opener = anchor;
  const close = iconButton("close", "Close", closeBeside);
  fill(panel, h("header", {}, h("div.stack", {}, heading), close), body).hidden = false;
  panel.focus();
  anchor.scrollIntoView({ block: "nearest" }); // the view is narrower now, so it may have moved
}

export function closeBeside() {
  if (panel.contains(document.activeElement)) opener.focus({ preventScroll: true });
  fill(panel).hidden = true;
}

// On the window, and first, so that this Escape doesn't also stop a run.
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || panel.hidden || document.querySelector("dialog, :popover-open")) return;
  event.stopImmediatePropagation();
  closeBeside();
});
matchMedia(ROOM).addEventListener("change", closeBeside);
