// The cards that describe the chosen body and the impact at the playhead.

import { add, firstAbove, rotated } from "./math.js";
import { BODY, IMPACT, vectorAt } from "./replay.js";
import { components, element, short, withText } from "./text.js";
/** @import { Paths } from "./paths.js" */
/** @import { Replay } from "./replay.js" */

/**
 * @param {HTMLElement} card
 * @param {string} title
 * @param {Record<string, string>} rows
 */
function fillCard(card, title, rows) {
  card.querySelector("h2")?.replaceChildren(title);
  const cells = Object.entries(rows).flatMap(([name, value]) => [withText("dt", name), withText("dd", value)]);
  card.querySelector("dl")?.replaceChildren(...cells);
}

/**
 * @param {Paths} paths
 * @param {number} body -1 for none.
 * @param {number} time
 */
export function showBody(paths, body, time) {
  const card = element("body-card", HTMLElement);
  card.hidden = body < 0;
  if (card.hidden) return;
  const { replay } = paths;
  const { centre, orientation, velocity, spin } = paths.state(body, time);
  const pivot = rotated(orientation, vectorAt(replay.bodies, body * BODY.length + BODY.pivot));
  const mass = replay.bodies[body * BODY.length + BODY.mass];
  fillCard(card, replay.names[body], {
    Kind: replay.kinds[replay.kindOfBody[body]],
    ...(mass > 0 && { Mass: `${short(mass)} kg` }),
    Position: `${components(add(add(centre, replay.origin), pivot, -1), replay.radius)} m`,
    "Orientation wxyz": components([orientation[3], ...orientation.slice(0, 3)]),
    Velocity: `${components(velocity)} m/s`,
    Speed: `${short(Math.hypot(...velocity))} m/s`,
    Spin: `${components(spin)} rad/s`,
  });
}

/**
 * Describes the impact that happens at exactly this time, as one does after a jump.
 * @param {Replay} replay
 * @param {number} time
 */
export function showImpact(replay, time) {
  const { impacts, impactTimes, impactBodies, names } = replay;
  const impact = firstAbove(impactTimes, time) - 1;
  const card = element("impact-card", HTMLElement);
  card.hidden = impactTimes[impact] !== time;
  if (card.hidden) return;
  const others = impact - impactTimes.indexOf(time);
  const at = impact * IMPACT.length;
  fillCard(card, `Impact ${impact + 1} of ${impactTimes.length}`, {
    Between: `${names[impactBodies[2 * impact]]} and ${names[impactBodies[2 * impact + 1]]}`,
    Time: `${Number(time.toPrecision(12))} s`,
    Point: `${components(add(vectorAt(impacts, at + IMPACT.point), replay.origin), replay.radius)} m`,
    Normal: components(vectorAt(impacts, at + IMPACT.normal)),
    "Approach speed": `${short(impacts[at + IMPACT.speed])} m/s`,
    Impulse: `${short(impacts[at + IMPACT.impulse])} N·s`,
    "Energy lost": `${short(impacts[at + IMPACT.loss])} J`,
    ...(others > 0 && { "At the same instant": `${others} more` }),
  });
}
