import { existsSync } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";
import { tryArguments } from "./arguments.ts";
import type { Documents } from "./documents.ts";
import { withoutLinks } from "./errors.ts";
import { columnOf, lastRun, saveFlow } from "./flows.ts";
import type { Job, Tried } from "./jobs.ts";
import { requireTrust, userFlags, type Launcher } from "./launcher.ts";
import { signs, type LastRun, type Request, type Visit } from "./protocol.ts";
import type { Server } from "./server.ts";

/** Tries today's prompt on a visit of the last run. `combo` keeps nothing of a try, so its job is kept for as long as the run is. */
export class Tries {
  readonly #server: Server;
  readonly #launcher: Launcher;
  readonly #documents: Documents;
  readonly #changed: () => void;
  /** Those that have an answer, oldest first. */
  readonly #kept: Job[] = [];

  /** `changed` is called when a visit has one more try. */
  constructor(server: Server, launcher: Launcher, documents: Documents, changed: () => void) {
    this.#server = server;
    this.#launcher = launcher;
    this.#documents = documents;
    this.#changed = changed;
  }

  /** Takes up a try that another window started, or this one before its reload. */
  async adopt(job: Job, tried: Tried): Promise<void> {
    if (!job.seen) {
      await this.#launcher.claiming(claimOf(tried), () => this.#follow(job, tried));
    } else if (existsSync(tried.dir)) {
      this.#kept.push(job);
    } else {
      job.remove();
    }
  }

  /** A visit's tries by name: "try 1" and so on. Those on the flow's earlier runs are among them, so that a rerun hides none. */
  of({ flow, root }: Pick<LastRun, "flow" | "root">, visit: string): Map<string, Job> {
    const jobs = this.#kept.filter(({ order }) => order.flow === flow && order.cwd === root && order.tries?.visit === visit);
    return new Map(jobs.map((job, index) => [`try ${index + 1}`, job]));
  }

  async start(request: Request): Promise<void> {
    requireTrust();
    const { flow, dir, root, live, node, visits } = await lastRun(this.#server, request);
    if (node === undefined) {
      throw new Error("Put the cursor in an agent's node, or in its section.");
    }
    if (live) {
      throw new Error("The last run is still going. A prompt can be tried once it has ended or paused.");
    }
    const triable = visits.filter(({ path, triable }) => triable && path === (request.visit ?? path));
    if (triable.length === 0) {
      throw new Error(`The last run has no agent's answer at ${node} to compare a try with.`);
    }
    const picked = await this.#launcher.once(`${dir} pick`, "Choose a visit first", () => pickVisit(triable));
    if (picked === undefined) {
      return;
    }
    const tried = { dir, visit: picked.path };
    await this.#launcher.once(claimOf(tried), `${picked.path} is being tried already`, async () => {
      await saveFlow(request.uri, root);
      const job = await this.#launcher.start({ flow, tries: tried, args: tryArguments(userFlags(), dir, picked), cwd: root });
      await this.#follow(job, tried);
    });
  }

  /** Opens a try's answer beside that of the run that it was made on. */
  async show(job: Job, name: string, viewColumn: vscode.ViewColumn): Promise<void> {
    const { before, tries: [after] = [] } = job.result() ?? {};
    if (job.order.tries === undefined || before === undefined || after === undefined) {
      throw new Error(`The answer of ${name} is gone.`);
    }
    const { dir, visit } = job.order.tries;
    const left = await this.#documents.open(dir, `${visit} before`, "combo-answer", before.text);
    const right = await this.#documents.open(dir, `${visit} ${name}`, "combo-answer", after.text.replace(", try 1", `, ${name}`));
    const title = `${visit}: run ${basename(dir)} ↔ ${name}`;
    await vscode.commands.executeCommand("vscode.diff", left.uri, right.uri, title, { viewColumn, preview: false });
    // VS Code leaves the left side of a narrow diff editor unwrapped, whatever the settings say, until wrapping has been toggled.
    await vscode.commands.executeCommand("editor.action.toggleWordWrap");
    await vscode.commands.executeCommand("editor.action.toggleWordWrap");
  }

  async #follow(job: Job, { visit }: Tried): Promise<void> {
    const progress = { location: vscode.ProgressLocation.Notification, title: withoutLinks(`Trying ${visit}`), cancellable: true };
    await vscode.window.withProgress(progress, (_, token) => {
      token.onCancellationRequested(() => job.stop());
      return job.ended();
    });
    const tried = job.result()?.tries?.[0];
    if (tried === undefined || (job.stopped && !tried.ok)) {
      const trouble = job.trouble();
      job.remove();
      if (trouble !== undefined) {
        throw new Error(trouble);
      }
      return;
    }
    this.#kept.push(job);
    this.#changed();
    const { flow, cwd: root } = job.order;
    await this.show(job, `try ${this.of({ flow, root }, visit).size}`, columnOf(flow));
    job.markSeen();
  }
}

/** A visit is one and the same from its own flow, from a caller and from the preview. */
function claimOf({ dir, visit }: Tried): string {
  return `${dir} try ${visit}`;
}

async function pickVisit(visits: Visit[]): Promise<Visit | undefined> {
  if (visits.length === 1) {
    return visits[0];
  }
  const items = visits.map((visit) => ({ label: `${signs[visit.state]} ${visit.path}`, description: visit.summary, visit }));
  // The second click of a double click would otherwise close the list.
  const picked = await vscode.window.showQuickPick(items, { title: "Try the prompt on which visit?", ignoreFocusOut: true });
  return picked?.visit;
}
