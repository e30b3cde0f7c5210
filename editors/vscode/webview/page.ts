// The preview's page: a header, the diagram, the faults and the last run. A flow's text only ever becomes text, or goes through Mermaid.
import type { FromPage, Preview, View } from "../src/protocol.ts";
import { Diagram } from "./diagram.ts";
import { button, element, make, update } from "./dom.ts";
import { showRun } from "./run.ts";
import { keep, send, state } from "./state.ts";

const diagram = new Diagram(element("diagram"), element("tip"), (id) => send({ kind: "choose", id }));

function show(view: View): void {
  const { preview } = view;
  if (preview.uri !== state().flow) {
    keep({ flow: preview.uri });
    diagram.clear();
  }
  showHeader(view);
  showFaults(preview);
  showRun(view);
  try {
    diagram.draw(preview, view.chosen?.node);
  } catch (error) {
    diagram.clear();
    update(element("notice"), `Not drawn: ${error instanceof Error ? error.message : String(error)}`);
  }
}

function showHeader({ preview: { uri, name, faults }, working, trusted }: View): void {
  const offIf = (off: boolean): Record<string, string> => (off ? { disabled: "" } : {});
  update(element("name"), name);
  update(element("notice"), faults > 0 && `${faults} ${faults === 1 ? "fault" : "faults"} to fix`);
  update(
    element("launch"),
    button({ kind: "command", command: "showDryRun", request: { uri } }, { class: "primary", ...offIf(faults > 0) }, "Dry run"),
    working
      ? button({ kind: "command", command: "stopRun", request: { uri } }, {}, "Stop")
      : button({ kind: "command", command: "runInTerminal", request: { uri } }, offIf(faults > 0 || !trusted), "Run…"),
  );
}

function showFaults({ nodes = [], otherFaults = [] }: Preview): void {
  // A block may have two shapes, which hold the same faults.
  const faulty = new Map(nodes.filter(({ faults }) => faults).map((node) => [JSON.stringify(node.location), node]));
  const onNodes = [...faulty.values()].flatMap(({ id, path, faults = [] }) =>
    faults.map((fault) => make("li", { class: "fault" }, button({ kind: "choose", id }, {}, path), fault)),
  );
  update(element("faults"), ...onNodes, ...otherFaults.map((fault) => make("li", { class: "fault" }, fault)));
}

/** Sends a button's message. The one beside a reply's box takes what was typed. */
function press(pressed: HTMLElement): void {
  const message = JSON.parse(pressed.dataset.message ?? "") as FromPage;
  const box = pressed.closest(".typed")?.querySelector("textarea");
  if (box && message.kind === "command") {
    message.request.reply = box.value;
  }
  send(message);
}

addEventListener("click", ({ target, detail: clicks }) => {
  const pressed = target instanceof Element ? target.closest<HTMLElement>("[data-message]") : null;
  // By a double click's second, another button may have taken the place of the first: the next question's, or Stop.
  if (pressed !== null && clicks < 2) {
    press(pressed);
  }
});
element("question").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) {
    element("question").querySelector<HTMLElement>(".typed button")?.click();
  }
};
element("fold").onclick = () => (element("fold").ariaExpanded = String(element("fold").ariaExpanded !== "true"));
element("smaller").onclick = () => diagram.zoom(0.8);
element("larger").onclick = () => diagram.zoom(1.25);
element("fit").onclick = () => diagram.fit();
addEventListener("message", (event: MessageEvent<View>) => show(event.data));
send({ kind: "ready" });
