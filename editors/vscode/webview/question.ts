import type { FromPage, Question, Request } from "../src/protocol.ts";
import { button, make } from "./dom.ts";
import type { Draft } from "./drafts.ts";

/** The form that answers a question. `run` names the flow and the run that asked it. */
export function questionForm(run: Request, question: Question, draft: Draft): HTMLElement {
  const answer = (reply: string): FromPage => ({ kind: "command", command: "resume", request: { ...run, visit: question.visit, reply } });
  const reads = (question.reads ?? []).map(({ address, text }) =>
    make("figure", {}, make("figcaption", {}, address), make("pre", { tabindex: "0" }, text)),
  );
  const options = optionsOf(question).map(({ label, description }) =>
    button(answer(label), { class: "option" }, make("strong", {}, label), description && make("span", {}, description)),
  );
  const typed = question.form === "free text" || question.custom === true;
  const box = make("textarea", { rows: "1", "aria-label": "Your answer", placeholder: "Your answer" }, draft.text);
  box.oninput = () => draft.keep(box.value);
  // The visit is an attribute so that the next question starts with an empty box.
  return make(
    "div",
    { role: "group", "aria-label": "Question", "data-visit": `${run.dir ?? ""} ${question.visit}`, "data-form": question.form },
    ...reads,
    make("h2", {}, question.header && make("small", {}, question.header), question.text),
    make("div", { class: "options" }, ...options),
    typed && make("div", { class: "typed" }, box, button(answer(""), { class: "primary", title: "Ctrl+Enter" }, "Send")),
  );
}

function optionsOf({ form, options = [], enough }: Question): NonNullable<Question["options"]> {
  if (form === "yes or no") {
    return [{ label: "Yes" }, { label: "No" }];
  }
  return enough ? [...options, { label: enough }] : options;
}
