// A list that is loaded again whenever its query changes. Only the latest answer is shown.

import { fill, focusables, problem, tryAgain } from "./dom.js";

const TYPING_PAUSE = 300;

/** `draw` is given a signal, and resolves to what `element` should hold. */
export function reloading(element, leaving, draw) {
  let latest = new AbortController();
  let pause;
  async function now() {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([leaving, latest.signal]);
    try {
      const drawn = await draw(signal);
      if (!signal.aborted) show(drawn);
    } catch (error) {
      if (!signal.aborted) show(problem(error.message, tryAgain(now)));
    }
  }
  /** The keyboard keeps its place, so after "Show more" it is on the first new row. So does a wide table. */
  function show(content) {
    const place = focusables(element).indexOf(document.activeElement);
    const across = element.querySelector(".grid")?.scrollLeft;
    const controls = focusables(fill(element, content));
    if (across) element.querySelector(".grid")?.scrollTo({ left: across });
    if (place >= 0) (controls[place] ?? controls.at(-1))?.focus({ preventScroll: true });
  }
  function soon() {
    clearTimeout(pause);
    pause = setTimeout(now, TYPING_PAUSE);
  }
  return { now, soon };
}
