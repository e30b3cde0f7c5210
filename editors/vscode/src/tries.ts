import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { tryArguments } from "./arguments.ts";
import type { Documents } from "./documents.ts";
import { reporting, withoutLinks } from "./errors.ts";
import { columnOf, lastRun } from "./flows.ts";
import type { Job } from "./jobs.ts";
import { requireTrust, saveFlow, userFlags, type Launcher } from "./launcher.ts";
import { signs, type Request, type Visit } from "./protocol.ts";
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

  /** Takes up the tries from before the window was reloaded or closed. */
  adopt(): void {
    for (const job of this.#launcher.jobs()) {
      const { flow, tries } = job.order;
      if (tries === undefined) {
        continue;
      }
      if (!job.seen) {
        void reporting(() => this.#launcher.once(`${flow} ${tries.node}`, () => this.#follow(job, tries.dir, tries.visit)))();
      } else if (existsSync(tries.dir)) {
        this.#kept.push(job);
      } else {
        job.remove();
      }
    }
  }

  /** A visit's tries by name: "try 1" and so on. */
  of(dir: string, visit: string): Map<string, Job> {
    const jobs = this.#kept.filter(({ order }) => order.tries?.dir === dir && order.tries.visit === visit);
    return new Map(jobs.map((job, index) => [`try ${index + 1}`, job]));
  }

  async start(request: Request): Promise<void> {
    requireTrust();
    const flow = request.uri;
    const { dir, root, live, node, visits } = await lastRun(this.#server, request);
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
    await this.#launcher.once(`${flow} ${node}`, async () => {
      const picked = await pickVisit(triable);
      if (picked === undefined) {
        return;
      }
      const visit = picked.path;
      await saveFlow(flow);
      const job = await this.#launcher.start({
        flow,
        tries: { dir, node, visit },
        args: tryArguments(userFlags(), dir, picked),
        cwd: root,
      });
      await this.#follow(job, dir, visit);
    });
  }

  /** Opens the run's answer and a try's side by side. */
  async show(dir: string, visit: string, name: string): Promise<void> {
    const job = this.of(dir, visit).get(name);
    const result = job?.result();
    const tried = result?.tries?.[0];
    if (job === undefined || result?.before === undefined || tried === undefined) {
      throw new Error(`${visit} has no ${name}.`);
    }
    const left = await this.#documents.open(dir, `${visit} before`, "combo-answer", result.before.text);
    const right = await this.#documents.open(dir, `${visit} ${name}`, "combo-answer", tried.text);
    const options = { viewColumn: columnOf(job.order.flow), preview: false };
    await vscode.commands.executeCommand("vscode.diff", left.uri, right.uri, `${visit}: before ↔ ${name}`, options);
    // VS Code leaves the left side of a narrow diff editor unwrapped, whatever the settings say, until wrapping has been toggled.
    await vscode.commands.executeCommand("editor.action.toggleWordWrap");
    await vscode.commands.executeCommand("editor.action.toggleWordWrap");
  }

  async #follow(job: Job, dir: string, visit: string): Promise<void> {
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
    await this.show(dir, visit, `try ${this.of(dir, visit).size}`);
    job.markSeen();
  }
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
