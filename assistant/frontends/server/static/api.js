// Calls to the server, with the token, the project that is shown and the browser's time zone.

import { project } from "./state/address.js";
import { token } from "./state/token.js";

const UNREACHABLE = "The server can't be reached. Check that `memoranda serve` is still running.";
const UNREADABLE = "That can't be read as a file. If it is a folder, zip it first.";

export async function get(path, query, signal) {
  return (await request(path, { query, signal })).json();
}

export async function post(path, body = {}, signal) {
  const response = await request(path, { body, signal });
  return response.status === 204 ? null : response.json();
}

/** As a `data:` address, since an image's own request can't send the token. */
export async function pictureAt(path, query, signal) {
  const content = await (await request(path, { query, signal })).blob();
  const reader = new FileReader();
  reader.readAsDataURL(content);
  return new Promise((resolve) => (reader.onload = () => resolve(reader.result)));
}

/** Whether the server takes it. What isn't ASCII can't travel in a header, and is no token. */
export async function tryToken(given) {
  if (!/^[ -~]+$/.test(given)) return false;
  const response = await fetch("/me", { headers: { Authorization: `Bearer ${given}` } }).catch(lostConnection);
  if (response.ok || response.status === 401) return response.ok;
  throw failure(response.status, await response.json().catch(() => null));
}

export async function recall(query, signal) {
  const response = await request("/recall", { query, signal });
  return { hits: await response.json(), ...JSON.parse(response.headers.get("Recall-Notes")) };
}

/** Server-sent events, read by hand because EventSource can't send a token. A `failed` event is thrown. */
export async function* events(path, options) {
  const reader = (await request(path, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk; !(chunk = await reader.read().catch(lostConnection)).done;) {
    const lines = (unread + chunk.value).split("\n");
    unread = lines.pop();
    for (const line of lines.filter((line) => line.startsWith("data: "))) {
      const event = JSON.parse(line.slice("data: ".length));
      if (event.type === "failed") throw failure(event.status, event);
      yield event;
    }
  }
}

/** By XMLHttpRequest, since fetch reports no progress of an upload. */
export async function upload(path, query, file, onProgress, signal) {
  await file.slice(0, 1).arrayBuffer().catch(unreadable);
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("POST", address(path, { name: file.name, ...query }));
    call.setRequestHeader("Authorization", `Bearer ${token()}`);
    call.responseType = "json";
    call.upload.onprogress = (event) => onProgress(event.loaded, event.total);
    call.onerror = () => reject(new Error(UNREACHABLE));
    call.onabort = () => reject(signal.reason);
    call.onload = () => (call.status === 200 ? resolve(call.response) : reject(failure(call.status, call.response)));
    signal?.addEventListener("abort", () => call.abort());
    call.send(file);
  });
}

/** A plain link can't send the token. With a `body`, it is a POST. */
export async function download(path, query, name, body) {
  const content = await (await request(path, { query, body })).blob();
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function request(path, { query, body, signal }) {
  const response = await fetch(address(path, query), {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal,
  }).catch(lostConnection);
  if (!response.ok) throw failure(response.status, await response.json().catch(() => null));
  return response;
}

/** A list becomes a repeated parameter. */
function address(path, query) {
  const all = { project: project(), tz: zone(), ...query };
  const pairs = Object.entries(all).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  return `${path}?${new URLSearchParams(pairs)}`;
}

/** A browser that can't name its zone gives a bare offset, or "Etc/Unknown". */
function zone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return /^[+-]|Unknown/.test(timeZone) ? null : timeZone;
}

/** A proxy's own error page has no `detail`. */
function failure(status, answer) {
  if (status === 401) dispatchEvent(new Event("locked"));
  return Object.assign(new Error(answer?.detail ?? `The server answered with status ${status}.`), { status, answer });
}

function unreadable() {
  throw new Error(UNREADABLE);
}

function lostConnection(error) {
  throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
}
