// Keeps the moment and the selection in the page's address, as `#tick=120&select=guard`.

/** @import { View } from "page/main.js" */

/** Milliseconds between changes of the address, since browsers limit how often it may change. */
const INTERVAL = 150;

export class Address {
  /** @type {string | undefined} What is about to be written. */
  pending;

  /** @param {View} view */
  constructor(view) {
    const read = () => {
      const fields = new URLSearchParams(location.hash.slice(1));
      const tick = Number.parseInt(fields.get("tick") ?? "");
      if (Number.isFinite(tick)) view.clock.seek(tick);
      view.select(fields.get("select") ?? undefined);
    };
    addEventListener("hashchange", read);
    if (location.hash) read();
    else if (view.history.remarks.length) view.goTo(view.history.remarks[0]);
  }

  /** @param {View} view */
  draw({ clock, selected }) {
    const fields = new URLSearchParams();
    if (!clock.following && !clock.replaying) fields.set("tick", String(Math.floor(clock.tick)));
    if (selected !== undefined) fields.set("select", selected);
    if (this.pending === undefined) {
      if (String(fields) === location.hash.slice(1)) return;
      const before = location.hash;
      setTimeout(() => {
        const address = Object.assign(new URL(location.href), { hash: this.pending });
        // An address that the user has just typed is yet to be read.
        if (location.hash === before) history.replaceState(null, "", address);
        this.pending = undefined;
      }, INTERVAL);
    }
    this.pending = String(fields);
  }
}
