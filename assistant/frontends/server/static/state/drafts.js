// What is typed and not yet sent. Text outlasts a reload. Files can't, so the browser asks before it drops them.

import { account } from "./account.js";
import { go, link, project } from "./address.js";

const PREFIX = "draft:";
const attached = new Map(); // each draft's files, by its key

export class Draft {
  #owner = [account().name, project()];
  #key;

  /** `name` is a view's, then any session's. */
  constructor(...name) {
    this.#key = this.#keyOf(name);
  }

  get fields() {
    return JSON.parse(localStorage.getItem(this.#key)) ?? {};
  }

  get files() {
    return attached.get(this.#key) ?? [];
  }

  set files(files) {
    if (files.length) attached.set(this.#key, files);
    else attached.delete(this.#key);
  }

  /** An empty value removes its field. */
  update(changes) {
    const kept = Object.entries({ ...this.fields, ...changes }).filter(([, value]) => value?.length);
    if (kept.length) localStorage.setItem(this.#key, JSON.stringify(Object.fromEntries(kept)));
    else localStorage.removeItem(this.#key);
  }

  moveTo(...name) {
    const { fields, files } = this;
    this.discard();
    this.#key = this.#keyOf(name);
    this.update(fields);
    this.files = files;
  }

  discard() {
    localStorage.removeItem(this.#key);
    attached.delete(this.#key);
  }

  #keyOf(name) {
    return PREFIX + JSON.stringify([...this.#owner, ...name.filter(Boolean)]);
  }
}

/** Goes to a view with something filled in. */
export function openWith(view, fields) {
  new Draft(view).update(fields);
  go(link(view));
}

/** Those of someone whose token was replaced without their signing out. */
export function discardOthersDrafts() {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
    if (JSON.parse(key.slice(PREFIX.length))[0] !== account().name) localStorage.removeItem(key);
  }
}

addEventListener("beforeunload", (event) => attached.size && event.preventDefault());
