import { flowchart } from "@mermaid-js/diagram-flowchart";
import mermaid from "@mermaid-js/mermaid-base";
import type { Preview, PreviewNode } from "../src/protocol.ts";
import { mark } from "./badge.ts";
import { make, update } from "./dom.ts";

await mermaid.registerPlugins([flowchart]);
mermaid.initialize({
  securityLevel: "strict",
  theme: "base",
  flowchart: { nodeSpacing: 30, rankSpacing: 28, padding: 8, minNodeWidth: 50, wrappingWidth: 260 },
});
await mermaid.preload({ types: ["flowchart"], themes: ["base"] });

/** A Mermaid drawing whose shapes know their nodes. Its colours come from page.css, so a new theme needs no new drawing. */
export class Diagram {
  readonly #frame: HTMLElement;
  readonly #tip: HTMLElement;
  readonly #choose: (id: string) => void;
  #source = "";
  #nodes = new Map<string, PreviewNode>();
  /** The shape under the pointer, or with the keyboard's focus. */
  #pointed: SVGElement | undefined;

  constructor(frame: HTMLElement, tip: HTMLElement, choose: (id: string) => void) {
    this.#frame = frame;
    this.#tip = tip;
    this.#choose = choose;
    frame.onscroll = () => this.#point(this.#pointed);
  }

  /** Lays the diagram out only if its source changed: a run, and most keystrokes, leave it as it was. */
  draw({ mermaid: source, nodes = [], takenEdges = [] }: Preview, chosen?: string): void {
    // While no node can be read, the last picture keeps its place, but is faded and takes no clicks.
    this.#frame.inert = source === "";
    if (source === "") {
      return;
    }
    if (source !== this.#source) {
      this.#layOut(source);
    }
    this.#nodes = new Map(nodes.map((node) => [node.id, node]));
    for (const shape of this.#frame.querySelectorAll<SVGElement>(".node, .cluster")) {
      const node = this.#nodes.get(shape.dataset.id ?? "");
      if (node !== undefined) {
        this.#describe(shape, node);
        shape.classList.toggle("chosen", node.path === chosen);
      }
    }
    const taken = new Set(takenEdges);
    for (const edge of this.#frame.querySelectorAll<SVGElement>(".edge, .edgeLabel")) {
      edge.dataset.taken = taken.size === 0 ? "" : String(taken.has(edge.dataset.id ?? ""));
    }
    this.#point(this.#pointed);
  }

  clear(): void {
    this.#layOut("");
    this.#frame.style.removeProperty("--width");
  }

  /** Keeps the middle of the frame where it is. */
  zoom(factor: number): void {
    const frame = this.#frame;
    const x = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const y = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    const width = frame.firstElementChild?.getBoundingClientRect().width ?? 0;
    frame.style.setProperty("--width", `${Math.max(width * factor, 40)}px`);
    frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
  }

  /** Shows all of it, however small, and goes on doing so as the frame or the flow changes. */
  fit(): void {
    this.#frame.style.setProperty("--width", "var(--fitting-width)");
  }

  #layOut(source: string): void {
    const { svg, width, height } = source === "" ? { svg: "", width: 1, height: 1 } : mermaid.renderSync(source);
    this.#frame.innerHTML = svg;
    // As an image, it would hide its shapes from a screen reader.
    this.#frame.firstElementChild?.setAttribute("role", "group");
    this.#frame.style.setProperty("--natural-width", `${width}px`);
    this.#frame.style.setProperty("--aspect", String(width / height));
    this.#source = source;
    this.#point(undefined);
  }

  #describe(shape: SVGElement, node: PreviewNode): void {
    const faults = node.faults ?? [];
    shape.dataset.path = node.path;
    mark(shape, faults.length > 0 ? "fault" : node.state);
    shape.ariaLabel = [node.path, node.summary, ...faults].filter(Boolean).join(": ");
    shape.role = "link";
    shape.tabIndex = 0;
    shape.onclick = () => this.#choose(node.id);
    shape.onkeydown = (event) => {
      if (event.key === "Enter") {
        this.#choose(node.id);
      }
    };
    shape.onmouseenter = shape.onfocus = () => this.#point(shape);
    shape.onmouseleave = shape.onblur = () => this.#point(undefined);
  }

  /** Shows a shape's faults and outcome beside it. */
  #point(shape: SVGElement | undefined): void {
    const tip = this.#tip;
    const node = this.#nodes.get(shape?.dataset.id ?? "");
    this.#pointed = shape;
    tip.hidden = node?.faults === undefined && !node?.summary;
    if (shape === undefined || node === undefined) {
      return;
    }
    const lines = node.faults?.map((fault) => make("p", { class: "fault" }, fault)) ?? [make("p", {}, node.summary)];
    update(tip, make("strong", {}, node.path), ...lines);
    // A flow runs downwards, so the tip hides least at a shape's side.
    const { right, top, bottom } = shape.getBoundingClientRect();
    const lastLeft = innerWidth - tip.offsetWidth - 8;
    const fitsBeside = right + 14 <= lastLeft || shape.classList.contains("cluster");
    tip.style.left = `${Math.max(8, Math.min(right + 14, lastLeft))}px`;
    tip.style.top = `${Math.max(8, Math.min(fitsBeside ? top : bottom + 6, innerHeight - tip.offsetHeight - 8))}px`;
  }
}
