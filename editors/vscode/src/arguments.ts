// The arguments of each use of `combo` that calls models. `flags` is the setting combo.runArguments.
import type { Visit } from "./protocol.ts";

/** The limits and permissions, which hold for one process. The rest of a launch, such as its model, is kept with the run. */
const everyLife = ["--timeout", "--max-tokens", "--max-cost", "--max-requests", "--concurrency", "--allow-pi-edits"];
const json = "--format=json";

/** The input comes on stdin, so that none is taken for a flag. */
export function runArguments(flags: string[], flow: string): string[] {
  return ["run", ...flags, asking(flags), json, "--", flow, "-"];
}

export function resumeArguments(flags: string[], dir: string, reply?: string): string[] {
  const again = only(flags, [...everyLife, "--no-sandbox", "--fallback", "--include-changes"]);
  const answer = reply === undefined ? [] : [`--reply=${reply}`];
  return ["resume", dir, ...again, asking(flags), ...answer, json];
}

export function planArguments(flags: string[], dir: string): string[] {
  return [...rerun(flags, dir), "--plan"];
}

export function rerunArguments(flags: string[], dir: string): string[] {
  return [...rerun(flags, dir), json];
}

export function tryArguments(flags: string[], dir: string, visit: Pick<Visit, "path" | "writes">): string[] {
  // A try refuses to run commands with no sandbox. An agent that runs none may need the flag, for the rest of the flow to be admitted.
  const sandbox = visit.writes ? [] : ["--no-sandbox"];
  return ["rerun", dir, ...only(flags, [...everyLife, ...sandbox, "--trust-project"]), asking(flags), `--only=${visit.path}`, json];
}

function rerun(flags: string[], dir: string): string[] {
  return ["rerun", dir, ...only(flags, [...everyLife, "--no-sandbox", "--fallback", "--trust-project"]), asking(flags)];
}

/** A question pauses the run for the preview to show, unless the setting says that nobody is there. */
function asking(flags: string[]): string {
  return only(flags, ["--ask"]).at(-1)?.endsWith("nobody") ? "--ask=nobody" : "--ask=pause";
}

/** Keeps the named flags, each with its value. */
function only(flags: string[], names: string[]): string[] {
  let current = "";
  return flags.filter((word) => {
    current = /^--[^=]+/.exec(word)?.[0] ?? current;
    return names.includes(current);
  });
}
