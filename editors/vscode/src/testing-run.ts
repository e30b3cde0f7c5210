import { posix } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server.ts";
import { RunCoverage } from "./testing-coverage.ts";
import { breachMessage, plainMessage } from "./testing-messages.ts";
import type { FileRun, Verdict } from "./testing-protocol.ts";
import { isOpen, itemId, testId, type TestTree } from "./testing-tree.ts";

/** Each request opens the project anew, so fewer would make a large run slow. More would delay its first results. */
const filesPerRequest = 25;

/** Some of the tests of one file, by the server's ids. */
interface Choice {
  file: vscode.TestItem;
  /** Empty for all of them. */
  only: string[];
  except: string[];
}

/** Runs tests, and marks their results as outdated once what they depend on changes. */
export class TestRunner {
  readonly #controller: vscode.TestController;
  readonly #server: Server;
  readonly #tree: TestTree;
  /** For each file with current results, the names of the flows and agents that it read. They are unknown while it runs or has faults. */
  readonly #reads = new Map<vscode.TestItem, string[] | undefined>();

  constructor(controller: vscode.TestController, server: Server, tree: TestTree) {
    this.#controller = controller;
    this.#server = server;
    this.#tree = tree;
  }

  async run(request: vscode.TestRunRequest): Promise<void> {
    await (request.include ? this.#tree.update() : this.#tree.complete());
    const choices = choicesOf(request, this.#controller);
    const run = this.#controller.createTestRun(request);
    const coverage = request.profile?.kind === vscode.TestRunProfileKind.Coverage ? new RunCoverage() : undefined;
    try {
      for (const choice of choices) {
        this.#reads.set(choice.file, undefined);
        testsOf(choice).forEach((test) => run.enqueued(test));
      }
      for (let i = 0; i < choices.length && !run.token.isCancellationRequested; i += filesPerRequest) {
        await this.#runBatch(run, choices.slice(i, i + filesPerRequest), coverage);
      }
      coverage?.report(run);
    } finally {
      run.end();
    }
  }

  /** Takes any file that has changed, come or gone. */
  outdate(uri: vscode.Uri): void {
    const name = posix.basename(uri.path);
    const id = uri.toString();
    const isRead = (reads?: string[]): boolean => uri.scheme === "file" && name.endsWith(".md") && (reads?.includes(name) ?? true);
    const stale = [...this.#reads].filter(([file, reads]) => file.id === id || isRead(reads)).map(([file]) => file);
    if (stale.length > 0) {
      this.#controller.invalidateTestResults(stale);
      stale.forEach((file) => this.#reads.delete(file));
    }
  }

  async #runBatch(run: vscode.TestRun, batch: Choice[], coverage?: RunCoverage): Promise<void> {
    batch.flatMap(testsOf).forEach((test) => run.started(test));
    const files = batch.map(({ file, only, except }) => ({ uri: file.id, only, except }));
    let results: FileRun[];
    try {
      const argument = { uri: files[0]?.uri, files, coverage: coverage !== undefined };
      results = (await this.#server.execute("combo.runTests", argument, run.token)) as FileRun[];
    } catch (error) {
      if (!run.token.isCancellationRequested) {
        const message = new vscode.TestMessage(error instanceof Error ? error.message : String(error));
        batch.flatMap(itemsOf).forEach((item) => run.errored(item, message));
      }
      return;
    }
    for (const [i, choice] of batch.entries()) {
      const result = results[i];
      if (result) {
        this.#report(run, choice, result);
        coverage?.add(result.coverage ?? []);
      }
    }
    run.appendOutput(results.map(({ text }) => text.replaceAll("\n", "\r\n")).join(""));
  }

  #report(run: vscode.TestRun, choice: Choice, { list, obstacles, verdicts = [], reads }: FileRun): void {
    const { file } = choice;
    this.#reads.set(file, reads);
    if (list && file.uri) {
      this.#tree.fill(file, list);
      // The list is of the text that ran, which may have been edited since.
      if (isOpen(file.uri)) {
        this.#tree.listSoon(file.uri);
      }
    }
    if (obstacles) {
      itemsOf(choice).forEach((item) => run.errored(item, obstacles.map(plainMessage)));
    }
    verdicts.forEach((verdict) => reportVerdict(run, file, verdict));
  }
}

function reportVerdict(run: vscode.TestRun, file: vscode.TestItem, { id, misses, breached }: Verdict): void {
  const test = file.children.get(itemId(id)) ?? file;
  if (misses === undefined) {
    run.passed(test);
    return;
  }
  const messages = misses.map((miss) => (breached ? breachMessage(miss, file.id, id) : plainMessage(miss)));
  run.failed(test, messages);
}

function choicesOf({ include, exclude = [] }: vscode.TestRunRequest, controller: vscode.TestController): Choice[] {
  const included = new Set(include ?? [...controller.items].map(([, file]) => file));
  const idsIn = (file: vscode.TestItem, items: readonly vscode.TestItem[]): string[] =>
    items.filter((item) => item.parent === file).map(testId);
  const files = new Set([...included].map((item) => item.parent ?? item));
  return [...files]
    .filter((file) => !exclude.includes(file))
    .map((file) => ({ file, only: included.has(file) ? [] : idsIn(file, [...included]), except: idsIn(file, exclude) }));
}

/** The chosen tests that are listed. */
function testsOf({ file, only, except }: Choice): vscode.TestItem[] {
  const isChosen = (id: string): boolean => !except.includes(id) && (only.length === 0 || only.includes(id));
  return [...file.children].map(([, test]) => test).filter((test) => isChosen(testId(test)));
}

/** The items that can show a fault: the chosen tests, or the file while it has none. */
function itemsOf(choice: Choice): vscode.TestItem[] {
  return choice.file.children.size === 0 ? [choice.file] : testsOf(choice);
}
