// The tick on show. In live play it either follows the game or looks back at a paused one.

/** @import { View } from "page/main.js" */
/** @import { LiveConnection } from "page/live.js" */

/** The most seconds that one frame may advance, so that a hidden tab does not come back at the end. */
const LONGEST_FRAME = 0.25;

export class Clock {
  /** Between two whole numbers while playing. */
  tick;
  speed = 1;
  /** Whether the history is being played back, as opposed to the game running. */
  replaying = false;
  /** Whether it stays at the present of a live game. */
  following;

  /**
   * @param {View} view
   * @param {LiveConnection} [live]
   */
  constructor(view, live) {
    this.view = view;
    this.live = live;
    this.following = Boolean(live);
    this.tick = view.history.first;
  }

  get playing() {
    return this.following ? !this.live?.paused : this.replaying;
  }

  /** @param {number} seconds Since the last frame. */
  advance(seconds) {
    const { last, info } = this.view.history;
    if (this.replaying) this.tick += Math.min(seconds, LONGEST_FRAME) * this.speed * info.tickRate;
    if (this.following || this.tick >= last) {
      this.tick = last;
      this.replaying = false;
      this.following = Boolean(this.live);
    }
  }

  toggle() {
    const { history } = this.view;
    if (this.following) this.live?.send({ pause: this.playing });
    else if (this.replaying) this.seek(this.tick);
    else {
      this.replaying = true;
      if (this.tick >= history.last) this.tick = history.first;
    }
    this.view.redraw();
  }

  /**
   * Stops at the last frame at or before `tick`, where everything shown is exact.
   * @param {number} tick
   */
  seek(tick) {
    const { history } = this.view;
    this.tick = history.frame(history.indexAt(tick)).tick;
    this.replaying = false;
    if (this.following) this.live?.send({ pause: true });
    this.following = Boolean(this.live) && this.tick >= history.last;
    this.view.redraw();
  }

  /**
   * Stops at the first frame by which `tick` has happened.
   * @param {number} tick
   */
  seekUpTo(tick) {
    const { history } = this.view;
    const index = history.indexAt(tick);
    this.seek(history.frame(history.frame(index).tick < tick ? index + 1 : index).tick);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    if (direction < 0) this.seek(Math.ceil(this.tick) - 1);
    else if (this.following) this.live?.send("step");
    else this.seekUpTo(Math.floor(this.tick) + 1);
  }

  /** To the end of the history, or back into the running game. */
  end() {
    this.seek(Infinity);
    this.live?.send({ pause: false });
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.live?.send({ speed });
  }
}
