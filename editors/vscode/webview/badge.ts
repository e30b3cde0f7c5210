import type { State } from "../src/protocol.ts";

type Look = State | "fault";

/** The terminal's signs, as strokes around 0,0: fonts would draw them thin, or off centre. */
const strokes: Partial<Record<Look, string>> = {
  running: "M-1,0a1,1 0 1 0 2,0a1,1 0 1 0 -2,0M-3,0a3,3 0 1 0 6,0a3,3 0 1 0 -6,0",
  ok: "M-4.5,0.5l3,3l6,-7",
  bad: "M0,-5v6M0,5v0.1",
  failed: "M-3.5,-3.5l7,7M3.5,-3.5l-7,7",
  stopped: "M-3,-3h6v6h-6zM-1,-3v6M1,-3v6",
  paused: "M-2.5,-4v8M2.5,-4v8",
  fault: "M-3,-2.5a3,3 0 1 1 4.2,2.7q-1.2,0.5 -1.2,1.3M0,5.3v0.1",
};

/** Gives a shape its state, and that state's sign, so that none rests on colour alone. */
export function mark(shape: SVGElement, look: Look | undefined): void {
  if (shape.dataset.state === (look ?? "")) {
    return;
  }
  shape.dataset.state = look ?? "";
  shape.querySelector(".badge")?.remove();
  const stroke = look && strokes[look];
  const outline = shape.firstElementChild;
  if (stroke === undefined || !(outline instanceof SVGGraphicsElement)) {
    return;
  }
  const box = outline.getBBox();
  // A diamond's edge passes halfway to its box's corner.
  const isDiamond = outline instanceof SVGPolygonElement && Math.abs(box.width - box.height) < 1;
  const inset = isDiamond ? box.width / 4 : 0;
  const place = `translate(${box.x + box.width - inset},${box.y + inset})`;
  shape.insertAdjacentHTML("beforeend", `<g class="badge" transform="${place}"><circle r="10"/><path d="${stroke}"/></g>`);
}
