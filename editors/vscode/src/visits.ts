import * as vscode from "vscode";
import type { Documents } from "./documents.ts";
import { columnOf, lastRun } from "./flows.ts";
import type { Launcher } from "./launcher.ts";
import { signs, type LastRun, type Request, type View, type Visit } from "./protocol.ts";
import type { Server } from "./server.ts";
import type { Tries } from "./tries.ts";

/** Opens what the visits of a real run were given, and what they made. */
export class Visits {
  readonly #server: Server;
  readonly #launcher: Launcher;
  readonly #documents: Documents;
  readonly #tries: Tries;

  constructor(server: Server, launcher: Launcher, documents: Documents, tries: Tries) {
    this.#server = server;
    this.#launcher = launcher;
    this.#documents = documents;
    this.#tries = tries;
  }

  /** A node's visits in the flow's last run. */
  async of(flow: string, node: string): Promise<View["chosen"]> {
    const run = await lastRun(this.#server, { uri: flow, node });
    return { node, visits: run.visits.map((visit) => ({ ...visit, opens: this.#opens(run, visit) })) };
  }

  /** Asks which visit and what of it, unless the request says. */
  async open(request: Request): Promise<void> {
    const run = await lastRun(this.#server, request);
    const { visit, open } = request.open === undefined ? await this.#pick(run) : request;
    if (visit === undefined || open === undefined) {
      return;
    }
    const tried = this.#tries.of(run, visit).get(open);
    if (tried !== undefined) {
      await this.#tries.show(tried, open, columnOf(request.uri));
      return;
    }
    const text = await this.#read(request.uri, run, visit, open);
    const document = await this.#documents.open(run.dir, `${visit} ${open}`, open === "diff" ? "diff" : "markdown", text);
    await vscode.window.showTextDocument(document, { viewColumn: columnOf(request.uri) });
  }

  #opens(run: LastRun, visit: Visit): string[] {
    return [...visit.parts, ...(visit.writes ? ["diff"] : []), ...this.#tries.of(run, visit.path).keys()];
  }

  async #pick(run: LastRun): Promise<Pick<Request, "visit" | "open">> {
    if (run.node === undefined) {
      throw new Error("Put the cursor in a node, or in its section.");
    }
    const items = run.visits.flatMap((visit) =>
      this.#opens(run, visit).map((open) => ({
        label: `${signs[visit.state]} ${visit.path} ${open}`,
        description: visit.summary,
        visit: visit.path,
        open,
      })),
    );
    if (items.length === 0) {
      throw new Error(`The last run has nothing to open at ${run.node}.`);
    }
    const picked = await vscode.window.showQuickPick(items, { title: `${run.node} in the last run` });
    return picked ?? {};
  }

  async #read(flow: string, run: LastRun, visit: string, part: string): Promise<string> {
    if (part === "diff") {
      const patch = await this.#launcher.read(["diff", run.dir, `--visit=${visit}`], run.root);
      return patch || `${visit} changed no file.\n`;
    }
    const { text } = (await this.#server.execute("combo.visit", { uri: flow, visit, part, show: false })) as { text: string };
    return text;
  }
}
