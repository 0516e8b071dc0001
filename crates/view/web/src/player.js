// The playhead, and the controls that move it.

import { clamp, firstAbove } from "./math.js";
import { element } from "./text.js";
/** @import { Replay } from "./replay.js" */

const SLOWDOWNS = [100000, 10000, 1000, 300, 100, 30, 10, 4, 2, 1, 1 / 2, 1 / 4, 1 / 10];
/** A run that is over in fewer seconds than this starts in slow motion. */
const SHORTEST_PLAYBACK = 2;
/** Seconds to rest on the last frame before playing again. */
const REST_AT_END = 1;

export class Player {
  /**
   * @param {Replay} replay
   * @param {() => void} changed
   */
  constructor(replay, changed) {
    this.replay = replay;
    this.changed = changed;
    this.time = replay.start;
    this.isPlaying = false;
    this.rested = 0;
    this.speeds = element("speed", HTMLSelectElement);
    this.scrub = element("scrub", HTMLInputElement);

    const duration = replay.end - replay.start;
    for (const slowdown of SLOWDOWNS) {
      this.speeds.add(new Option(slowdown > 1 ? `1/${slowdown}×` : `${1 / slowdown}×`, String(1 / slowdown)));
    }
    const slowEnough = SLOWDOWNS.filter((slowdown) => slowdown >= 1 && duration * slowdown >= SHORTEST_PLAYBACK);
    this.speeds.value = String(1 / (slowEnough.at(-1) ?? 1));
    this.speeds.addEventListener("change", changed);
    this.scrub.addEventListener("input", () => this.seek(replay.start + duration * this.scrub.valueAsNumber));
    element("play", HTMLElement).addEventListener("click", () => this.toggle());
    element("previous", HTMLElement).addEventListener("click", () => this.jump(-1));
    element("next", HTMLElement).addEventListener("click", () => this.jump(1));
  }

  get speed() {
    return Number(this.speeds.value);
  }

  /** @param {number} notches */
  changeSpeed(notches) {
    this.speeds.selectedIndex = clamp(this.speeds.selectedIndex + notches, 0, SLOWDOWNS.length - 1);
    this.changed();
  }

  toggle() {
    this.isPlaying = !this.isPlaying && this.replay.end > this.replay.start;
    if (this.isPlaying && this.time >= this.replay.end) this.time = this.replay.start;
    this.changed();
  }

  /**
   * Pauses at a time.
   * @param {number} time
   */
  seek(time) {
    this.time = clamp(time, this.replay.start, this.replay.end);
    this.isPlaying = false;
    this.changed();
  }

  /**
   * The time of the nearest impact after the playhead (1) or before it (-1), if there is one.
   * @param {1 | -1} direction
   * @returns {number | undefined}
   */
  impactToward(direction) {
    const { impactTimes } = this.replay;
    let index = firstAbove(impactTimes, this.time);
    if (direction < 0) while (index >= 0 && !(impactTimes[index] < this.time)) index--;
    return impactTimes[index];
  }

  /** @param {1 | -1} direction */
  jump(direction) {
    this.seek(this.impactToward(direction) ?? this.time);
  }

  /** @param {number} elapsed Seconds on the viewer's clock. */
  advance(elapsed) {
    const { start, end } = this.replay;
    this.rested = this.time < end ? 0 : this.rested + elapsed;
    this.time = this.rested > REST_AT_END ? start : Math.min(end, this.time + elapsed * this.speed);
  }

  show() {
    const { start, end, impactTimes, impactCount } = this.replay;
    const decimals = Math.max(3, 2 + Math.ceil(-Math.log10(this.speed)));
    const [past, recorded] = [firstAbove(impactTimes, this.time), impactTimes.length];
    const noun = `${recorded < impactCount ? "recorded " : ""}impact${recorded === 1 ? "" : "s"}`;
    element("clock", HTMLElement).textContent = `${this.time.toFixed(decimals)} s`;
    element("count", HTMLElement).textContent = `${past} of ${recorded} ${noun}`;
    element("play", HTMLElement).setAttribute("aria-label", this.isPlaying ? "Pause" : "Play");
    element("previous", HTMLButtonElement).disabled = this.impactToward(-1) === undefined;
    element("next", HTMLButtonElement).disabled = this.impactToward(1) === undefined;
    this.scrub.value = String((this.time - start) / (end - start || 1));
  }
}
