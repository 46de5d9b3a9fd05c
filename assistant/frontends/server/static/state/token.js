// The token, which all of this browser's tabs share. A loaded page serves one token only. When that changes, in any
// tab, the page is thrown away and loaded again, so that no view has to remember what to clear.

import { rename } from "./address.js";

let ending = false;
takeFromAddress();
const mine = localStorage.token;

export function token() {
  return mine;
}

/** Stands for the time from signing in to signing out, which a new token for the same person doesn't end. */
export function stay() {
  return (localStorage.stay ??= String(Math.random()));
}

export function useToken(value) {
  localStorage.token = value;
  startAfresh();
}

export function signOut() {
  const { theme } = localStorage;
  localStorage.clear();
  if (theme) localStorage.theme = theme;
  startAfresh();
}

/** Whether this page is still the token's. If not, it is on its way out. */
export function holdsToken() {
  takeFromAddress();
  if (localStorage.token !== mine) startAfresh();
  return !ending;
}

export function startAfresh() {
  if (ending) return;
  ending = true;
  document.title = "memoranda";
  document.body.hidden = true;
  location.reload();
}

/** It leaves the address at once, so that it isn't bookmarked or shared. */
function takeFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  localStorage.token = given;
  delete localStorage.lastProject;
  rename("#/chat");
}

addEventListener("storage", holdsToken);
addEventListener("pageshow", holdsToken); // as when Back revives a page that heard nothing meanwhile
// Nothing that is unsent may keep the old page open.
addEventListener("beforeunload", (event) => ending && event.stopImmediatePropagation(), { capture: true });
