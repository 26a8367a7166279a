// The tick on show. In live play it either follows the game or looks back at a paused one.

/** @import { View } from "page/main.js" */
/** @import { Game } from "page/live.js" */

/** The most seconds that one frame may advance, so that a hidden tab does not come back at the end. */
const LONGEST_FRAME = 0.25;

export class Clock {
  /** Between two whole numbers while playing. */
  tick;
  speed = 1;
  /** Whether the film is being played back, as opposed to the game running. */
  rolling = false;
  /** Whether it stays at the present of a live game. */
  following;

  /**
   * @param {View} view
   * @param {Game} [game]
   */
  constructor(view, game) {
    this.view = view;
    this.game = game;
    this.following = Boolean(game);
    this.tick = view.film.first;
  }

  get playing() {
    return this.following ? !this.game?.paused : this.rolling;
  }

  /** @param {number} seconds Since the last frame. */
  advance(seconds) {
    const { last, stage } = this.view.film;
    if (this.rolling) this.tick += Math.min(seconds, LONGEST_FRAME) * this.speed * stage.tickRate;
    if (this.following || this.tick >= last) {
      [this.tick, this.rolling, this.following] = [last, false, Boolean(this.game)];
    }
  }

  toggle() {
    const { film } = this.view;
    if (this.following) this.game?.send({ pause: this.playing });
    else if (this.rolling) this.seek(this.tick);
    else [this.rolling, this.tick] = [true, this.tick >= film.last ? film.first : this.tick];
    this.view.redraw();
  }

  /**
   * Stops at the last frame at or before `tick`, where everything shown is exact.
   * @param {number} tick
   */
  seek(tick) {
    const { film } = this.view;
    this.tick = film.frame(film.indexAt(tick)).tick;
    this.rolling = false;
    if (this.following) this.game?.send({ pause: true });
    this.following = Boolean(this.game) && this.tick >= film.last;
    this.view.redraw();
  }

  /**
   * Stops at the first frame by which `tick` has happened.
   * @param {number} tick
   */
  seekUpTo(tick) {
    const { film } = this.view;
    const index = film.indexAt(tick);
    this.seek(film.frame(film.frame(index).tick < tick ? index + 1 : index).tick);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    if (direction < 0) this.seek(Math.ceil(this.tick) - 1);
    else if (this.following) this.game?.send("step");
    else this.seekUpTo(Math.floor(this.tick) + 1);
  }

  /** To the end of the film, or back into the running game. */
  end() {
    this.seek(Infinity);
    this.game?.send({ pause: false });
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.game?.send({ speed });
  }
}
