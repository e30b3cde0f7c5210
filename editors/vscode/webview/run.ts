// The part of the page under the diagram: the last run, its question, and the visits of the chosen node.
import { signs, type RealRun, type Request, type State, type View } from "../src/protocol.ts";
import { button, element, make, update, type Child } from "./dom.ts";
import { draftOf } from "./drafts.ts";
import { questionForm } from "./question.ts";

const words: Record<State, string> = {
  running: "running",
  ok: "ok",
  bad: "ended with bad news",
  failed: "failed",
  stopped: "stopped",
  paused: "paused",
  unreached: "not started",
};

export function showRun(view: View): void {
  const { run, uri } = view.preview;
  element("run").hidden = run === undefined;
  if (run === undefined) {
    return;
  }
  const request = { uri, dir: run.real?.dir };
  const question = run.real?.question;
  const draft = run.real && draftOf(run.real);
  element("run").dataset.state = run.state;
  update(element("run-title"), sign(run.state), `${run.title}: ${question ? "waiting for your answer" : words[run.state]}`);
  update(element("run-summary"), run.summary);
  update(element("run-actions"), ...(run.real && view.trusted ? actions(view, run.real, request) : []));
  update(element("question"), question && draft && questionForm(request, question, draft));
  // It stays while a reply is on its way, so that one which is refused need not be typed again.
  element("question").inert = view.working || !view.trusted;
  update(element("why"), question === undefined && run.real?.why);
  update(element("visits"), view.chosen && visitList(view.chosen, request, view.trusted));
  element("run-text").hidden = view.chosen !== undefined;
  update(element("run-text"), run.text);
}

function actions({ working, preview }: View, run: RealRun, request: Request): Child[] {
  if (working || run.live) {
    return [];
  }
  return [
    run.resumable && !run.question && button({ kind: "command", command: "resume", request }, { class: "primary" }, "Resume"),
    preview.faults === 0 && button({ kind: "command", command: "rerun", request }, {}, "Rerun…"),
  ];
}

function visitList({ node, visits }: NonNullable<View["chosen"]>, run: Request, trusted: boolean): HTMLElement {
  const rows = visits.map(({ path, state, summary, opens, triable }) => {
    const request = { ...run, node, visit: path };
    const links = opens.map((open) => button({ kind: "command", command: "openVisit", request: { ...request, open } }, {}, open));
    const paid = { class: "paid", title: "Runs this visit again on today's prompt. It calls a real model." };
    const again = trusted && triable && button({ kind: "command", command: "tryPrompt", request }, paid, "Try the prompt");
    const outcome = make("span", { class: "outcome" }, sign(state), make("strong", {}, path), make("span", {}, summary));
    return make("li", {}, outcome, make("span", { class: "links" }, ...links, again));
  });
  return make(
    "div",
    {},
    make("h2", {}, `Visits of ${node}`, button({ kind: "choose" }, {}, "Show the whole run")),
    rows.length === 0 ? make("p", {}, "The run has not been here.") : make("ul", {}, ...rows),
  );
}

function sign(state: State): HTMLElement {
  return make("span", { class: "sign", "data-state": state, role: "img", "aria-label": words[state] }, signs[state]);
}
