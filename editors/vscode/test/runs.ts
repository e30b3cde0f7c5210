// A real run of the flow in testdata/mend, on a scripted model.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import type { Locator, Page } from "playwright-core";
import { command, dismissError, editorLine, goTo, lens, openFile, preview, screenshot, statusBar } from "./actions.ts";
import { Model, type Message, type Reply } from "./model.ts";
import type { Step } from "./sitting.ts";
import { write, type Workbench } from "./workbench.ts";

/** A shell, VS Code's variables and combo's flags would each make something of it. */
const awkward = "--help '; touch oops; ' $(touch oops) ${command:workbench.action.closeAllEditors}";
const model = new Model(script);

/** The steps start and end with no editor open. */
export async function realRuns(t: TestContext): Promise<{ prepare: (project: string) => void; steps: Step[] }> {
  const baseUrl = await model.listen();
  t.after(() => model.close());
  const prepare = (project: string): void => {
    cpSync(join(import.meta.dirname, "../../testdata/mend"), project, { recursive: true });
    const local = { baseUrl, apiKey: "none", models: [{ id: "scripted", cost: { input: 3, output: 15 } }] };
    write(join(dirname(project), ".pi/agent/models.json"), JSON.stringify({ providers: { local } }));
    // A resume refuses --model and --trust-project, and a try --fallback.
    const flags = ["--model", "local/scripted", "--trust-project", "--fallback", "none", "--max-cost=5"];
    write(join(dirname(project), "data/Machine/settings.json"), JSON.stringify({ "combo.runArguments": flags }));
  };
  const steps = [
    fit,
    badNews,
    refusedLaunch,
    liveRun,
    reload,
    stopAndResume,
    card,
    yesOrNo,
    freeText,
    visits,
    tryPrompt,
    cancelTry,
    rerun,
    resumeAfterEdit,
    stopButton,
  ];
  return { prepare, steps };
}

function script({ role, content }: Message): Reply {
  const prompt = String(content);
  if (role === "tool") {
    return "I changed where the loop starts.";
  }
  if (prompt.includes("Find the cause")) {
    const options = [
      { label: "Start at 0", description: "The smallest change" },
      { label: "Use reduce", description: "No index to get wrong" },
    ];
    return { tool: "submit", with: { header: "total.js", question: "The loop skips the first price. How should it be fixed?", options } };
  }
  if (prompt.includes("Say why")) {
    return "The loop starts at 1, so it skips the first price.";
  }
  const [oldText, newText] = prompt.includes("should be 3") ? ["i = 2", "i = 0"] : ["i = 1", "i = 2"];
  return { tool: "edit", with: { path: "total.js", edits: [{ oldText, newText }] } };
}

function node(page: Page, path: string, state: string): Locator {
  return preview(page).locator(`.node[data-path="${path}"][data-state="${state}"]`);
}

function button(page: Page, name: string): Locator {
  return preview(page).getByRole("button", { name }).first();
}

/** How far the diagram is scrolled down, and how much of it is out of the frame. */
function scrolling(page: Page): Promise<{ top: number; hidden: number }> {
  return preview(page)
    .locator("#diagram")
    .evaluate((frame) => ({
      top: frame.scrollTop,
      hidden: frame.scrollHeight - frame.clientHeight + frame.scrollWidth - frame.clientWidth,
    }));
}

async function fit({ page }: Workbench): Promise<void> {
  await openFile(page, "attend.md");
  await lens(page, "Preview").click();
  await preview(page).locator('[data-path="all/sure"]').waitFor();
  assert.notEqual((await scrolling(page)).hidden, 0);
  await button(page, "Fit").click();
  assert.equal((await scrolling(page)).hidden, 0);
}

async function badNews({ page }: Workbench): Promise<void> {
  // A file opens in the group that has the focus, which must not be the preview's.
  await page.locator(".tab", { hasText: "attend.md" }).click();
  await openFile(page, "mend.answers.yaml");
  await lens(page, "Dry run on these answers").click();
  await node(page, "fix/tests", "bad").locator(".badge").waitFor();
  await preview(page).locator('.edgeLabel[data-taken="true"]', { hasText: "default" }).waitFor();
  await preview(page).locator('.edgeLabel[data-taken="false"]', { hasText: "more.output.yes" }).waitFor();
  await preview(page).getByText("Dry run: ended with bad news").waitFor();
  await screenshot(page, "bad-news");
}

