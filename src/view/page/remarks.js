// What failed, and where two runs first differ.

/** @import { Remark } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { byId, clockText, make } from "page/dom.js";

export class Remarks {
  /** @param {View} view */
  constructor(view) {
    const { remarks, info } = view.history;
    this.buttons = remarks.map((remark) => {
      const time = make("span", "", clockText(remark.tick / info.tickRate));
      const button = make("button", "", time, make("span", "", remark.text));
      button.title = "Go to this moment";
      button.addEventListener("click", () => view.goTo(remark));
      return button;
    });
    byId("remarks", HTMLElement).replaceChildren(...this.buttons);
  }

  /** @param {View} view */
  draw(view) {
    this.buttons.forEach((button, index) => {
      button.ariaPressed = String(isOnShow(view, view.history.remarks[index]));
    });
  }
}

/**
 * @param {View} view
 * @param {Remark} remark
 */
export const isOnShow = ({ clock, history }, { tick }) =>
  Math.floor(clock.tick) === Math.min(tick, history.last);
