// The energy ledger over time, stacked so that it adds up to a flat total.

import { firstAbove } from "./math.js";
import { fitCanvas } from "./renderer.js";
import { element, short, withText } from "./text.js";
/** @import { Replay } from "./replay.js" */

/** Pixels under the bands for the impacts' ticks, and under those for the times. */
const TICK_HEIGHT = 7;
const LABEL_HEIGHT = 16;

/**
 * The bands, from the bottom up. The ledger says that kinetic + potential + losses - work - numerical is constant.
 * A band that may be negative is raised to its least, so the work's band is the work that is still to come.
 * @param {Replay["energy"]} energy
 */
function bandsOf(energy) {
  /** @type {(values: Float32Array) => Float32Array} */
  const aboveLeast = (values) => {
    const least = Math.min(...values);
    return values.map((value) => value - least);
  };
  /** @type {(values: Float32Array) => Float32Array} */
  const belowGreatest = (values) => aboveLeast(values.map((value) => -value));
  const { kinetic, potential, impact, friction, work, numerical } = energy;
  const bands = [
    { name: "Kinetic", color: "#f2a541", values: kinetic, heights: kinetic },
    { name: "Potential", color: "#3d8fb8", values: potential, heights: potential },
    { name: "Impact loss", color: "#c9a0a8", values: impact, heights: aboveLeast(impact) },
    { name: "Friction loss", color: "#c5ced9", values: friction, heights: aboveLeast(friction) },
    { name: "Work in", color: "#7cbf9e", values: work, heights: belowGreatest(work) },
    { name: "Numerical", color: "#7b3fa0", values: numerical, heights: belowGreatest(numerical) },
  ];
  return bands.filter((band) => band.values !== work || work.some((value) => value !== 0));
}

export class Plot {
  /** @param {Replay} replay */
  constructor(replay) {
    this.replay = replay;
    this.canvas = element("plot", HTMLCanvasElement);
    this.bands = bandsOf(replay.energy);
    this.total = this.bands.reduce((sum, band) => sum + band.heights[0], 0);
    this.readouts = this.bands.map(({ name, color }) => {
      const [item, readout] = [withText("li", name), withText("output", "")];
      item.style.borderColor = color;
      item.append(readout);
      element("legend", HTMLElement).append(item);
      return readout;
    });
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /**
   * How far through the replay a time is, from 0 to 1.
   * @param {number} time
   */
  share(time) {
    const { start, end } = this.replay;
    return end > start ? (time - start) / (end - start) : 0;
  }

  draw() {
    const density = fitCanvas(this.canvas);
    const context = this.canvas.getContext("2d");
    if (!context) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const floor = height - TICK_HEIGHT - LABEL_HEIGHT;
    context.setTransform(density, 0, 0, density, 0, 0);
    context.clearRect(0, 0, width, height);
    context.font = "11px system-ui, sans-serif";
    this.drawBands(context, width, floor);
    this.drawImpacts(context, width, floor);
    this.drawTimes(context, width, height);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} width
   * @param {number} floor
   */
  drawBands(context, width, floor) {
    const { time } = this.replay.energy;
    // From the top down, each band painting over the last, so that no seams show.
    for (let band = this.bands.length - 1; band >= 0; band--) {
      const stack = this.bands.slice(0, band + 1);
      context.beginPath();
      context.moveTo(0, floor);
      time.forEach((time, sample) => {
        const top = stack.reduce((sum, { heights }) => sum + heights[sample], 0);
        context.lineTo(width * this.share(time), floor * (1 - top / (this.total || 1)));
      });
      context.lineTo(width, floor);
      context.fillStyle = this.bands[band].color;
      context.fill();
    }
    const label = `Total ${short(this.total)} J`;
    const labelWidth = context.measureText(label).width + 10;
    context.fillStyle = "rgb(255 255 255 / 80%)";
    context.fillRect(width - labelWidth - 4, 4, labelWidth, 16);
    context.fillStyle = "#1f2933";
    context.textAlign = "right";
    context.fillText(label, width - 9, 16);
  }

  /**
   * A tick in each column that has impacts, darker where there are more.
   * @param {CanvasRenderingContext2D} context
   * @param {number} width
   * @param {number} floor
   */
  drawImpacts(context, width, floor) {
    const counts = new Uint32Array(width + 1);
    for (const time of this.replay.impactTimes) counts[Math.floor((width - 1) * this.share(time))]++;
    const most = Math.max(...counts);
    counts.forEach((count, x) => {
      context.fillStyle = `rgb(31 41 51 / ${0.3 + (0.7 * count) / most})`;
      if (count > 0) context.fillRect(x, floor + 2, 1, TICK_HEIGHT - 2);
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} width
   * @param {number} height
   */
  drawTimes(context, width, height) {
    const { start, end } = this.replay;
    if (end <= start) return;
    const least = ((end - start) * 80) / width;
    const decade = 10 ** Math.floor(Math.log10(least));
    const spacing = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
    context.fillStyle = "#5f6b7a";
    for (let tick = Math.ceil(start / spacing); tick <= end / spacing + 1e-6; tick++) {
      const x = width * this.share(tick * spacing);
      context.textAlign = x < 20 ? "left" : x > width - 20 ? "right" : "center";
      context.fillText(`${Number((tick * spacing).toPrecision(12))} s`, x, height - 2);
    }
  }

  /**
   * Moves the playhead, and shows the ledger as of the last sample at or before it.
   * @param {number} time
   */
  show(time) {
    const sample = Math.max(0, firstAbove(this.replay.energy.time, time) - 1);
    this.readouts.forEach((readout, band) => (readout.textContent = `${short(this.bands[band].values[sample])} J`));
    element("playhead", HTMLElement).style.left = `${100 * this.share(time)}%`;
  }
}
