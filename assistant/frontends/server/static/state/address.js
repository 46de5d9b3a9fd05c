// Where the user is. The address alone says which project and view are shown, so links, tabs and reloads all agree:
// /?project=NAME#/VIEW/PART/PART. It holds ids, never stored words, which the browser's history would outlast.

export function project() {
  return new URLSearchParams(location.search).get("project") ?? "";
}

/** The view's name, then its arguments. */
export function viewParts() {
  const [name, ...rest] = location.hash.split("/").slice(1);
  return [name || "chat", ...rest.map(decodeURIComponent)];
}

export function link(...parts) {
  const given = parts.slice(0, parts.findLastIndex(Boolean) + 1);
  return `#/${given.map((part) => encodeURIComponent(part || "")).join("/")}`;
}

/** The same view in another project, without the ids that belong to this one. */
export function projectLink(name) {
  return `?${new URLSearchParams({ project: name })}${link(viewParts()[0])}`;
}

export function go(address) {
  history.pushState(null, "", address);
  redraw();
}

/** Gives what is already shown another address. */
export function rename(address) {
  history.replaceState(history.state, "", address);
}

export function redraw() {
  dispatchEvent(new Event("redraw"));
}

/** A name for this entry of the history, which is the same when the user comes back to it. */
export function visit() {
  return history.state?.visit;
}

/** A page can't delete its history. So each entry is marked with its `owner`, and is blanked when another comes to it. */
export function claimVisit(owner) {
  if (history.state?.owner && history.state.owner !== owner) history.replaceState(null, "", "/");
  if (owner && !history.state?.owner) history.replaceState({ owner, visit: Math.random() }, "");
}

// The list under the Back button shows the title that each entry had when it was left.
globalThis.navigation?.addEventListener("navigate", ({ navigationType, downloadRequest }) => {
  if (navigationType !== "replace" && downloadRequest === null) document.title = "memoranda";
});
