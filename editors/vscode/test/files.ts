// Steps about the editor's files: their problems as they come and go, their prose, and the shipped ones.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { command, editorLine, goTo, openFile, preview, problems, statusBar } from "./actions.ts";
import type { Step } from "./sitting.ts";
import { write, type Workbench } from "./workbench.ts";

/** They start and end with no editor open, and leave the project as they found it. */
export const fileSteps: Step[] = [nothingOpen, createAgent, undoneRename, branchWithoutTheAgent, newName, prose, shippedIsReadOnly];

const flowPath = ".pi/flows/greet.md";
const flow = (agent: string): string =>
  `---\nname: greet\ndescription: Greets\ninput: string\nnodes:\n  - id: a\n    agent: ${agent}\n    reads: [input]\n---\n## a\nSay hello politely.\n`;

async function nothingOpen({ page, project }: Workbench): Promise<void> {
  write(join(project, flowPath), flow("doorman"));
  await problems(page, 1).waitFor();
}

async function createAgent({ page }: Workbench): Promise<void> {
  await openFile(page, "greet.md");
  await goTo(page, 7, 14);
  await page.locator(".codicon-lightbulb-autofix, .codicon-gutter-lightbulb-auto-fix").first().waitFor();
  await command(page, "Auto Fix");
  await tab(page, "doorman.md");
  await editorLine(page, "name: doorman").waitFor();
  await command(page, "File: Save All");
  await problems(page, 0).waitFor();
}

async function undoneRename({ page }: Workbench): Promise<void> {
  const shows = async (agent: string): Promise<void> => {
    await editorLine(page, `agent: ${agent}`).waitFor();
    await page.locator(".tab", { hasText: `${agent}.md` }).waitFor();
    await command(page, "File: Save All");
    await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
    await problems(page, 0).waitFor();
  };
  const rename = async (): Promise<void> => {
    await goTo(page, 7, 14);
    await page.keyboard.press("F2");
    await page.locator("input.rename-input:focus").fill("welcomer");
    await page.keyboard.press("Enter");
    await shows("welcomer");
  };
  await page.locator(".tab", { hasText: "greet.md" }).click();
  await rename();
  await page.keyboard.press("Control+z");
  await shows("doorman");
  // The abandoned name is free.
  await rename();
}

async function branchWithoutTheAgent({ page, project }: Workbench): Promise<void> {
  // The repository is apart, since the project may have one of its own.
  const repository = join(project, "../branches.git");
  const env = { PATH: process.env.PATH, GIT_DIR: repository, GIT_WORK_TREE: project, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (line: string): unknown =>
    execFileSync("git", `-c user.name=t -c user.email=t@example.com ${line}`.split(" "), { cwd: project, env, stdio: "pipe" });
  ["init", "commit --allow-empty -m none", "branch without", "add .pi/agents/welcomer.md", "commit -m agent"].forEach(git);
  git("checkout without");
  await problems(page, 1).waitFor();
  await page.locator(".tab", { hasText: "welcomer.md" }).waitFor();
  git("checkout -");
  await problems(page, 0).waitFor();
  git("checkout without");
  await problems(page, 1).waitFor();
  // A new server has never seen the tab's file.
  await command(page, "Combo: Restart Language Server");
  write(join(project, flowPath), flow("welcomer").replace("[input]", "[inptu]"));
  await problems(page, 2).waitFor();
  await editorLine(page, "inptu").waitFor();
}

/** The file has the word "politely", which the editor must not put in place of the id. */
async function newName({ page }: Workbench): Promise<void> {
  await goTo(page, 6, 10);
  await page.keyboard.press("Backspace");
  await page.keyboard.type("polite", { delay: 100 });
  await command(page, "Trigger Suggest");
  await page.locator(".suggest-widget", { hasText: "No suggestions" }).waitFor();
  await page.keyboard.press("Enter");
  await statusBar(page, "Ln 7, Col 5").waitFor();
  await page.keyboard.press("Control+/");
  await page.locator(".editor-instance .view-line", { hasText: /^\s+#\s*$/ }).waitFor();
  await page.locator(".editor-instance .view-line", { hasText: /id:\spolite(?!ly)/ }).waitFor();
  await command(page, "File: Revert File");
}

async function prose({ page }: Workbench): Promise<void> {
  await select(page, 11, 5);
  await page.keyboard.type("*_`");
  await editorLine(page, "Say *_`hello`_* politely.").waitFor();

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate('navigator.clipboard.writeText("https://example.com/a")');
  await select(page, 11, 17);
  await page.keyboard.press("Control+v");
  await editorLine(page, "[politely](https://example.com/a).").waitFor();
  await page.keyboard.press("Escape");
  await select(page, 3, 14);
  await page.keyboard.press("Control+v");
  await editorLine(page, "description: https://example.com/a").waitFor();

  await page.keyboard.press("Control+Shift+v");
  await preview(page).getByRole("link", { name: "politely" }).waitFor();
  await command(page, "View: Close Editor");
  await tab(page, "greet.md");
  await command(page, "File: Revert File");
}

async function shippedIsReadOnly({ page, project }: Workbench): Promise<void> {
  write(join(project, flowPath), flow("scout"));
  await editorLine(page, "agent: scout").waitFor();
  await problems(page, 0).waitFor();
  await goTo(page, 7, 14);
  await page.keyboard.press("F12");
  await tab(page, "scout.md");
  await editorLine(page, "name: scout").waitFor();
  await page.keyboard.type("x");
  await page.locator(".monaco-editor-overlaymessage", { hasText: "read-only" }).waitFor();
  await command(page, "View: Close All Editors");
  await page.locator(".tab").first().waitFor({ state: "detached" });
  rmSync(join(project, flowPath));
}

function tab(page: Page, name: string): Promise<void> {
  return page.locator(".tab.active", { hasText: name }).waitFor();
}

/** Selects the word that starts at a place. */
async function select(page: Page, line: number, column: number): Promise<void> {
  await goTo(page, line, column);
  await page.keyboard.press("Control+d");
}
