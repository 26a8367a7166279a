// Take the gems without being caught. Phaser's physics moves the player, and npcsim the sentries.
//   npm install phaser vite npcsim-VERSION.tgz && npx vite

import { init } from "npcsim";
import { npcsimPlugin } from "npcsim/phaser";
import Phaser from "phaser";

/** In px/s. */
const SPEED = 150;
/** @type {Record<string, number>} By state. */
const COLOURS = { patrol: 0xd8d0c0, chase: 0xff5040, arrest: 0xffa040 };

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} name
 */
function download(bytes, name) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

class Gems extends Phaser.Scene {
  /** @type {import("npcsim/phaser").NpcsimPlugin} */
  npcsim = /** @type {any} */ (undefined);
  taken = 0;

  preload() {
    this.load.image("tiles", "tiles.png").tilemapTiledJSON("level", "level.tmj");
    this.load.text("sentry.lua", "sentry.lua");
  }

  create() {
    const map = this.make.tilemap({ key: "level" });
    const ground = map.createLayer("ground", map.addTilesetImage("tiles") ?? []);
    ground.setCollisionByProperty({ collides: true });

    const sim = this.npcsim.start("level", {
      scenario: { player: { at: "start" } },
      game: { gems: () => this.taken },
      sprite: ({ x, y, radius }) => this.add.circle(x, y, radius, 0x50b0ff),
      animate: (sprite, state) => state && sprite.setFillStyle(COLOURS[state]),
    });
    const player = /** @type {Phaser.GameObjects.Arc} */ (this.npcsim.spriteOf("player"));
    const body = /** @type {Phaser.Physics.Arcade.Body} */ (this.physics.add.existing(player).body);
    this.physics.add.collider(player, ground);
    this.npcsim.follow(player);
    const { x, y } = player;
    sim.onScript("caught", () => body.reset(x, y));

    const gems = sim.ask("objects", { class: "gem" });
    const score = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
    for (const { at } of gems) {
      const gem = this.physics.add.existing(this.add.star(at[0], at[1], 4, 3, 8, 0xffd040), true);
      this.physics.add.overlap(player, gem, () => {
        gem.destroy();
        score.value = `${++this.taken} of ${gems.length} gems.`;
      });
    }

    const keys = this.input.keyboard?.createCursorKeys();
    this.events.on("update", () => {
      if (!keys) return;
      const across = Number(keys.right.isDown) - Number(keys.left.isDown);
      const down = Number(keys.down.isDown) - Number(keys.up.isDown);
      body.velocity.set(across, down).normalize().scale(SPEED);
    });

    sim.record();
    document.querySelector("button")?.addEventListener("click", () => {
      download(sim.finishRecording(), "gems.replay");
      sim.record();
    });
    score.value = `0 of ${gems.length} gems.`;
  }
}

await init();
new Phaser.Game({
  width: 640,
  height: 320,
  physics: { default: "arcade" },
  plugins: { scene: [npcsimPlugin] },
  scene: Gems,
});
