import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { planArguments, rerunArguments, resumeArguments, runArguments } from "./arguments.ts";
import { reporting, withoutLinks } from "./errors.ts";
import { canonical, flowName, lastRun, saveFlow } from "./flows.ts";
import type { Job } from "./jobs.ts";
import { requireTrust, userFlags, type Launcher } from "./launcher.ts";
import type { LastRun, Preview, Request } from "./protocol.ts";
import type { Server } from "./server.ts";
import { RunTerminal } from "./terminal.ts";

/** What runs need of the preview. */
export interface Display {
  show(flow: string): Promise<void>;
  shows(flow: string): boolean;
  refresh(): void;
}

/** Starts, resumes and stops real runs: one at a time for each flow. */
export class Runs {
  readonly #server: Server;
  readonly #launcher: Launcher;
  readonly #display: Display;
  /** Both are by the flow's URI. */
  readonly #working = new Map<string, Job>();
  readonly #terminals = new Map<string, RunTerminal>();
  /** The edits that the user has chosen to go on without, by the run's directory. */
  readonly #passedOver = new Map<string, LastRun["edits"]>();

  constructor(server: Server, launcher: Launcher, display: Display) {
    this.#server = server;
    this.#launcher = launcher;
    this.#display = display;
  }

  isWorking(flow: string): boolean {
    return this.#working.has(flow);
  }

  /** Takes up a run that another window started, or this one before its reload. */
  async adopt(job: Job): Promise<void> {
    this.#terminal(job.order.flow).show();
    await this.#launcher.claiming(job.order.flow, () => this.#follow(job));
  }