async function run(page: Page, input: string): Promise<void> {
  await page.getByText("This run calls real models").first().waitFor();
  await page.locator(".quick-input-box input").fill(input);
  await page.keyboard.press("Enter");
}

async function refusedLaunch({ page, project }: Workbench): Promise<void> {
  await openFile(page, "mend.md");
  // The flow reads `diff`, and the project is no repository yet.
  await button(page, "Run…").click();
  await run(page, "");
  await dismissError(page, "git");
  const git = (...args: string[]): unknown =>
    execFileSync("git", args, { cwd: project, env: { PATH: process.env.PATH, HOME: dirname(project) } });
  git("init", "--quiet");
  git("add", "--all");
  git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Start");
}

async function liveRun({ page }: Workbench): Promise<void> {
  await button(page, "Run…").click();
  await model.hold(() => run(page, awkward));
  assert.ok(model.requests[0]?.content?.includes(awkward));
  await node(page, "plan", "running").waitFor();
  await page.locator(".xterm-rows", { hasText: "local/scripted" }).waitFor();
}

async function reload({ page }: Workbench): Promise<void> {
  await Promise.all([page.waitForEvent("load"), command(page, "Developer: Reload Window")]);
  // The whole workbench starts again first.
  await node(page, "plan", "running").waitFor({ timeout: 120_000 });
  await page.locator(".xterm-rows", { hasText: "local/scripted" }).waitFor();
  assert.equal(model.requests.length, 1);
}

async function stopAndResume({ page }: Workbench): Promise<void> {
  await button(page, "Stop").waitFor();
  await preview(page).getByRole("heading", { name: "mend" }).click();
  await command(page, "Combo: Stop the Run");
  await node(page, "plan", "stopped").waitFor();
  await page.locator(".part.panel").getByLabel("Hide Panel").click();
  await model.hold(() => button(page, "Resume").dblclick());
  await node(page, "plan", "running").waitFor();
  await button(page, "Zoom in").click({ clickCount: 2 });
  await node(page, "fix/tests", "unreached").focus();
  const { top } = await scrolling(page);
  assert.notEqual(top, 0);

  model.release();
  await button(page, "Use reduce").waitFor();
  assert.equal(model.requests.length, 2);
  assert.equal((await scrolling(page)).top, top);
  assert.equal(await preview(page).locator(":focus").getAttribute("data-path"), "fix/tests");
  await button(page, "Fit").click();
  await screenshot(page, "question");
}

async function card({ page }: Workbench): Promise<void> {
  await model.hold(() => button(page, "Start at 0").click());
  assert.match(String(model.requests.at(-1)?.content), /Start at 0/);
  await node(page, "fix/code", "running").waitFor();
  await screenshot(page, "live");
}

async function yesOrNo({ page }: Workbench): Promise<void> {
  model.release();
  await preview(page).locator("#question pre", { hasText: "i = 0" }).waitFor();
  await button(page, "Yes").dblclick();
  await node(page, "noted/note", "paused").waitFor();
}

async function freeText({ page }: Workbench): Promise<void> {
  await preview(page).getByLabel("Your answer").click();
  await page.keyboard.insertText(awkward);
  for (const flow of ["attend", "mend"]) {
    await page.locator(".tab", { hasText: `${flow}.md` }).click();
    await preview(page).getByRole("heading", { name: flow }).waitFor();
  }
  await button(page, "Send").click();
  await node(page, "noted/note", "ok").click();
  await button(page, "answer").click();
  await editorLine(page, "closeAllEditors}").waitFor();
}

async function visits({ page }: Workbench): Promise<void> {
  await node(page, "fix/code", "ok").click();
  const second = preview(page).locator("#visits li", { hasText: "fix#2/code" });
  await second.getByRole("button", { name: "prompt", exact: true }).waitFor();
  await screenshot(page, "visits");
  await second.getByRole("button", { name: "transcript" }).click();
  await editorLine(page, "You make the change").waitFor();
  await second.getByRole("button", { name: "diff" }).click();
  await page.locator('.editor-instance[data-mode-id="diff"] .view-line', { hasText: /^\+.*i.=.0/ }).waitFor();
  await screenshot(page, "diff");
}

