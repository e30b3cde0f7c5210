import * as vscode from "vscode";
import { planArguments, rerunArguments, resumeArguments, runArguments } from "./arguments.ts";
import { reporting, withoutLinks } from "./errors.ts";
import { canonical, flowName, lastRun } from "./flows.ts";
import type { Job } from "./jobs.ts";
import { requireTrust, saveFlow, userFlags, type Launcher } from "./launcher.ts";
import type { Request } from "./protocol.ts";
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

  constructor(server: Server, launcher: Launcher, display: Display) {
    this.#server = server;
    this.#launcher = launcher;
    this.#display = display;
  }

  isWorking(flow: string): boolean {
    return this.#working.has(flow);
  }

  /** Takes up the runs that were started before the window was reloaded or closed. */
  adopt(): void {
    for (const job of this.#launcher.jobs().filter(({ order }) => order.tries === undefined)) {
      this.#terminal(job.order.flow).show();
      void reporting(() => this.#launcher.once(job.order.flow, () => this.#follow(job)))();
    }
  }

  async run({ uri }: Request): Promise<void> {
    const preview = await this.#server.preview(uri);
    if (preview === null) {
      throw new Error("This file is not a flow.");
    }
    const flow = canonical(preview.uri);
    await this.#alone(flow, async () => {
      const input = await vscode.window.showInputBox({
        title: `Run ${flowName(flow)}`,
        prompt: "The flow's input. This run calls real models.",
        ignoreFocusOut: true,
      });
      if (input === undefined) {
        return;
      }
      // Agents read and edit the files on disk, so all are saved, as before a task.
      await vscode.workspace.saveAll();
      await saveFlow(flow);
      await this.#display.show(flow);
      this.#terminal(flow).show();
      const args = runArguments(userFlags(), vscode.Uri.parse(flow).fsPath);
      await this.#follow(await this.#launcher.start({ flow, args, cwd: preview.root, input }));
    });
  }

  /** A rerun takes back the old run's changes, and may reuse nothing, so its plan is confirmed first. */
  async rerun({ uri, dir }: Request): Promise<void> {
    const run = await lastRun(this.#server, { uri, dir });
    const flow = canonical(run.flow);
    await this.#alone(flow, async () => {
      await saveFlow(uri);
      const plan = await this.#launcher.read(planArguments(userFlags(), run.dir), run.root);
      const asked = `Rerun ${flowName(flow)}? What runs calls real models.`;
      const agreed = await vscode.window.showInformationMessage(asked, { modal: true, detail: plan.replace(/ {2,}/g, ": ") }, "Rerun");
      if (agreed === undefined) {
        return;
      }
      await this.#display.show(uri);
      this.#terminal(flow).show();
      await this.#follow(await this.#launcher.start({ flow, args: rerunArguments(userFlags(), run.dir), cwd: run.root }));
    });
  }

  /** Goes on with the last run. One that waits on a question shows that, unless the request answers it. */
  async resume({ uri, dir, visit, reply }: Request): Promise<void> {
    const run = await lastRun(this.#server, { uri, dir, dropDryRun: true });
    const flow = canonical(run.flow);
    await this.#alone(flow, async () => {
      if (reply !== undefined && visit !== run.question?.visit) {
        throw new Error("That question has been answered already.");
      }
      await this.#display.show(uri);
      if (run.question === undefined || reply !== undefined) {
        await this.#follow(await this.#launcher.start({ flow, args: resumeArguments(userFlags(), run.dir, reply), cwd: run.root }));
      }
    });
  }

  async stop({ uri }: Request): Promise<void> {
    // A launch can be stopped before it has a run.
    const run = this.isWorking(uri) ? undefined : await lastRun(this.#server, { uri });
    const job = this.#working.get(canonical(run?.flow ?? uri));
    if (job === undefined) {
      throw new Error(run?.live ? "This run was started elsewhere. Stop it there." : `${flowName(uri)} is not running.`);
    }
    job.stop();
  }

  async #alone(flow: string, work: () => Promise<void>): Promise<void> {
    requireTrust();
    if (this.isWorking(flow)) {
      vscode.window.setStatusBarMessage(`${flowName(flow)} is running already`, 5000);
      return;
    }
    await this.#launcher.once(flow, work);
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
