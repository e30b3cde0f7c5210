import { execFile } from "node:child_process";
import { join } from "node:path";
import * as vscode from "vscode";
import { Jobs, type Job, type Order } from "./jobs.ts";
import { findProgram } from "./programs.ts";

/** The only way to `combo`, so that trust is checked in one place: a lens and the preview pass by a command's `enablement`. */
export class Launcher {
  readonly #context: vscode.ExtensionContext;
  readonly #jobs: Jobs;
  readonly #claims = new Set<string>();

  constructor(context: vscode.ExtensionContext) {
    this.#context = context;
    // A job is its project's. A workspace's own storage will not do, since adding a folder makes another workspace.
    this.#jobs = new Jobs(join(context.globalStorageUri.fsPath, "jobs"), context.asAbsolutePath("dist/keeper.cjs"));
  }

  /** Returns the jobs of this window's projects that it has neither started nor been given before. */
  adopt(): Job[] {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const files = tabs.flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri] : []));
    const places = [...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri), ...files];
    return this.#jobs.adopt(({ cwd }) => places.some((place) => overlap(place, vscode.Uri.file(cwd))));
  }

  /** Does work that may cost money, unless the same work is under way: so a double click pays once. `busy` then says so. */
  async once<T>(what: string, busy: string, work: () => Promise<T>): Promise<T | undefined> {
    if (this.#claims.has(what)) {
      vscode.window.setStatusBarMessage(busy, 5000);
      return undefined;
    }
    return this.claiming(what, work);
  }

  /** Does work, and meanwhile keeps `once` from starting the same. */
  async claiming<T>(what: string, work: () => Promise<T>): Promise<T> {
    this.#claims.add(what);
    try {
      return await work();
    } finally {
      this.#claims.delete(what);
    }
  }

  start(order: Omit<Order, "program" | "address">): Promise<Job> {
    return this.#jobs.start({ ...order, program: this.#program() });
  }

  /** Returns what a use of `combo` that calls no model prints. */
  read(args: string[], cwd: string): Promise<string> {
    const program = this.#program();
    return new Promise((resolve, reject) => {
      execFile(program, args, { cwd, maxBuffer: Infinity }, (error, stdout, stderr) =>
        error === null ? resolve(stdout) : reject(new Error(stderr.trim() || error.message)),
      );
    });
  }

  #program(): string {
    requireTrust();
    return findProgram(this.#context, "combo");
  }
}

/** Whether either place is the other, or is inside it. */
function overlap(one: vscode.Uri, other: vscode.Uri): boolean {
  const folder = (uri: vscode.Uri): string => uri.toString().replace(/\/?$/, "/");
  return folder(one).startsWith(folder(other)) || folder(other).startsWith(folder(one));
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error("This starts combo, which needs a trusted workspace.");
  }
}

export function userFlags(): string[] {
  return vscode.workspace.getConfiguration("combo").get<string[]>("runArguments", []);
}