async function tryPrompt({ page, project }: Workbench): Promise<void> {
  await openFile(page, "mend.md");
  await goTo(page, 39, 32);
  await page.keyboard.type(" Say why.");
  const before = model.requests.length;
  await lens(page, "Try this prompt").last().dblclick();
  await model.hold(() => page.locator(".quick-input-list .monaco-list-row", { hasText: "fix#2/code" }).click());
  await preview(page).locator("#visits li", { hasText: "fix#2/code" }).getByRole("button", { name: "Try the prompt" }).click();
  await statusBar(page, "is being tried already").waitFor();
  model.release();
  const sides = page.locator(".monaco-diff-editor.side-by-side");
  await sides.locator(".original .view-lines", { hasText: /\$0\.012.*I.changed.where.*i.=.0/ }).waitFor();
  await sides.locator(".modified .view-lines", { hasText: /\$0\.006.*The.loop.starts.at.1/ }).waitFor();
  await screenshot(page, "try");
  const paid = model.requests.slice(before).map(({ content }) => content?.includes("Say why."));
  assert.deepEqual(paid, [true]);
  assert.match(readFileSync(join(project, "total.js"), "utf8"), /i = 0/);

  await command(page, "View: Close Editor");
  await sides.waitFor({ state: "hidden" });
  await button(page, "try 1").click();
  await sides.waitFor();
}

async function cancelTry({ page }: Workbench): Promise<void> {
  await page.locator(".tab", { hasText: "mend.md" }).click();
  await goTo(page, 36, 1);
  await model.hold(() => command(page, "Combo: Try This Prompt"));
  const progress = page.locator(".notification-list-item", { hasText: "Trying plan" });
  await progress.getByRole("button", { name: "Cancel" }).click();
  await model.abandoned();
  model.release();
}

async function rerun({ page }: Workbench): Promise<void> {
  const before = model.requests.length;
  await button(page, "Rerun…").click();
  const dialog = page.locator(".monaco-dialog-box", { hasText: "fix#1/code: its prompt has changed" });
  await dialog.getByRole("button", { name: "Rerun" }).click();
  await preview(page).getByRole("heading", { name: "Add a note?" }).waitFor();
  const paid = model.requests.slice(before).map(({ content }) => content?.includes("Say why."));
  assert.deepEqual(paid, [true, true]);
  await button(page, "try 1").waitFor();
}

async function resumeAfterEdit({ page }: Workbench): Promise<void> {
  await page.locator(".tab", { hasText: "mend.md" }).click();
  await goTo(page, 39, 32);
  await page.keyboard.type(" Be brief.");
  await button(page, "Yes").click();
  const dialog = page.locator(".monaco-dialog-box", { hasText: "Edited since this run began: mend.md" });
  await dialog.getByRole("button", { name: "Resume" }).click();
  await preview(page).getByLabel("Your answer").fill("Keep me");

  // A further edit is asked about again, and the rerun keeps the reply.
  await page.locator(".tab", { hasText: "mend.md" }).click();
  await goTo(page, 39, 32);
  await page.keyboard.type(" Please.");
  await button(page, "Send").click();
  await dialog.getByRole("button", { name: "Rerun…" }).click();
  const title = await preview(page).locator("#run-title").innerText();
  await page.locator(".monaco-dialog-box", { hasText: "its prompt has changed" }).getByRole("button", { name: "Rerun" }).click();
  await preview(page)
    .locator("#run-title", { hasText: "waiting", hasNotText: /Run \S+/.exec(title)?.[0] })
    .waitFor();
  assert.equal(await preview(page).getByLabel("Your answer").inputValue(), "Keep me");
}

async function stopButton({ page }: Workbench): Promise<void> {
  await button(page, "Run…").click();
  await model.hold(() => run(page, "again"));
  await button(page, "Stop").click();
  await node(page, "plan", "stopped").waitFor();
  model.release();
  await command(page, "Terminal: Kill All Terminals");
  await command(page, "View: Close All Editors");
}