  async run({ uri }: Request): Promise<void> {
    const preview = await this.#soundFlow(uri);
    const flow = canonical(preview.uri);
    await this.#alone(flow, async () => {
      const last = await lastRun(this.#server, { uri }).catch(() => undefined); // There may be none.
      const input = await vscode.window.showInputBox({
        title: `Run ${flowName(flow)}`,
        prompt: `The flow's input. This run calls real models${last?.live ? ", beside one that is still going" : ""}.`,
        ignoreFocusOut: true,
      });
      if (input === undefined) {
        return;
      }
      // Agents read and edit the files on disk, so all are saved, as before a task.
      await vscode.workspace.saveAll();
      await saveFlow(flow, preview.root);
      await this.#display.show(flow);
      this.#terminal(flow).show();
      const args = runArguments(userFlags(), vscode.Uri.parse(flow).fsPath);
      await this.#follow(await this.#launcher.start({ flow, args, cwd: preview.root, input }));
    });
  }

  async rerun({ uri, dir }: Request): Promise<void> {
    const run = await lastRun(this.#server, { uri, dir });
    await this.#alone(run.flow, () => this.#rerun(uri, run));
  }

  /** Goes on with the last run. One that waits on a question shows that, unless the request answers it. */
  async resume({ uri, dir, visit, reply }: Request): Promise<void> {
    const run = await lastRun(this.#server, { uri, dir, dropDryRun: true });
    await this.#alone(run.flow, async () => {
      if (reply !== undefined && visit !== run.question?.visit) {
        throw new Error("That question has been answered already.");
      }
      await this.#display.show(uri);
      if (run.question !== undefined && reply === undefined) {
        return;
      }
      const wanted = await this.#resumeOrRerun(run);
      if (wanted === "Rerun…") {
        await this.#rerun(uri, run);
      } else if (wanted === "Resume") {
        const args = resumeArguments(userFlags(), run.dir, reply);
        await this.#follow(await this.#launcher.start({ flow: run.flow, args, cwd: run.root }));
      }
    });
  }

  async stop({ uri }: Request): Promise<void> {
    // A launch can be stopped before it has a run.
    const run = this.isWorking(uri) ? undefined : await lastRun(this.#server, { uri });
    const job = this.#working.get(run?.flow ?? uri);
    if (job === undefined) {
      throw new Error(run?.live ? "This run was started elsewhere. Stop it there." : `${flowName(uri)} is not running.`);
    }
    job.stop();
  }

  /** A rerun takes back the old run's changes, and may reuse nothing, so its plan is confirmed first. */
  async #rerun(uri: string, { flow, dir, root }: LastRun): Promise<void> {
    await this.#soundFlow(uri);
    await saveFlow(uri, root);
    const plan = await this.#launcher.read(planArguments(userFlags(), dir), root);
    const asked = `Rerun ${flowName(flow)}? What runs calls real models.`;
    const agreed = await vscode.window.showInformationMessage(asked, { modal: true, detail: plan.replace(/ {2,}/g, ": ") }, "Rerun");
    if (agreed === undefined) {
      return;
    }
    await this.#display.show(uri);
    this.#terminal(flow).show();
    await this.#follow(await this.#launcher.start({ flow, args: rerunArguments(userFlags(), dir), cwd: root }));
  }

  /** Whoever has edited a prompt may not want to pay for the old one, and is asked once for each edit. */
  async #resumeOrRerun({ dir, edits = {} }: LastRun): Promise<"Resume" | "Rerun…" | undefined> {
    const names = Object.keys(edits)
      .map((path) => basename(path))
      .join(", ");
    if (names === "" || isDeepStrictEqual(edits, this.#passedOver.get(dir))) {
      return "Resume";
    }
    const detail = "Resume goes on with the text that the run began with. Rerun takes today's, and pays only for what has changed.";
    const wanted = await vscode.window.showWarningMessage(
      `Edited since this run began: ${names}`,
      { modal: true, detail },
      "Rerun…",
      "Resume",
    );
    if (wanted === "Resume") {
      this.#passedOver.set(dir, edits);
    }
    return wanted;
  }

  async #soundFlow(uri: string): Promise<Preview> {
    const preview = await this.#server.preview(uri);
    if (preview === null) {
      throw new Error("This file is not a flow.");
    }
    if (preview.faults > 0) {
      throw new Error(`${preview.name} has faults to fix first.`);
    }
    return preview;
  }

  async #alone(flow: string, work: () => Promise<void>): Promise<void> {
    requireTrust();
    await this.#launcher.once(flow, `${flowName(flow)} is running already`, work);
  }

  #terminal(flow: string): RunTerminal {
    let terminal = this.#terminals.get(flow);
    if (terminal === undefined || terminal.closed) {
      terminal = new RunTerminal(`combo ${flowName(flow)}`, () => this.#working.get(flow)?.stop());
      this.#terminals.set(flow, terminal);
    }
    return terminal;
  }

  /** Copies a job's progress to its flow's terminal, and then says how it ended. */
  async #follow(job: Job): Promise<void> {
    const { flow } = job.order;
    const terminal = this.#terminal(flow);
    let copied = 0;
    const copy = (): void => {
      const progress = job.progress();
      terminal.write(progress.slice(copied));
      copied = progress.length;
    };
    const copying = setInterval(copy, 250);
    this.#working.set(flow, job);
    this.#display.refresh();
    await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: `Running ${flowName(flow)}` }, () => job.ended());
    clearInterval(copying);
    copy();
    this.#working.delete(flow);
    this.#display.refresh();

    const result = job.result();
    const trouble = job.trouble();
    job.remove();
    // With no result, the progress has said what went wrong.
    const last = result === undefined ? undefined : (trouble ?? result.output);
    terminal.write(last === undefined ? "\n" : `${showValue(last)}\n\n`);
    if (trouble !== undefined) {
      throw new Error(trouble);
    }
    const question = result?.question;
    if (question !== undefined && !this.#display.shows(flow)) {
      void reporting(() => this.#announce(flow, question.text))();
    }
  }

  async #announce(flow: string, question: string): Promise<void> {
    const wanted = await vscode.window.showInformationMessage(withoutLinks(`${flowName(flow)} asks: ${question}`), "Answer");
    if (wanted !== undefined) {
      await lastRun(this.#server, { uri: flow, dropDryRun: true });
      await this.#display.show(flow);
    }
  }
}

/** A string is shown bare, and anything else as JSON, as `combo run` does. */
function showValue(value: unknown): string {
  return typeof value === "string" ? value.trimEnd() : JSON.stringify(value, undefined, 2);
}
